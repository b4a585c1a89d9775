// Turns a query into clues: its words, each with the terms that find it and with how much finding it means.
import { splitWords } from "../text/tokenize.ts";
import { substanceAmong } from "./filler.ts";
import { spelledWords, termOf, wordTerms } from "./terms.ts";

export interface Clue {
  term: number;
  /** The term's share in the score. */
  weight: number;
  grams: readonly number[];
  /** A memory with this many of the grams holds some form of the word. */
  gramsNeeded: number;
  /** How much of a subject the clue names: 1 for a word, less for a character pair, 0 for filler. */
  substance: number;
}

/** A long query has enough whole words to go on, and its grams would cost most of the time. */
const MOST_WORDS_WITH_GRAMS = 60;
const HIRAGANA = /[\u3041-\u3096]/g;
const HANGUL = /^[\uac00-\ud7a3]/;

/** `aside` is text that may rank memories but not select them. */
export function cluesOf(text: string, aside = ""): Clue[] {
  const words = splitWords(text);
  const substanceOf = substanceAmong(words.map(({ whole }) => whole));
  const withGrams = words.length <= MOST_WORDS_WITH_GRAMS;
  const clues = new Map<number, Clue>();
  const add = (clue: Clue): void => {
    if (clue.substance >= (clues.get(clue.term)?.substance ?? 0)) clues.set(clue.term, clue);
  };
  for (const { whole, parts } of words) {
    if (!whole) for (const part of parts) add(pieceClue(part, pieceSubstance(part, parts, substanceOf(part))));
    // The part of an identifier says less than a word of its own.
    else if (parts.length > 0) add(wordClue(whole, substanceOf(whole), false));
    for (const word of spelledWords(whole, parts)) {
      const substance = substanceOf(word) * (parts.length > 0 ? 0.5 : 1);
      add(wordClue(word, substance, withGrams && substance > 0));
    }
  }
  for (const { whole } of splitWords(aside)) add(wordClue(whole, 0, false));
  return [...clues.values()];
}

function wordClue(word: string, substance: number, withGrams: boolean): Clue {
  const { stem, grams } = wordTerms(word);
  // English forms are the stemmer's work, so there the grams must agree closely.
  const gramsNeeded = /^\w+$/.test(word) ? Math.max(4, grams.length * 0.6) : Math.max(2, grams.length / 2);
  return { term: stem, weight: 1, grams: withGrams ? grams : [], gramsNeeded: Math.ceil(gramsNeeded), substance };
}

function pieceClue(piece: string, substance: number): Clue {
  return { term: termOf(piece), weight: [...piece].length === 1 ? 0.6 : 1, grams: [], gramsNeeded: 1, substance };
}

/** Japanese writes its grammar in hiragana, and Korean at the end of a word. */
function pieceSubstance(piece: string, run: readonly string[], asWord: number): number {
  const hiragana = piece.match(HIRAGANA)?.length ?? 0;
  if ([...piece].length === 1) return run.length === 1 && hiragana === 0 ? 0.6 : 0;
  if (asWord === 0) return 0;
  if (HANGUL.test(piece)) return piece === run[0] ? 1 : 0.2;
  return [0.6, 0.2][hiragana] ?? 0;
}
