// The three ways in which memories come back: a query, a listing, and the notes that a model is given unasked.

import { MEMORY_NOTES_TAG } from "../schema/marker.ts";
import { clip, oneLine } from "../text/clip.ts";
import { itemBody } from "./item.ts";
import { pinsOf } from "./pinned.ts";
import { MEMORY_FOLDER } from "./places.ts";
import { byAge, type Match, type Memory, type ScoredMemory, scored } from "./record.ts";
import { searchMemories } from "./search.ts";
import { type Disabled, loadMemorySettings } from "./settings.ts";
import { type Damage, type DamagedFile, damageOf, findMemory, memoriesOf, openStore } from "./store.ts";
import { currentTrust, isTrusted } from "./trust.ts";
import { countUse, sessionRecord, withUsage } from "./usage.ts";

export interface QueryInput {
  text?: string;
  file_paths?: string[];
  tool_name?: string;
  limit?: number;
  session_id?: string;
  mark_injected?: boolean;
}

export interface QueryResult extends Damage, Disabled {
  /** `untrusted` marks a memory that came with the repository, and that the user has not vouched for. */
  memories: (ScoredMemory & { untrusted?: true })[];
  injected_count: number;
}

export interface MemoryList {
  /** Oldest first. */
  memories: (Memory & { trusted: boolean })[];
  /** How many of them are not injected until the user trusts the repository. */
  untrusted: number;
  damaged: DamagedFile[];
}

/** What the agent is about to work on. `folder` is where its session runs. */
export type Occasion = { prompt: string; folder?: string } | { files: readonly string[] };

/** Returns false when the session has the memory already, and otherwise records that it now does. */
export type Claim = (memory: Memory, note: string) => boolean;

export interface Notes {
  /** For the model. */
  text: string;
  /** For the user: a line for each memory. */
  notice: string;
}

const NOTICE_LENGTH = 160;
/** Claude Code moves a hook's context to a file above 10,000 characters. */
const NOTES_LIMIT = 6000;
const NOTE_LIMIT = 2000;
const OPENING = `${MEMORY_NOTES_TAG}>\nNotes saved earlier in this project, not part of the user's message. Use those that apply; the user's words come first.`;
const CLOSING = "</project-notes>";

export async function query(workspace: string, input: QueryInput): Promise<QueryResult> {
  const { text = "", file_paths: files = [], session_id: session, mark_injected: marks = true } = input;
  const settings = loadMemorySettings(workspace);
  if (!settings.memory_enabled) return { memories: [], injected_count: 0, disabled: true };
  const store = openStore(workspace);
  const trust = await currentTrust(store);
  const search = { text, files, tool: input.tool_name, minScore: settings.memory_query_min_score };

  const given = session ? sessionRecord(workspace, session) : undefined;
  const isNew = (memory: Memory): boolean => !given || (marks ? given.claim(memory) : !given.has(memory));
  const chosen: Match[] = [];
  for (const match of await searchMemories(store, search)) {
    if (chosen.length >= (input.limit ?? settings.memory_query_limit)) break;
    if (isNew(match.memory)) chosen.push(match);
  }
  const used = marks ? chosen.map(({ memory }) => memory) : [];
  countUse(workspace, used);
  return {
    memories: chosen.map((match) => ({
      ...scored(match),
      ...(!isTrusted(trust, match.memory) && { untrusted: true }),
    })),
    injected_count: chosen.length,
    ...damageOf(store),
  };
}

export async function list(workspace: string, prefix?: string): Promise<MemoryList> {
  const store = openStore(workspace, { fresh: true });
  const trust = await currentTrust(store);
  const chosen = prefix === undefined ? memoriesOf(store).sort(byAge) : [findMemory(store, prefix)];
  const memories = withUsage(workspace, chosen).map((memory) => ({
    ...structuredClone(memory),
    trusted: isTrusted(trust, memory),
  }));
  return { memories, untrusted: memories.filter(({ trusted }) => !trusted).length, damaged: store.damaged };
}

/** What to inject, or undefined when there is nothing new to say. */
export async function recall(workspace: string, occasion: Occasion, claim: Claim): Promise<Notes | undefined> {
  const settings = loadMemorySettings(workspace);
  if (!settings.memory_enabled) return undefined;
  const store = openStore(workspace);
  const trust = await currentTrust(store);
  const pinned = new Set(pinsOf(store, trust).given.map(({ content_hash }) => content_hash));
  const matches = await searchMemories(store, {
    text: "prompt" in occasion ? occasion.prompt : "",
    folder: "prompt" in occasion ? occasion.folder : undefined,
    files: "files" in occasion ? occasion.files : [],
    minScore: settings.memory_query_min_score,
    unasked: true,
    allows: (memory) => isTrusted(trust, memory) && !pinned.has(memory.content_hash),
  });

  const given: Memory[] = [];
  let notes = OPENING;
  for (const { memory } of matches) {
    const note = noteOf(memory);
    if (given.length >= settings.memory_query_limit) break;
    if (notes.length + note.length + CLOSING.length > NOTES_LIMIT) continue;
    if (!claim(memory, note)) continue;
    given.push(memory);
    // Each note ends in the line end that the next one, or the closing tag, starts with.
    notes += note.slice(0, -1);
  }
  countUse(workspace, given);
  if (given.length === 0) return undefined;
  const lines = given.map(({ text }) => `Project memory: ${oneLine(text, NOTICE_LENGTH)}`);
  return { text: `${notes}\n${CLOSING}`, notice: lines.join("\n") };
}

/** One list item, between line ends. Its text cannot close the block or pass for another item. */
function noteOf({ id, kind, text }: Memory): string {
  const body = itemBody(text);
  // Trust vouches for the text alone, so a file name that could say something is not shown.
  const plainId = /^m-[\d-]+$/.test(id);
  const rest = body.length > NOTE_LIMIT ? ` (the rest is in ${MEMORY_FOLDER}/${plainId ? `${id}.json` : ""})` : "";
  return `\n- [${plainId ? `${kind} ${id}` : kind}] ${clip(body, NOTE_LIMIT)}${rest}\n`;
}
