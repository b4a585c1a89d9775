// Turns a query into clues: its words, each with the terms that find it and with how much finding it means.
import { splitWords } from "../text/tokenize.ts";
import { type Speech, speechOf } from "./filler.ts";
import { spelledWords, termOf, wordTerms } from "./terms.ts";

export interface Clue {
  term: number;
  /** The term's share in the score. */
  weight: number;
  grams: readonly number[];
  /** A memory with this many of the grams holds some form of the word. */
  gramsNeeded: number;
  /** What finding it proves: 1 for a word, less for a very common one or a character pair, 0 for filler. */
  substance: number;
  /** What it adds to the query's subject. Only a rare word adds all of 1. */
  subject: number;
}

/** A long query has enough whole words to go on, and its grams would cost most of the time. */
const MOST_WORDS_WITH_GRAMS = 60;
/** An everyday word such as "price" is too little for a subject, but is full proof in a query that has one. */
const RARITY_OF_FULL_PROOF = 0.6;
const HIRAGANA = /[\u3041-\u3096]/g;
const HANGUL = /^[\uac00-\ud7a3]/;
const THAI = /^[\u0e01-\u0e4e]/;
let thaiWords: Intl.Segmenter | undefined;

/** `aside` is text that may rank memories but not select them. */
export function cluesOf(text: string, aside = ""): Clue[] {
  const words = splitWords(text);
  const speech = speechOf(words.map(({ whole }) => whole));
  const withGrams = words.length <= MOST_WORDS_WITH_GRAMS;
  const clues = new Map<number, Clue>();
  const add = (clue: Clue): void => {
    if (clue.substance >= (clues.get(clue.term)?.substance ?? 0)) clues.set(clue.term, clue);
  };
  for (const { whole, parts } of words) {
    if (!whole) runClues(parts, speech).forEach(add);
    else if (parts.length > 0) add({ ...wordClue(whole, speech, 1), grams: [] });
    for (const word of spelledWords(whole, parts)) {
      // The part of an identifier says less than a word of its own.
      const clue = wordClue(word, speech, parts.length > 0 ? 0.5 : 1);
      add(withGrams ? clue : { ...clue, grams: [] });
    }
  }
  for (const { whole } of splitWords(aside)) add(wordClue(whole, speech, 0));
  return [...clues.values()];
}

function wordClue(word: string, { rarityOf, isEnglish }: Speech, share: number): Clue {
  const { stem, grams } = wordTerms(word);
  // English forms are the stemmer's work, so there the grams must agree closely.
  const stemmed = isEnglish && /^\w+$/.test(word);
  const gramsNeeded = Math.ceil(stemmed ? Math.max(4, grams.length * 0.6) : Math.max(2, grams.length / 2));
  return { term: stem, weight: 1, grams, gramsNeeded, ...meaning(rarityOf(word), share) };
}

function runClues(run: readonly string[], { rarityOf }: Speech): Clue[] {
  if (!THAI.test(run[0] ?? ""))
    return run.map((piece) => pieceClue(piece, rarityOf(piece), shareOf(piece, run, rarityOf)));
  // Two Thai letters mean nothing, so each pair gets its share of the word that it lies in.
  thaiWords ??= new Intl.Segmenter("th", { granularity: "word" });
  const text = (run[0] ?? "").slice(0, 1) + run.map((pair) => pair.slice(1)).join("");
  const withinWords = [...thaiWords.segment(text)].flatMap(({ segment, index }) =>
    run
      .slice(index, index + segment.length - 1)
      .map((pair) => pieceClue(pair, rarityOf(segment), 1 / Math.max(3, segment.length - 1))),
  );
  return [...run.map((pair) => pieceClue(pair, 0, 0)), ...withinWords];
}

function pieceClue(piece: string, rarity: number, share: number): Clue {
  const weight = [...piece].length === 1 ? 0.6 : 1;
  return { term: termOf(piece), weight, grams: [], gramsNeeded: 1, ...meaning(rarity, share) };
}

/** How much of a word a piece is. Japanese writes its grammar in hiragana, and Korean at the end of a word. */
function shareOf(piece: string, run: readonly string[], rarityOf: Speech["rarityOf"]): number {
  const hiragana = piece.match(HIRAGANA)?.length ?? 0;
  const characters = [...piece];
  if (characters.length === 1) return run.length === 1 && hiragana === 0 ? 0.6 : 0;
  if (HANGUL.test(piece)) return piece === run[0] ? 1 : 0.2;
  if (hiragana > 0) return hiragana === 1 ? 0.2 : 0;
  // A pair with a character that is filler on its own mostly lies across two words.
  return characters.some((character) => rarityOf(character) === 0) ? 0.3 : 0.8;
}

function meaning(rarity: number, share: number): Pick<Clue, "substance" | "subject"> {
  return { substance: share * Math.min(1, rarity / RARITY_OF_FULL_PROOF), subject: share * rarity ** 2 };
}
