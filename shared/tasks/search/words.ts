// SQLite's tokenizer knows neither identifiers nor scripts without spaces, so it gets our words, and only stems them.
import { splitWords, type Word } from "../../text/tokenize.ts";

/** The text with each identifier in pieces and, where that differs, with each one whole. */
export function indexedWords(text: string): [parts: string, wholes: string] {
  const words = splitWords(text);
  const compound = words.some(({ whole, parts }) => whole && parts.length > 0);
  return [inParts(words), compound ? inWholes(words) : ""];
}

/** An FTS5 expression for the query as one phrase, or "" if it has no word. Spaces in Japanese and the like mean "and". */
export function phraseMatch(query: string): string {
  const phrases: Word[][] = [];
  for (const word of splitWords(query)) {
    const open = phrases.at(-1);
    if (word.whole && open?.[0]?.whole) open.push(word);
    else phrases.push([word]);
  }
  return phrases.map(phrase).join(" AND ");
}

/** An FTS5 expression for all the query's words in any order, or "" if it has none. */
export function allWordsMatch(query: string): string {
  return splitWords(query)
    .map((word) => phrase([word]))
    .join(" AND ");
}

export function anyOf(expressions: readonly string[]): string {
  return expressions.map((expression) => `(${expression})`).join(" OR ");
}

/** Tokens hold only letters, digits and marks, so nothing in them can close the quotes. */
function phrase(words: Word[]): string {
  const forms = new Set([inParts(words), inWholes(words)].filter(Boolean));
  return `(${[...forms].map((form) => `"${form}"`).join(" OR ")})`;
}

function inParts(words: Word[]): string {
  return words.map(({ whole, parts }) => (parts.length > 0 ? parts.join(" ") : whole)).join(" ");
}

function inWholes(words: Word[]): string {
  return words.flatMap(({ whole }) => whole || []).join(" ");
}
