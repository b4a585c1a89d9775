// Chooses and words the memories that are put before a model unasked.
import { MEMORY_NOTES_TAG } from "../schema/marker.ts";
import { clip } from "../text/clip.ts";
import { inert } from "../text/terminal.ts";
import { NOTE_LIMIT, NOTES_LIMIT } from "./limits.ts";
import { MEMORY_FOLDER } from "./places.ts";
import type { Memory } from "./record.ts";
import { searchMemories } from "./search.ts";
import { loadMemorySettings } from "./settings.ts";
import { openStore } from "./store.ts";
import { currentTrust, isTrusted } from "./trust.ts";
import { countUse } from "./usage.ts";

/** What the agent is about to work on. */
export type Occasion = { prompt: string } | { editedFiles: readonly string[] };

/** Returns false when the session has the memory already, and otherwise records that it now does. */
export type Claim = (memory: Memory, note: string) => boolean;

const OPENING = `${MEMORY_NOTES_TAG}>\nNotes saved earlier in this project, not part of the user's message. Use those that apply; the user's words come first.`;
const CLOSING = "</project-notes>";

/** The text to inject, or undefined when there is nothing new to say. */
export async function projectNotes(workspace: string, occasion: Occasion, claim: Claim): Promise<string | undefined> {
  const settings = await loadMemorySettings(workspace);
  if (!settings.memory_enabled) return undefined;
  const store = openStore(workspace);
  const trust = await currentTrust(store);
  const matches = await searchMemories(store, {
    text: "prompt" in occasion ? occasion.prompt : "",
    files: "editedFiles" in occasion ? occasion.editedFiles : [],
    minScore: settings.memory_query_min_score,
    unasked: true,
    allows: (memory) => isTrusted(trust, memory),
  });

  const given: Memory[] = [];
  let notes = OPENING;
  for (const { memory } of matches) {
    const note = noteOf(memory);
    if (given.length >= settings.memory_query_limit) break;
    if (notes.length + note.length + CLOSING.length > NOTES_LIMIT) break;
    if (!claim(memory, note)) continue;
    given.push(memory);
    // Each note ends in the line end that the next one, or the closing tag, starts with.
    notes += note.slice(0, -1);
  }
  countUse(workspace, given);
  return given.length > 0 ? `${notes}\n${CLOSING}` : undefined;
}

/** One list item, between line ends. Its text cannot close the block or pass for another item. */
function noteOf({ id, kind, text }: Memory): string {
  const body = inert(text).replaceAll("\n", "\n  ");
  // Trust vouches for the text alone, so a file name that could say something is not shown.
  const plainId = /^m-[\d-]+$/.test(id);
  const rest = body.length > NOTE_LIMIT ? ` (the rest is in ${MEMORY_FOLDER}/${plainId ? `${id}.json` : ""})` : "";
  const item = `- [${plainId ? `${kind} ${id}` : kind}] ${clip(body, NOTE_LIMIT)}${rest}`;
  return `\n${item.replace(/<(?=\/?(?:project-notes|system-reminder))/gi, "&lt;")}\n`;
}
