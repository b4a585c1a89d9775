// Loaded only for a packet that no offer has seen yet, as reading one takes all of zod.
import { readPacketHead } from "../../packet/read/head.ts";
import { listPackets } from "../../packet/store/find.ts";
import type { AnyPacketHead } from "../../schema/packet.ts";
import type { PacketNote } from "./heard.ts";

/** By file. What came from elsewhere is not this user's word, and is left out. */
export async function localPackets(workspace: string): Promise<Map<string, PacketNote>> {
  const packets = await listPackets(workspace, { everyWorktree: true });
  const local = packets.filter(({ origin, problem }) => origin === "local" && !problem);
  return new Map(
    local.map(({ file, id, sessionId, generatedAt }) => [file, { file, id, session: sessionId ?? id, generatedAt }]),
  );
}

export function headIn(file: string): AnyPacketHead | undefined {
  try {
    return readPacketHead(file).head;
  } catch {
    return undefined;
  }
}
