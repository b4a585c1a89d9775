// Turns what was typed into terms: FTS5 expressions, each with a weight. Tokens hold only letters, digits and marks,
// so nothing that was typed can be read as FTS5's syntax.
import type { Role } from "../../schema/session.ts";
import { languageOf } from "../../text/stop-words.ts";
import { splitWords, type Word } from "../../text/tokenize.ts";
import { type Period, periodsIn } from "./dates.ts";
import { alikeWords, formsOf, isFraming, isParticle } from "./english.ts";
import { cuesFor, isQuestion, speakerIn } from "./question.ts";

export interface Term {
  match: string;
  weight: number;
  /** It is one plain word that was typed. */
  isWord?: boolean;
  /** It adds to the rank of a hit, but makes none by itself. */
  isWeak?: boolean;
  /** It is all that was typed, and whatever holds it comes first. */
  isQuotation?: boolean;
  /** It widens this other expression, and is not worth its time where that is common. */
  widens?: string;
  /** The expressions of the two words that it pairs. It is worth no more than the commoner of them. */
  pairs?: string[];
  /** It is a word of a date, and counts little where the sessions' own times tell that date. */
  isOfDate?: boolean;
  /** It was not typed, but often stands near the answer to such a question. It counts only in a window. */
  isCue?: boolean;
}

export interface Query {
  terms: Term[];
  /** An expression for each phrase that a hit must hold. */
  phrases: string[];
  /** Whether there are words outside the quotes. */
  hasLooseWords: boolean;
  periods: Period[];
  /** Whose words are asked for. */
  speaker: Role | undefined;
  /** Lower-case words, to find an excerpt by. */
  words: string[];
}

export const WEIGHTS = {
  akin: 0.4,
  part: 0.3,
  pair: 0.35,
  whole: 1,
  characters: 0.6,
  character: 0.3,
  framing: 0.3,
  cue: 0.3,
};
/** Words that start alike are often akin: "photo" and "photography", or the cases of a Russian noun. */
const START_LENGTH = { least: 4, most: 5 };
/** A word this long may be the start of an identifier, typed in lower case. */
const LONG_WORD = 12;
/** How many tokens may stand between two words that were typed side by side. */
const PAIR_GAP = 2;
/** From so many words, text that stands somewhere just as it was typed is taken for a quotation, such as an error. */
const QUOTATION_WORDS = 4;
const MOST_WORDS = 48;
const QUOTED = /"([^"]+)"|[“„]([^“”]+)[”“]|«([^»]+)»|「([^」]+)」/g;

export async function parseQuery(text: string, now: Date): Promise<Query> {
  const quoted = [...text.matchAll(QUOTED)].map(([phrase]) => splitWords(phrase)).filter(({ length }) => length > 0);
  const { periods, rest } = periodsIn(text, now);
  const all = splitWords(text);
  const { isStopWord } = await languageOf(all.map(({ whole }) => whole).filter(Boolean));
  const isTelling = ({ whole, parts }: Word): boolean => parts.length > 0 || !isStopWord(whole);
  const undated = splitWords(rest).filter(isTelling);
  const words = (undated.length > 0 || periods.length > 0 ? undated : all).slice(0, MOST_WORDS);

  const terms = new Map<string, Term>();
  const add = (term: Term): void => void terms.set(term.match, terms.get(term.match) ?? term);
  for (const [position, word] of words.entries()) {
    const share = isFraming(word.whole) ? WEIGHTS.framing : 1;
    for (const term of termsOf(word, all.length === 1, isStopWord)) add({ ...term, weight: term.weight * share });
    const before = words[position - 1];
    if (word.whole && before?.whole)
      add({ match: pairOf(before, word), weight: WEIGHTS.pair, pairs: [before, word].map(wordMatch) });
  }
  for (const [position, word] of all.slice(0, MOST_WORDS).entries()) {
    const verb = all[position - 1];
    if (verb?.whole && isTelling(verb) && isParticle(word.whole))
      add({ match: phrasalVerb(verb, word), weight: WEIGHTS.pair, isWeak: true, pairs: [wordMatch(verb)] });
  }
  if (periods.length > 0) {
    for (const word of all.slice(0, MOST_WORDS).filter(isTelling))
      add({ match: wordMatch(word), weight: WEIGHTS.whole, isOfDate: true });
  }
  const phrases = quoted.map(phraseMatch);
  for (const match of phrases) add({ match, weight: WEIGHTS.whole });
  if (all.length > 2)
    add({ match: phraseMatch(all), weight: WEIGHTS.whole, isQuotation: all.length >= QUOTATION_WORDS });
  const cues = cuesFor(text).map((cue) => `"${cue}"`);
  if (cues.length > 0 && terms.size > 0)
    add({ match: cues.join(" OR "), weight: WEIGHTS.cue, isWeak: true, isCue: true });
  const loose = text.replace(QUOTED, " ");
  return {
    terms: [...terms.values()],
    // In a question, quotes mark a title or a saying, which the answer need not repeat.
    phrases: phrases.length > 0 && isQuestion(loose) ? [] : phrases,
    hasLooseWords: splitWords(loose).length > 0,
    speaker: speakerIn(all.map(({ whole }) => whole)),
    periods,
    words: [...new Set(words.flatMap(({ whole, parts }) => (whole ? [...formsOf(whole), ...parts] : parts)))],
  };
}

