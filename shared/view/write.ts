import { existsSync, lstatSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { HandoffError } from "../base/errors.ts";
import { makePrivateFolder, OWNER_ONLY_FILE, replaceFile } from "../base/files.ts";
import { JSON_FILE, PAGE_FILE } from "../packet/layout.ts";
import { packetsFolder } from "../packet/publish.ts";
import { chunksFrom } from "../packet/read/file.ts";
import { safeText } from "../packet/read/head.ts";
import type { PacketEntry } from "../packet/store/entry.ts";
import { openPacket } from "../packet/store/find.ts";
import { mayBeFromGit } from "../packet/store/origin.ts";
import { PAGE_OPENING, renderPage } from "./render.ts";

export interface ViewOptions {
  /** Where to write the page, if not in the packet's folder. It may replace an earlier page, and nothing else. */
  out?: string;
}

export interface PacketView {
  packet_id: string;
  file: string;
  bytes: number;
  /** How many messages the page holds, how many of those lost their middle, and how many it leaves out. */
  messages: number;
  messages_shortened: number;
  messages_omitted: number;
}

const PAGES_FOLDER = "pages";

/** Writes a packet as one self-contained, owner-only HTML page. */
export async function viewPacket(
  workspace: string,
  reference?: string,
  { out }: ViewOptions = {},
): Promise<PacketView> {
  const packet = await openPacket(workspace, reference);
  const file = out ? resolve(out) : defaultPlace(workspace, packet.entry);
  refuseStranger(file);
  const { html, evidence } = await renderPage(packet, await safeText(packet.head));
  const content = Buffer.from(html);
  // An earlier page would pass on its permissions, which may have been opened up.
  rmSync(file, { force: true });
  replaceFile(file, content, OWNER_ONLY_FILE);
  return {
    packet_id: packet.head.source.packet_id,
    file,
    bytes: content.length,
    messages: packet.head.stats.messages_written - evidence.omitted,
    messages_shortened: evidence.shortened,
    messages_omitted: evidence.omitted,
  };
}

/** A folder that we made hides itself from git. In any other, the page could be committed by mistake. */
function defaultPlace(workspace: string, { id, folder, file, origin }: PacketEntry): string {
  if (!mayBeFromGit({ origin }) && basename(file) === JSON_FILE && existsSync(join(folder, ".gitignore")))
    return join(folder, PAGE_FILE);
  const pages = join(packetsFolder(workspace), PAGES_FOLDER);
  makePrivateFolder(pages);
  return join(pages, `${id}.html`);
}

function refuseStranger(file: string): void {
  const existing = lstatSync(file, { throwIfNoEntry: false });
  if (!existing) return;
  const [top] = existing.isFile() ? chunksFrom(file, 0) : [];
  if (existing.isFile() && (!top || top.toString("utf8", 0, PAGE_OPENING.length) === PAGE_OPENING)) return;
  throw new HandoffError(
    `${file} exists and is not a page of ours. Remove it, or name a new file with --out.`,
    "bad_destination",
  );
}
