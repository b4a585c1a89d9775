// Version 2 packets have no id and no facts, and they kept their secrets. `version-2-messages.ts` reads their calls.
import * as z from "zod";
import { type JsonObject, objectOf, stringOf } from "../../schema/json.ts";
import { type AnyPacketHead, briefingSchema, packetHeadSchema } from "../../schema/packet.ts";

const FNV_OFFSET = 0x811c9dc5;
const FNV_PRIME = 0x01000193;
const ID_RADIX = 36;
const ID_DIGITS = 7;

export function isVersion2(fields: JsonObject): boolean {
  return fields.handoff_version === 2;
}

/** Checks a version 2 head, and gives it the shape of today's. */
export function version2Upgrade(): z.ZodType<AnyPacketHead> {
  const { mode, source, output, policy, stats } = packetHeadSchema.shape;
  const schema = z.object({
    mode,
    briefing: briefingSchema.pick({ generated_by: true, model: true }).extend({ content: z.string() }),
    source: source.pick({ agent: true, session_id: true, session_file: true, cwd: true, generated_at: true }),
    output,
    policy: policy.omit({ secrets_redacted: true }),
    stats: stats.omit({ secrets_redacted: true }),
    warnings: z.array(z.string()),
  });
  return schema.transform((old) => ({
    ...old,
    handoff_version: 2,
    how_to_read: "",
    briefing: { ...old.briefing, fallback_reason: null },
    source: { ...old.source, packet_id: version2Id(old.source), parent_packet_id: null },
    policy: { ...old.policy, secrets_redacted: false },
    stats: { ...old.stats, secrets_redacted: 0 },
    facts: null,
  }));
}

/** Worked out from the packet's source, so it is the same on every machine. */
export function version2Id(source: JsonObject): string {
  const identity = [source.agent, source.session_id, source.generated_at].map(stringOf).join("\n");
  const hash = Buffer.from(identity).reduce((sum, byte) => Math.imul(sum ^ byte, FNV_PRIME), FNV_OFFSET);
  return `v${(hash >>> 0).toString(ID_RADIX).padStart(ID_DIGITS, "0")}`;
}

/** Also true of one that came in a pack, which has today's head over the old messages. */
export function wasVersion2({ source }: Pick<AnyPacketHead, "source">): boolean {
  return source.packet_id === version2Id(source);
}

/** What a list shows in place of a goal. The briefing opens with one, or with the status. */
export function version2Summary({ briefing }: JsonObject): string | null {
  const lines = stringOf(objectOf(briefing).content)?.split("\n") ?? [];
  return lines.find((line) => line.trim() !== "" && !line.startsWith("#")) ?? null;
}

/** The text of the briefing's section on the goal. Empty where it has none. */
export function version2Goal(briefing: string): string {
  const section = briefing.split(/^#+ /m).find((part) => /^goals?\b/i.test(part));
  return section?.replace(/^.*/, "") ?? "";
}
