import { CHANGE_START, PATCH_REPORT, PATH_ARGUMENT, WRITTEN_FILE } from "./call-text.ts";
import type { PageMessage } from "./page-data.ts";

const PATCH_START = /^(?:\w+: ?)?\*\*\* Begin Patch/m;
/** Among a call's first three arguments. */
const COMMAND_FIRST = /^(?:[^\n]*\n){0,3}(?:command|cmd):/;

/** One row of the timeline: a message, and for a tool call its results. */
export interface Step {
  message: PageMessage;
  results: PageMessage[];
  type: "prompt" | "reply" | "edit" | "command" | "tool" | "context";
  failed: boolean;
  /** For a poll or a notification: the earlier command that it reports on. */
  startedBy?: Step;
  /** The index of the report on that command before this one. */
  previousReport?: number;
}

export const FILTERS: Record<string, (step: Step) => boolean> = {
  All: () => true,
  Prompts: ({ type }) => type === "prompt",
  Conversation: ({ type }) => type === "prompt" || type === "reply",
  Edits: ({ type }) => type === "edit",
  Commands: ({ type }) => type === "command",
  Errors: ({ failed }) => failed,
};

export function stepsOf(messages: PageMessage[]): Step[] {
  const steps: Step[] = [];
  const calls = new Map<string, Step>();
  for (const message of messages) {
    const id = message.tool?.call_id;
    const failed = message.tool?.is_error === true || message.failed === true;
    const call = id && message.kind === "tool-result" ? calls.get(id) : undefined;
    if (call) {
      call.results.push(message);
      call.failed ||= failed;
      continue;
    }
    const step: Step = { message, results: [], type: typeOf(message), failed };
    steps.push(step);
    if (id && message.kind === "tool-call") calls.set(id, step);
  }
  linkReports(steps);
  return steps;
}

function linkReports(steps: Step[]): void {
  const commands = new Map<number | undefined, Step>();
  const latestReports = new Map<Step, number>();
  for (const step of steps) {
    const report = messagesOf(step).findLast(({ tool }) => commands.has(tool?.continues));
    const start = commands.get(report?.tool?.continues);
    if (step.type === "command") commands.set(step.message.index, step);
    if (!report || !start) continue;
    step.startedBy = start;
    step.previousReport = latestReports.get(start);
    latestReports.set(start, report.index);
  }
}

export function messagesOf({ message, results }: Step): PageMessage[] {
  return [message, ...results];
}

export function typeOf({ kind, role, content, tool }: PageMessage): Step["type"] {
  if (kind === "bash-execution") return "command";
  if (kind === "tool-result") return "tool";
  if (kind !== "tool-call") {
    if (kind === "message" && role === "user") return "prompt";
    return kind === "message" && role === "assistant" ? "reply" : "context";
  }
  const name = tool?.name ?? "";
  if (PATCH_START.test(content) || PATCH_REPORT.test(content)) return "edit";
  // An editor's `command` says what it does to a file.
  if (!/editor/i.test(name) && COMMAND_FIRST.test(content)) return "command";
  if (CHANGE_START.test(content)) return "edit";
  const changesFile =
    /^(?:multi)?edit$/i.test(name) || (/write|create|editor/i.test(name) && WRITTEN_FILE.test(content));
  return changesFile && PATH_ARGUMENT.test(content) ? "edit" : "tool";
}
