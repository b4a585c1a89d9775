// A memory's file lies in the worktree where it was written, to be committed from there. The other worktrees read it
// in place, and from the repository's store once that worktree has gone. What git checked out stays with its branch.
import { existsSync, lstatSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { keepFile, makeKeptFolder, type Worktree, type Worktrees, whereWritable, worktreesOf } from "../base/kept.ts";
import { keepOrMark } from "../base/unkept.ts";
import { ownGitFolder, repositoryHome, resolveInside } from "../base/workspace.ts";
import { objectOf, parseJson, stringOf } from "../schema/json.ts";
import { KEPT_MEMORIES, MEMORY_FOLDER } from "./places.ts";
import { FILE_BYTES_LIMIT } from "./record.ts";

interface Written {
  folder: string;
  names: string[];
  /** Git's index, where it had to tell. */
  index?: string;
}

/** Editors and macOS leave hidden companions, such as `.#x.json` and `._x.json`. */
const MEMORY_NAME = /^[^.].*\.json$/is;

export function memoryNames(folder: string | null): string[] {
  const isFolder = folder !== null && lstatSync(folder, { throwIfNoEntry: false })?.isDirectory();
  return isFolder ? readdirSync(folder).filter((name) => MEMORY_NAME.test(name)) : [];
}

/** The memories that were written in the repository's other worktrees. */
export function neighboursOf({ live, removed }: Worktrees, ownNames: ReadonlySet<string>): Written[] {
  const inPlace = live.slice(1).flatMap((worktree) => writtenIn(worktree, ownNames) ?? []);
  const left = removed.map(({ kept }) => join(kept, KEPT_MEMORIES));
  return [...inPlace, ...left.map((folder) => ({ folder, names: memoryNames(folder) }))];
}

/** Of two files of one memory, whether the first holds the later version. */
export function isLater(file: string, other: string): boolean {
  const [text, otherText] = [textOf(file), textOf(other)];
  return text !== otherText && updatedAt(text) > updatedAt(otherText);
}

/** For a file that we have just written, in any worktree. */
export function keepMemory(workspace: string, file: string): void {
  const holder = worktreesOf(workspace).live.find((worktree) => folderOf(worktree) === dirname(file));
  if (holder) keepOrMark(holder.path, () => keepIn(holder, [file]));
}

/** Every other file that would bring a deleted memory back: the neighbours' versions, and all that the store keeps. */
export function copiesOf(workspace: string, name: string): string[] {
  const { live, removed } = worktreesOf(workspace);
  const holders = neighboursOf({ live, removed }, new Set()).filter(({ names }) => names.includes(name));
  const kept = [...live, ...removed].flatMap(({ kept }) => (kept ? [join(kept, KEPT_MEMORIES, name)] : []));
  return [...holders.map(({ folder }) => join(folder, name)), ...kept.filter(existsSync)];
}

/** The part of `keepAllMemories` that a session's start has time for. The first worktree cannot be removed. */
export function keepOwnMemories(workspace: string): void {
  if (repositoryHome(workspace) === workspace) return;
  const [own] = worktreesOf(workspace).live;
  if (own) whereWritable(() => keepMemoriesOf(own, true));
}

/** Keeps what was written by hand, in a sandbox or by an earlier release, and lets go of what was deleted. */
export function keepAllMemories(workspace: string): void {
  const { live, removed } = worktreesOf(workspace);
  for (const worktree of live) whereWritable(() => keepMemoriesOf(worktree, live.length > 1));
  for (const copy of removed.flatMap(keptFiles)) whereWritable(() => handOver(copy, live));
}

function keepMemoriesOf(worktree: Worktree, hasNeighbours: boolean): void {
  const folder = folderOf(worktree);
  if (!folder) return;
  const deleted = keptFiles(worktree).filter((copy) => !existsSync(join(folder, basename(copy))));
  // A worktree that is being moved or removed just now has lost its memories too.
  if (existsSync(join(worktree.path, ".git"))) for (const copy of deleted) rmSync(copy, { force: true });
  if (!hasNeighbours && isFirst(worktree)) return;
  keepIn(
    worktree,
    (writtenIn(worktree, new Set())?.names ?? []).map((name) => join(folder, name)),
  );
}

/** A memory that git has since brought to a live worktree is that one's, so that deleting it there deletes it. */
function handOver(copy: string, live: readonly Worktree[]): void {
  const firstWorktreeFirst = live.toSorted((a, b) => Number(isFirst(b)) - Number(isFirst(a)));
  for (const worktree of firstWorktreeFirst) {
    const folder = folderOf(worktree);
    const file = folder && join(folder, basename(copy));
    if (!file || !isMemoryFile(file) || isLater(copy, file)) continue;
    keepIn(worktree, [file]);
    rmSync(copy);
    return;
  }
}

/** What we wrote there, and what git does not track there. Of the latter, `passedOver` need not be looked up. */
function writtenIn(worktree: Worktree, passedOver: ReadonlySet<string>): Written | undefined {
  const folder = folderOf(worktree);
  if (!folder) return undefined;
  const kept = new Set(memoryNames(worktree.kept && join(worktree.kept, KEPT_MEMORIES)));
  const all = memoryNames(folder);
  const ours = all.filter((name) => kept.has(name));
  const unknown = all.filter((name) => !kept.has(name) && !passedOver.has(name));
  if (unknown.length === 0) return { folder, names: ours };
  const index = join(ownGitFolder(worktree.path) ?? worktree.path, "index");
  const tracked = trackedNames(index);
  return { folder, names: [...ours, ...unknown.filter((name) => !tracked.has(name))], index };
}

/**
 * Read from git's index, as a hook has no time to run git. An index that does not spell its paths out names none,
 * and then the branch's memories are shared too, under the same rules of trust.
 */
function trackedNames(file: string): Set<string> {
  const index = existsSync(file) ? readFileSync(file) : Buffer.alloc(0);
  const folder = `${MEMORY_FOLDER}/`;
  const names = new Set<string>();
  for (let at = index.indexOf(folder); at !== -1; at = index.indexOf(folder, at + 1)) {
    names.add(index.toString("utf8", at + folder.length, index.indexOf(0, at)));
  }
  return names;
}

function keepIn(worktree: Worktree, files: readonly string[]): void {
  if (files.length === 0) return;
  worktree.kept ??= makeKeptFolder(worktree.path);
  const folder = resolveInside(worktree.kept, KEPT_MEMORIES);
  if (folder) for (const file of files) keepFile(file, join(folder, basename(file)));
}

function keptFiles({ kept }: Worktree): string[] {
  return kept ? memoryNames(join(kept, KEPT_MEMORIES)).map((name) => join(kept, KEPT_MEMORIES, name)) : [];
}

function folderOf({ path }: Worktree): string | null {
  return resolveInside(path, MEMORY_FOLDER);
}

function isFirst({ path }: Worktree): boolean {
  return repositoryHome(path) === path;
}

function isMemoryFile(file: string): boolean {
  const stats = lstatSync(file, { throwIfNoEntry: false });
  return stats?.isFile() === true && stats.size <= FILE_BYTES_LIMIT;
}

/** One that was written by hand may not say. Any version that we wrote is later. */
function updatedAt(text: string): number {
  return Date.parse(stringOf(objectOf(parseJson(text.trim())).updated_at) ?? "") || 0;
}

function textOf(file: string): string {
  return isMemoryFile(file) ? readFileSync(file, "utf8") : "";
}
