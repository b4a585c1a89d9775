// Lists a workspace's packets, and finds the one that a caller means.

import { type Dirent, existsSync, readdirSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { HandoffError } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import { type Worktrees, worktreesOf } from "../../base/kept.ts";
import { allWorktrees, innermostAround, isWithin, resolveInside } from "../../base/workspace.ts";
import { oneLine } from "../../text/clip.ts";
import { DAY_MS } from "../../text/plural.ts";
import { BRIEFING_FILE, JSON_FILE, MARKDOWN_FILE, PACKETS_FOLDER } from "../layout.ts";
import { type ReadPacket, readPacketHead } from "../read/head.ts";
import { type PacketEntry, packetEntry } from "./entry.ts";
import { KEPT_PACKETS, packetNames } from "./keep.ts";
import { trackingIn } from "./origin.ts";

export interface OpenPacket extends ReadPacket {
  entry: PacketEntry;
}

export interface FindOptions {
  /** For a caller that is not a person at the shell: a path starts at the workspace and stays in the repository. */
  confined?: boolean;
}

const FOLDERS_SEARCHED = 5000;
const REFERENCE_SHOWN_LENGTH = 200;
const IDS_SHOWN = 10;
export const PACKET_NOT_FOUND = "packet_not_found";

/** Finds a packet and validates its head. */
export async function openPacket(workspace: string, reference?: string, options?: FindOptions): Promise<OpenPacket> {
  const entry = await findPacket(workspace, reference, options);
  return { ...readPacketHead(entry.file), entry };
}

/** `reference` is a packet's folder, a file of it, or a unique start of its id. Without it, the default packet. */
export async function findPacket(
  workspace: string,
  reference?: string,
  { confined = false }: FindOptions = {},
): Promise<PacketEntry> {
  const wanted = reference?.trim();
  if (!wanted) return findDefault(workspace);
  const file = (confined ? [workspace] : [process.cwd(), workspace]).map((base) => fileAt(base, wanted)).find(Boolean);
  const kept = file && (await keptPacketAt(workspace, file));
  if (kept) return kept;
  const worktree = file ? worktreeOf(workspace, file) : null;
  if (file && (worktree || !confined)) return entryAt(file, worktree);
  const found = await findById(workspace, wanted);
  if (found) return found;
  const problem = `No packet in this repository has the id or path ${oneLine(wanted, REFERENCE_SHOWN_LENGTH)}`;
  throw new HandoffError(`${problem}. To see them all, run: ${cliCommand("list")}`, PACKET_NOT_FOUND);
}

/** By id alone, in any worktree. Of copies, our own comes first, then the fullest, then the last to arrive. */
export async function findById(workspace: string, start: string): Promise<PacketEntry | undefined> {
  const prefix = start.toLowerCase();
  const matching = (entries: PacketEntry[]): PacketEntry[] =>
    entries.filter(({ id, folder }) => id.startsWith(prefix) || basename(folder) === start);
  let found = matching(await listPackets(workspace, { everyWorktree: true }));
  if (found.length === 0 && /^[a-z\d]+$/.test(prefix)) found = matching(await packetsElsewhere(workspace));
  const exact = found.filter(({ id }) => id === prefix);
  if (exact.length > 0) found = exact;
  const ids = [...new Set(found.map(({ id }) => id))];
  if (ids.length > 1) {
    const problem = `${start} is the start of ${ids.length} ids: ${ids.slice(0, IDS_SHOWN).join(", ")}`;
    throw new HandoffError(`${problem}. Give more of it.`, "ambiguous_packet");
  }
  const own = (entry: PacketEntry): number => Number(entry.origin === "local");
  const arrived = (entry: PacketEntry): number => Date.parse(entry.arrival?.at ?? "") || 0;
  return found.sort((a, b) => own(b) - own(a) || b.messageCount - a.messageCount || arrived(b) - arrived(a))[0];
}

async function findDefault(workspace: string): Promise<PacketEntry> {
  const packets = await listPackets(workspace);
  const entry = defaultPacket(packets);
  const newest = packets.find(({ origin }) => origin === "local");
  if (entry) return newest && newest !== entry && !newest.problem ? { ...entry, passedOver: newest } : entry;
  if (packets.some(({ origin }) => origin === "unverified")) {
    const problem = `Git cannot say whether the packets in ${workspace} came with the repository, so none is the default`;
    throw new HandoffError(
      `${problem}. Run git status to see why, or name one from: ${cliCommand("list")}`,
      PACKET_NOT_FOUND,
    );
  }
  const others = (await listPackets(workspace, { everyWorktree: true })).length > 0;
  const next = others
    ? `Packets from elsewhere are opened by id only. To see them, run: ${cliCommand("list")}`
    : `To make one, run: ${cliCommand("export")}`;
  throw new HandoffError(`No packet was exported in ${workspace}. ${next}`, PACKET_NOT_FOUND);
}

function fileAt(base: string, path: string): string | undefined {
  const named = resolve(base, path);
  if (!existsSync(named)) return undefined;
  const rendered = [BRIEFING_FILE, MARKDOWN_FILE].includes(basename(named));
  const folder = statSync(named).isDirectory() ? named : rendered ? dirname(named) : null;
  const file = folder ? join(folder, JSON_FILE) : named;
  return existsSync(file) ? realpathSync.native(file) : undefined;
}

async function keptPacketAt(workspace: string, file: string): Promise<PacketEntry | undefined> {
  const holder = worktreesOf(workspace).removed.find(({ kept }) => isWithin(kept, file));
  return holder && (await packetsLeftBy(holder)).find((entry) => entry.file === file);
}

function worktreeOf(workspace: string, file: string): string | null {
  return innermostAround(file, allWorktrees(workspace));
}

async function entryAt(file: string, worktree: string | null): Promise<PacketEntry> {
  const tracking = worktree === null ? null : (await trackingIn(dirname(file)))(basename(file));
  return packetEntry(file, worktree, tracking);
}

/** A packet that `--out` put outside `.handoffs/` prints its id too, so the shallowest folders are searched. */
function packetsElsewhere(workspace: string): Promise<PacketEntry[]> {
  const folders = allWorktrees(workspace);
  const files = new Set<string>();
  for (const [searched, folder] of folders.entries()) {
    if (searched === FOLDERS_SEARCHED) break;
    for (const item of itemsIn(folder)) {
      if (item.name === JSON_FILE && item.isFile()) files.add(join(folder, item.name));
      else if (item.isDirectory() && !/^(?:\.git$|\.task-state$|node_modules$|\.handoff-tmp-)/.test(item.name)) {
        folders.push(join(folder, item.name));
      }
    }
  }
  const stored = (file: string): boolean => basename(dirname(dirname(file))) === PACKETS_FOLDER;
  const others = [...files].filter((file) => !stored(file));
  return Promise.all(others.map((file) => entryAt(file, worktreeOf(workspace, file))));
}

function itemsIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}

