/** The words and numbers of a name: `getHTTPUrl2` has `get`, `HTTP`, `Url` and `2`. */
const PIECE = /[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g;
const PRONOUNCEABLE = /^(?:(?!.*[^aeiouy]{5})(?=.*[aeiouy]).{3,}|a[st]|by|i[dfns]|no|o[fnr]|to|up)$/i;

const SAMPLE_LENGTH = 64;

/**
 * Tells `q7Zk2mXw9` from `getUserById` and `sha256_digest`: a name falls into words, and generated text into
 * fragments. This only ever confirms what a prefix or a name has suggested.
 */
export function looksGenerated(text: string): boolean {
  const fragments = countFragments(text);
  return fragments >= 3 && fragments * 10 >= Math.min(text.length, SAMPLE_LENGTH);
}

/** Pieces that are no word and that touch another piece. */
export function countFragments(text: string): number {
  const sample = text.slice(0, SAMPLE_LENGTH);
  if (!/[a-z][A-Z\d]|[A-Z]\d|\d[A-Za-z]|[A-Z][A-Z][a-z]/.test(sample)) return 0;
  let fragments = 0;
  for (const run of sample.match(/[A-Za-z\d]+/g) ?? []) {
    const pieces = run.match(PIECE) ?? [];
    if (pieces.length > 1) fragments += pieces.filter((piece) => !PRONOUNCEABLE.test(piece)).length;
  }
  return fragments;
}

/** The lower-case words of `dbPassword`, `DB_PASSWORD` or `db.password`, without numbers. */
export function wordsOf(name: string): string[] {
  return (name.match(PIECE) ?? []).filter((piece) => piece >= "A").map((word) => word.toLowerCase());
}

export function wordSet(words: string): Set<string> {
  return new Set(words.split(" "));
}
