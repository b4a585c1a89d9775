import type { Clue } from "./clues.ts";
import { derivedFromEntries } from "./derived.ts";
import { IN_TAG, IN_TEXT, postingsOf, SLOT_SHIFT } from "./postings.ts";
import type { Store } from "./store.ts";

/** Both by slot. */
export interface Scores {
  bm25: Float64Array;
  /** The summed substance of the clues that the memory holds. A clue found in a tag counts twice. */
  evidence: Float64Array;
}

const K1 = 1.2;
const B = 0.75;
const GRAM_WEIGHT = 0.2;
const TAG_COUNT = 2;
/** Counted as if in the store. Without them, every word of a tiny store looks common and scores under the floor. */
const UNSEEN_MEMORIES = 20;

const dampingOf = derivedFromEntries((entries) => {
  const averageLength = entries.reduce((sum, { length }) => sum + length, 0) / entries.length;
  return new Float64Array(entries.map(({ length }) => K1 * (1 - B + (B * length) / averageLength)));
});

export function scoreMemories({ entries, postings }: Store, clues: readonly Clue[]): Scores {
  const damping = dampingOf(entries);
  const bm25 = new Float64Array(entries.length);
  const evidence = new Float64Array(entries.length);
  const gramsFound = new Int32Array(entries.length);
  const scored = new Set<number>();

  const score = (term: number, weight: number): Int32Array => {
    const list = postingsOf(postings, term);
    if (scored.has(term)) return list;
    scored.add(term);
    const idf = Math.log(1 + (entries.length + UNSEEN_MEMORIES - list.length + 0.5) / (list.length + 0.5));
    const most = weight * idf * (K1 + 1);
    for (let position = 0; position < list.length; position++) {
      const posting = list[position] ?? 0;
      const slot = posting >> SLOT_SHIFT;
      const count = (posting & IN_TEXT) + (posting & IN_TAG ? TAG_COUNT : 0);
      bm25[slot] = (bm25[slot] ?? 0) + (most * count) / (count + (damping[slot] ?? 0));
    }
    return list;
  };

  /** Credits a clue to a memory once, when what is found of it there reaches what it needs. */
  const credit = (list: Int32Array, amount: number, { gramsNeeded, substance }: Clue): void => {
    for (let position = 0; position < list.length; position++) {
      const posting = list[position] ?? 0;
      const slot = posting >> SLOT_SHIFT;
      const before = gramsFound[slot] ?? 0;
      gramsFound[slot] = before + amount;
      if (before >= gramsNeeded || before + amount < gramsNeeded) continue;
      evidence[slot] = (evidence[slot] ?? 0) + (posting & IN_TAG ? 2 * substance : substance);
    }
  };

  for (const clue of clues) {
    const exact = score(clue.term, clue.weight);
    if (clue.substance === 0) continue;
    gramsFound.fill(0);
    credit(exact, clue.gramsNeeded, clue);
    for (const gram of clue.grams) credit(score(gram, GRAM_WEIGHT), 1, clue);
  }
  return { bm25, evidence };
}
