// Text that came with a repository must not reach a model unasked. What the user vouched for is kept in the user's own
// folder, one file a repository. Lines are only appended, so writers in several worktrees lose nothing.
import { appendFileSync, existsSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { userConfigFolder } from "../base/environment.ts";
import { explainDiskFailure, HandoffError } from "../base/errors.ts";
import { fileStamp, OWNER_ONLY_FILE, OWNER_ONLY_FOLDER, readTextFile } from "../base/files.ts";
import { whereWritable } from "../base/kept.ts";
import { removedWorktrees } from "../base/past-worktrees.ts";
import { allWorktrees, findWorkspace, primaryWorktree, repositoryHome } from "../base/workspace.ts";
import { objectOf, parseJson } from "../schema/json.ts";
import { MEMORY_FOLDER, makeStateSubfolder, STATE_FOLDER, statePath } from "./places.ts";
import { type Memory, memoryFile } from "./record.ts";
import { loadMemorySettings } from "./settings.ts";
import { folderOf, memoriesOf, openStore, type Store } from "./store.ts";

/** `trusted` vouches for the texts that are there now, and `always` also for those that git brings later. */
export type Decision = "trusted" | "always" | "declined";

export interface Trust {
  /** The user's latest word on the repository. */
  decision: Decision | undefined;
  /** Of the memories that were written on this machine. */
  savedHashes: Set<string>;
  savedIds: Set<string>;
  vouchedHashes: Set<string>;
  /** Texts that came by git. They never count as an edit by hand, even once a reset has made them look like one. */
  arrivedHashes: Set<string>;
  /** Memories that an unpacked patch would change. No change to their files counts as an edit by hand. */
  patchedIds: Set<string>;
}

let lastRead: { stamp: string; trust: Trust } | undefined;
/** A long-lived host asks at every query. A list of entries only grows, or is replaced. */
let lastSettled: { trust: Trust; entries: Store["entries"]; count: number } | undefined;

const GIT_DEADLINE_MS = 2000;
const SAVED_IN_SANDBOX = "saved-in-sandbox";
const MEMORY_PATH = /(?:^|\/)\.handoff\/memory\/([^/\r\n]+)\.json$/i;
const READ_ONLY_CODES: unknown[] = ["EROFS", "EACCES", "EPERM"];
/** The part of a long name that becomes a folder. File systems allow 255 bytes, and ".txt" stays whole. */
const FOLDER_NAME = /(.{200})(?=.{4})/;

export function isTrusted({ decision, savedHashes, vouchedHashes }: Trust, { content_hash }: Memory): boolean {
  return decision === "always" || savedHashes.has(content_hash) || vouchedHashes.has(content_hash);
}

/** Takes in what the user wrote by hand: edits of their own memories and, in a trusted repository, any other. */
export async function currentTrust(store: Store): Promise<Trust> {
  const { workspace, entries } = store;
  const trust = readTrust(workspace);
  if (lastSettled?.trust === trust && lastSettled.entries === entries && lastSettled.count === entries.length)
    return trust;
  const { decision, savedIds, arrivedHashes, patchedIds } = trust;
  const unknown = entries.filter(
    ({ memory }) =>
      !isTrusted(trust, memory) &&
      !arrivedHashes.has(memory.content_hash) &&
      !patchedIds.has(memory.id) &&
      (decision === "trusted" || savedIds.has(memory.id)),
  );
  if (unknown.length === 0) lastSettled = { trust, entries, count: entries.length };
  if (unknown.length === 0) return trust;
  const folders = new Set(unknown.map(({ memory }) => folderOf(store, memory.id)));
  const edited = new Map<string, Awaited<ReturnType<typeof editedHere>>>();
  // Of a file that a removed worktree left, git can no longer say how it came.
  const isInWorktree = (folder: string): boolean =>
    folder === store.folder || folder.endsWith(normalize(MEMORY_FOLDER));
  for (const folder of [...folders].filter(isInWorktree)) edited.set(folder, await editedHere(workspace, folder));
  const lines = unknown.flatMap(({ memory }) => {
    const wasEditedHere = edited.get(folderOf(store, memory.id));
    if (!wasEditedHere) return [];
    if (!wasEditedHere(memory.id) || wasSavedElsewhere(store, memory)) return `arrived ${memory.content_hash}`;
    return savedIds.has(memory.id) ? savedLine(memory) : `vouched ${memory.content_hash}`;
  });
  if (lines.length === 0) return trust;
  return appendIfWritable(workspace, lines) ? readTrust(workspace) : withLines(structuredClone(trust), lines);
}

/** The memories that are held back, unless the user has declined them. `isFirst` until the user has decided once. */
export async function awaitingTrust(workspace: string): Promise<{ waiting: Memory[]; isFirst: boolean }> {
  if (!loadMemorySettings(workspace).memory_enabled) return { waiting: [], isFirst: false };
  const store = openStore(workspace);
  const trust = await currentTrust(store);
  const waiting = trust.decision === "declined" ? [] : memoriesOf(store).filter((memory) => !isTrusted(trust, memory));
  return { waiting, isFirst: !trust.decision };
}

/** Tells whether the memory is now trusted. It need not be where the user's folder is read-only. */
export function recordSaved(workspace: string, memory: Memory): boolean {
  if (appendIfWritable(workspace, [savedLine(memory)])) return true;
  whereWritable(() => {
    makeStateSubfolder(workspace, statePath(workspace, SAVED_IN_SANDBOX));
    writeFileSync(statePath(workspace, `${SAVED_IN_SANDBOX}/${memory.content_hash}`), "");
  });
  return isTrusted(readTrust(workspace), memory);
}

/** For the paths that a teammate's patch changes, which the user may apply at any later time. */
export function recordPatched(workspace: string, paths: readonly string[]): void {
  const lines = paths.flatMap((path) => MEMORY_PATH.exec(path)?.[1] ?? []).map((id) => `patched ${id}`);
  if (lines.length > 0) appendIfWritable(workspace, lines);
}

/** These never count as written by hand. */
export function recordArrived(workspace: string, memories: readonly Memory[]): void {
  const lines = memories.map(({ content_hash }) => `arrived ${content_hash}`);
  if (lines.length > 0) appendIfWritable(workspace, lines);
}

/** `memories` are those that the decision is about. */
export function recordDecision(workspace: string, decision: Decision, memories: readonly Memory[]): void {
  const { savedHashes, vouchedHashes } = readTrust(workspace);
  const hashes = decision === "declined" ? [] : memories.map(({ content_hash }) => content_hash);
  const fresh = hashes.filter((hash) => !savedHashes.has(hash) && !vouchedHashes.has(hash));
  append(workspace, [...fresh.map((hash) => `vouched ${hash}`), decision]);
}

/** As last recorded. `currentTrust` also takes in new edits by hand. */
export function readTrust(workspace: string): Trust {
  const home = repositoryHome(workspace);
  // Release 0.1.0 kept a file for each worktree of a bare clone.
  const isBare = primaryWorktree(workspace) !== home;
  const filesOf = (folders: string[]): string[] => folders.map(trustFile).filter(existsSync);
  const files = filesOf([...(isBare ? allWorktrees(workspace).sort() : []), home]);
  const left = filesOf(isBare ? removedWorktrees(workspace) : []);
  const stamp = [...files, ...left].map((file) => `${file} ${fileStamp(statSync(file))}`).join("\n");
  if (lastRead?.stamp === stamp) return lastRead.trust;
  const linesIn = (file: string): string[] => readTextFile(file).split(/\r?\n/);
  // Another repository may have stood at a removed worktree's path since, so no decision is taken from there.
  const savedThere = left.flatMap(linesIn).filter((line) => line.startsWith("saved "));
  const trust: Trust = {
    decision: undefined,
    savedHashes: new Set(),
    savedIds: new Set(),
    vouchedHashes: new Set(),
    arrivedHashes: new Set(),
    patchedIds: new Set(),
  };
  lastRead = { stamp, trust: withLines(trust, [...savedThere, ...files.flatMap(linesIn)]) };
  return trust;
}

function withLines(trust: Trust, lines: readonly string[]): Trust {
  for (const line of lines) {
    const [word, hash = ""] = line.split(" ", 2);
    if (word === "trusted" || word === "always" || word === "declined") trust.decision = word;
    if (word === "patched") trust.patchedIds.add(line.slice(`${word} `.length));
    if (word === "declined") trust.vouchedHashes.clear();
    if (word === "vouched") trust.vouchedHashes.add(hash);
    if (word === "arrived") trust.arrivedHashes.add(hash);
    if (word !== "saved") continue;
    trust.savedHashes.add(hash);
    trust.savedIds.add(line.slice(`${word} ${hash} `.length));
  }
  return trust;
}

function savedLine({ id, content_hash }: Memory): string {
  return `saved ${content_hash} ${id.replace(/[\r\n]/g, "")}`;
}

/** An agent's sandbox makes the home folder read-only, and memory must still work in there. */
function appendIfWritable(workspace: string, lines: readonly string[]): boolean {
  try {
    append(workspace, lines);
    return true;
  } catch (error) {
    if (error instanceof HandoffError && READ_ONLY_CODES.includes(error.details?.systemCode)) return false;
    throw error;
  }
}

function append(workspace: string, lines: readonly string[]): void {
  const file = trustFile(repositoryHome(workspace));
  try {
    mkdirSync(dirname(file), { recursive: true, mode: OWNER_ONLY_FOLDER });
    // The line end comes first, so that a line cut short by a full disk cannot spoil the next.
    appendFileSync(file, `\n${lines.join("\n")}`, { mode: OWNER_ONLY_FILE });
  } catch (error) {
    throw explainDiskFailure(error, file);
  }
}

function trustFile(home: string): string {
  const name = `${encodeURIComponent(home.toWellFormed())}.txt`;
  // The name spells out the path, so no two repositories can share it. A long one continues in subfolders.
  return join(userConfigFolder(), "trust", ...name.split(FOLDER_NAME));
}

/**
 * A patch or a copy leaves a file uncommitted, as an editor does. But only a save writes the text's hash beside it, and
 * a save on this machine has left a record.
 */
function wasSavedElsewhere(store: Store, { id, content_hash }: Memory): boolean {
  const file = memoryFile(folderOf(store, id), id);
  const stored = existsSync(file) && objectOf(parseJson(readTextFile(file))).content_hash;
  if (stored !== content_hash) return false;
  const isRecordedIn = (worktree: string): boolean =>
    existsSync(join(worktree, STATE_FOLDER, SAVED_IN_SANDBOX, content_hash));
  return !allWorktrees(store.workspace).some(isRecordedIn);
}

/** Tells, by id, whether a memory's file holds text that git did not put there. Undefined when git cannot say. */
async function editedHere(workspace: string, folder: string): Promise<((id: string) => boolean) | undefined> {
  if (!existsSync(join(findWorkspace(workspace), ".git"))) return () => true;
  const { git } = await import("../base/git.ts");
  // Without `--exclude-standard`, ignored files are among the others.
  const listing = await git(folder, ["ls-files", "-z", "--modified", "--others"], { deadlineMs: GIT_DEADLINE_MS });
  if (listing === null) return undefined;
  const names = new Set(listing.split("\0"));
  return (id) => names.has(`${id}.json`);
}
