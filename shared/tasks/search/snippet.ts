import { splitWords } from "../../text/tokenize.ts";

/** Without spaces to count, a token is taken to be this many characters. */
const TOKEN = /\S{1,24}/gu;

/** About `length` words around the first match. `mark` goes on both sides of each matching word. */
export function snippetOf(text: string, queries: readonly string[], length: number, mark = ""): string {
  const stems = queries.flatMap(splitWords).flatMap(({ whole, parts }) => [whole, ...parts].filter(Boolean).map(stem));
  const matches = (token: string): boolean => {
    const plain = token.normalize("NFKC").toLowerCase();
    return stems.some((start) => plain.includes(start));
  };
  const tokens = [...text.matchAll(TOKEN)];
  const hit = tokens.findIndex(([token]) => matches(token));
  const from = Math.max(0, Math.min(hit - Math.floor(length / 3), tokens.length - length));
  const shown = tokens.slice(from, from + length).map(({ 0: token, index }, position) => {
    const space = position > 0 && /\s/.test(text.charAt(index - 1)) ? " " : "";
    return space + (mark && matches(token) ? mark + token + mark : token);
  });
  return `${from > 0 ? "..." : ""}${shown.join("")}${from + length < tokens.length ? "..." : ""}`;
}

/** Near enough to the index's stemming to find the word again. */
function stem(word: string): string {
  return word.length > 4 ? word.replace(/(?<=.{3})(ations?|ing|ies|ied|ed|es|e|s|y)$/, "") : word;
}
