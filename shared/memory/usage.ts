// Each use appends one byte to a file named for the memory: its size is the count and its time the last use.
// So counting needs no lock, loses nothing between processes, and never touches a file that git sees.
import { appendFileSync, closeSync, constants, lstatSync, openSync, rmSync } from "node:fs";
import { join } from "node:path";
import { makeStateSubfolder, statePath } from "./places.ts";
import type { Memory } from "./record.ts";

const APPEND_NO_LINK = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT | constants.O_NOFOLLOW;

export function countUse(workspace: string, memories: readonly Memory[]): void {
  if (memories.length === 0) return;
  try {
    const folder = statePath(workspace, "usage");
    makeStateSubfolder(workspace, folder);
    for (const { id } of memories) {
      const file = openSync(join(folder, id), APPEND_NO_LINK);
      try {
        appendFileSync(file, ".");
      } finally {
        closeSync(file);
      }
    }
  } catch {
    // On a full or read-only disk, the memory matters more than its count.
  }
}

/** The memories with this machine's uses added to those that their files record. */
export function withUsage(workspace: string, memories: readonly Memory[]): Memory[] {
  const folder = statePath(workspace, "usage");
  return memories.map((memory) => {
    const uses = lstatSync(join(folder, memory.id), { throwIfNoEntry: false });
    if (!uses) return memory;
    const last = latest([memory.last_referenced_at, uses.mtime.toISOString()]);
    return { ...memory, hit_count: memory.hit_count + uses.size, last_referenced_at: last };
  });
}

export function forgetUsage(workspace: string, id: string): void {
  rmSync(join(statePath(workspace, "usage"), id), { force: true });
}

export function latest(times: readonly (string | undefined)[]): string | undefined {
  return times
    .filter((time) => time !== undefined)
    .sort((a, b) => Date.parse(a) - Date.parse(b))
    .at(-1);
}
