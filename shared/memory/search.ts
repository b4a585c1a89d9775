// BM25 ranks the memories. Whether one is worth giving at all goes by the proof that it is about the query.
import { isAbsolute, posix } from "node:path";
import { bm25, type Occurrences } from "../text/bm25.ts";
import { head, tail } from "../text/clip.ts";
import { analyseQuery, type Query } from "./clues.ts";
import { withOtherWords } from "./other-words.ts";
import { type Finding, findClues, OTHER_WORD_SHARE, proofsOf, proofTest } from "./proof.ts";
import { LIST_LIMIT, type Match, type Memory } from "./record.ts";
import { mentionedPaths, namesFile, projectRelative, scopesHolding } from "./scope.ts";
import { inTag, postingsOf } from "./search-index.ts";
import { isSmall, tellingTest } from "./small-store.ts";
import { derivedFromEntries, type Store } from "./store.ts";

export interface Search {
  text: string;
  files: readonly string[];
  tool?: string;
  /** Where the text was typed. A path in it may start there, or at the root. */
  folder?: string;
  minScore: number;
  /** Nobody asked, so a memory must be clearly about the text, or be scoped to or name one of the files. */
  unasked?: boolean;
  /** Memories that fail this are treated as absent. */
  allows?: (memory: Memory) => boolean;
}

/** A longer query is searched by its two ends. */
const QUERY_LIMIT = 8000;
const SCOPE_BOOST = 2;
/** Without them, every word of a tiny store looks common and scores under the floor. */
const UNSEEN_MEMORIES = 20;
/** A memory far below the best one only shares a word with the query. */
const SHARE_OF_BEST = { asked: 0.3, unasked: 0.5 };

/** The memories that fit, best first. */
export async function searchMemories(current: Store, search: Search): Promise<Match[]> {
  // Another call may renumber the slots while this one waits for a module to load.
  const store = { ...current };
  const text = withinLimit(search.text);
  const files = search.files.map((file) => projectRelative(store.workspace, file));
  const inScope = await slotsInScope(store, [...files, ...pathsNamed(store.workspace, text, search.folder)]);
  if (search.unasked) for (const slot of slotsNaming(store, files)) inScope.add(slot);
  const query = await analyseQuery([text, ...files.map((file) => posix.parse(file).name)].join(" "), search.tool);
  const found = findClues(store, query);
  const findings = isSmall(store) ? withOtherWords(store, query, found) : found;
  const scores = bm25(lengthsOf(store.entries), occurrencesOf(store, query, findings), UNSEEN_MEMORIES);
  const proofs = proofsOf(store, findings);
  const isTelling = search.unasked && isSmall(store) ? tellingTest(store, findings) : undefined;
  const isClearlyAbout = text === "" ? () => false : proofTest(findings, isTelling);

  const share = shareOfBest(store, search);
  const matches: (Match & { scoped: boolean })[] = [];
  let best = 0;
  for (let slot = 0; slot < scores.length; slot++) {
    const scoped = inScope.has(slot);
    const score = (scores[slot] ?? 0) + (scoped ? SCOPE_BOOST : 0);
    const proof = proofs[slot] ?? 0;
    if (score < search.minScore) continue;
    if (!scoped && (proof === 0 || score < best * share)) continue;
    const entry = store.entries[slot];
    if (!entry || search.allows?.(entry.memory) === false) continue;
    if (search.unasked && !scoped && !isClearlyAbout(entry, slot, proof)) continue;
    best = Math.max(best, score);
    matches.push({ memory: entry.memory, score, scoped });
  }
  return matches
    .filter(({ score, scoped }) => scoped || score >= best * share)
    .sort((a, b) => b.score - a.score || (a.memory.id < b.memory.id ? -1 : 1));
}

/** A prompt may have several subjects, and in a small store each memory's own proof can be relied on. */
function shareOfBest(store: Store, { unasked }: Search): number {
  if (!unasked) return SHARE_OF_BEST.asked;
  return isSmall(store) ? 0 : SHARE_OF_BEST.unasked;
}

function withinLimit(text: string): string {
  return text.length > QUERY_LIMIT ? `${head(text, QUERY_LIMIT / 2)} ${tail(text, QUERY_LIMIT / 2)}` : text;
}

const lengthsOf = derivedFromEntries((entries) => entries.map(({ length }) => length));

function* occurrencesOf({ index }: Store, { weights }: Query, findings: readonly Finding[]): Iterable<Occurrences> {
  for (const { inOtherWords } of findings) {
    const documents = [...(inOtherWords?.keys() ?? [])];
    if (documents.length > 0) yield { documents, counts: documents.map(() => 1), weight: OTHER_WORD_SHARE };
  }
  for (const [term, weight] of weights) {
    for (const { documents, counts } of [postingsOf(index, term), postingsOf(index, inTag(term))]) {
      if (documents.length > 0) yield { documents, counts, weight };
    }
  }
}

function slotsNaming({ entries }: Store, files: readonly string[]): number[] {
  if (files.length === 0) return [];
  return entries.flatMap(({ memory }, slot) => (files.some((file) => namesFile(memory.text, file)) ? slot : []));
}

const slotsByScope = derivedFromEntries((entries) => {
  const slots = new Map<string, number[]>();
  for (const [slot, { memory }] of entries.entries()) {
    for (const scope of memory.scope_paths) {
      if (!slots.has(scope)) slots.set(scope, []);
      slots.get(scope)?.push(slot);
    }
  }
  return slots;
});

function pathsNamed(workspace: string, text: string, folder = workspace): string[] {
  const paths = mentionedPaths(text)
    .slice(0, LIST_LIMIT)
    .map((path) => projectRelative(workspace, path));
  if (paths.length === 0 || folder === workspace) return paths;
  const subfolder = projectRelative(workspace, folder);
  return [...paths, ...paths.map((path) => (isAbsolute(path) ? path : posix.join(subfolder, path)))];
}

/** The memories with a scope that holds one of the paths. */
async function slotsInScope({ workspace, entries }: Store, paths: string[]): Promise<Set<number>> {
  if (paths.length === 0) return new Set();
  const slots = slotsByScope(entries);
  const scopes = await scopesHolding(workspace, slots.keys(), paths);
  return new Set([...scopes].flatMap((scope) => slots.get(scope) ?? []));
}
