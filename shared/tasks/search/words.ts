// SQLite's tokenizer knows neither identifiers nor scripts without spaces, so it gets our words, and only stems them.
import { stemmer } from "stemmer";
import { splitWords, type Word } from "../../text/tokenize.ts";

/** SQLite keeps this private-use character inside a token, and none of our words holds it. */
const JOINER = "\ue000";

/** The counts that the index tells apart. BM25 gives little for further repeats. */
export const REPEATS = [1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 32];

/** The text with each identifier in pieces and, where that differs, with each one whole. */
export type Columns = [parts: string, wholes: string];

/** For `allWordsMatch`. */
export function indexedWords(text: string): Columns {
  const [parts, wholes] = tokensOf(splitWords(text), () => []);
  return [parts.join(" "), wholes.join(" ")];
}

/**
 * For `phraseMatch`. Each pair of neighbours is a token too, so a rare phrase of common words is as quick as a rare
 * word. A token that repeats gets one more for each count in `REPEATS` that it reaches.
 */
export function indexedPhrases(text: string, labels: string[]): { columns: Columns; length: number } {
  const words = splitWords(text);
  const [parts, wholes] = tokensOf(words, pairsOf);
  return {
    columns: [[...parts, ...repeatsOf(parts), ...labels].join(" "), [...wholes, ...repeatsOf(wholes)].join(" ")],
    length: inParts(words).length,
  };
}

/** A token that no text has, by which a search keeps to the records whose `field` is `value`. */
export function label(field: string, value: string): string {
  return JOINER + field + JOINER + Buffer.from(value).toString("hex") + JOINER;
}

/**
 * An FTS5 expression for the query as one phrase that comes at least `times`, or "" if it has no word. Spaces in
 * Japanese and the like mean "and".
 */
export function phraseMatch(query: string, times = 1): string {
  const phrases: Word[][] = [];
  for (const word of splitWords(query)) {
    const open = phrases.at(-1);
    if (word.whole && open?.[0]?.whole) open.push(word);
    else phrases.push([word]);
  }
  return phrases
    .map((words) => {
      const spell = (tokens: string[]): string[] => (words[0]?.whole && tokens.length > 1 ? pairsOf(tokens) : tokens);
      return eitherForm(words, (plain) => {
        const tokens = spell(plain);
        const repeats = times === 1 ? [] : tokens.map((token) => quoted([stemOf(token) + times]));
        // One token's repeat implies the token, whose own list is far longer.
        return [...(repeats.length === 1 ? [] : [quoted(tokens)]), ...repeats].join(" AND ");
      });
    })
    .join(" AND ");
}

/** An FTS5 expression for all the query's words in any order, or "" if it has none. */
export function allWordsMatch(query: string): string {
  return splitWords(query)
    .map((word) => eitherForm([word], quoted))
    .join(" AND ");
}

export function anyOf(expressions: readonly string[]): string {
  return expressions.map((expression) => `(${expression})`).join(" OR ");
}

function tokensOf(words: Word[], extras: (tokens: string[]) => string[]): [parts: string[], wholes: string[]] {
  const spaced = words.filter(({ whole }) => whole);
  const wholes = spaced.some(({ parts }) => parts.length > 0) ? inWholes(words) : [];
  return [
    [...inParts(words), ...extras(inParts(spaced))],
    [...wholes, ...extras(wholes)],
  ];
}

function eitherForm(words: Word[], match: (tokens: string[]) => string): string {
  const forms = [inParts(words), inWholes(words)].filter((tokens) => tokens.length > 0);
  return `(${anyOf([...new Set(forms.map(match))])})`;
}

/** Tokens hold only letters, digits and marks, so nothing in them can close the quotes. */
function quoted(tokens: string[]): string {
  return `"${tokens.join(" ")}"`;
}

function pairsOf(tokens: string[]): string[] {
  const stems = tokens.map(stemOf);
  return stems.slice(1).map((stem, position) => stems[position] + stem);
}

function repeatsOf(tokens: string[]): string[] {
  const counts = new Map<string, number>();
  return tokens.map(stemOf).flatMap((stem) => {
    const times = (counts.get(stem) ?? 0) + 1;
    counts.set(stem, times);
    return times > 1 && REPEATS.includes(times) ? stem + times : [];
  });
}

/** Stemmed here, because SQLite would stem only the end of a joined token. A pair is its own stem. */
function stemOf(token: string): string {
  if (token.endsWith(JOINER)) return token;
  return stemmer(token.normalize("NFD").replace(/(?<=[a-z])[\u0300-\u036f]+/g, "")) + JOINER;
}

function inParts(words: Word[]): string[] {
  return words.flatMap(({ whole, parts }) => (parts.length > 0 ? parts : whole));
}

function inWholes(words: Word[]): string[] {
  return words.flatMap(({ whole }) => whole || []);
}
