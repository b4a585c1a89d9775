import * as z from "zod";
import { type Facts, factsSchema } from "./facts.ts";
import { BRIEFING_LIMIT, PACKET_VERSION, WARNING_LIMIT } from "./limits.ts";
import { outlineSchema } from "./outline.ts";
import { KINDS, ROLES } from "./session.ts";

const tally = z.int().nonnegative();

export const packetIdSchema = z.string().regex(/^[a-z][a-z0-9]{5,31}$/);

export const briefingSchema = z.object({
  generated_by: z.enum(["model", "deterministic"]),
  model: z.string().nullable(),
  content: z.string().max(BRIEFING_LIMIT),
  fallback_reason: z.string().nullable(),
  /** Set when the user changed the text before it was handed on. */
  edited: z.literal(true).optional(),
});

export const packetHeadSchema = z.object({
  handoff_version: z.literal(PACKET_VERSION),
  mode: z.literal("continuity-packet"),
  how_to_read: z.string(),
  briefing: briefingSchema,
  source: z.object({
    agent: z.string(),
    session_id: z.string().nullable(),
    session_file: z.string().nullable(),
    cwd: z.string(),
    generated_at: z.string(),
    packet_id: packetIdSchema,
    parent_packet_id: packetIdSchema.nullable(),
    /** Set on a packet that the safety net saved, unasked. */
    automatic: z.literal(true).optional(),
  }),
  output: z.object({ directory: z.string(), json_file: z.string(), markdown_file: z.string() }),
  policy: z.object({
    thinking_traces_removed: z.boolean(),
    tool_calls_preserved: z.boolean(),
    tool_results_preserved: z.boolean(),
    command_output_preserved: z.boolean(),
    extension_state_removed: z.boolean(),
    secrets_redacted: z.boolean(),
  }),
  stats: z.object({
    source_entries_seen: tally,
    messages_written: tally,
    omitted_empty_messages: tally,
    omitted_non_context_entries: tally,
    tool_calls_preserved: tally,
    tool_results_preserved: tally,
    bash_executions_preserved: tally,
    thinking_blocks_removed: tally,
    unknown_entries_seen: tally,
    secrets_redacted: tally,
  }),
  warnings: z.array(z.string()).max(WARNING_LIMIT),
  facts: factsSchema,
  outline: outlineSchema.optional(),
});

export const packetMessageSchema = z.object({
  index: z.int().positive(),
  role: z.enum(ROLES),
  source_role: z.string(),
  kind: z.enum(KINDS),
  timestamp: z.string().nullable(),
  source_message_id: z.string().nullable(),
  content: z.string().min(1),
  tool: z
    .object({
      name: z.string(),
      call_id: z.string().nullable(),
      is_error: z.boolean().nullable(),
      exit_code: z.int().nullable(),
      /** `not-run`: the call is known never to have run. `no-result`: none was recorded, so it may have run. */
      unfinished: z.enum(["not-run", "no-result"]).optional(),
      /** On a later report about a command that outlived its call: the index of that call. */
      continues: z.int().positive().optional(),
    })
    .optional(),
});

export const packetSchema = packetHeadSchema.extend({ messages: z.array(packetMessageSchema) });

export type Briefing = z.infer<typeof briefingSchema>;
export type PacketHead = z.infer<typeof packetHeadSchema>;
export type PacketStats = PacketHead["stats"];
export type PacketMessage = z.infer<typeof packetMessageSchema>;
export type Packet = z.infer<typeof packetSchema>;

/** A version 2 packet has no facts, and no limit on its briefing or warnings. */
export interface AnyPacketHead extends Omit<PacketHead, "handoff_version" | "facts"> {
  handoff_version: 2 | 3;
  facts: Facts | null;
}

/** The JSON Schema of `handoff.json`. */
export function packetJsonSchema(): Record<string, unknown> {
  return { title: "Handoff packet", ...z.toJSONSchema(packetSchema) };
}
