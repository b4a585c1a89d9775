// Where an expression matches, among the passages that a search may look at.
import type { Role } from "../schema/session.ts";
import type { Store } from "../tasks/store/store.ts";
import { jsonList, type Reading, type Source } from "./index/catalog.ts";
import { firstId, TRAIT_MASK, TRAITS } from "./index/passage-id.ts";

export interface Searched extends Source {
  reading: Reading;
}

export interface PassageFilter {
  role?: Role | undefined;
  errors?: boolean | undefined;
  since?: number | undefined;
  /** Only passages that quote other sources, where by default those are left out. */
  repeated?: boolean;
}

/** A common word has tens of thousands, so they stay in one list. */
export interface Matches {
  /** Of passages, in order. */
  ids: number[];
  /** Where in `ids` those of each source start, by its position among the searched ones. The last is their end. */
  starts: Int32Array;
  /** How many sources have any. */
  sources: number;
}

export interface Finder {
  /** Each source of `among` is looked up by itself, so they should be few. By default, all are searched at once. */
  matching(expression: string, among?: readonly Searched[]): Matches;
  /** What stands for a source that no words chose: its first passage that passes the filter, or its last failure. */
  sampleOf(source: Searched): number[];
  /** Whether its call failed. One that the agent took for a success is known only with the filter `errors`. */
  hasFailed(id: number): boolean;
}

/** Takes the first id of each range, the expression, and the length of a range. */
const MATCHING = `SELECT json_group_array(words.rowid) AS json FROM json_each(?) AS first CROSS JOIN words
  WHERE words MATCH ? AND words.rowid >= first.value AND words.rowid < first.value + CAST(? AS INTEGER)`;

/** `sources` are in the order of their ids. */
export function finder(
  store: Store,
  sources: readonly Searched[],
  { role, errors = false, since, repeated = false }: PassageFilter,
): Finder {
  const passes = TRAITS.map((traits) => (traits.voice === "repeated") === repeated && (!role || traits.role === role));
  const hidden = new Set(errors ? jsonList<number>(store, "SELECT json_group_array(id) AS json FROM failures") : []);
  const hasFailed = (id: number): boolean => TRAITS[id & TRAIT_MASK]?.failed || hidden.has(id);
  const lowestIds = sources.map((source) => lowestId(store, source, since));
  const ends = sources.map(({ id }) => firstId(id + 1));
  const [lowest = 0] = lowestIds;
  return {
    matching(expression, among) {
      const firsts = among?.map(({ id }) => firstId(id)).sort((a, b) => a - b) ?? [lowest];
      const length = among ? firstId(1) : (ends.at(-1) ?? 0) - lowest;
      const ids = jsonList<number>(store, MATCHING, JSON.stringify(firsts), expression, length);
      return bySource(errors ? ids.filter(hasFailed) : ids, lowestIds, ends, passes);
    },
    sampleOf(source) {
      const sql = "SELECT json_group_array(id) AS json FROM passages WHERE id >= ? AND id < ?";
      const ids = jsonList<number>(store, sql, lowestId(store, source, since), firstId(source.id + 1));
      const passing = ids.filter((id) => passes[id & TRAIT_MASK]);
      return errors ? passing.filter(hasFailed).slice(-1) : passing.slice(0, 1);
    },
    hasFailed,
  };
}

export function matchesIn({ ids, starts }: Matches, position: number): number[] {
  return ids.slice(starts[position], starts[position + 1]);
}

export function hasMatch({ starts }: Matches, position: number): boolean {
  return starts[position] !== starts[position + 1];
}

/** Keeps, in place, the ids that lie in a source's range and have traits that pass. */
function bySource(ids: number[], lowestIds: number[], ends: number[], passes: boolean[]): Matches {
  const starts = new Int32Array(ends.length + 1);
  let read = 0;
  let kept = 0;
  let sources = 0;
  for (let position = 0; position < ends.length && ids.length > 0; position++) {
    const lowest = lowestIds[position] ?? 0;
    const end = ends[position] ?? 0;
    for (; read < ids.length; read++) {
      const id = ids[read] ?? 0;
      if (id >= end) break;
      if (id >= lowest && passes[id & TRAIT_MASK]) ids[kept++] = id;
    }
    if (kept !== starts[position]) sources++;
    starts[position + 1] = kept;
  }
  ids.length = kept;
  return { ids, starts, sources };
}

/** Of its first passage that is recent enough. */
function lowestId(store: Store, { id, reading }: Searched, since: number | undefined): number {
  if (since === undefined || (reading.spans[0]?.[0] ?? 0) >= since) return firstId(id);
  const sql = "SELECT id FROM passages WHERE id >= ? AND id < ? AND time >= ? ORDER BY id LIMIT 1";
  return store.number(sql, firstId(id), firstId(id + 1), since) || firstId(id + 1);
}
