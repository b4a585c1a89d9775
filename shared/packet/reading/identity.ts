import { type JsonObject, objectOf, stringOf } from "../../schema/json.ts";
import { PACKET_VERSION } from "../../schema/limits.ts";
import { damaged, notAPacket, tooNew } from "./refusal.ts";

const OLDEST_VERSION = 2;

export function versionOf({ handoff_version: version }: JsonObject, name: string): 2 | 3 {
  if (version === OLDEST_VERSION || version === PACKET_VERSION) return version;
  if (typeof version !== "number") throw damaged(name, "its handoff_version is not a number");
  if (version > PACKET_VERSION) throw tooNew(name, version);
  throw notAPacket(name, `it is of version ${version}, and only versions 2 and 3 are read`);
}

/** Version 2 has no id, so one is worked out from its source: the same on every machine. */
export function packetIdOf(fields: JsonObject): string {
  const source = objectOf(fields.source);
  if (fields.handoff_version !== OLDEST_VERSION) return stringOf(source.packet_id) ?? "";
  const identity = [source.agent, source.session_id, source.generated_at].map(stringOf).join("\n");
  const hash = Buffer.from(identity).reduce((sum, byte) => Math.imul(sum ^ byte, 0x01000193), 0x811c9dc5);
  return `v${(hash >>> 0).toString(36).padStart(7, "0")}`;
}
