// Every finished tool call in the order that it touched the disk: the agent's, the user's, subagents' and rewound ones.
import type { ToolAction, ToolStatus } from "../../schema/session.ts";
import type { Timeline, TimelineMessage } from "../../schema/timeline.ts";
import { clipMiddle } from "../../text/clip.ts";
import { stripColours } from "../../text/terminal.ts";

export interface Call {
  action: ToolAction;
  status: ToolStatus;
  /** Its place in the list. Commands within a call add fractions. */
  time: number;
  /** Later than `time` when it ran on in the background. */
  endTime: number;
  /** The tool's name. */
  name: string;
  /** The messages with which it began and ended. They are the same for a call with no result. */
  opening: TimelineMessage;
  message: TimelineMessage;
  /** Null in a rewound turn. */
  evidence: number | null;
  /** The message that holds its output. A subagent's call has none, nor has one that a script made. */
  result: TimelineMessage | null;
  /** The messages that hold the earlier parts of its output, when it was polled. */
  earlier?: TimelineMessage[];
  /** The filters through which its output was read from a log. Empty once all of it was. */
  seenThrough?: string[][];
  /** A subagent's output, where that was kept. */
  output?: string;
  bySubagent: boolean;
}

/** An edit that ended in a way that the session does not tell. Its files are listed, and the briefing says so. */
export function isUnconfirmedEdit({ action, status, result }: Call): boolean {
  return status === "unrecorded" && result !== null && (action.type === "edit" || action.type === "write");
}

/** Added to a call's time, it comes after every command in that call. */
export const END_OF_CALL = 0.99999;

export function listCalls({ messages, rewound }: Timeline): Call[] {
  const calls: Call[] = [];
  const latestRuns = new Map<string, Call>();
  const add = (message: TimelineMessage): void => {
    const { tool } = message;
    if (!tool) return;
    const evidence = message.index || null;
    const opening = (message.kind === "tool-result" && message.partner) || message;
    const placed = (action: ToolAction, status: ToolStatus): Call => {
      const time = calls.length + 1;
      const { name } = tool;
      return { action, status, time, endTime: time, name, opening, message, evidence, result: null, bySubagent: false };
    };
    // With no result, it may have run in part, or not at all.
    if (message.kind === "tool-call" && !message.partner && !tool.outcome && tool.action)
      calls.push(placed(tool.action, "unrecorded"));
    for (const { action, outcome, output } of tool.delegated ?? []) {
      const { status } = outcome;
      const bySubagent = tool.action?.type === "subagent";
      if (status !== "not-run") calls.push({ ...placed(action, status), output, bySubagent });
    }
    if (!tool.action || !tool.outcome || tool.outcome.status === "not-run") return;
    const { action } = tool;
    const { status } = tool.outcome;
    // The end of a background command arrives later, in a notification or in the result of a poll. It ran when it began.
    const begun = tool.sequel && action.type === "shell" ? latestRuns.get(action.command) : undefined;
    if (begun?.result) {
      begun.earlier = tool.sequel === "adds" ? (begun.earlier ?? []) : undefined;
      begun.earlier?.push(begun.result);
    }
    const call: Call = begun ?? placed(action, status);
    call.result = message;
    if (tool.sequel === "replaces") call.seenThrough = [];
    else if (tool.seenThrough && call.seenThrough?.length !== 0) call.seenThrough = tool.seenThrough;
    if (begun) Object.assign(begun, { status, evidence, message, endTime: calls.length + END_OF_CALL });
    else calls.push(call);
    if (action.type === "shell") latestRuns.set(action.command, call);
  };
  let next = 0;
  const addRewound = (before: number): void => {
    for (let undone = rewound[next]; undone && undone.after < before; undone = rewound[++next]) add(undone.message);
  };
  for (const message of messages) {
    addRewound(message.index);
    add(message);
  }
  addRewound(Number.POSITIVE_INFINITY);
  return calls;
}

/** More than any host keeps of one call. */
const MAX_OUTPUT = 256_000;
const NO_OUTPUT = /^\((?:no output|empty)\)$/m;

export const LINE_NUMBER = /^ *\d+[\t→]/gm;

/** A command's log that was opened with the tool for files comes with line numbers. */
function printedText(result: TimelineMessage, timeline: Timeline): string {
  const text = timeline.text(result);
  return result.tool?.sequel && result.partner?.tool?.action?.type === "read" ? text.replace(LINE_NUMBER, "") : text;
}

/** What a call printed, or null when that was not kept. The latest text is remembered, as it is asked for in bursts. */
export function outputReader(timeline: Timeline): (call: Call) => string | null {
  let last: Call | undefined;
  let output = "";
  return (call) => {
    if (!call.result && call.output === undefined) return null;
    if (call === last) return output;
    const parts = [...(call.earlier ?? []), ...(call.result ? [call.result] : [])];
    const text = call.output ?? parts.map((part) => printedText(part, timeline).replace(NO_OUTPUT, "")).join("\n");
    const typed =
      call.result?.kind === "bash-execution" && call.action.type === "shell" && `$ ${call.action.command}\n`;
    const printed = typed && text.startsWith(typed) ? text.slice(typed.length) : text;
    output = stripColours(clipMiddle(printed, MAX_OUTPUT)).replace(/\r\n?/g, "\n").replace(NO_OUTPUT, "");
    last = call;
    return output;
  };
}
