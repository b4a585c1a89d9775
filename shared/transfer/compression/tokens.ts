import { head, tail } from "../../text/clip.ts";

const HAN = /[\u4e00-\u9fff]+/g;
/** No tokenizer packs more than this into one token, so the search for a cut never starts further out. */
const MOST_CHARACTERS_PER_TOKEN = 32;
/** A cut backs off this far to find a space, so that it leaves no half of a path or a version. */
const LONGEST_WORD = 120;
const GAP = " […] ";

export type Estimate = (text: string) => number;

export interface TokenCounter {
  estimate(text: string): number;
}

/** A quarter of a token for each character, and 0.67 for a Han character. */
export class SimpleTokenCounter implements TokenCounter {
  estimate(text: string): number {
    const others = text.replace(HAN, "").length;
    return Math.ceil((others * 25 + (text.length - others) * 67) / 100);
  }
}

/** Both ends of the text within `tokens`, cut between words. Empty when nothing fits. */
export function clipToTokens(text: string, tokens: number, estimate: Estimate): string {
  if (estimate(text) <= tokens) return text;
  let fits = "";
  for (let low = 1, high = Math.min(text.length - 1, tokens * MOST_CHARACTERS_PER_TOKEN); low <= high; ) {
    const length = (low + high) >>> 1;
    const clipped = wordsFromStart(text, Math.ceil(length / 2)) + GAP + wordsFromEnd(text, Math.floor(length / 2));
    if (estimate(clipped) > tokens) high = length - 1;
    else [fits, low] = [clipped, length + 1];
  }
  return fits === GAP ? "" : fits.trim();
}

export function wordsFromStart(text: string, length: number): string {
  if (text.length <= length) return text;
  const kept = head(text, length);
  let end = kept.length;
  while (end > 0 && kept.length - end < LONGEST_WORD && isInsideWord(text, end)) end--;
  return (isInsideWord(text, end) ? kept : kept.slice(0, end)).trimEnd();
}

function wordsFromEnd(text: string, length: number): string {
  const from = text.length - tail(text, length).length;
  let start = from;
  while (start - from < LONGEST_WORD && isInsideWord(text, start)) start++;
  return text.slice(isInsideWord(text, start) ? from : start).trimStart();
}

function isInsideWord(text: string, at: number): boolean {
  return at > 0 && /^[!-~]{2}$/.test(text.slice(at - 1, at + 1));
}
