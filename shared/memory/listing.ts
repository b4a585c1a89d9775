// Which file holds each memory's latest version. Comparing the worktrees' copies of a large store takes longer than a
// hook has, so the answer is remembered until one of the folders changes.
import { lstatSync, readFileSync, type Stats, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileStamp, OWNER_ONLY_FILE } from "../base/files.ts";
import { type Worktrees, whereWritable, worktreesOf } from "../base/kept.ts";
import { isLater, memoryNames, neighboursOf } from "./neighbours.ts";
import { KEPT_MEMORIES, MEMORY_FOLDER, makeStateFolder, statePath } from "./places.ts";

/** Folders, each with the names of the files that count there. */
type Listing = [folder: string, names: string[]][];

interface Remembered {
  listing: Listing;
  /** Git's index files that the listing rests on, beside the folders. */
  indexes: string[];
  /** Of them all. It holds inodes and change times, so a file that came by git matches nothing. */
  stamps: string;
}

const WORTH_REMEMBERING = 100;
/** A second change within one tick of the file system's clock leaves the same time. Some count whole seconds. */
const TICK_MS = { fine: 50, coarse: 2000 };
const SECOND_MS = 1000;

/** `own` is the workspace's folder, whose file counts among equals. Only `fresh` sees a copy that was edited in place. */
export function listMemories(workspace: string, own: string, { fresh }: { fresh: boolean }): Listing {
  const worktrees = worktreesOf(workspace);
  if (worktrees.live.length + worktrees.removed.length <= 1) return [[own, memoryNames(own)]];
  const folders = foldersOf(worktrees);
  const remembered = fresh ? undefined : recalled(workspace, folders);
  if (remembered) return remembered;

  const started = Date.now();
  const latest = new Map(memoryNames(own).map((name) => [name, own]));
  const neighbours = neighboursOf(worktrees, new Set(latest.keys()));
  for (const { folder, names } of neighbours) {
    for (const name of names) {
      const known = latest.get(name);
      if (!known || isLater(join(folder, name), join(known, name))) latest.set(name, folder);
    }
  }
  const byFolder = new Map([own, ...neighbours.map(({ folder }) => folder)].map((folder): Listing[0] => [folder, []]));
  for (const [name, folder] of latest) byFolder.get(folder)?.push(name);
  const listing = [...byFolder];
  const indexes = neighbours.flatMap(({ index }) => index ?? []);
  if (latest.size >= WORTH_REMEMBERING)
    whereWritable(() => remember(workspace, folders, { listing, indexes }, started));
  return listing;
}

function foldersOf({ live, removed }: Worktrees): string[] {
  const kept = [...live, ...removed].flatMap(({ kept }) => (kept ? `${kept}/${KEPT_MEMORIES}` : []));
  return [...live.map(({ path }) => `${path}/${MEMORY_FOLDER}`), ...kept];
}

function recalled(workspace: string, folders: readonly string[]): Listing | undefined {
  try {
    const { listing, indexes, stamps }: Remembered = JSON.parse(readFileSync(statePath(workspace, "listing"), "utf8"));
    return stamps === stampsOf(statsOf([...folders, ...indexes])) ? listing : undefined;
  } catch {
    return undefined;
  }
}

function remember(workspace: string, folders: string[], found: Omit<Remembered, "stamps">, started: number): void {
  const stats = statsOf([...folders, ...found.indexes]);
  const isSettled = ({ ctimeMs }: Stats): boolean =>
    started - ctimeMs > (ctimeMs % SECOND_MS === 0 ? TICK_MS.coarse : TICK_MS.fine);
  if (!stats.every(([, each]) => !each || (isSettled(each) && !each.isSymbolicLink()))) return;
  const remembered: Remembered = { ...found, stamps: stampsOf(stats) };
  makeStateFolder(workspace);
  // One that is read half written is no JSON, and is passed over.
  writeFileSync(statePath(workspace, "listing"), JSON.stringify(remembered), { mode: OWNER_ONLY_FILE });
}

function statsOf(paths: readonly string[]): [string, Stats | undefined][] {
  return paths.map((path) => [path, lstatSync(path, { throwIfNoEntry: false })]);
}

function stampsOf(stats: readonly [string, Stats | undefined][]): string {
  return stats.map(([path, each]) => `${path} ${each ? fileStamp(each) : ""}`).join("\n");
}
