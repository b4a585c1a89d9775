// A command or a subagent that goes on after its call has returned is told of again, by polls and notices.
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";

export interface BackgroundWork {
  /** The latest message about the work of each call that started some. */
  lastWord: Map<TimelineMessage, TimelineMessage>;
  /** The call that started the work of which a later message tells. */
  start: Map<TimelineMessage, TimelineMessage>;
}

const known = new WeakMap<Timeline, BackgroundWork>();

export function backgroundWork(timeline: Timeline): BackgroundWork {
  const work = known.get(timeline) ?? follow(timeline.messages);
  known.set(timeline, work);
  return work;
}

/** The calls of subagents that were at work when last heard of. */
export function runningSubagents(timeline: Timeline): TimelineMessage[] {
  return [...backgroundWork(timeline).lastWord].flatMap(([call, { tool }]) =>
    call.tool?.action?.type === "subagent" && tool?.outcome?.status === "running" ? call : [],
  );
}

function follow(messages: readonly TimelineMessage[]): BackgroundWork {
  const work: BackgroundWork = { lastWord: new Map(), start: new Map() };
  const commands = new Map<string, TimelineMessage>();
  const subagents = new Map<string | null | undefined, TimelineMessage>();
  for (const message of messages) {
    const { tool, partner } = message;
    if (!tool?.outcome) continue;
    const { action, sequel, startedBy, callId } = tool;
    const start =
      action?.type === "shell"
        ? sequel && commands.get(action.command)
        : (startedBy || action?.type === "subagent") && subagents.get(startedBy ?? callId);
    if (start) {
      work.start.set(message, start);
      work.lastWord.set(start, message);
    } else if (partner) {
      const isRunning = tool.outcome.status === "running";
      if (isRunning) work.lastWord.set(partner, message);
      if (isRunning && action?.type === "shell") commands.set(action.command, partner);
      if (action?.type === "subagent") subagents.set(callId, partner);
    }
  }
  return work;
}
