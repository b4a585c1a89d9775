// A subagent's steps are no messages of the session. Those behind a report are numbered by themselves, for search and show.

import { stepText } from "../agents/reading/delegation.ts";
import { type EventBody, replyEvent } from "../agents/reading/events.ts";
import type { DelegatedCall, SessionEvent } from "../schema/session.ts";
import { shellText } from "../schema/tool-text.ts";

/** What the subagents behind this report said, ran and changed. */
export function stepEvents({ tool }: SessionEvent): SessionEvent[] {
  return (tool?.delegated ?? [])
    .flatMap((call) => [...(call.said ? [replyEvent(call.said)] : []), ...callEvents(call)])
    .map((body) => ({ ...body, sourceRole: "subagent", timestamp: null, sourceId: null }));
}

function callEvents({ action, outcome, output }: DelegatedCall): EventBody[] {
  if (outcome.status === "not-run" || !["shell", "edit", "write"].includes(action.type)) return [];
  const tool = { name: action.type, callId: null, action, outcome };
  if (action.type !== "shell") return [{ role: "assistant", kind: "tool-call", content: stepText(action), tool }];
  const content = output === undefined ? stepText(action) : shellText(action.command, output, null);
  return [{ role: "context", kind: "bash-execution", content, tool }];
}
