import { originLabel } from "../../packet/store/labels.ts";
import { type OpenPacket, openPacket } from "../../packet/store/open.ts";
import type { Call } from "../call/call.ts";

export function callersPacket({ config, context }: Call, reference: string | undefined): Promise<OpenPacket> {
  return openPacket(config.worktree, reference, { confined: context.caller === "mcp" || context.caller === "pi" });
}

/** A copy, because the packet may be pruned before its receiver looks. */
export async function packetBriefing(call: Call, reference: string): Promise<{ packet_id: string; briefing: string }> {
  const { head, entry } = await callersPacket(call, reference);
  const origin = originLabel(entry);
  return {
    packet_id: head.source.packet_id,
    briefing: (origin ? `(This packet: ${origin})\n\n` : "") + head.briefing.content,
  };
}
