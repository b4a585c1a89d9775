import type { Memory } from "./record.ts";
import { type DamagedFile, findMemory, memoriesOf, openStore } from "./store.ts";
import { currentTrust, isTrusted } from "./trust.ts";
import { withUsage } from "./usage.ts";

export interface MemoryList {
  /** Oldest first. */
  memories: (Memory & { trusted: boolean })[];
  /** How many of them are not injected until the user trusts the repository. */
  untrusted: number;
  damaged: DamagedFile[];
}

export async function list(workspace: string, prefix?: string): Promise<MemoryList> {
  const store = openStore(workspace, { fresh: true });
  const trust = await currentTrust(store);
  const chosen = prefix === undefined ? memoriesOf(store).sort(byAge) : [findMemory(store, prefix)];
  const memories = withUsage(workspace, chosen).map((memory) => ({
    ...structuredClone(memory),
    trusted: isTrusted(trust, memory),
  }));
  return { memories, untrusted: memories.filter(({ trusted }) => !trusted).length, damaged: store.damaged };
}

export function byAge(a: Memory, b: Memory): number {
  return Date.parse(a.created_at) - Date.parse(b.created_at) || (a.id < b.id ? -1 : 1);
}
