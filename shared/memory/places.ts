// Where a project keeps its memories, and what this machine keeps beside them.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, rmdirSync } from "node:fs";
import { join } from "node:path";
import { HandoffError } from "../base/errors.ts";
import { makePrivateFolder } from "../base/files.ts";
import { worktreesOf } from "../base/kept.ts";
import { repositoryHome, resolveInside, STORE_FOLDER } from "../base/workspace.ts";

export const MEMORY_FOLDER = ".handoff/memory";
/** In a worktree's folder of the repository's store. */
export const KEPT_MEMORIES = "memory";
export const STATE_FOLDER = `${STORE_FOLDER}/memory`;

/** In any worktree of the repository. */
export function hasMemory(workspace: string): boolean {
  if (existsSync(join(workspace, MEMORY_FOLDER))) return true;
  const { live, removed } = worktreesOf(workspace);
  return (
    live.some(({ path }) => existsSync(join(path, MEMORY_FOLDER))) ||
    removed.some(({ kept }) => existsSync(join(kept, KEPT_MEMORIES)))
  );
}

/** What this machine keeps beside the memories, out of git. It need not exist. */
export function statePath(workspace: string, name: string): string {
  return projectPath(workspace, `${STATE_FOLDER}/${name}`);
}

export function makeStateFolder(workspace: string): void {
  makePrivateFolder(projectPath(workspace, STATE_FOLDER));
}

/** The lock that every writer of memories takes: the repository's, unless a sandbox keeps us from it. */
export function memoryLock(workspace: string): string {
  const home = repositoryHome(workspace);
  const owner = home === workspace || canWriteState(home) ? home : workspace;
  makeStateFolder(owner);
  return statePath(owner, "lock");
}

/** Only trying tells, as a sandbox leaves the permissions as they are. */
function canWriteState(home: string): boolean {
  try {
    makeStateFolder(home);
    rmdirSync(mkdtempSync(statePath(home, "probe-")));
    return true;
  } catch {
    return false;
  }
}

/** `folder` comes from `statePath`. */
export function makeStateSubfolder(workspace: string, folder: string): void {
  if (existsSync(folder)) return;
  makeStateFolder(workspace);
  mkdirSync(folder, { recursive: true });
}

export function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

/** A repository can hold links, and none of them may send our reads and writes elsewhere. */
export function projectPath(workspace: string, path: string): string {
  const real = resolveInside(workspace, path);
  if (real) return real;
  throw new HandoffError(
    `${path} leads out of ${workspace} through a link. Replace the link with a real folder or file.`,
    "outside_workspace",
  );
}
