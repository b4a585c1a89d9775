// A command or a subagent that goes on after its call has returned. A later poll or notification speaks for it.
import type { DelegatedCall, ToolAction, ToolFields, ToolOutcome } from "../../schema/session.ts";
import { ended } from "./actions.ts";
import type { EventBody } from "./events.ts";

export interface Call {
  name: string;
  id: string | null;
  action: ToolAction;
}

export interface Background {
  /** `taskId` is the name by which the agent later asks after the work. */
  start(taskId: unknown, call: Call): void;
  /** Makes `event` tell how the work stands. `outcome` is null where the report does not say that it ended. */
  report(event: EventBody, taskId: unknown, outcome: ToolOutcome | null, sequel?: ToolFields["sequel"]): void;
}

/** `claim` gives the calls that a subagent has made since its last report. */
export function trackBackground(claim: (call: Call, taskId: unknown) => DelegatedCall[]): Background {
  const started = new Map<unknown, { call: Call; outcome: ToolOutcome | null }>();
  return {
    start(taskId, call) {
      if (typeof taskId === "string") started.set(taskId, { call, outcome: null });
    },
    report(event, taskId, outcome, sequel = "adds") {
      const work = started.get(taskId);
      if (!work) return;
      const { name, id: callId, action } = work.call;
      if (action.type === "subagent") {
        const delegated = outcome ? claim(work.call, taskId) : [];
        // A report that is fetched again tells of no new work.
        if (!outcome || (work.outcome && delegated.length === 0)) return;
        work.outcome = outcome;
        event.tool = { name, callId, ...event.tool, action, outcome, delegated, startedBy: callId };
        return;
      }
      // Stopping a command that has ended changes nothing, and neither does a late notification.
      if (work.outcome && !event.tool) return;
      work.outcome ??= outcome;
      event.tool = { name, callId, ...event.tool, action, outcome: work.outcome ?? ended("running"), sequel };
    },
  };
}