/**
 * The packets in `.handoffs/`, newest first. Damaged ones are there too, each with its `problem`.
 * `everyWorktree` includes those that have been removed.
 */
export async function listPackets(workspace: string, { everyWorktree = false } = {}): Promise<PacketEntry[]> {
  const live = everyWorktree ? allWorktrees(workspace) : [workspace];
  const removed = everyWorktree ? worktreesOf(workspace).removed : [];
  const lists = await Promise.all([
    ...live.map((worktree) => packetsIn(worktree, PACKETS_FOLDER)),
    ...removed.map(packetsLeftBy),
  ]);
  return lists.flat().sort((a, b) => Date.parse(b.generatedAt) - Date.parse(a.generatedAt));
}

/**
 * The newest that was exported here. One that was saved unasked gives way to one that was asked for, unless that is
 * of another session and over a day older: then the work has moved on.
 */
export function defaultPacket(newestFirst: readonly PacketEntry[]): PacketEntry | undefined {
  const own = newestFirst.filter(({ origin }) => origin === "local");
  const [newest] = own;
  const asked = own.find(({ automatic }) => !automatic);
  if (!newest || !asked) return newest;
  const sameSession = asked.sessionId !== null && asked.sessionId === newest.sessionId;
  return sameSession || Date.parse(newest.generatedAt) - Date.parse(asked.generatedAt) <= DAY_MS ? asked : newest;
}

/** They belong to no worktree, not even a new one at the same path, so none is ever the default. */
async function packetsLeftBy({ path, kept }: Worktrees["removed"][number]): Promise<PacketEntry[]> {
  return (await packetsIn(kept, KEPT_PACKETS)).map((entry) => ({ ...entry, worktree: null, removedWorktree: path }));
}

async function packetsIn(worktree: string, folder: string): Promise<PacketEntry[]> {
  const store = resolveInside(worktree, folder);
  const names = store ? packetNames(store) : [];
  if (!store || names.length === 0) return [];
  const tracking = await trackingIn(store);
  return names.map((name) => packetEntry(join(store, name, JSON_FILE), worktree, tracking(name)));
}
