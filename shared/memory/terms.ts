// A term is the hash of a word's stem, of four of its letters, or of a piece of text that has no spaces.
// A change here changes what an index holds: raise INDEX_FORMAT with it.
import { stemmer } from "stemmer";
import { splitWords } from "../text/tokenize.ts";

export interface WordTerms {
  stem: number;
  /** They match inflections and compounds in languages that the stemmer does not know. */
  grams: number[];
}

const GRAM_LENGTH = 4;
const GRAMS_PER_WORD = 24;
const REMEMBERED_WORDS = 50_000;
const remembered = new Map<string, WordTerms>();

/** How often each term occurs in the text. */
export function countTerms(text: string): Map<number, number> {
  const counts = new Map<number, number>();
  const add = (term: number): void => void counts.set(term, (counts.get(term) ?? 0) + 1);
  for (const { whole, parts } of splitWords(text)) {
    if (!whole) for (const part of parts) add(termOf(part));
    else if (parts.length > 0) add(wordTerms(whole).stem);
    for (const word of spelledWords(whole, parts)) {
      const { stem, grams } = wordTerms(word);
      add(stem);
      grams.forEach(add);
    }
  }
  return counts;
}

/** The plain words of a word or identifier. */
export function spelledWords(whole: string, parts: readonly string[]): readonly string[] {
  if (!whole) return [];
  return parts.length > 0 ? parts : [whole];
}

export function wordTerms(word: string): WordTerms {
  const known = remembered.get(word);
  if (known) return known;
  // Accents and Arabic vowel marks are often left out when typing.
  const bare = word.normalize("NFD").replace(/[\u0300-\u036f]|[\u064b-\u0655]/g, "");
  const padded = ` ${bare} `;
  const grams = Array.from({ length: Math.min(padded.length - GRAM_LENGTH + 1, GRAMS_PER_WORD) }, (_, start) =>
    termOf(`#${padded.slice(start, start + GRAM_LENGTH)}`),
  );
  // Porter's rules give "deploi" for "deploy", but "deploy" for "deployment".
  const terms = { stem: termOf(stemmer(bare).replace(/y$/, "i")), grams };
  if (remembered.size >= REMEMBERED_WORDS) remembered.clear();
  remembered.set(word, terms);
  return terms;
}

/** FNV-1a, as a signed 32-bit number. */
export function termOf(token: string): number {
  let hash = 0x811c9dc5;
  for (let position = 0; position < token.length; position++) {
    hash = Math.imul(hash ^ token.charCodeAt(position), 0x01000193);
  }
  return hash | 0;
}
