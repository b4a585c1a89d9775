// SQLite's own BM25 visits every match. But a score depends only on how often a record has a phrase and on how long the
// record is, so the best hits are among the shortest records of each count, which the index gives without a scan.
import type { Store } from "../store/store.ts";
import { lengthOf, type Range, type Shelf, shelvesOf } from "./entries.ts";
import { anyOf, phraseMatch, REPEATS } from "./words.ts";

export const COUNTED_MATCHES = 1000;
/** How many records of each count are weighed when several phrases have more matches than are counted. */
const BROAD_DEPTH = 200;
const K1 = 1.2;
const B = 0.75;

export interface Ranking {
  /** Entries, the best first. */
  best: number[];
  /** Counted up to just past `COUNTED_MATCHES`. */
  total: number;
}

interface Search {
  range: Range;
  /** Each has a word, and no two are the same phrase. */
  queries: string[];
  /** FTS5 expressions that each hit must also match. */
  filters: string[];
  limit: number;
}

interface Phrase {
  weight: number;
  /** How often each entry that was seen has the phrase. */
  counts: Map<number, number>;
}

export function rank(store: Store, { range, queries, filters, limit }: Search): Ranking {
  // FTS5 narrows its scan only for bounds that are integers, and the driver binds a large number as a float.
  const matches = `SELECT rowid AS id FROM search_index WHERE search_index MATCH ?
    AND rowid BETWEEN CAST(? AS INTEGER) AND CAST(? AS INTEGER)`;
  const allOf = (...expressions: string[]): string => `(${[...expressions, ...filters].join(") AND (")})`;
  const anyQuery = (some: string[]): string => anyOf(some.map((query) => phraseMatch(query)));
  const counting = `SELECT count(*) FROM (${matches} LIMIT ${COUNTED_MATCHES + 1})`;
  const total = store.number(counting, allOf(anyQuery(queries)), ...range);
  if (total === 0) return { best: [], total };

  const depth = queries.length === 1 ? limit : total > COUNTED_MATCHES ? BROAD_DEPTH : total + 1;
  const shortest = (...expressions: string[]): number[] =>
    store.numbers(`${matches} ORDER BY rowid DESC LIMIT +?`, allOf(...expressions), ...range, depth);
  const shelves = shelvesOf(store, range);
  const withSeveral = new Set<number>();
  const phrases = queries.map((query): Phrase => {
    const others = anyQuery(queries.filter((other) => other !== query));
    const counts = new Map<number, number>();
    let weight = 0;
    for (const times of REPEATS) {
      const expression = phraseMatch(query, times);
      const entries = shortest(expression);
      if (times === 1) weight = rarity(shelves, entries, entries.length === depth);
      if (entries.length === 0) break;
      // A record too long for that list can still win by having other phrases too.
      const shared = others && entries.length === depth ? shortest(expression, others) : [];
      for (const entry of shared) withSeveral.add(entry);
      for (const entry of [...entries, ...shared]) counts.set(entry, times);
    }
    return { weight, counts };
  });
  return { best: byScore(phrases, withSeveral, sum(shelves, words) / sum(shelves, records)).slice(0, limit), total };
}

function byScore(phrases: Phrase[], withSeveral: Set<number>, usualLength: number): number[] {
  const scored = [...new Set(phrases.flatMap(({ counts }) => [...counts.keys()]))].map((entry) => {
    const damping = K1 * (1 - B + (B * lengthOf(entry)) / usualLength);
    const part = (weight: number, times: number): number => (weight * times) / (times + damping);
    const unseen = phrases.filter(({ counts }) => !counts.has(entry));
    // It has a second phrase, though no list says which: take the least that this can be worth.
    const hidden = withSeveral.has(entry) && unseen.length === phrases.length - 1;
    const floor = hidden ? part(Math.min(...unseen.map(({ weight }) => weight)), 1) : 0;
    return { entry, score: floor + sum(phrases, ({ weight, counts }) => part(weight, counts.get(entry) ?? 0)) };
  });
  return scored.sort((one, other) => other.score - one.score || other.entry - one.entry).map(({ entry }) => entry);
}

/** BM25's weight of a phrase. Past the end of a list that was cut, the phrase is taken to be as dense as before it. */
function rarity(shelves: Shelf[], entries: number[], cut: boolean): number {
  const end = Math.min(...entries);
  const passed = sum(
    shelves,
    ({ newest, records, length }) => Math.max(0, Math.min(records, newest - end + 1)) * length,
  );
  const all = sum(shelves, records);
  const holders = cut ? Math.min(all, (entries.length * sum(shelves, words)) / passed) : entries.length;
  return Math.log(1 + (all - holders + 0.5) / (holders + 0.5));
}

function records(shelf: Shelf): number {
  return shelf.records;
}

function words(shelf: Shelf): number {
  return shelf.records * shelf.length;
}

function sum<Item>(items: Item[], amount: (item: Item) => number): number {
  return items.reduce((total, item) => total + amount(item), 0);
}
