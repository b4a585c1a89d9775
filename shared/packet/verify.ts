import { readGitState } from "../facts/workspace/git-state.ts";
import { type Drift, measureDrift } from "./drift/drift.ts";
import { quickPacketHead } from "./reading/quick-head.ts";
import { type FindOptions, findPacket } from "./store/find.ts";
import type { OpenPacket } from "./store/open.ts";

export async function openAndCompare(
  workspace: string,
  reference?: string,
  options?: FindOptions,
): Promise<{ packet: OpenPacket; drift: Drift }> {
  // Git works while the packet is read.
  const gitNow = readGitState(workspace);
  const entry = await findPacket(workspace, reference, options);
  const packet = { ...(await quickPacketHead(entry.file)), entry };
  return { packet, drift: await measureDrift(workspace, packet, await gitNow) };
}
