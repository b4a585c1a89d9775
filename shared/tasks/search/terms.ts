import { eng } from "stopword";
import { splitWords } from "../../text/tokenize.ts";

/** The most frequent words that have a subject. */
export function frequentTerms(text: string, limit: number): string[] {
  const common = new Set(eng);
  const counts = new Map<string, number>();
  for (const { whole, parts } of splitWords(text)) {
    if (whole && (whole.length < 3 || /^\d+$/.test(whole) || common.has(whole))) continue;
    for (const term of whole ? [whole] : parts.filter((part) => part.length > 1))
      counts.set(term, (counts.get(term) ?? 0) + 1);
  }
  return [...counts]
    .sort(([, one], [, other]) => other - one)
    .slice(0, limit)
    .map(([term]) => term);
}