/** An identifier that was typed alone must be found whole. */
function termsOf(word: Word, isAlone: boolean, isStopWord: (word: string) => boolean): Term[] {
  const { whole, parts } = word;
  if (whole === "") {
    const pieces = parts.slice(0, MOST_WORDS * 2).map((part): Term => {
      const isSingle = [...part].length === 1 && parts.length > 1;
      return { match: `"${part}"`, weight: isSingle ? WEIGHTS.character : WEIGHTS.characters, isWeak: isSingle };
    });
    return [...pieces, { match: phraseMatch([word]), weight: WEIGHTS.whole }];
  }
  if (parts.length > 0) {
    const pieces = parts
      .filter((part) => !isStopWord(part))
      .map((part) => ({ match: `"${part}"`, weight: WEIGHTS.part, isWeak: isAlone }));
    return [{ match: wordMatch(word), weight: WEIGHTS.whole }, ...pieces];
  }
  const exact = wordMatch(word);
  const hasStart = whole.length >= START_LENGTH.least && !/\d/.test(whole);
  const start = [...whole].slice(0, START_LENGTH.most).join("");
  const akin = [...(hasStart ? [`"${start}"*`] : []), ...alikeWords(whole).map((other) => `"${other}"`)];
  if (akin.length === 0) return [{ match: exact, weight: WEIGHTS.whole, isWord: true }];
  // Only English is stemmed, so in other scripts the start is all that finds a word's other forms.
  const isWeak = (start !== whole || akin.length > 1) && /^[a-z]+$/.test(whole);
  return [
    { match: exact, weight: 1 - WEIGHTS.akin, isWord: true },
    { match: [exact, ...akin].join(" OR "), weight: WEIGHTS.akin, isWeak, widens: exact },
  ];
}

function wordMatch(word: Word): string {
  const { whole, parts } = word;
  if (parts.length > 0) return phraseMatch([word]);
  const forms = formsOf(whole).map((form) => `"${form}"`);
  return [...forms, ...(whole.length >= LONG_WORD && !/\d/.test(whole) ? [`"${whole}"*`] : [])].join(" OR ");
}

/** Close together, or written as one word. */
function pairOf(first: Word, second: Word): string {
  return `NEAR("${inParts([first])}" "${inParts([second])}", ${PAIR_GAP}) OR "${first.whole}${second.whole}"`;
}

/** As in "back out" and "backed the change out". */
function phrasalVerb(verb: Word, particle: Word): string {
  return formsOf(verb.whole)
    .map((form) => `NEAR("${form}" "${particle.whole}", ${PAIR_GAP})`)
    .join(" OR ");
}

/** With each identifier in parts, or as one word. */
function phraseMatch(words: Word[]): string {
  const forms = new Set([inParts(words), words.map(({ whole, parts }) => whole || parts.join(" ")).join(" ")]);
  return [...forms].map((form) => `"${form}"`).join(" OR ");
}

function inParts(words: Word[]): string {
  return words.flatMap(({ whole, parts }) => (parts.length > 0 ? parts : whole)).join(" ");
}
