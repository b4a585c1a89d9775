// Reads git's own pointer files instead of running git: every command and hook starts here.
import { existsSync, lstatSync, readdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import { HandoffError, INVALID_INPUT } from "./errors.ts";

export const STORE_FOLDER = ".task-state";

/** The folder that the caller named, else the workspace around the current folder. */
export function chooseWorkspace(named: string | undefined): string {
  return named === undefined ? findWorkspace() : openWorkspace(named);
}

/** The git root of `folder`, else the folder itself. */
export function findWorkspace(folder: string = process.cwd()): string {
  const start = openWorkspace(folder);
  for (let current = start; ; current = dirname(current)) {
    if (ownGitFolder(current)) return current;
    if (current === dirname(current)) return start;
  }
}

/** The real path of a folder that the user named as the workspace. */
export function openWorkspace(folder: string): string {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory()) return realpathSync.native(folder);
  throw new HandoffError(`The workspace ${folder} is not a folder. Name one that exists.`, INVALID_INPUT);
}

/** Where the repository keeps what all its worktrees share. It need not exist, and a sandbox may not write there. */
export function repositoryStore(workspace: string): string {
  return join(repositoryHome(workspace), STORE_FOLDER);
}

/** The folder that outlives every linked worktree: the first worktree, or the git folder of a bare clone. */
export function repositoryHome(workspace: string): string {
  const common = commonGitFolder(workspace);
  if (!common || !existsSync(join(common, "HEAD"))) return workspace;
  if (basename(common) === ".git") return dirname(common);
  // A submodule's git folder lies in its parent's, and names its worktree.
  const config = join(common, "config");
  const named = existsSync(config) && /^\s*worktree\s*=\s*"?(.+?)"?\s*$/m.exec(readFileSync(config, "utf8"))?.[1];
  if (named && existsSync(resolve(common, named))) return resolve(common, named);
  // After `--separate-git-dir`, nothing leads a linked worktree to the first.
  return ["worktrees", STORE_FOLDER].some((name) => existsSync(join(common, name))) ? common : workspace;
}

/** The first worktree of the repository, or `workspace` where it has none. */
export function primaryWorktree(workspace: string): string {
  const home = repositoryHome(workspace);
  return existsSync(join(home, ".git")) ? home : workspace;
}

/** Every worktree of the repository, `workspace` first. */
export function allWorktrees(workspace: string): string[] {
  const home = repositoryHome(workspace);
  const first = existsSync(join(home, ".git")) ? [home] : usedAsWorktrees(home);
  const listed = new Set([workspace, ...first, ...linkedWorktrees(workspace)]);
  return [...listed].filter((folder) => existsSync(folder));
}

/** People also stand in a bare clone's folder, or in one around it whose `.git` file leads there, and save things. */
function usedAsWorktrees(bareClone: string): string[] {
  const holdsOurFiles = (folder: string): boolean =>
    [".handoff", ".handoffs"].some((name) => existsSync(join(folder, name)));
  return [bareClone, dirname(bareClone)].filter(
    (folder) => holdsOurFiles(folder) && commonGitFolder(folder) === bareClone,
  );
}

/** All but the first, as git lists them. A folder may be gone. */
export function linkedWorktrees(workspace: string): string[] {
  const common = commonGitFolder(workspace);
  const registry = common && join(common, "worktrees");
  return (registry && existsSync(registry) ? readdirSync(registry).map((name) => join(registry, name)) : [])
    .filter((entry) => existsSync(join(entry, "gitdir")))
    .map((entry) => dirname(resolve(entry, readFileSync(join(entry, "gitdir"), "utf8").trim())));
}

/** The worktree of the same repository that `folder` lies in, else `workspace`. */
export function worktreeHolding(workspace: string, folder: string): string {
  const real = existsSync(folder) ? realpathSync.native(folder) : folder;
  return innermostAround(real, allWorktrees(workspace)) ?? workspace;
}

/** The innermost of `worktrees` that holds `folder`, else its own workspace. Null when it is neither there nor on disk. */
export function workspaceAround(folder: string | null, worktrees: readonly string[]): string | null {
  if (folder === null || !isAbsolute(folder)) return null;
  const real = existsSync(join(folder, "/")) ? realpathSync.native(folder) : null;
  return innermostAround(real ?? folder, worktrees) ?? (real && findWorkspace(real));
}

/** One worktree may lie inside another. */
export function innermostAround(path: string, worktrees: readonly string[]): string | null {
  return worktrees.filter((worktree) => isWithin(worktree, path)).sort((a, b) => b.length - a.length)[0] ?? null;
}

/** The real location of `path`, or null when it or a symlink on the way leads out of `root`. It need not exist. */
export function resolveInside(root: string, path: string): string | null {
  if (path.includes("\0")) return null;
  let existing = resolve(root, path);
  const missing: string[] = [];
  while (!existsSync(existing)) {
    if (existing === dirname(existing) || isDanglingLink(existing)) return null;
    missing.unshift(basename(existing));
    existing = dirname(existing);
  }
  const real = join(realpathSync.native(existing), ...missing);
  return isWithin(realpathSync.native(root), real) ? real : null;
}

/** Whether `path` is `root` or lies below it, by name alone. */
export function isWithin(root: string, path: string): boolean {
  const steps = relative(root, path);
  return steps !== ".." && !steps.startsWith(`..${sep}`) && !isAbsolute(steps);
}

/** A relative path with forward slashes, as packets and stores write them. */
export function portablePath(root: string, path: string): string {
  return relative(root, path).split(sep).join("/");
}

function isDanglingLink(path: string): boolean {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
}

/** Where git keeps this worktree's HEAD and index. Null unless `workspace` is the root of a worktree. */
export function ownGitFolder(workspace: string): string | null {
  const marker = join(workspace, ".git");
  if (!existsSync(marker)) return null;
  // A sandbox can leave an empty `.git`, which git passes over too.
  if (statSync(marker).isDirectory()) return existsSync(join(marker, "HEAD")) ? marker : null;
  return resolve(workspace, readFileSync(marker, "utf8").replace("gitdir:", "").trim());
}

/** The git folder that all worktrees share. A bare clone with worktrees is its own. */
export function commonGitFolder(workspace: string): string | null {
  const own = ownGitFolder(workspace);
  if (!own)
    return ["worktrees", "objects", "HEAD"].every((name) => existsSync(join(workspace, name))) ? workspace : null;
  const pointer = join(own, "commondir");
  return existsSync(pointer) ? resolve(own, readFileSync(pointer, "utf8").trim()) : own;
}
