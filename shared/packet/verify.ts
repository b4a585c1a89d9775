import { readGitState } from "../facts/workspace/git-state.ts";
import { type Drift, measureDrift } from "./drift/drift.ts";
import { type FindOptions, findPacket } from "./store/find.ts";
import type { OpenPacket } from "./store/open.ts";

/** Git answers while the schema library loads, which is most of the time that `resume` takes. */
export async function openAndCompare(
  workspace: string,
  reference?: string,
  options?: FindOptions,
): Promise<{ packet: OpenPacket; drift: Drift }> {
  const [gitNow, entry, { readPacketHead }] = await Promise.all([
    readGitState(workspace),
    findPacket(workspace, reference, options),
    import("./reading/head.ts"),
  ]);
  const packet = { ...readPacketHead(entry.file), entry };
  return { packet, drift: await measureDrift(workspace, packet, gitNow) };
}
