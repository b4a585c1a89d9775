// The conversation as turns: a prompt, and all that the agent did and said before the next one. No wording is read.
import type { CutOffFact } from "../schema/facts.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { oneLine, tail } from "../text/clip.ts";

const DETAIL_LENGTH = 300;
const ENDING_LENGTH = 20;
/** After more turns of talk than this, the talk is the work. */
const TALK_AFTER_WORK = 3;
const OUR_EXPORT = /(?:handoff|handoff-kit|cli\.js)["']?[ _]export\b/;

export interface Turn {
  /** Absent for what came before any prompt. */
  prompt: TimelineMessage | undefined;
  /** All that followed the prompt. */
  messages: TimelineMessage[];
  calls: number;
  /** What the agent said last, when it made no call after that. */
  closing: TimelineMessage | undefined;
}

export function isPrompt({ role, kind }: TimelineMessage): boolean {
  return role === "user" && kind === "message";
}

export function isReply({ role, kind }: TimelineMessage): boolean {
  return role === "assistant" && kind === "message";
}

export function isChange({ tool }: TimelineMessage): boolean {
  return tool?.action?.type === "edit" || tool?.action?.type === "write";
}

/** A last turn that only makes this very export is no part of the work, and is left out. */
export function turnsOf(timeline: Timeline): Turn[] {
  const { messages } = timeline;
  let turn: Turn = { prompt: undefined, messages: [], calls: 0, closing: undefined };
  const turns = messages[0] && isPrompt(messages[0]) ? [] : [turn];
  for (const message of messages) {
    if (isPrompt(message)) {
      turn = { prompt: message, messages: [], calls: 0, closing: undefined };
      turns.push(turn);
      continue;
    }
    turn.messages.push(message);
    if (isReply(message)) turn.closing = message;
    if (message.kind !== "tool-call") continue;
    turn.calls++;
    turn.closing = undefined;
  }
  if (timeline.session.cutOff?.reason === "unfinished") turn.closing = undefined;
  // A last reply that ends in a colon led in to a call that was never recorded.
  if (turn.closing && /[:：]\s*$/.test(tail(timeline.text(turn.closing), ENDING_LENGTH))) turn.closing = undefined;
  return turns.length > 1 && onlyExports(turn) ? turns.slice(0, -1) : turns;
}

/** Where the work stopped: the last turn with a call, the unfinished ones that led up to it, and all after it. */
export function lastStretch(turns: readonly Turn[]): Turn[] {
  const lastWork = turns.findLastIndex(({ calls }) => calls > 0);
  const last = lastWork === -1 || lastWork < turns.length - 1 - TALK_AFTER_WORK ? turns.length - 1 : lastWork;
  return turns.slice(turns.findLastIndex(({ closing }, at) => at < last && closing !== undefined) + 1);
}

export function findCutOff(turns: readonly Turn[], { session, messages }: Timeline): CutOffFact | null {
  if (session.cutOff && session.cutOff.reason !== "unfinished") {
    const { reason, detail } = session.cutOff;
    return { reason, detail: detail && oneLine(detail, DETAIL_LENGTH), evidence: messages.length };
  }
  const last = turns.at(-1);
  const end = last?.messages.at(-1) ?? last?.prompt;
  if (!last || !end || last.closing || (!last.prompt && last.calls === 0)) return null;
  return {
    reason: last.calls > 0 || last.messages.some(isReply) ? "mid-work" : "unanswered",
    detail: null,
    evidence: end.index,
  };
}

function onlyExports({ messages }: Turn): boolean {
  const lastCall = messages.findLast(({ kind }) => kind === "tool-call")?.tool;
  const called = lastCall?.action?.type === "shell" ? lastCall.action.command : (lastCall?.name ?? "");
  return OUR_EXPORT.test(called) && !messages.some(isChange);
}
