// Turns a query into clues: its words, each with the terms that find it and with how much finding it proves.
import { type Language, languageOf } from "../text/stop-words.ts";
import { stem } from "../text/terms.ts";
import { splitWords, tokenize } from "../text/tokenize.ts";
import { commonnessOf } from "./everyday-words.ts";
import { termOf, wordTerms } from "./search-index.ts";

export interface Clue {
  /** In lower case. In a script without spaces it may be a piece of a word. */
  word: string;
  /** A memory holds the clue when it has this term, or enough of the pieces. */
  term: number | undefined;
  pieces: readonly number[];
  piecesNeeded: number;
  /** What finding it proves, up to 1 for a rare word. */
  proof: number;
  /** What it adds to the query's subject, up to 1 for a rare word. */
  subject: number;
  /** What it proves in a small store, where one word may have to do. */
  telling: number;
}

export interface Query {
  text: string;
  /** The terms to rank by, each with its share in the score. */
  weights: Map<number, number>;
  /** The words that may select a memory, by their spelling. Filler is not among them. */
  clues: Map<string, Clue>;
}

type Meaning = Pick<Clue, "proof" | "subject" | "telling">;

const MEANINGS = {
  steering: { proof: 0, subject: 0, telling: 0 },
  vague: { proof: 0.5, subject: 0.15, telling: 0.25 },
  everyday: { proof: 0.9, subject: 0.35, telling: 0.6 },
  general: { proof: 1, subject: 1, telling: 0.5 },
  rare: { proof: 1, subject: 1, telling: 1 },
};
/** How much of a word each of these is. */
const SHARES = {
  identifierPart: 0.5,
  folder: 0.5,
  hanPair: 0.8,
  hanPairAcrossWords: 0.3,
  loneHan: 0.3,
  laterHangulPair: 0.2,
};
const WEIGHTS = { word: 1, commonWord: 0.8, character: 0.6, gram: 0.2 };
/** English forms are the stemmer's work, so there the grams must agree closely. */
const GRAMS_NEEDED = { english: { share: 0.7, least: 4 }, other: { share: 0.5, least: 2 } };
/** A long word in katakana is often a compound, of which a memory holds one part. */
const PAIRS_NEEDED = { share: 0.7, most: 4 };
/** A long query has enough whole words to go on, and its grams would cost most of the time. */
const MOST_WORDS_WITH_GRAMS = 60;
/** What agents put in a prompt in place of a pasted picture. */
const ATTACHMENT = /\[image(?: #\d+|: [^\]]{1,200})\]/gi;
const FOLDERS = /\bhttps?:\/\/[!-~]{1,500}|(?<![\w.-])(?:[\w.-]{1,128}[/\\]){2,32}/g;
const TOO_SHORT = /^(?:[a-z]|\d\d?)$/;
/** Hiragana is left out, as Japanese writes its grammar in it. */
const ONE_SCRIPT_RUN =
  /(?<han>[\u3005\u3400-\u9fff\u{20000}-\u{323af}]+)|(?<katakana>[\u30a1-\u30fa][\u30a1-\u30fc]+)|(?<hangul>[\uac00-\ud7a3]+)|[\u0e01-\u0ecd\u1000-\u103f\u1780-\u17d3]+/gu;

let segmenter: Intl.Segmenter | undefined;

/** `aside` is text that may rank memories but not select them. */
export async function analyseQuery(typed: string, aside = ""): Promise<Query> {
  const text = typed.replace(ATTACHMENT, " ");
  const words = splitWords(text);
  const language = await languageOf(words.map(({ whole }) => whole));
  const usesGrams = words.length <= MOST_WORDS_WITH_GRAMS;
  const query: Query = { text: text.normalize("NFKC"), weights: new Map(), clues: new Map() };
  for (const { whole, parts } of words) {
    if (whole) {
      const isIdentifier = parts.length > 0;
      addWord(query, whole, language, { share: 1, usesGrams: usesGrams && !isIdentifier });
      for (const part of parts) addWord(query, part, language, { share: SHARES.identifierPart, usesGrams });
    } else {
      for (const part of parts)
        query.weights.set(termOf(part), isOneCharacter(part) ? WEIGHTS.character : WEIGHTS.word);
    }
  }
  dampFolders(query, text);
  if (words.some(({ whole }) => !whole)) addUnspacedWords(query, language);
  for (const { whole } of splitWords(aside)) query.weights.set(wordTerms(whole).stem, WEIGHTS.word);
  return query;
}

/** An address, and the folders of a long path, say where a thing is, and little of what is to be done. */
function dampFolders({ clues }: Query, text: string): void {
  const rest = text.replace(FOLDERS, " ");
  if (rest === text) return;
  const elsewhere = new Set(tokenize(rest).map((word) => wordTerms(word).stem));
  for (const clue of clues.values()) {
    if (clue.term !== undefined && !elsewhere.has(clue.term)) clue.telling *= SHARES.folder;
  }
}

function addWord(query: Query, word: string, language: Language, how: { share: number; usesGrams: boolean }): void {
  const { stem: term, grams } = wordTerms(word);
  const meaning = meaningOf(word, language);
  const isCommon = meaning.proof <= MEANINGS.vague.proof;
  query.weights.set(term, isCommon ? WEIGHTS.commonWord : WEIGHTS.word);
  if (meaning.proof === 0) return;
  const pieces = how.usesGrams ? grams : [];
  for (const gram of pieces) query.weights.set(gram, WEIGHTS.gram);
  const { share, least } = language.isEnglish && /^\w+$/.test(word) ? GRAMS_NEEDED.english : GRAMS_NEEDED.other;
  const piecesNeeded = Math.max(least, Math.ceil(grams.length * share));
  addClue(query, String(term), { word, term, pieces, piecesNeeded, ...shareOf(meaning, how.share) });
}

/** The index holds such text as pairs of characters, so each of its words is found by its pairs. */
function addUnspacedWords(query: Query, language: Language): void {
  const add = (word: string, share: number): void => {
    const pieces = isOneCharacter(word) ? [termOf(word)] : pairsOf(word).map(termOf);
    const piecesNeeded = Math.min(PAIRS_NEEDED.most, Math.ceil(pieces.length * PAIRS_NEEDED.share));
    addClue(query, word, { word, term: undefined, pieces, piecesNeeded, ...shareOf(meaningOf(word, language), share) });
  };
  const isFiller = (word: string): boolean => meaningOf(word, language).proof === 0;

  for (const { 0: run, groups = {} } of query.text.matchAll(ONE_SCRIPT_RUN)) {
    if (groups.katakana) add(run, 1);
    else if (isOneCharacter(run)) add(run, SHARES.loneHan);
    else if (groups.han) {
      // A pair with a character that is filler on its own mostly lies across two words.
      for (const pair of pairsOf(run)) add(pair, [...pair].some(isFiller) ? SHARES.hanPairAcrossWords : SHARES.hanPair);
    } else if (groups.hangul) {
      // Korean puts its grammar at the end of a word.
      const [first = "", ...later] = pairsOf(run);
      if (isFiller(run) || isFiller(first)) continue;
      add(first, 1);
      for (const pair of later) add(pair, SHARES.laterHangulPair);
    } else {
      // In Thai and its neighbours, only a dictionary tells where a word ends.
      segmenter ??= new Intl.Segmenter("th", { granularity: "word" });
      for (const { segment } of segmenter.segment(run)) add(segment, 1);
    }
  }
}

function addClue({ clues }: Query, spelling: string, clue: Clue): void {
  if (clue.proof > (clues.get(spelling)?.proof ?? 0)) clues.set(spelling, clue);
}

function meaningOf(word: string, language: Language): Meaning {
  const isFiller = TOO_SHORT.test(word) || language.isStopWord(word) || language.isStopWord(stem(word));
  return MEANINGS[isFiller ? "steering" : commonnessOf(word)];
}

function shareOf({ proof, subject, telling }: Meaning, share: number): Meaning {
  return { proof: proof * share, subject: subject * share, telling: telling * share };
}

function pairsOf(run: string): string[] {
  const characters = [...run];
  return characters.slice(1).map((character, position) => characters[position] + character);
}

function isOneCharacter(text: string): boolean {
  return [...text].length === 1;
}
