// Which sources a search covers: those of a repository's worktrees, or of every project.
import { whereWritable } from "../base/kept.ts";
import { noteWorktrees, removedWorktrees } from "../base/past-worktrees.ts";
import { allWorktrees, primaryWorktree, workspaceAround } from "../base/workspace.ts";
import type { Place } from "../tasks/config.ts";
import type { Store } from "../tasks/store/store.ts";
import type { Source } from "./index/catalog.ts";
import { listSources } from "./index/refresh.ts";
import { agentHolders } from "./sources/agents.ts";
import { projectHolders } from "./sources/project.ts";

export interface Scope {
  sources: Source[];
  /** Of the caller's repository, its own first. */
  worktrees: string[];
  /** The caller's for a session of a removed worktree, and null for one whose folder is not on this machine. */
  worktreeOf(source: Source): string | null;
}

export async function scopeOf(
  store: Store,
  place: Place,
  all: boolean,
  warn: (problem: string) => void,
): Promise<Scope> {
  const worktrees = allWorktrees(place.workspace);
  whereWritable(() => noteWorktrees(place.workspace));
  const removed = removedWorktrees(place.workspace);
  const around = new Map<string, string | null>();
  const worktreeAround = (folder: string): string | null => {
    const known = around.get(folder);
    if (known !== undefined) return known;
    const found = workspaceAround(folder, [...worktrees, ...removed]);
    around.set(folder, found !== null && removed.includes(found) ? place.workspace : found);
    return worktreeAround(folder);
  };
  const ownWorktree = ({ listing: { folders } }: Source): string | undefined => {
    for (const worktree of worktrees)
      for (const folder of folders) if (worktreeAround(folder) === worktree) return worktree;
    return undefined;
  };
  const worktreeOf = (source: Source): string | null =>
    ownWorktree(source) ?? worktreeAround(source.listing.folders[0] ?? "");

  const sourcesOf = async (others: string[]): Promise<Source[]> => {
    const holders = [await projectHolders(place, warn)];
    for (const workspace of others) holders.push(await projectHolders({ workspace }, warn));
    holders.push(await agentHolders([...worktrees, ...removed, ...others.flatMap(allWorktrees)], warn));
    return liveOnes(await listSources(store, holders.flat()));
  };
  const listed = await sourcesOf([]);
  if (!all) return { sources: listed.filter(ownWorktree), worktrees, worktreeOf };
  // Only their sessions tell where the other projects are.
  const folders = new Set(listed.flatMap((source) => worktreeOf(source) ?? []));
  const others = new Set([...folders].filter((folder) => !worktrees.includes(folder)).map(primaryWorktree));
  return { sources: await sourcesOf([...others]), worktrees, worktreeOf };
}

/** A session that was moved or migrated may have several files, of which the newest is the live one. */
function liveOnes(sources: readonly Source[]): Source[] {
  const byName = new Map<string, Source[]>();
  const outdated = new Set<Source>();
  for (const source of sources) {
    const { kind, agent, name, modified } = source.listing;
    if (kind !== "session") continue;
    const namesakes = byName.get(name);
    for (const other of namesakes ?? []) {
      if (other.listing.agent === agent) outdated.add(other.listing.modified > modified ? source : other);
    }
    if (namesakes) namesakes.push(source);
    else byName.set(name, [source]);
  }
  return sources.filter((source) => !outdated.has(source));
}
