// The memories that one workspace sees, with their search index. The files are the truth; this follows them.
import { existsSync, lstatSync, readFileSync, rmSync, type Stats, statSync } from "node:fs";
import { basename, join, sep } from "node:path";
import { explainDiskFailure, HandoffError, messageOf } from "../base/errors.ts";
import { fileStamp, OWNER_ONLY_FILE, replaceFile } from "../base/files.ts";
import { keepOrMark } from "../base/unkept.ts";
import { size } from "../text/plural.ts";
import { listMemories } from "./listing.ts";
import { copiesOf, keepMemory } from "./neighbours.ts";
import { MEMORY_FOLDER, makeStateFolder, projectPath, statePath } from "./places.ts";
import { FILE_BYTES_LIMIT, type Memory, memoryFile, readMemory, writeMemory } from "./record.ts";
import {
  addPosting,
  countTerms,
  decodeIndex,
  emptyIndex,
  encodeIndex,
  inTag,
  packIndex,
  type SearchIndex,
} from "./search-index.ts";

export interface DamagedFile {
  file: string;
  problem: string;
}

export interface Damage {
  /** Files in the memory folder that could not be used: the first twenty, except in a listing. */
  damaged?: DamagedFile[];
}

export interface Entry {
  memory: Memory;
  /** Changes with the file. It holds the inode and change time, so an index that came by git matches nothing. */
  stamp: string;
  /** The number of terms in the text and tags, with repeats. */
  length: number;
  /** The number of different terms in the text. */
  distinct: number;
}

export interface Store {
  workspace: string;
  /** Where a new memory goes. */
  folder: string;
  /** By id, the folder of each memory that lies in another worktree or in the repository's store. */
  elsewhere: Map<string, string>;
  /** A memory's place here is its slot. `openStore` drops those that `slots` no longer names. */
  entries: Entry[];
  slots: Map<string, number>;
  index: SearchIndex;
  damaged: DamagedFile[];
  /** How many entries the index on disk lacks. */
  unwritten: number;
  scannedAt: number;
  folderStamp: string;
}

const RESCAN_SECONDS = 1;
const OPEN_STORES = 8;
const CANDIDATES_SHOWN = 5;
const DAMAGED_SHOWN = 20;
/** The index on disk is written again once it lacks this many memories, and this share of them. */
const WORTH_WRITING = { least: 8, share: 0.01 };
const stores = new Map<string, Store>();

/** A new or removed file is seen at once. An edit in place, or a neighbour's change, takes a second or `fresh`. */
export function openStore(workspace: string, { fresh = false } = {}): Store {
  const store = stores.get(workspace) ?? loadStore(workspace);
  const due = fresh || process.uptime() - store.scannedAt >= RESCAN_SECONDS || folderStamp(store) !== store.folderStamp;
  if (due) scan(store, fresh);
  const worthWriting =
    due && store.unwritten > Math.max(WORTH_WRITING.least, store.entries.length * WORTH_WRITING.share);
  if (worthWriting || store.slots.size < store.entries.length) pack(store);
  return store;
}

export function memoriesOf(store: Store): Memory[] {
  return [...store.slots.values()].flatMap((slot) => store.entries[slot]?.memory ?? []);
}

/** The memory with this id, or the only one whose id starts so. */
export function findMemory(store: Store, prefix: string): Memory {
  const all = memoriesOf(store);
  const matches = all.filter(({ id }) => (store.slots.has(prefix) ? id === prefix : id.startsWith(prefix)));
  if (matches.length > 1) {
    const ids = matches.slice(0, CANDIDATES_SHOWN).map(({ id }) => id);
    const message = `${matches.length} memories start with "${prefix}", such as ${ids.join(", ")}. Give more of the id.`;
    throw new HandoffError(message, "ambiguous_memory");
  }
  if (matches[0]) return matches[0];
  const damaged = store.damaged.find(({ file }) => basename(file).startsWith(prefix));
  if (damaged) throw new HandoffError(describeDamage(damaged), "damaged_memory");
  throw new HandoffError(`No memory's id starts with "${prefix}". List or query them for ids.`, "memory_not_found");
}

export function damageOf({ damaged }: Store): Damage {
  return damaged.length > 0 ? { damaged: damaged.slice(0, DAMAGED_SHOWN) } : {};
}

export function describeDamage({ file, problem }: DamagedFile): string {
  return `${file} is damaged and not in use: ${problem}. Mend or remove that file.`;
}

export function folderOf({ folder, elsewhere }: Store, id: string): string {
  return elsewhere.get(id) ?? folder;
}

/** Call under the lock. A neighbour's memory is changed where it lies, as a second file would stop a later merge. */
export function putMemory(store: Store, memory: Memory): void {
  const folder = folderOf(store, memory.id);
  writeMemory(folder, memory, { replacing: store.slots.has(memory.id) });
  const file = memoryFile(folder, memory.id);
  keepMemory(store.workspace, file);
  addEntry(store, memory, fileStamp(lstatSync(file)));
  store.folderStamp = folderStamp(store);
}

/** Call under the lock. */
export function dropMemory(store: Store, id: string): void {
  const own = memoryFile(store.folder, id);
  const copies = copiesOf(store.workspace, basename(own));
  const isOwn = !store.elsewhere.has(id);
  if (!isOwn) copies.forEach(removeCopy);
  rmSync(own, { force: true });
  // A sandbox may still delete its own worktree's memory. The store's link is then dropped from outside.
  if (isOwn) for (const file of copies) keepOrMark(store.workspace, () => removeCopy(file));
  store.elsewhere.delete(id);
  store.slots.delete(id);
  store.folderStamp = folderStamp(store);
}

