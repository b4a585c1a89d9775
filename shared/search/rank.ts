// Ranks sources by BM25 of the whole, plus that of their best few passages in a row, plus closeness to a named date.
import { bm25, rarity } from "../text/bm25.ts";
import { placeOf, TRAIT_MASK, TRAITS, traitsOf } from "./index/passage-id.ts";
import { type Finder, hasMatch, type Matches, matchesIn, type Searched } from "./matches.ts";
import { closeness } from "./query/dates.ts";
import type { Query } from "./query/parse.ts";
import { VOICES } from "./source.ts";
import { type Found, findTerms } from "./terms.ts";
import { type Occurring, scoreWindows } from "./windows.ts";

export interface Ranked {
  source: Searched;
  /** Its best passages' ids, best first. Empty when only its date or a filter chose it. */
  passages(): number[];
}

interface Candidate {
  source: Searched;
  position: number;
  /** What it scores without its windows. */
  asWhole: number;
  score: number;
  /** Its passages that hold the query word for word. */
  verbatim: number[];
}

const WIDEST_WINDOW = 6;
/** Passages in a row, and the share of the best such window in the score. */
const WINDOWS = [
  { size: 1, share: 0.6 },
  { size: 2, share: 0.5 },
  { size: WIDEST_WINDOW, share: 0.4 },
];
/** A date that fits counts as `weight` words of the same rarity. From a closeness of `told`, its words count little. */
const DATE = { weight: 4, told: 0.2, wordWeight: 0.2 };
/** How much a passage's length counts against it, and the length that counts as usual. */
const PASSAGE = { lengthPenalty: 0.35, usualLength: 200 };
/** What a match counts for where the question asks for another speaker's words. */
const OTHER_SPEAKER = 0.6;
/** Windows are worked out for so many sources, those that may score best. */
const CANDIDATES = 120;
/** Words that are everywhere are fetched for so many, those that score best without them. */
const FINALISTS = 20;
const AHEAD_OF_ALL = 1e9;
/** A further passage stands in for a repeated one if it scores this share of the best. */
const RUNNER_UP = { share: 0.5, most: 4 };

/** With `phrases`, only sources that hold them all are ranked, and only by passages that hold one. */
export function rank(sources: readonly Searched[], query: Query, find: Finder, phrases: readonly Matches[]): Ranked[] {
  const near = query.periods.length > 0 ? sources.map(({ reading }) => closeness(reading.spans, query.periods)) : [];
  const dated = near.reduce((sum, value) => sum + value, 0);
  const dateWorth = DATE.weight * rarity(dated, sources.length);
  const terms = query.terms.map((term) =>
    term.isOfDate && dated >= DATE.told ? { ...term, weight: DATE.wordWeight, isWeak: true } : term,
  );
  const all = findTerms(sources, terms, find);
  const found = all.filter(({ isEverywhere }) => !isEverywhere);
  const strengths = strengthsFor(query);
  const { wholes, hopes } = sourceScores(sources, found, strengths);

  const quotations = found.find(({ isQuotation }) => isQuotation)?.matches;
  const chosen: Candidate[] = [];
  sources.forEach((source, position) => {
    const isChosen = hopes[position] !== 0 || near[position] === 1 || query.terms.length + query.periods.length === 0;
    if (!isChosen || (phrases.length > 0 && !phrases.every((matches) => hasMatch(matches, position)))) return;
    const asWhole = (wholes[position] ?? 0) + dateWorth * (near[position] ?? 0);
    const verbatim = quotations?.sources ? verbatimIn(quotations, position) : [];
    chosen.push({ source, position, asWhole, score: asWhole, verbatim });
  });

  const candidates = found.length === 0 ? chosen : mostHopeful(chosen, hopes);
  const ranked = withWindows(candidates, found, strengths);
  if (found.length < all.length) {
    const finalists = ranked.slice(0, FINALISTS);
    const among = finalists.map(({ source }) => source);
    for (const term of all) if (term.isEverywhere) term.matches = find.matching(term.match, among);
    ranked.splice(0, FINALISTS, ...withWindows(finalists, all, strengths));
  }
  return ranked.map((candidate) => ({
    source: candidate.source,
    passages: () => bestPassages(candidate, all, phrases, strengths),
  }));
}

/** Scores their windows, and puts the best first. */
function withWindows(candidates: Candidate[], found: readonly Found[], { inWindow }: Strengths): Candidate[] {
  const longest = candidates.reduce((most, { source }) => Math.max(most, source.reading.passages), 0);
  const scores = new Float64Array(longest + WIDEST_WINDOW);
  for (const candidate of candidates) {
    const own = occurring(found, candidate.position);
    candidate.score = candidate.asWhole;
    for (const { size, share } of WINDOWS) {
      scores.fill(0, 0, candidate.source.reading.passages + size);
      candidate.score += share * scoreWindows(own, size, inWindow, scores);
    }
  }
  return candidates.sort(bestFirst);
}

