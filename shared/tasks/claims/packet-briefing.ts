import { HandoffError } from "../../system/errors.ts";
import type { Call } from "../call/call.ts";

export async function packetBriefing(_call: Call, ref: string): Promise<{ packet_id: string; briefing: string }> {
  throw new HandoffError(`There is no packet ${ref}.`, "packet_not_found");
}
