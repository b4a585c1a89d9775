// A small store has time to read its memories for what an index cannot find: the word that was mistyped, or another
// word for the same concern.
import type { Clue, Query } from "./clues.ts";
import { commonnessOf } from "./everyday-words.ts";
import { kindredPattern } from "./kindred-words.ts";
import type { Finding } from "./proof.ts";
import { derivedFromEntries, type Store } from "./store.ts";

/** A shorter word is one slip away from too many others. */
const LONG_WORD = /^[a-z]{7,24}$/;
const TWO_SLIPS_FROM = 10;
/** Slips are looked for in the first words of a query that no memory has. */
const MOST_RESPELT = 20;

const lowerCaseTexts = derivedFromEntries((entries) =>
  entries.map(({ memory }) => [memory.text, ...memory.tags].join(" ").normalize("NFKC").toLowerCase()),
);

export function withOtherWords({ entries }: Store, query: Query, findings: readonly Finding[]): Finding[] {
  const texts = lowerCaseTexts(entries);
  const prompt = query.text.toLowerCase();
  const unknown = findings.filter(isUnknown).slice(0, MOST_RESPELT);
  const patterns = findings.map(({ clue }) => kindredPattern(clue.word, prompt));
  // A concern counts once in a memory, however many of its words the query has.
  const counted = new Set(
    findings.flatMap(({ inTags, inTexts }, at) => [...inTags, ...inTexts].map((slot) => `${slot} ${patterns[at]}`)),
  );
  return findings.map((finding, at) => {
    const pattern = patterns[at];
    if (!pattern && !unknown.includes(finding)) return finding;
    const inOtherWords = new Map<number, string>();
    for (const [slot, text] of texts.entries()) {
      if (pattern && counted.has(`${slot} ${pattern}`)) continue;
      const word = pattern ? pattern.exec(text)?.[0] : respelt(finding.clue, text);
      if (!word) continue;
      inOtherWords.set(slot, word);
      counted.add(`${slot} ${pattern}`);
    }
    return { ...finding, inOtherWords };
  });
}

function isUnknown({ clue: { word }, inTags, inTexts }: Finding): boolean {
  return inTags.length + inTexts.length === 0 && LONG_WORD.test(word) && commonnessOf(word) === "rare";
}

/** People seldom slip on a word's first letter. */
function respelt({ word }: Clue, text: string): string | undefined {
  const slips = word.length >= TWO_SLIPS_FROM ? 2 : 1;
  const alike = new RegExp(`\\b${word[0]}[a-z]{${word.length - 1 - slips},${word.length - 1 + slips}}\\b`, "g");
  return text.match(alike)?.find((other) => isWithinSlips(word, other, slips));
}

/** A slip is a letter that is left out, added, wrong, or swapped with the next. */
function isWithinSlips(one: string, other: string, slips: number): boolean {
  if (one === other) return true;
  if (slips === 0) return false;
  let at = 0;
  while (one[at] === other[at]) at++;
  const restFits = (from: number, otherFrom: number): boolean =>
    isWithinSlips(one.slice(at + from), other.slice(at + otherFrom), slips - 1);
  const isSwap = one[at] === other[at + 1] && one[at + 1] === other[at];
  return restFits(1, 0) || restFits(0, 1) || restFits(1, 1) || (isSwap && restFits(2, 2));
}
