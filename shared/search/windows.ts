// Scores the passages of one source, a few in a row.
import { saturated } from "../text/bm25.ts";
import { placeOf, TRAIT_MASK } from "./index/passage-id.ts";

/** One term's matches in a source. */
export interface Occurring {
  ids: readonly number[];
  worth: number;
}

/**
 * Adds the score of each window of `size` passages to `scores`, at the place of its last one, and gives the best.
 * `strengths` tell what a match counts for, by its passage's traits.
 */
export function scoreWindows(
  terms: readonly Occurring[],
  size: number,
  strengths: readonly number[],
  scores: Float64Array,
): number {
  let best = 0;
  for (const { ids, worth } of terms) {
    // The window slides over the matches, and jumps where it holds none.
    let entering = 0;
    let leaving = 0;
    let count = 0;
    let place = 0;
    while (leaving < ids.length) {
      const next = entering < ids.length ? placeOf(ids[entering] ?? 0) : -1;
      if (entering === leaving) place = next;
      if (next === place) count += strengths[(ids[entering++] ?? 0) & TRAIT_MASK] ?? 0;
      const score = (scores[place] ?? 0) + worth * saturated(count);
      scores[place++] = score;
      if (score > best) best = score;
      if (placeOf(ids[leaving] ?? 0) + size === place) count -= strengths[(ids[leaving++] ?? 0) & TRAIT_MASK] ?? 0;
    }
  }
  return best;
}
