// SQLite's tokenizer knows neither identifiers nor scripts without spaces, so it gets our words, and only stems them.
import { stemmer } from "stemmer";
import { splitWords, type Word } from "../../text/tokenize.ts";

/** SQLite keeps this private-use character inside a token, and none of our words holds it. */
const JOINER = "\ue000";

/** The text with each identifier in pieces and, where that differs, with each one whole. */
export type Columns = [parts: string, wholes: string];

/** For `allWordsMatch`. */
export function indexedWords(text: string): Columns {
  return columnsOf(splitWords(text), () => []);
}

/** For `phraseMatch`. Each pair of neighbours is a token too, so a rare phrase of common words is as quick as a rare word. */
export function indexedPhrases(text: string): Columns {
  return columnsOf(splitWords(text), pairsOf);
}

/** An FTS5 expression for the query as one phrase, or "" if it has no word. Spaces in Japanese and the like mean "and". */
export function phraseMatch(query: string): string {
  const phrases: Word[][] = [];
  for (const word of splitWords(query)) {
    const open = phrases.at(-1);
    if (word.whole && open?.[0]?.whole) open.push(word);
    else phrases.push([word]);
  }
  return phrases
    .map((words) => phrase(words, (tokens) => (words[0]?.whole && tokens.length > 1 ? pairsOf(tokens) : tokens)))
    .join(" AND ");
}

/** An FTS5 expression for all the query's words in any order, or "" if it has none. */
export function allWordsMatch(query: string): string {
  return splitWords(query)
    .map((word) => phrase([word], (tokens) => tokens))
    .join(" AND ");
}

export function anyOf(expressions: readonly string[]): string {
  return expressions.map((expression) => `(${expression})`).join(" OR ");
}

function columnsOf(words: Word[], extras: (tokens: string[]) => string[]): Columns {
  const spaced = words.filter(({ whole }) => whole);
  const wholes = spaced.some(({ parts }) => parts.length > 0) ? inWholes(words) : [];
  return [[...inParts(words), ...extras(inParts(spaced))].join(" "), [...wholes, ...extras(wholes)].join(" ")];
}

/** Tokens hold only letters, digits and marks, so nothing in them can close the quotes. */
function phrase(words: Word[], spell: (tokens: string[]) => string[]): string {
  const forms = new Set([inParts(words), inWholes(words)].map((tokens) => spell(tokens).join(" ")).filter(Boolean));
  return `(${[...forms].map((form) => `"${form}"`).join(" OR ")})`;
}

/** Stemmed here, because SQLite would stem only the end of the joined token. */
function pairsOf(tokens: string[]): string[] {
  const stems = tokens.map(
    (token) => stemmer(token.normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "")) + JOINER,
  );
  return stems.slice(1).map((stem, position) => stems[position] + stem);
}

function inParts(words: Word[]): string[] {
  return words.flatMap(({ whole, parts }) => (parts.length > 0 ? parts : whole));
}

function inWholes(words: Word[]): string[] {
  return words.flatMap(({ whole }) => whole || []);
}
