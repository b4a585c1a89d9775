import { posix } from "node:path";
import { head, tail } from "../text/clip.ts";
import { scoreMemories } from "./bm25.ts";
import { cluesOf } from "./clues.ts";
import { derivedFromEntries } from "./derived.ts";
import type { Entry } from "./index-file.ts";
import { LIST_LIMIT, QUERY_LIMIT } from "./limits.ts";
import type { Memory } from "./record.ts";
import { mentionedPaths, projectRelative, scopesHolding } from "./scope.ts";
import type { Store } from "./store.ts";

export interface Search {
  text: string;
  files: readonly string[];
  tool?: string;
  minScore: number;
  /** Nobody asked, so a memory must be clearly about the text, or be scoped to or name one of the files. */
  unasked?: boolean;
  /** Memories that fail this are treated as absent. */
  allows?: (memory: Memory) => boolean;
}

export interface Match {
  memory: Memory;
  score: number;
}

const SCOPE_BOOST = 2;
/** A memory far below the best one only shares a word with the query. */
const SHARE_OF_BEST = 0.3;
const SHARE_OF_BEST_UNASKED = 0.5;
/** A prompt that says less than a fairly rare word does, such as "please continue", is filler. */
const LEAST_SUBJECT = 0.75;
/** Everyday words alone bring a memory only by a tag, or when two of them meet in it. */
const LEAST_WITHOUT_SUBJECT = 2;
const TERMS_PER_WORD = 5;
const USUAL_MEMORY_WORDS = 20;

/** The memories that fit, best first. */
export async function searchMemories(current: Store, search: Search): Promise<Match[]> {
  // Another call may renumber the slots while this one waits for the glob matcher to load.
  const store = { ...current };
  const { unasked = false, allows } = search;
  const half = QUERY_LIMIT / 2;
  const text = search.text.length > QUERY_LIMIT ? `${head(search.text, half)} ${tail(search.text, half)}` : search.text;
  const files = search.files.map((file) => projectRelative(store.workspace, file));
  const mentioned = mentionedPaths(text)
    .slice(0, LIST_LIMIT)
    .map((path) => projectRelative(store.workspace, path));
  const inScope = await slotsInScope(store, [...files, ...mentioned]);

  const names = files.map((file) => posix.basename(file));
  const clues = cluesOf([text, ...names.map((name) => posix.parse(name).name)].join(" "), search.tool);
  const substance = clues.reduce((sum, clue) => sum + clue.substance, 0);
  const subject = clues.reduce((sum, clue) => sum + clue.subject, 0);
  const { bm25, evidence } = scoreMemories(store, clues);
  const isAbout = (entry: Entry, found: number): boolean =>
    text === ""
      ? names.some((name) => entry.memory.text.includes(name))
      : (subject >= LEAST_SUBJECT || found >= LEAST_WITHOUT_SUBJECT) && found >= evidenceNeeded(substance, entry);

  const matches: (Match & { scoped: boolean })[] = [];
  const share = unasked ? SHARE_OF_BEST_UNASKED : SHARE_OF_BEST;
  let best = 0;
  for (let slot = 0; slot < bm25.length; slot++) {
    const scoped = inScope[slot] === 1;
    const score = (bm25[slot] ?? 0) + (scoped ? SCOPE_BOOST : 0);
    const found = evidence[slot] ?? 0;
    if (score < search.minScore || (!scoped && (found === 0 || score < best * share))) continue;
    const entry = store.entries[slot];
    if (!entry || allows?.(entry.memory) === false || (unasked && !scoped && !isAbout(entry, found))) continue;
    best = Math.max(best, score);
    matches.push({ memory: entry.memory, score, scoped });
  }
  return matches
    .filter(({ score, scoped }) => scoped || score >= best * share)
    .sort((a, b) => b.score - a.score || (a.memory.id < b.memory.id ? -1 : 1));
}

const slotsByScope = derivedFromEntries((entries) => {
  const slots = new Map<string, number[]>();
  entries.forEach(({ memory }, slot) => {
    for (const scope of memory.scope_paths) (slots.get(scope) ?? slots.set(scope, []).get(scope))?.push(slot);
  });
  return slots;
});

/** By slot, 1 for a memory with a scope that holds one of the paths. */
async function slotsInScope({ workspace, entries }: Store, paths: readonly string[]): Promise<Uint8Array> {
  const inScope = new Uint8Array(entries.length);
  if (paths.length === 0) return inScope;
  const slots = slotsByScope(entries);
  for (const scope of await scopesHolding(workspace, slots.keys(), paths)) {
    for (const slot of slots.get(scope) ?? []) inScope[slot] = 1;
  }
  return inScope;
}

/** Chance overlap grows with the prompt and with the memory. The size of the store plays no part. */
function evidenceNeeded(substance: number, { length }: Entry): number {
  const words = length / TERMS_PER_WORD;
  const byChance = Math.max(0.5, 0.45 * Math.sqrt(substance * Math.max(1, words / USUAL_MEMORY_WORDS)));
  // Two words or more always do, when they are a good share of the memory or most of the prompt.
  return Math.min(byChance, Math.max(2, Math.min(words / 4, substance * 0.6)));
}
