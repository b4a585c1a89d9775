// A row of the outline: what the user asked, what was done about it, and how the agent's turn ended.
import { plainText } from "../shared/dialogue/markup.ts";
import { head, oneLine } from "../shared/text/clip.ts";
import { count, grouped } from "../shared/text/plural.ts";
import { fileAddress, messageAddress } from "../shared/view/addresses.ts";
import { citation } from "../shared/view/citations.ts";
import { withCodeSpans } from "../shared/view/markdown.ts";
import type { Milestone, PageData } from "../shared/view/page-data.ts";
import { messagesOf, type Step } from "../shared/view/steps.ts";
import { pathText } from "../shared/view/text-parts.ts";
import { type Children, h, type Tag } from "../shared/view/tree.ts";
import type { DiffLine } from "./change.ts";
import { changedLines, lineCounts } from "./edits.ts";
import type { Row } from "./row.ts";
import { contentOf, cutNote } from "./step-row.ts";
import { timeBetween, timeTag } from "./time.ts";
import { requestContext, requestText, type Turn } from "./turns.ts";

const PREVIEW_LENGTH = 300;
const PREVIEW_WITHIN = 2000;

export function turnRow(turn: Turn, data: PageData): Row {
  return {
    classes: "turn",
    index: firstIndex(turn),
    startsOpen: false,
    summary: () => summary(turn, data),
    body: () => body(turn, data),
  };
}

function firstIndex({ prompt, steps }: Turn): number {
  return (prompt ?? steps[0]?.message)?.index ?? 1;
}

function summary(turn: Turn, data: PageData): Children {
  const { prompt, steps } = turn;
  const files = filesChanged(steps);
  const closing = closingOf(steps);
  const milestones = milestonesIn(turn, data);
  const amount = (size: number, noun: string): Children => size > 0 && h("span", count(size, noun));
  const failures = steps.filter(({ failed }) => failed).length;
  const took = timeBetween(prompt?.timestamp, steps.findLast(({ type }) => type !== "context")?.message.timestamp);
  return h(
    "span.digest",
    h("span.asked", preview(requestText(turn))),
    closing && h("span.answered", preview(plainText(head(closing.message.content, PREVIEW_WITHIN)))),
    h(
      "span.work",
      timeTag(prompt?.timestamp ?? null),
      took && h("span", took),
      files.size > 0 && h("span", count(files.size, "file"), " ", lineCounts([...files.values()].flat(2))),
      amount(steps.filter(({ type }) => type === "command").length, "command"),
      failures > 0 && h("span.lines.bad", `${grouped(failures)} failed`),
      [...new Set(milestones.map(({ kind }) => kind))].map((kind) =>
        h("span.badge.good", count(milestones.filter((milestone) => milestone.kind === kind).length, kind)),
      ),
      !closing && h("span.badge.warn", steps.some(({ type }) => type !== "context") ? "no closing reply" : "no reply"),
    ),
  );
}

function preview(text: string): Children {
  return withCodeSpans(oneLine(text, PREVIEW_LENGTH));
}

function body(turn: Turn, data: PageData): Tag {
  const { prompt, steps } = turn;
  const closing = closingOf(steps)?.message;
  const part = (label: Children, items: Children[]): Children =>
    items.length > 0 && h("div", h("p.label", label), items);
  return h(
    "div.body",
    prompt && h("div.request", contentOf(prompt, "prompt"), cutNote(prompt, data.packetId), requestContext(turn)),
    part(
      "Files changed",
      Array.from(filesChanged(steps), ([path, edits]) =>
        h("p.item", h("a.path", { href: fileAddress(path) }, pathText(path)), lineCounts(edits.flat())),
      ),
    ),
    part(
      "Commits and releases",
      milestonesIn(turn, data).map(({ index, text }) => h("p.item", h("code", text), citation(index))),
    ),
    closing &&
      part(
        ["The agent's closing reply ", citation(closing.index)],
        [contentOf(closing, "reply"), cutNote(closing, data.packetId)],
      ),
    h("p", h("a.control", { href: messageAddress(firstIndex(turn)) }, "Read this turn in the timeline")),
  );
}

/** What the agent said last, when it made no call after that. */
function closingOf(steps: Step[]): Step | undefined {
  const last = steps.findLast(({ type, message }) => type === "reply" || message.kind === "tool-call");
  return last?.type === "reply" ? last : undefined;
}

/** For each file, the lines of each edit. */
function filesChanged(steps: Step[]): Map<string, DiffLine[][]> {
  const files = new Map<string, DiffLine[][]>();
  for (const step of steps) {
    for (const { path, named } of step.message.changed ?? [])
      files.set(path, [...(files.get(path) ?? []), changedLines(step, named)]);
  }
  return files;
}

function milestonesIn({ steps }: Turn, { milestones }: PageData): Milestone[] {
  const indexes = new Set(steps.flatMap(messagesOf).map(({ index }) => index));
  return milestones.filter(({ index }) => indexes.has(index));
}
