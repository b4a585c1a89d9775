const LOWER = 1;
const UPPER = 2;
const DIGIT = 3;

/**
 * Tells `q7Zk2mXw9` from `getUserById` and `sha256_digest`: a name falls into words, and generated text into
 * fragments. This only ever confirms what a prefix or a name has suggested.
 */
export function looksGenerated(text: string): boolean {
  let characters = 0;
  let breaks = 0;
  let previous = 0;
  let run = 0;
  for (let index = 0; index < text.length; index++) {
    const current = classOf(text.charCodeAt(index));
    if (current !== 0) characters++;
    if (current === previous) {
      run++;
      continue;
    }
    const capitalised = previous === UPPER && current === LOWER && run === 1;
    const startsWord = current === UPPER && previous === LOWER && run > 2;
    if (current !== 0 && previous !== 0 && !capitalised && !startsWord) breaks++;
    previous = current;
    run = 1;
  }
  return breaks >= 3 && breaks * 8 >= characters;
}

function classOf(code: number): number {
  if (code >= 97 && code <= 122) return LOWER;
  if (code >= 65 && code <= 90) return UPPER;
  return code >= 48 && code <= 57 ? DIGIT : 0;
}

/** The lower-case words of `dbPassword`, `DB_PASSWORD` or `db.password`, without digits. */
export function wordsOf(name: string): string[] {
  const words: string[] = [];
  let start = 0;
  for (let index = 0; index <= name.length; index++) {
    const current = classOf(name.charCodeAt(index));
    const isLetter = current === LOWER || current === UPPER;
    const startsWord =
      current === UPPER &&
      (classOf(name.charCodeAt(index - 1)) === LOWER || classOf(name.charCodeAt(index + 1)) === LOWER);
    if (isLetter && !startsWord) continue;
    if (index > start) words.push(name.slice(start, index).toLowerCase());
    start = isLetter ? index : index + 1;
  }
  return words;
}

export function wordSet(words: string): Set<string> {
  return new Set(words.split(" "));
}
