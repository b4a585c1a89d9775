// Whether two short texts speak of the same thing. It goes by their words, so it cannot tell whether they agree.
import { stem, subjectWords } from "../text/terms.ts";

export interface Overlap {
  shared: number;
  /** The part of each text's terms that the other has too. */
  ofShorter: number;
  ofLonger: number;
}

export function subjectTerms(text: string): Set<string> {
  return new Set(subjectWords(text).map(stem));
}

export function overlapOf<Term>(one: ReadonlySet<Term>, other: ReadonlySet<Term>): Overlap {
  const [shorter, longer] = one.size < other.size ? [one, other] : [other, one];
  let shared = 0;
  for (const term of shorter) if (longer.has(term)) shared++;
  return { shared, ofShorter: shared / (shorter.size || 1), ofLonger: shared / (longer.size || 1) };
}
