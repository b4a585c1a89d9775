import { splitWords, tokenize } from "../../text/tokenize.ts";

/** Without spaces to count, a word is taken to be this many characters. */
const WORD = /\S{1,32}/gu;

/** About `length` words around a match of the longest query word. `mark` goes on both sides of each matching word. */
export function snippetOf(text: string, queries: readonly string[], length: number, mark = ""): string {
  const wanted = queries.flatMap(splitWords).flatMap(({ whole, parts }) => [whole, ...parts].filter(Boolean));
  const stems = wanted.map(stem).sort((one, other) => other.length - one.length);
  const words = [...text.matchAll(WORD)];
  const folded = words.map(([word]) => word.normalize("NFKC").toLowerCase());
  const holds = (position: number, start: string): boolean =>
    folded[position]?.includes(start) === true &&
    tokenize(words[position]?.[0] ?? "").some((token) =>
      start.length > 3 ? token.startsWith(start) : stem(token) === start,
    );

  let hit = -1;
  for (const start of stems) if (hit === -1) hit = words.findIndex((_, position) => holds(position, start));
  const from = Math.max(0, Math.min(hit - Math.floor(length / 3), words.length - length));
  const shown = words.slice(from, from + length).map(({ 0: word, index }, offset) => {
    const space = offset > 0 && /\s/.test(text.charAt(index - 1)) ? " " : "";
    return space + (mark && stems.some((start) => holds(from + offset, start)) ? mark + word + mark : word);
  });
  return `${from > 0 ? "..." : ""}${shown.join("")}${from + length < words.length ? "..." : ""}`;
}

/** Near enough to the index's stemming to find the word again. */
function stem(word: string): string {
  return word.replace(/(?<=.{3})(ations?|ing|ies|ied|ed|es|e|s|y)$/, "");
}
