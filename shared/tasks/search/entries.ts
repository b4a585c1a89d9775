// An entry's number holds its task, its length and its age, in that order. So the index, which is sorted by that
// number, gives one task's matches with the shortest first, and of equal ones the newest.
import type { Store } from "../store/store.ts";

const SHELVES = 256;
const SHELF_SIZE = 2 ** 24;
/** Up to here each length has a shelf of its own. Beyond, each shelf takes texts a little longer than the last. */
const EXACT_LENGTH = 128;
const GROWTH = 1.045;

export type Range = [first: number, last: number];

/** The entries of one task that have the same length. */
export interface Shelf {
  newest: number;
  records: number;
  length: number;
}

export function taskRange(store: Store, taskRef: string): Range {
  const first = store.number("SELECT id FROM task_scopes WHERE task_ref = ?", taskRef) * SHELVES * SHELF_SIZE;
  return [first, first + SHELVES * SHELF_SIZE - 1];
}

export function shelfRange([first]: Range, length: number): Range {
  const steps = Math.min(
    length,
    EXACT_LENGTH + Math.round(Math.log(Math.max(1, length / EXACT_LENGTH)) / Math.log(GROWTH)),
  );
  const start = first + Math.max(0, SHELVES - 1 - steps) * SHELF_SIZE;
  return [start, start + SHELF_SIZE - 1];
}

/** In words. */
export function lengthOf(entry: number): number {
  const steps = SHELVES - 1 - (Math.floor(entry / SHELF_SIZE) % SHELVES);
  return steps <= EXACT_LENGTH ? steps : EXACT_LENGTH * GROWTH ** (steps - EXACT_LENGTH);
}

/** One seek for each shelf in use. A record whose text was changed may still be counted on its old shelf. */
export function shelvesOf(store: Store, [first, last]: Range): Shelf[] {
  const sql = `WITH RECURSIVE shelf (id) AS (
    SELECT max(id) FROM search_entries WHERE id BETWEEN ?1 AND ?2
    UNION ALL SELECT (SELECT max(id) FROM search_entries WHERE id >= ?1 AND id < shelf.id - shelf.id % ${SHELF_SIZE})
    FROM shelf WHERE id NOT NULL) SELECT id FROM shelf WHERE id NOT NULL`;
  return store.numbers(sql, first, last).map((id) => ({ newest: id, records: id % SHELF_SIZE, length: lengthOf(id) }));
}
