// A row of the changes: one file, with its edits in order, each under the request that it followed.
import { oneLine } from "../shared/text/clip.ts";
import { count } from "../shared/text/plural.ts";
import { fileAddress } from "../shared/view/addresses.ts";
import { commandOf } from "../shared/view/call-text.ts";
import { withCodeSpans } from "../shared/view/markdown.ts";
import type { PageData, PageFile } from "../shared/view/page-data.ts";
import type { Step } from "../shared/view/steps.ts";
import { pathText, textBox } from "../shared/view/text-parts.ts";
import { type Children, h, type Tag } from "../shared/view/tree.ts";
import { diffTree } from "./diff.ts";
import { changedLines, changeOf, lineCounts } from "./edits.ts";
import { numberLink, type Row } from "./row.ts";
import { cutNote, labelOf, outcomeBadge, subjectOf } from "./step-row.ts";
import { timeTag } from "./time.ts";
import { requestContext, requestText, type Turn } from "./turns.ts";

/** Changes of this size in all are shown at once. Larger ones start as a list of files. */
const OPEN_CHARACTERS = 6000;
const REMARK_LENGTH = 300;
const OUTSIDE = /^(?:[/~]|\w:|\.\.\/)/;
const EVERY_OCCURRENCE = /^replace_?all: true$/im;

export interface FileRow extends Row {
  path: string;
  unlisted: boolean;
}

interface Edit {
  turn: Turn;
  step: Step;
  /** What the agent said just before it. */
  remark: Step | undefined;
  named: string | undefined;
}

/** By path, with those outside the session's folder, and then the unlisted ones, last. */
export function fileRows(turns: Turn[], data: PageData): FileRow[] {
  const edits = new Map<string, Edit[]>(data.files.map(({ path }) => [path, []]));
  let characters = 0;
  for (const turn of turns) {
    for (const [position, step] of turn.steps.entries()) {
      const before = turn.steps[position - 1];
      const remark = before?.type === "reply" ? before : undefined;
      for (const { path, named } of step.message.changed ?? []) edits.get(path)?.push({ turn, step, remark, named });
      if (step.message.changed) characters += step.message.content.length;
    }
  }
  const order = ({ path, unlisted }: PageFile): string => `${unlisted ? 1 : 0}${OUTSIDE.test(path) ? 1 : 0}${path}`;
  return data.files
    .toSorted((a, b) => (order(a) < order(b) ? -1 : 1))
    .map((file) => ({
      path: file.path,
      unlisted: file.unlisted === true,
      classes: "file",
      startsOpen: characters <= OPEN_CHARACTERS,
      summary: () => summary(file, edits.get(file.path) ?? []),
      body: () => body(file, edits.get(file.path) ?? [], data),
    }));
}

function summary({ path, status, moved_to, unlisted }: PageFile, edits: Edit[]): Children {
  return [
    h("span.subject", pathText(path)),
    moved_to ? h("span.badge.plain", "moved") : status === "deleted" && h("span.badge.bad", "deleted"),
    unlisted && h("span.badge.warn", "may be undone"),
    lineCounts(edits.flatMap(({ step, named }) => changedLines(step, named))),
    h("span.tally", edits.length > 0 ? count(edits.length, "change") : "no call"),
  ];
}

function body(file: PageFile, edits: Edit[], { files, packetId }: PageData): Tag {
  const { path, moved_to, branch, rewound, packet, unlisted } = file;
  const link = (other: string): Tag => h("a.path", { href: fileAddress(other) }, other);
  const notes = [
    files
      .filter((other) => other.moved_to === path)
      .map((other) => h("p.note", "Its earlier changes are under ", link(other.path))),
    moved_to && h("p.note", "It was moved to ", link(moved_to)),
    unlisted &&
      h("p.note", "It does not count as changed: these edits may have been undone, moved, or left on another branch."),
    branch && h("p.note", `Its last change was committed on ${branch}, which the session then left.`),
    rewound && h("p.note", "Its last change was made in a turn that the user rewound, and that the packet leaves out."),
    packet && h("p.note", `It was changed in an earlier session: see packet ${packet}.`),
    edits.length === 0 && !rewound && !packet && h("p.note", "No call in this page is known to have changed it."),
  ];
  return h(
    "div.body",
    // So that a search finds a file by its name. It shows only then.
    h("p.own-path", path),
    notes,
    edits.map((edit, position) => [
      edit.turn !== edits[position - 1]?.turn && request(edit.turn),
      change(edit, packetId),
    ]),
  );
}

function request(turn: Turn): Tag {
  return h(
    "div.request",
    turn.prompt && numberLink(turn.prompt.index),
    h("p.typed", requestText(turn)),
    requestContext(turn),
  );
}

function change({ step, remark, named }: Edit, packetId: string): Tag {
  const { message, type } = step;
  const lines = changedLines(step, named);
  const isEverywhere = type === "edit" && EVERY_OCCURRENCE.test(changeOf(message).preamble);
  // The row has the file's name already.
  const diff = diffTree(lines.filter(({ tone, text }) => tone !== "file" || !text.startsWith("*** Update File")));
  return h(
    "div.change",
    h(
      "p.caption",
      numberLink(message.index),
      h("b", labelOf(step)),
      lineCounts(lines),
      isEverywhere && h("span", "at every occurrence"),
      outcomeBadge(step),
      timeTag(message.timestamp),
    ),
    remark && h("p.remark", withCodeSpans(oneLine(remark.message.content, REMARK_LENGTH))),
    lines.length > 0 ? diff : withoutDiff(step),
    cutNote(message, packetId),
  );
}

function withoutDiff(step: Step): Children {
  const { type, message } = step.startedBy ?? step;
  if (type === "command") return textBox(`$ ${commandOf(message).command}`);
  return [textBox(subjectOf(step)), h("p.note", "The packet does not hold the lines that this call changed.")];
}
