import { type ReadPacket, readPacketHead } from "../reading/head.ts";
import type { PacketEntry } from "./entry.ts";
import { type FindOptions, findPacket } from "./find.ts";

export interface OpenPacket extends ReadPacket {
  entry: PacketEntry;
}

/** Finds a packet and validates its head. */
export async function openPacket(workspace: string, reference?: string, options?: FindOptions): Promise<OpenPacket> {
  const entry = await findPacket(workspace, reference, options);
  return { ...readPacketHead(entry.file), entry };
}
