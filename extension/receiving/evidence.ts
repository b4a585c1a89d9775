import type { SessionEntry } from "@mariozechner/pi-coding-agent";
import { runOperation } from "../../shared/operations/operation.ts";
import { evidenceOperation } from "../../shared/packet/operations.ts";
import type { JsonObject } from "../../shared/schema/json.ts";
import { markedPacket, SEED_MESSAGE_TYPE } from "../../shared/schema/marker.ts";

/** A bare `[#412]` is of the briefing that this session holds, even when a newer packet has been exported. */
export async function evidenceText(
  workspace: string,
  input: JsonObject,
  branch: readonly SessionEntry[],
): Promise<string> {
  const seed = branch.findLast((entry) => entry.type === "custom_message" && entry.customType === SEED_MESSAGE_TYPE);
  const packet =
    seed?.type === "custom_message" && typeof seed.content === "string" ? markedPacket(seed.content) : undefined;
  return (await runOperation(evidenceOperation, { packet, ...input }, { workspace, caller: "pi" })).text;
}
