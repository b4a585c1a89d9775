import type { BriefingMaterial } from "../briefing/material.ts";
import { newPacketId } from "../packet/packet-id.ts";
import type { PacketDraft } from "../packet/render-json.ts";
import { clip } from "../text/clip.ts";
import type { FinishedTimeline } from "../timeline/builder.ts";

const NAME_LIMIT = 200;
const PATH_LIMIT = 1000;

/** Everything in a packet's head but its briefing, which may be written more than once. */
export function packetDraft(
  { session, stats, warnings }: FinishedTimeline,
  { facts, parent, now }: BriefingMaterial,
  { workspace, secretsInGoal, automatic }: { workspace: string; secretsInGoal: number; automatic: boolean },
): Omit<PacketDraft, "briefing"> {
  return {
    source: {
      agent: clip(session.agent, NAME_LIMIT),
      session_id: session.id && clip(session.id, NAME_LIMIT),
      session_file: session.file && clip(session.file, PATH_LIMIT),
      cwd: clip(session.cwd ?? workspace, PATH_LIMIT),
      generated_at: now.toISOString(),
      packet_id: newPacketId(),
      parent_packet_id: parent?.id ?? null,
      ...(automatic && { automatic }),
    },
    policy: {
      thinking_traces_removed: true,
      tool_calls_preserved: true,
      tool_results_preserved: true,
      command_output_preserved: true,
      extension_state_removed: true,
      secrets_redacted: true,
    },
    stats: { ...stats, secrets_redacted: stats.secrets_redacted + secretsInGoal },
    warnings: warnings(),
    facts,
  };
}