function removeCopy(file: string): void {
  try {
    rmSync(file, { force: true });
  } catch (error) {
    throw explainDiskFailure(error, file);
  }
}

/** Works something out from a store's entries once, and again only when they have changed. */
export function derivedFromEntries<Value>(
  derive: (entries: readonly Entry[]) => Value,
): (entries: readonly Entry[]) => Value {
  // A list of entries only grows. Removing one makes a new list.
  const known = new WeakMap<readonly Entry[], { count: number; value: Value }>();
  return (entries) => {
    const earlier = known.get(entries);
    if (earlier?.count === entries.length) return earlier.value;
    const value = derive(entries);
    known.set(entries, { count: entries.length, value });
    return value;
  };
}

function loadStore(workspace: string): Store {
  const { entries, index } = readIndex(workspace);
  const store: Store = {
    workspace,
    folder: join(workspace, MEMORY_FOLDER),
    elsewhere: new Map(),
    entries,
    slots: slotsOf(entries),
    index,
    damaged: [],
    unwritten: 0,
    scannedAt: Number.NEGATIVE_INFINITY,
    folderStamp: "",
  };
  if (stores.size >= OPEN_STORES) stores.clear();
  stores.set(workspace, store);
  return store;
}

function scan(store: Store, fresh: boolean): void {
  store.folder = projectPath(store.workspace, MEMORY_FOLDER);
  store.folderStamp = folderStamp(store);
  const known = store.slots;
  store.slots = new Map();
  store.damaged = [];
  store.elsewhere = new Map();
  for (const [folder, names] of listMemories(store.workspace, store.folder, { fresh })) {
    for (const name of names) {
      const id = name.slice(0, -".json".length);
      const path = folder + sep + name;
      if (folder !== store.folder) store.elsewhere.set(id, folder);
      const stats = lstatSync(path, { throwIfNoEntry: false });
      const slot = known.get(id) ?? -1;
      if (!stats) continue;
      if (store.entries[slot]?.stamp === fileStamp(stats)) store.slots.set(id, slot);
      else readEntry(store, id, path, stats);
    }
  }
  store.scannedAt = process.uptime();
}

function readEntry(store: Store, id: string, path: string, stats: Stats): void {
  try {
    if (!stats.isFile()) throw new Error("it is not a plain file");
    if (!path.endsWith(".json")) throw new Error("its name must end in .json, in lower case");
    if (stats.size > FILE_BYTES_LIMIT) throw new Error(`it is larger than ${size(FILE_BYTES_LIMIT)}`);
    addEntry(store, readMemory(path, id, stats.mtime), fileStamp(stats));
  } catch (error) {
    // The parser's own message would quote the file, which nobody has vouched for.
    const position = /position \d+/.exec(messageOf(error))?.[0];
    const problem = error instanceof SyntaxError ? `it is not JSON${position ? ` (${position})` : ""}` : undefined;
    const file = store.elsewhere.has(id) ? path : `${MEMORY_FOLDER}/${basename(path)}`;
    store.damaged.push({ file, problem: problem ?? messageOf(error) });
  }
}

function addEntry(store: Store, memory: Memory, stamp: string): void {
  const text = countTerms(memory.text);
  const tags = countTerms(memory.tags.join(" "));
  let length = tags.size;
  for (const count of text.values()) length += count;
  const slot = store.entries.length;
  for (const [term, count] of text) addPosting(store.index, term, slot, count);
  for (const term of tags.keys()) addPosting(store.index, inTag(term), slot, 1);
  store.slots.set(memory.id, slot);
  store.entries.push({ memory, stamp, length, distinct: text.size });
  store.unwritten++;
}

/** Drops the entries that were replaced or removed, and writes the index. */
function pack(store: Store): void {
  const isLive = ({ memory }: Entry, slot: number): boolean => store.slots.get(memory.id) === slot;
  const kept = store.entries.filter(isLive);
  const slots = slotsOf(kept);
  const newSlots = store.entries.map((entry, slot) => (isLive(entry, slot) ? slots.get(entry.memory.id) : undefined));
  store.index = packIndex(store.index, newSlots);
  store.entries = kept;
  store.slots = slots;
  store.unwritten = 0;
  if (store.folderStamp || kept.length > 0 || existsSync(statePath(store.workspace, "index"))) writeIndex(store);
}

/** The index is only a cache: a file that is missing, foreign or cut short is made again from the memories. */
function readIndex(workspace: string): Pick<Store, "entries" | "index"> {
  try {
    const { index, appendix } = decodeIndex(readFileSync(statePath(workspace, "index")));
    const entries: Entry[] = JSON.parse(appendix);
    if (entries.every(({ memory }) => typeof memory.id === "string")) return { entries, index };
  } catch {
    // The next scan reads every memory.
  }
  return { entries: [], index: emptyIndex() };
}

function writeIndex({ workspace, index, entries }: Store): void {
  try {
    makeStateFolder(workspace);
    replaceFile(statePath(workspace, "index"), encodeIndex(index, JSON.stringify(entries)), OWNER_ONLY_FILE);
  } catch {
    // Search must work on a full or read-only disk too.
  }
}

function slotsOf(entries: readonly Entry[]): Map<string, number> {
  return new Map(entries.map(({ memory }, slot) => [memory.id, slot]));
}

function folderStamp({ folder }: Store): string {
  const stats = statSync(folder, { throwIfNoEntry: false });
  return stats ? fileStamp(stats) : "";
}
