import { createHash } from "node:crypto";
import { existsSync, lstatSync, rmSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { HandoffError } from "../base/errors.ts";
import { makePrivateFolder, OWNER_ONLY_FILE, readTextFile, replaceFile } from "../base/files.ts";
import { packageRoot } from "../base/installation.ts";
import { JSON_FILE, PAGE_FILE } from "../packet/layout.ts";
import { packetsFolder } from "../packet/publish.ts";
import { chunksFrom } from "../packet/read/file.ts";
import { safeText } from "../packet/read/head.ts";
import type { PacketEntry } from "../packet/store/entry.ts";
import { type OpenPacket, openPacket } from "../packet/store/find.ts";
import { mayBeFromGit } from "../packet/store/origin.ts";
import { count } from "../text/plural.ts";
import { createCitations } from "./citations.ts";
import { conversationOf } from "./conversation.ts";
import { type Evidence, selectEvidence } from "./evidence.ts";
import { milestonesOf } from "./outline.ts";
import { banner, briefingAndFacts, originNotice } from "./overview.ts";
import { DATA_ELEMENT, type PageData, SESSION_ELEMENT } from "./page-data.ts";
import { stopOf } from "./stop.ts";
import { traceCalls } from "./trace.ts";
import { h, toHtml } from "./tree.ts";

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

/** How every page starts, by which an earlier one is known. */
export const PAGE_OPENING = '<!doctype html>\n<html lang="en" data-handoff-view>';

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

/** The whole page. Its policy lets our one script and one style sheet run, by their hashes, and nothing load. */
export async function renderPage(
  packet: OpenPacket,
  clean: (text: string) => string,
): Promise<{ html: string; evidence: Evidence }> {
  const { source, stats, facts } = packet.head;
  const cite = createCitations(stats.messages_written);
  const summary = briefingAndFacts(packet, cite, clean);
  const evidence = selectEvidence(packet, { bytes: packet.entry.bytes, cited: cite.indexes, clean });
  const { messages } = evidence;
  const conversation = conversationOf(messages, source.cwd);

  const data: PageData = {
    packetId: source.packet_id,
    files: await traceCalls(messages, packet.head),
    filesOmitted: facts?.omitted.files ?? 0,
    unconfirmedEdits: facts?.unconfirmed_edits === true,
    milestones: facts ? milestonesOf(facts) : [],
    messages,
  };
  const stop = stopOf(packet.head, { conversation, cite, clean });
  const overview = h(
    "section.overview",
    { "aria-label": "Briefing and facts", tabindex: "0" },
    originNotice(packet),
    stop.card,
    summary,
  );
  const missing = whatIsMissing(evidence.shortened, evidence.omitted);
  const session = h(
    "section.session",
    { id: SESSION_ELEMENT, "aria-label": "Session" },
    missing && h("p.notice", `${missing} `, h("code", `handoff show ${source.packet_id} N`), " opens any message."),
    h("noscript", h("p.notice", "This part needs JavaScript. The packet's handoff.md has the messages as text.")),
  );
  const [script, style] = [asset("page.js"), asset("page.css")];
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  const html = `${PAGE_OPENING}
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${toHtml(h("title", stop.headline))}
<style>${style}</style>
${toHtml(banner(packet, stop))}
${toHtml(h("main", overview, session))}
<script type="application/json" id="${DATA_ELEMENT}">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>
`;
  return { html, evidence };
}

/** Empty when the page holds the whole packet. */
export function whatIsMissing(shortened: number, omitted: number): string {
  const parts = [
    omitted > 0 && `leaves out ${count(omitted, "early message")}`,
    shortened > 0 && `shows only the start and end of ${count(shortened, "long message")}`,
  ].filter(Boolean);
  return parts.length > 0 ? `To stay quick, the page ${parts.join(" and ")}.` : "";
}

function asset(name: string): string {
  return readTextFile(join(packageRoot(), "dist", name));
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}
