// A packet or a memory is written in its own worktree, where a sandboxed agent can reach it. Git deletes that folder
// with all that it ignores, so each worktree also has a folder of hard links in the repository's store.
import {
  copyFileSync,
  linkSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  renameSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { makePrivateFolder, OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, readTextFile } from "./files.ts";
import { noteWorktrees } from "./past-worktrees.ts";
import {
  allWorktrees,
  commonGitFolder,
  ownGitFolder,
  repositoryHome,
  resolveInside,
  STORE_FOLDER,
} from "./workspace.ts";

export interface Worktree {
  path: string;
  /** Its folder in the store. Null until something is kept. */
  kept: string | null;
}

export interface Worktrees {
  /** The workspace first. None outside git. */
  live: Worktree[];
  removed: (Worktree & { kept: string })[];
}

const KEPT_FOLDER = `${STORE_FOLDER}/worktrees`;
const FIRST_WORKTREE = "first";
/** In git's own folder for a worktree, which goes when it does. So a new one at the same path is not taken for it. */
const KEY_FILE = "handoff-key";
const PATH_FILE = "path";
const KEY_RADIX = 36;
/** `utimes` takes seconds as a float, so a copy's time is only this near. */
const COPY_TIME_SLACK_MS = 1;

export function worktreesOf(workspace: string): Worktrees {
  if (!commonGitFolder(workspace)) return { live: [], removed: [] };
  const home = repositoryHome(workspace);
  const root = resolveInside(home, KEPT_FOLDER);
  const folders = new Map(root ? foldersIn(root).map((key) => [key, join(root, key)]) : []);
  // Git goes on listing a worktree whose folder was deleted, and another repository may stand there by now.
  const live = allWorktrees(workspace)
    .filter((path) => repositoryHome(path) === home)
    .map((path) => ({ path, kept: folders.get(keyOf(path, home) ?? "") ?? null }));
  const removed = [...folders.values()]
    .filter((kept) => !live.some((worktree) => worktree.kept === kept))
    .map((kept) => ({ path: textOf(join(kept, PATH_FILE)) ?? kept, kept }));
  return { live, removed };
}

/** The worktree's folder in the store, which is made if need be. */
export function makeKeptFolder(worktree: string): string {
  const home = repositoryHome(worktree);
  const own = ownGitFolder(worktree);
  if (own && keyOf(worktree, home) === null) {
    const key = Date.now().toString(KEY_RADIX) + Math.random().toString(KEY_RADIX).slice(2);
    writeFileSync(join(own, KEY_FILE), key, { flag: "wx" });
  }
  const key = keyOf(worktree, home);
  const folder = key && resolveInside(home, `${KEPT_FOLDER}/${key}`);
  if (!folder) throw new Error(`${worktree} has no place in the repository's store.`);
  if (textOf(join(folder, PATH_FILE)) === worktree) return folder;
  noteWorktrees(worktree);
  makePrivateFolder(dirname(folder));
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
  rmSync(join(folder, PATH_FILE), { force: true });
  writeFileSync(join(folder, PATH_FILE), worktree, { mode: OWNER_ONLY_FILE });
  return folder;
}

/** Makes `copy` the same file as `file`, or its like where they lie on two disks. It appears whole. */
export function keepFile(file: string, copy: string): void {
  if (isKept(file, copy)) return;
  mkdirSync(dirname(copy), { recursive: true, mode: OWNER_ONLY_FOLDER });
  const draft = join(dirname(copy), `.draft-${process.pid}`);
  rmSync(draft, { force: true });
  try {
    linkOrCopy(file, draft);
    renameSync(draft, copy);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Whether `copy` is up to date. What is no plain file is never kept, so nothing is due for it. */
export function isKept(file: string, copy: string): boolean {
  const [own, kept] = [file, copy].map((path) => lstatSync(path, { throwIfNoEntry: false }));
  if (!own?.isFile()) return true;
  return own.size === kept?.size && Math.abs(own.mtimeMs - kept.mtimeMs) < COPY_TIME_SLACK_MS;
}

/** For what a sandbox or a read-only disk may forbid, and the caller can do without. */
export function whereWritable(keep: () => void): void {
  try {
    keep();
  } catch {
    // What the caller asked for is done.
  }
}

/** The folders in `folder`, without links. */
export function foldersIn(folder: string): string[] {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return [];
  return readdirSync(folder, { withFileTypes: true }).flatMap((item) => (item.isDirectory() ? [item.name] : []));
}

function linkOrCopy(file: string, copy: string): void {
  try {
    linkSync(file, copy);
  } catch {
    copyFileSync(file, copy);
    const { atimeMs, mtimeMs } = lstatSync(file);
    utimesSync(copy, atimeMs / 1000, mtimeMs / 1000);
  }
}

function keyOf(worktree: string, home: string): string | null {
  if (home === worktree) return FIRST_WORKTREE;
  const own = ownGitFolder(worktree);
  return own && textOf(join(own, KEY_FILE));
}

function textOf(file: string): string | null {
  return lstatSync(file, { throwIfNoEntry: false })?.isFile() ? readTextFile(file) : null;
}
