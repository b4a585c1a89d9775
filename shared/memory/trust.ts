// Text that came with a repository must not reach a model unasked. What the user vouched for is kept in the user's own
// folder, one file a repository. Lines are only appended, so writers in several worktrees lose nothing.
import { appendFileSync, mkdirSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { HandoffError, messageOf } from "../system/errors.ts";
import { OWNER_ONLY_FILE, OWNER_ONLY_FOLDER } from "../system/private-folder.ts";
import { userConfigFolder } from "../system/settings.ts";
import { readTextFile } from "../system/text-file.ts";
import { primaryWorktree } from "../system/workspace.ts";
import type { Memory } from "./record.ts";
import type { Store } from "./store.ts";

export interface Trust {
  /** The user's latest word on the whole repository. */
  decision: "trusted" | "declined" | undefined;
  /** Of the memories that were saved on this machine. */
  savedHashes: Set<string>;
  savedIds: Set<string>;
}

let lastRead: { stamp: string; trust: Trust } | undefined;

export function readTrust(workspace: string): Trust {
  const file = trustFile(workspace);
  const stats = statSync(file, { throwIfNoEntry: false });
  const stamp = `${file} ${stats?.size} ${stats?.ctimeMs}`;
  if (lastRead?.stamp === stamp) return lastRead.trust;
  const trust: Trust = { decision: undefined, savedHashes: new Set(), savedIds: new Set() };
  for (const line of stats ? readTextFile(file).split(/\r?\n/) : []) {
    if (line === "trusted" || line === "declined") trust.decision = line;
    if (!line.startsWith("saved ")) continue;
    const gap = line.indexOf(" ", "saved ".length);
    trust.savedHashes.add(line.slice("saved ".length, gap));
    trust.savedIds.add(line.slice(gap + 1));
  }
  lastRead = { stamp, trust };
  return trust;
}

export function isTrusted({ decision, savedHashes }: Trust, memory: Memory): boolean {
  return decision === "trusted" || savedHashes.has(memory.content_hash);
}

/** Like `readTrust`, but first takes in the user's edits by hand. A change that came by a commit is no such edit. */
export async function currentTrust({ workspace, folder, entries }: Store): Promise<Trust> {
  const trust = readTrust(workspace);
  if (trust.decision === "trusted" || trust.savedIds.size === 0) return trust;
  const changed = entries.filter(({ memory }) => !isTrusted(trust, memory) && trust.savedIds.has(memory.id));
  if (changed.length === 0) return trust;
  const { editedHere } = await import("./hand-edits.ts");
  const wasEditedHere = await editedHere(workspace, folder);
  for (const { memory } of changed) if (wasEditedHere(memory.id)) recordSaved(workspace, memory);
  return readTrust(workspace);
}

export function recordSaved(workspace: string, { id, content_hash }: Memory): void {
  append(workspace, `saved ${content_hash} ${id.replace(/[\r\n]/g, "")}`);
}

export function recordDecision(workspace: string, decision: "trusted" | "declined"): void {
  append(workspace, decision);
}

function append(workspace: string, line: string): void {
  const file = trustFile(workspace);
  try {
    mkdirSync(dirname(file), { recursive: true, mode: OWNER_ONLY_FOLDER });
    // The line end comes first, so that a line cut short by a full disk cannot spoil the next.
    appendFileSync(file, `\n${line}`, { mode: OWNER_ONLY_FILE });
  } catch (error) {
    const message = `Cannot write ${file}: ${messageOf(error)}. Check the free space and permissions there.`;
    throw new HandoffError(message, "write_failed");
  }
}

function trustFile(workspace: string): string {
  const name = `${encodeURIComponent(primaryWorktree(workspace).toWellFormed())}.txt`;
  // The name spells out the path, so no two repositories can share it. A long one continues in subfolders.
  return join(userConfigFolder(), "trust", ...name.split(/(.{200})(?=.{4})/));
}
