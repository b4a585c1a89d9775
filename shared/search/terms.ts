// Looks up a query's terms, and tells what each is worth.
import { rarity } from "../text/bm25.ts";
import type { Finder, Matches, Searched } from "./matches.ts";
import type { Term } from "./query/parse.ts";

export interface Found extends Term {
  matches: Matches;
  /** How many passages hold it. */
  holding: number;
  /** Among passages, plus among sources. */
  rarities: number;
  /** Its weight in a window. */
  worth: number;
  /** It chooses no source, so it was only looked up in a sample of them. */
  isEverywhere: boolean;
}

/** A word in more passages is not widened to those akin to it. */
const COMMON_PASSAGES = 2000;
/** A word is everywhere if these shares of a sample hold it. Among few passages, it is quicker to fetch all. */
const EVERYWHERE = { sample: 12, sources: 0.75, passages: 0.1, fromPassages: 20_000 };

export function findTerms(sources: readonly Searched[], terms: readonly Term[], find: Finder): Found[] {
  const step = Math.ceil(sources.length / EVERYWHERE.sample);
  const sample = sources.filter((_, position) => position % step === 0);
  const isLarge = step > EVERYWHERE.sample && passagesIn(sources) >= EVERYWHERE.fromPassages;
  const found = lookUp(sources, terms, find, isLarge ? sample : []);
  const choosesNone = found.every(({ isEverywhere, isWeak, holding }) => isEverywhere || isWeak || holding === 0);
  return choosesNone && found.some(({ isEverywhere }) => isEverywhere) ? lookUp(sources, terms, find, []) : found;
}

function lookUp(sources: readonly Searched[], terms: readonly Term[], find: Finder, sample: Searched[]): Found[] {
  const [allPassages, sampledPassages] = [passagesIn(sources), passagesIn(sample)];
  const spreadOf = ({ match, isWord }: Term): Pick<Found, "matches" | "holding" | "rarities" | "isEverywhere"> => {
    const sampled = isWord && sample.length > 0 ? find.matching(match, sample) : undefined;
    const isEverywhere =
      sampled !== undefined &&
      sampled.ids.length > sampledPassages * EVERYWHERE.passages &&
      sampled.sources >= sample.length * EVERYWHERE.sources;
    const matches = isEverywhere ? sampled : find.matching(match);
    const holding = matches.ids.length * (isEverywhere ? allPassages / sampledPassages : 1);
    const rarities = rarity(holding, allPassages) + rarity(matches.sources, (isEverywhere ? sample : sources).length);
    return { matches, holding, rarities, isEverywhere };
  };
  const found = new Map<string | undefined, Found>();
  for (const term of terms) {
    const narrower = found.get(term.widens);
    if (narrower && narrower.holding > COMMON_PASSAGES) {
      narrower.weight += term.weight;
      narrower.worth = (narrower.weight * narrower.rarities) / 2;
      continue;
    }
    const spread = spreadOf(term);
    const paired = (term.pairs ?? []).flatMap((word) => found.get(word) ?? []);
    const weight = term.weight * Math.min(1, ...paired.map((word) => word.rarities / spread.rarities));
    found.set(term.match, { ...term, ...spread, weight, worth: (weight * spread.rarities) / 2 });
  }
  return [...found.values()];
}

function passagesIn(sources: readonly Searched[]): number {
  return sources.reduce((sum, { reading }) => sum + reading.passages, 0);
}
