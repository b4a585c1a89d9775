// Keeps each linked worktree's packets in the repository's store, where they outlive it.
import { existsSync, lstatSync, readdirSync, rmSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import {
  foldersIn,
  isKept,
  keepFile,
  makeKeptFolder,
  type Worktree,
  whereWritable,
  worktreesOf,
} from "../../base/kept.ts";
import { keepOrMark } from "../../base/unkept.ts";
import { repositoryHome, resolveInside } from "../../base/workspace.ts";
import { JSON_FILE, PACKETS_FOLDER, PAGE_FILE } from "../layout.ts";
import { trackingIn } from "./origin.ts";

export const KEPT_PACKETS = "packets";

/** For a packet that we have just written. One that `--out` put outside `.handoffs/` is the user's to keep. */
export function keepPacket(worktree: string, folder: string): void {
  if (repositoryHome(worktree) === worktree || dirname(folder) !== resolveInside(worktree, PACKETS_FOLDER)) return;
  keepOrMark(worktree, () => linkPacket(worktree, folder));
}

function linkPacket(worktree: string, folder: string): void {
  const copy = join(makeKeptFolder(worktree), KEPT_PACKETS, basename(folder));
  const others = readdirSync(folder).filter((name) => name !== JSON_FILE && name !== PAGE_FILE);
  // A folder is a packet once it has this file, so one that is half kept never lacks its record of arrival.
  for (const name of [...others, JSON_FILE]) keepFile(join(folder, name), join(copy, name));
}

/** Keeps what a sandbox or an earlier release could not, and lets go of what was deleted from a live worktree. */
export async function keepAllPackets(workspace: string): Promise<void> {
  const home = repositoryHome(workspace);
  const linked = worktreesOf(workspace).live.filter(({ path }) => path !== home);
  await Promise.all(linked.map(keepPacketsOf));
}

/** The folders in `store` that hold a packet. */
export function packetNames(store: string): string[] {
  return foldersIn(store).filter(
    (name) => !name.startsWith(".handoff-tmp-") && existsSync(join(store, name, JSON_FILE)),
  );
}

async function keepPacketsOf({ path, kept }: Worktree): Promise<void> {
  const store = resolveInside(path, PACKETS_FOLDER);
  if (!store) return;
  const copies = kept && join(kept, KEPT_PACKETS);
  if (copies) whereWritable(() => dropDeleted(path, store, copies));
  const due = packetNames(store).filter(
    (name) => !copies || !isKept(join(store, name, JSON_FILE), join(copies, name, JSON_FILE)),
  );
  if (due.length === 0) return;
  // Once its worktree had gone, a packet that came by git would pass for one of the user's own.
  const tracking = await trackingIn(store);
  for (const name of due) if (!tracking(name)) whereWritable(() => linkPacket(path, join(store, name)));
}

function dropDeleted(worktree: string, store: string, copies: string): void {
  const deleted = foldersIn(copies).filter((name) => !lstatSync(join(store, name), { throwIfNoEntry: false }));
  // A worktree that is being moved or removed just now has lost its packets too.
  if (!existsSync(join(worktree, ".git"))) return;
  for (const name of deleted) rmSync(join(copies, name), { recursive: true, force: true });
}
