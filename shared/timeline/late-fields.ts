// What a packet says of a call that is known only when the whole session has been read and numbered.
import type { PacketMessage } from "../schema/packet.ts";
import type { TimelineMessage } from "../schema/timeline.ts";

export type LateFields = Pick<NonNullable<PacketMessage["tool"]>, "unfinished" | "continues">;

/** Holds only the messages that have any. */
export function lateFields(messages: readonly TimelineMessage[]): Map<TimelineMessage, LateFields> {
  const fields = new Map<TimelineMessage, LateFields>();
  const latestStarts = new Map<string, number>();
  for (const message of messages) {
    const unfinished = unfinishedOf(message);
    if (unfinished) fields.set(message, { unfinished });
    const { action, outcome, sequel } = message.tool ?? {};
    if (action?.type !== "shell" || !outcome || outcome.status === "not-run") continue;
    const continues = sequel && latestStarts.get(action.command);
    if (continues) fields.set(message, { continues });
    else latestStarts.set(action.command, (message.partner ?? message).index);
  }
  return fields;
}

function unfinishedOf({ kind, tool, partner }: TimelineMessage): LateFields["unfinished"] {
  if (kind !== "tool-call" || !tool) return undefined;
  const status = (partner?.tool?.outcome ?? tool.outcome)?.status;
  if (status === "not-run") return status;
  // A call without an id cannot be told from one whose result we failed to find.
  return status === undefined && !partner && tool.callId !== null ? "no-result" : undefined;
}
