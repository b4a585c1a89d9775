// A row of the timeline: a message, or a call with its results.
import { plainText } from "../shared/dialogue/markup.ts";
import { UNFINISHED } from "../shared/schema/session.ts";
import { head, oneLine, tail } from "../shared/text/clip.ts";
import { count } from "../shared/text/plural.ts";
import { inert } from "../shared/text/terminal.ts";
import { commandOf, filesOf } from "../shared/view/call-text.ts";
import { citation } from "../shared/view/citations.ts";
import { markdownTree } from "../shared/view/markdown.ts";
import type { PageMessage } from "../shared/view/page-data.ts";
import { messagesOf, type Step } from "../shared/view/steps.ts";
import { textBox } from "../shared/view/text-parts.ts";
import { type Children, h, type Tag } from "../shared/view/tree.ts";
import { diffTree } from "./diff.ts";
import { changedLines, changeOf, lineCounts, withoutName } from "./edits.ts";
import { numberLink, type Row } from "./row.ts";
import { timeTag } from "./time.ts";

/** Speech, failures and small edits start open. */
const OPEN_CHARACTERS = { prompt: 4000, reply: 4000, edit: 1200, command: 0, tool: 0, context: 0 };
const OPEN_FAILURE_CHARACTERS = 2000;
const SUBJECT = /^(?:pattern|query|url|description):\s(.*)|^(?:path|file_?[pP]ath): (.*)/m;
const SCRIPT_OPENING = /^(?:const \w+ = )?await tools\./;
const SUBJECT_LENGTH = 200;
const SUBJECT_WITHIN = 2000;
const LABEL_LENGTH = 32;
const PATH_LENGTH = 56;
const LABELS: Partial<Record<PageMessage["kind"], string>> = {
  "compaction-summary": "Compaction",
  "branch-summary": "Branch left",
  "bash-execution": "User ran",
  "tool-call": "Call",
  "tool-result": "Result",
  "system-event": "Event",
};

export interface StepRow extends Row {
  step: Step;
}

export function stepRow(step: Step, packetId: string): StepRow {
  const { type, failed, message } = step;
  const { unfinished } = message.tool ?? {};
  const length = messagesOf(step).reduce((sum, { content }) => sum + content.length, 0);
  return {
    step,
    classes: [type, failed && "failed", unfinished].filter(Boolean).join(" "),
    index: message.index,
    startsOpen:
      unfinished !== "not-run" && length <= Math.max(OPEN_CHARACTERS[type], failed ? OPEN_FAILURE_CHARACTERS : 0),
    summary: () => [
      h("b", labelOf(step)),
      h("span.subject", subjectOf(step)),
      !message.cut && lineCounts(changedLines(step)),
      outcomeBadge(step),
      timeTag(message.timestamp),
    ],
    body: () => body(step, packetId),
  };
}

export function outcomeBadge(step: Step): Children {
  const unfinished = step.message.tool?.unfinished;
  if (unfinished) return h("span.badge.warn", UNFINISHED[unfinished]);
  const exitCode = messagesOf(step).find(({ tool }) => tool?.exit_code)?.tool?.exit_code;
  return step.failed && h("span.badge.bad", exitCode ? `exit ${exitCode}` : "failed");
}

export function labelOf({ type, message: { kind, tool } }: Step): string {
  if (type === "prompt") return "User";
  if (type === "reply") return "Assistant";
  return tool && kind === "tool-call" ? oneLine(tool.name, LABEL_LENGTH) : (LABELS[kind] ?? "Context");
}

export function subjectOf({ message, type, startedBy }: Step): string {
  if (startedBy && type === "tool") return `output of ${subjectOf(startedBy)}`;
  const text = head(withoutName(message), SUBJECT_WITHIN);
  // Many commands start by changing to one folder, and many paths with it: it is their ends that differ.
  if (type === "command") return oneLine(commandOf(message).command.replace(/^cd \S+(?: &&|;|\n)/, ""), SUBJECT_LENGTH);
  // Search reads the open row, which shows no marks of Markdown.
  if (type === "reply" || type === "context") return oneLine(plainText(text).replaceAll("`", ""), SUBJECT_LENGTH);
  if (message.kind !== "tool-call") return oneLine(text, SUBJECT_LENGTH);
  const paths = type === "edit" ? new Set((message.changed ?? filesOf(message)).map(({ path }) => path)) : [];
  const [, other, path] = SUBJECT.exec(text) ?? [];
  return (
    [...paths].map(endOfPath).join(", ") ||
    (path ? endOfPath(path) : oneLine(other ?? text.replace(SCRIPT_OPENING, ""), SUBJECT_LENGTH))
  );
}

function endOfPath(path: string): string {
  return path.length > PATH_LENGTH ? `…${tail(path, PATH_LENGTH).replace(/^[^/\\]*(?=[/\\])/, "")}` : path;
}

function body(step: Step, packetId: string): Tag {
  const parts = messagesOf(step).map((message) => {
    const { index, cut, script } = message;
    const isResult = message !== step.message;
    return h(
      isResult ? "div.result" : "div",
      { "data-index": String(index) },
      isResult && numberLink(index),
      contentOf(message, isResult ? "tool" : step.type),
      cutNote(message, packetId),
      cut && textBox(cut.tail),
      script && h("details", h("summary.note", "The script that made this call"), textBox(script)),
    );
  });
  return h("div.body", startNote(step), parts);
}

/** A failure may be in what an earlier poll showed. */
function startNote({ startedBy, previousReport }: Step): Children {
  if (!startedBy) return null;
  const earlier = previousReport !== undefined && [". Its earlier output is in ", citation(previousReport)];
  return h(
    "p.earlier",
    "Started in ",
    citation(startedBy.message.index),
    " as ",
    h("code", subjectOf(startedBy)),
    earlier,
  );
}

export function cutNote({ cut, index }: PageMessage, packetId: string): Children {
  return (
    cut && h("p.note", `${count(cut.missing, "character")} left out: `, h("code", `handoff show ${packetId} ${index}`))
  );
}

/** Only where the whole command is known. What is copied holds no character that the page does not show. */
function copyButton(message: PageMessage): Children {
  if (message.kind !== "tool-call" || message.cut) return null;
  return h("button.control.copy", { type: "button", "data-copy": inert(commandOf(message).command) }, "Copy");
}

export function contentOf(message: PageMessage, type: Step["type"]): Children {
  const text = withoutName(message);
  if (type === "prompt") return h("p.typed", text);
  if (type === "reply" || type === "context") return h("div.prose", markdownTree(text));
  if (type === "command") return [copyButton(message), textBox(text.replace(/^(?:command|cmd):\s/m, "$ "))];
  if (type === "tool") return textBox(message.content);
  const { preamble, lines } = changeOf(message);
  return [preamble.trim() && textBox(preamble.trim()), diffTree(lines)];
}
