// Splits text in any script into search tokens, by its shape alone. Tokens hold only letters, digits and marks.

export interface Word {
  /** The word in lower case; an identifier without its separators. Empty for a script that is not split by spaces. */
  whole: string;
  /** The pieces of an identifier, or the character pairs (and Han characters) of a run with no spaces. */
  parts: string[];
}

/** Thai, Lao, Myanmar, Khmer, kana, Han and Hangul. */
const UNSPACED =
  "\\u0e01-\\u0e3a\\u0e40-\\u0e4e\\u0e81-\\u0ecd\\u1000-\\u103f\\u1780-\\u17d3\\u3005\\u3041-\\u3096\\u30a1-\\u30fa\\u30fc" +
  "\\u3400-\\u4dbf\\u4e00-\\u9fff\\uac00-\\ud7a3\\u{20000}-\\u{323af}";
const HAN = /^[\u3400-\u4dbf\u4e00-\u9fff\u{20000}-\u{323af}]/u;
const NOT_ASCII = /[\u0080-\uffff]/;
// Every repeat is bounded, so that a line of megabytes needs no deep backtracking stack.
const ASCII_WORD = /[A-Za-z0-9]{1,128}(?:[_.-]{1,2}[A-Za-z0-9]{1,128}){0,16}/g;
const ASCII_BREAK = /[_.-]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})/;
/** The capital that starts a part. It is sought first, since most letters are none. */
const CASE_BREAK = /[A-Z](?<=[a-z0-9].|[A-Z].(?=[a-z]{2}))/g;
const COMPOUND = /\b[A-Za-z][a-z]{0,32}(?:-[a-z]|[A-Z])[A-Za-z0-9]{0,96}/g;
const NOT_SPACED = new RegExp(`([${UNSPACED}]{1,4096})|[\\ufe00-\\ufe0f]`, "gu");
let anyWord: RegExp | undefined;

/** Every token of the text, in order and with repeats: what an index should hold. */
export function tokenize(text: string): string[] {
  const tokens: string[] = [];
  for (const { whole, parts } of splitWords(text)) {
    if (whole) tokens.push(whole);
    for (const part of parts) tokens.push(part);
  }
  return tokens;
}

/** A text holds a word when it has the token `whole`, or all of its `parts`. */
export function splitWords(text: string): Word[] {
  if (!NOT_ASCII.test(text)) return (text.match(ASCII_WORD) ?? []).map(spacedWord);
  // Compiling Unicode classes costs a short process milliseconds, so plain ASCII never pays for it.
  const letters = `[[\\p{L}\\p{N}\\p{M}]--[${UNSPACED}\\ufe00-\\ufe0f]]{1,128}`;
  anyWord ??= new RegExp(`([${UNSPACED}]{1,4096})|${letters}(?:[_.\\-]{1,2}${letters}){0,16}`, "gv");
  return Array.from(text.normalize("NFKC").matchAll(anyWord), ([word, run]) =>
    run ? unspacedRun(run) : spacedWord(word),
  );
}

/**
 * For an index that itself splits at all but letters, digits and marks, and folds their case: the text with a space
 * between the `parts` of each word, and the words that people also type as one, such as `GitHub` and `e-mail`.
 * It does several times less work than `splitWords`, as it leaves plain words alone.
 */
export function spacedOut(text: string): [parts: string, wholes: string] {
  const isAscii = !NOT_ASCII.test(text);
  const plain = isAscii
    ? text
    : text.normalize("NFKC").replace(NOT_SPACED, (_, run) => (run ? ` ${unspacedRun(run).parts.join(" ")} ` : " "));
  let wholes = "";
  for (const word of plain.match(COMPOUND) ?? []) wholes += ` ${word}`;
  return [plain.replace(CASE_BREAK, " $&"), wholes.replaceAll("-", "")];
}

/** A pattern that matches exactly this text. */
export function escapeRegExp(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
}

function spacedWord(word: string): Word {
  if (!/[_.-]|.[A-Z]/.test(word)) return { whole: word.toLowerCase(), parts: [] };
  const parts = word.split(ASCII_BREAK).map((part) => part.toLowerCase());
  return { whole: parts.join(""), parts: parts.length > 1 ? parts : [] };
}

function unspacedRun(run: string): Word {
  const characters = [...run];
  const parts: string[] = [];
  for (const [position, character] of characters.entries()) {
    if (characters.length === 1 || HAN.test(character)) parts.push(character);
    const next = characters[position + 1];
    if (next) parts.push(character + next);
  }
  return { whole: "", parts };
}
