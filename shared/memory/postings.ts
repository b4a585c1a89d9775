// Which memories hold each term. The bulk lies in flat arrays, which a hook can use straight from the disk.

export interface PackedPostings {
  /** Sorted. The postings of `terms[n]` run from `starts[n]` to `starts[n + 1]`. */
  terms: Int32Array;
  starts: Int32Array;
  postings: Int32Array;
}

export interface Postings {
  packed: PackedPostings;
  /** Of the memories added since packing. */
  recent: Map<number, number[]>;
}

/** A posting is one number: the memory's slot, a bit for "in a tag", and the count in its text. */
export const SLOT_SHIFT = 8;
export const IN_TAG = 0x80;
export const IN_TEXT = 0x7f;

export function emptyPostings(): Postings {
  const packed = { terms: new Int32Array(), starts: new Int32Array(1), postings: new Int32Array() };
  return { packed, recent: new Map() };
}

export function addPostings(
  { recent }: Postings,
  slot: number,
  text: ReadonlyMap<number, number>,
  tags: ReadonlyMap<number, number>,
): void {
  const add = (term: number, count: number): void => {
    const posting = (slot << SLOT_SHIFT) | (tags.has(term) ? IN_TAG : 0) | Math.min(count, IN_TEXT);
    const list = recent.get(term);
    if (list) list.push(posting);
    else recent.set(term, [posting]);
  };
  for (const [term, count] of text) add(term, count);
  for (const term of tags.keys()) if (!text.has(term)) add(term, 0);
}

export function postingsOf({ packed, recent }: Postings, term: number): Int32Array {
  let low = 0;
  for (let high = packed.terms.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if ((packed.terms[middle] ?? 0) < term) low = middle + 1;
    else high = middle;
  }
  const start = packed.starts[low];
  const bulk = packed.postings.subarray(start, packed.terms[low] === term ? packed.starts[low + 1] : start);
  const added = recent.get(term);
  if (!added) return bulk;
  const all = new Int32Array(bulk.length + added.length);
  all.set(bulk);
  all.set(added, bulk.length);
  return all;
}

/** Everything in flat arrays, with each slot renumbered by `newSlots`, where -1 drops it. */
export function packPostings(source: Postings, newSlots: readonly number[]): Postings {
  const candidates = Int32Array.from(new Set([...source.packed.terms, ...source.recent.keys()])).sort();
  let room = source.packed.postings.length;
  for (const list of source.recent.values()) room += list.length;
  const postings = new Int32Array(room);
  const terms: number[] = [];
  const starts = [0];
  let end = 0;
  for (const term of candidates) {
    const list = postingsOf(source, term);
    for (let position = 0; position < list.length; position++) {
      const posting = list[position] ?? 0;
      const slot = newSlots[posting >> SLOT_SHIFT] ?? -1;
      if (slot !== -1) postings[end++] = (slot << SLOT_SHIFT) | (posting & (IN_TAG | IN_TEXT));
    }
    if (end === starts.at(-1)) continue;
    terms.push(term);
    starts.push(end);
  }
  return {
    packed: { terms: Int32Array.from(terms), starts: Int32Array.from(starts), postings: postings.subarray(0, end) },
    recent: new Map(),
  };
}