/** By a passage's traits: what a match counts for in its source, and in a window. */
interface Strengths {
  inSource: number[];
  inWindow: number[];
}

function strengthsFor({ speaker }: Query): Strengths {
  const inSource = TRAITS.map(({ voice }) => (voice ? VOICES[voice] : 0));
  const inWindow = TRAITS.map(({ role, length }, bits) => {
    const bySpeaker = speaker && role !== speaker ? OTHER_SPEAKER : 1;
    return ((inSource[bits] ?? 0) * bySpeaker) / (1 + PASSAGE.lengthPenalty * (length / PASSAGE.usualLength - 1));
  });
  return { inSource, inWindow };
}

/**
 * `wholes` is BM25 of each source. `hopes` is what its windows would add if the best match of each term stood in one
 * passage, and 0 where it has only weak terms.
 */
function sourceScores(
  sources: readonly Searched[],
  found: readonly Found[],
  { inSource, inWindow }: Strengths,
): { wholes: Float64Array; hopes: Float64Array } {
  const hopes = new Float64Array(sources.length);
  const shares = WINDOWS.reduce((sum, { share }) => sum + share, 0);
  const strongFirst = found.toSorted((a, b) => Number(a.isWeak ?? false) - Number(b.isWeak ?? false));
  const occurrences = strongFirst.map(({ matches: { ids, starts }, weight, worth, isWeak, isCue }) => {
    const documents: number[] = [];
    const counts: number[] = [];
    for (let position = 0, at = 0; at < ids.length; position++) {
      const end = starts[position + 1] ?? 0;
      if (at === end) continue;
      let count = 0;
      let best = 0;
      for (; at < end; at++) {
        const traits = (ids[at] ?? 0) & TRAIT_MASK;
        count += inSource[traits] ?? 0;
        best = Math.max(best, inWindow[traits] ?? 0);
      }
      documents.push(position);
      counts.push(count);
      const hope = hopes[position] ?? 0;
      if (hope > 0 || !isWeak) hopes[position] = hope + shares * worth * best;
    }
    return { documents, counts, weight: isCue ? 0 : weight };
  });
  const lengths = sources.map(({ reading }) => reading.length);
  return { wholes: bm25(lengths, occurrences), hopes };
}

function verbatimIn(quotations: Matches, position: number): number[] {
  return matchesIn(quotations, position).filter((id) => traitsOf(id).voice !== "asking");
}

function mostHopeful(chosen: Candidate[], hopes: Float64Array): Candidate[] {
  if (chosen.length <= CANDIDATES) return chosen;
  const hopeOf = ({ score, position, verbatim }: Candidate): number =>
    score + (hopes[position] ?? 0) + (verbatim.length > 0 ? AHEAD_OF_ALL : 0);
  const least = new Float64Array(chosen.map(hopeOf)).sort().at(-CANDIDATES) ?? 0;
  return chosen.filter((candidate) => hopeOf(candidate) >= least);
}

function occurring(found: readonly Found[], position: number): (Occurring & { term: Found })[] {
  const present = found.filter(({ matches }) => hasMatch(matches, position));
  return present.map((term) => ({ ids: matchesIn(term.matches, position), worth: term.worth, term }));
}

function bestFirst(a: Candidate, b: Candidate): number {
  const quotes = Math.sign(b.verbatim.length) - Math.sign(a.verbatim.length);
  const one = a.source.listing;
  const other = b.source.listing;
  return quotes || b.score - a.score || other.modified - one.modified || (one.name < other.name ? -1 : 1);
}

function bestPassages(
  { source: { reading }, position, verbatim }: Candidate,
  found: readonly Found[],
  phrases: readonly Matches[],
  { inWindow }: Strengths,
): number[] {
  // A session's own subject is rare in the others, but does not tell its messages apart.
  const own = occurring(found, position).map(({ ids, term }) => {
    const worthHere = term.weight * rarity(ids.length, reading.passages);
    return { ids, term, worth: Math.sqrt(term.worth * worthHere) };
  });
  const [alone, inPairs] = [1, 2].map((size) => {
    const scores = new Float64Array(reading.passages + size);
    scoreWindows(own, size, inWindow, scores);
    return scores;
  });
  const quoting = [verbatim, phrases.flatMap((matches) => matchesIn(matches, position))];
  const shown = quoting.find(({ length }) => length > 0) ?? own.flatMap(({ ids, term }) => (term.isCue ? [] : ids));
  const scored = Array.from(new Set(shown), (id) => {
    const place = placeOf(id);
    return { id, score: (alone?.[place] ?? 0) + Math.max(inPairs?.[place] ?? 0, inPairs?.[place + 1] ?? 0) / 2 };
  }).sort((a, b) => b.score - a.score || a.id - b.id);
  const least = (scored[0]?.score ?? 0) * RUNNER_UP.share;
  return scored.slice(0, RUNNER_UP.most).flatMap(({ id, score }) => (score >= least ? id : []));
}
