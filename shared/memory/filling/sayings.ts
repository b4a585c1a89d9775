// What the user said in the repository's recent sessions: from their packets, and from those that were never exported.
import { existsSync, lstatSync } from "node:fs";
import { join } from "node:path";
import { type FoundSession, listSessions } from "../../agents/discovery/list-sessions.ts";
import { fileStamp } from "../../base/files.ts";
import { worktreesOf } from "../../base/kept.ts";
import { allWorktrees } from "../../base/workspace.ts";
import { ownSentences } from "../../dialogue/rules.ts";
import { JSON_FILE, PACKETS_FOLDER } from "../../packet/layout.ts";
import { KEPT_PACKETS, packetNames } from "../../packet/store/keep.ts";
import type { AnyPacketHead } from "../../schema/packet.ts";
import { subjectTerms } from "../overlap.ts";
import { termOf } from "../search-index.ts";
import { type Heard, type HeardSession, type PacketNote, readHeard, type Saying, writeHeard } from "./heard.ts";
import { promptsOfSession, type Said } from "./session-prompts.ts";

const PACKETS_READ = 20;
const SESSIONS_READ = 10;
/** Of all the sessions together, as the user is waiting. One that does not fit is passed over. */
const BYTES_READ = 16_000_000;
/** An agent next door adds to its session all the time, and that is read again only once it has grown by this much. */
const AT_WORK = { ms: 600_000, growth: 1.25 };
const SESSIONS_LISTED = 100;
/** File times can lag the clock, and some count whole seconds. */
const CLOCK_SLACK_MS = 2000;
const OPENING_LENGTH = 200;

/**
 * One list for each session, the packet's own first. Each packet and session is read once, and then remembered.
 * What cannot be read is passed over: this only feeds an offer.
 */
export async function sayingsBySession(workspace: string, head: AnyPacketHead): Promise<Saying[][]> {
  const own = head.source.session_id ?? head.source.packet_id;
  const earlier = readHeard(workspace);
  const notes = await packetNotes(workspace, head, earlier.packets);
  const packets = newestBySession([...notes.values()].flatMap((note) => (note && note.session !== own ? note : [])));
  const listing = await updatedListing(workspace, earlier.listing);
  const heard = new Map<string, HeardSession>([
    [own, { version: head.source.packet_id, sayings: sayingsInPacket(head) }],
  ]);

  const exportedAt = (id: string): number => Date.parse(packets.get(id)?.generatedAt ?? "") || 0;
  const unexported = listing.found.filter(({ id, modified }) => id !== own && Date.parse(modified) > exportedAt(id));
  for (const session of affordable(unexported)) {
    const { id, modified: version, bytes } = session;
    const known = earlier.sessions.get(id);
    const prompts = stillHolds(known, session) ? null : await promptsOfSession(workspace, session).catch(() => null);
    const latest = prompts ? { version, bytes, sayings: sayingsIn(prompts) } : known;
    if (latest) heard.set(id, latest);
  }
  for (const [session, packet] of packets) {
    if (heard.has(session)) continue;
    const known = earlier.sessions.get(session);
    heard.set(session, known?.version === packet.id ? known : { version: packet.id, sayings: await sayingsOf(packet) });
  }
  // A project's first export leaves no folder behind.
  if (notes.size > 1 || heard.size > 1) writeHeard(workspace, { packets: notes, sessions: heard, listing });
  return Array.from(heard.values(), ({ sayings }) => sayings);
}

/** What two sentences are compared by. */
export function termsOf(sentence: string): number[] {
  return Array.from(subjectTerms(sentence), termOf);
}

/** Newest first. Only the files that changed since the last listing are opened. */
async function updatedListing(workspace: string, { at, found }: Heard["listing"]): Promise<Heard["listing"]> {
  const now = Date.now();
  const changed = await listSessions({ workspace, changedSince: at > now ? 0 : Math.max(0, at - CLOCK_SLACK_MS) });
  const ids = new Set(changed.map(({ id }) => id));
  const all = [
    ...changed.map((session) => ({ ...session, prompt: "" })),
    ...found.filter(({ id, file }) => !ids.has(id) && existsSync(file)),
  ];
  all.sort((a, b) => Date.parse(b.modified) - Date.parse(a.modified));
  return { at: now, found: all.slice(0, SESSIONS_LISTED) };
}

async function packetNotes(workspace: string, head: AnyPacketHead, known: Heard["packets"]): Promise<Heard["packets"]> {
  const stores = [
    ...allWorktrees(workspace).map((worktree) => join(worktree, PACKETS_FOLDER)),
    ...worktreesOf(workspace).removed.map(({ kept }) => join(kept, KEPT_PACKETS)),
  ];
  const { packet_id: id, session_id: session, generated_at: generatedAt } = head.source;
  const notes: Heard["packets"] = new Map();
  let listed: Map<string, PacketNote> | undefined;
  for (const file of stores.flatMap((store) => packetNames(store).map((name) => join(store, name, JSON_FILE)))) {
    const stamp = `${file} ${fileStamp(lstatSync(file))}`;
    let note = known.get(stamp);
    if (file === join(workspace, head.output.json_file)) note = { file, id, session: session ?? id, generatedAt };
    if (note === undefined) listed ??= await (await import("./stored-packets.ts")).localPackets(workspace);
    notes.set(stamp, note ?? listed?.get(file) ?? null);
  }
  return notes;
}

function newestBySession(packets: readonly PacketNote[]): Map<string, PacketNote> {
  const newest = new Map<string, PacketNote>();
  for (const packet of packets.toSorted((a, b) => Date.parse(b.generatedAt) - Date.parse(a.generatedAt))) {
    if (!newest.has(packet.session) && newest.size < PACKETS_READ) newest.set(packet.session, packet);
  }
  return newest;
}

function stillHolds(known: HeardSession | undefined, { modified, bytes }: FoundSession): boolean {
  if (known?.bytes === undefined) return false;
  if (known.version === modified && known.bytes === bytes) return true;
  return Date.now() - Date.parse(modified) < AT_WORK.ms && bytes > known.bytes && bytes < known.bytes * AT_WORK.growth;
}

async function sayingsOf({ file }: PacketNote): Promise<Saying[]> {
  const head = (await import("./stored-packets.ts")).headIn(file);
  return head ? sayingsInPacket(head) : [];
}

/** Its requests are only the latest, and cut, so its rules count beside them. */
function sayingsInPacket({ facts }: AnyPacketHead): Saying[] {
  const rules = (facts?.rules ?? []).filter(({ packet }) => !packet);
  const timeOf = (evidence: number): string | undefined => rules.find((rule) => rule.evidence === evidence)?.said_at;
  const said = [...(facts?.requests ?? []).filter(({ packet }) => !packet), ...rules];
  return sayingsIn(said.map(({ text, evidence }) => ({ text, evidence, time: timeOf(evidence) })));
}

function sayingsIn(prompts: readonly Said[]): Saying[] {
  const opening = prompts[0]?.text.slice(0, OPENING_LENGTH);
  return prompts.flatMap(({ text, evidence, time }) => {
    const place = termOf(`${evidence} ${opening}`);
    return ownSentences(text).map((sentence) => ({ terms: termsOf(sentence), time, place }));
  });
}

function affordable(newestFirst: readonly FoundSession[]): FoundSession[] {
  const chosen: FoundSession[] = [];
  let room = BYTES_READ;
  for (const session of newestFirst) {
    if (session.bytes > room || chosen.length === SESSIONS_READ) continue;
    room -= session.bytes;
    chosen.push(session);
  }
  return chosen;
}
