// Whether a memory is about a query: which of the query's clues it holds, and whether that is more than chance.
import type { Clue, Query } from "./clues.ts";
import { inTag, postingsOf } from "./search-index.ts";
import type { Entry, Store } from "./store.ts";

/** A clue, and the slots of the memories that hold it. One that has it in a tag is not among those of the text. */
export interface Finding {
  clue: Clue;
  inTags: number[];
  inTexts: number[];
  /** Only in a small store: by slot, the word that a memory has in its place. */
  inOtherWords?: Map<number, string>;
}

/** A tag was chosen to find its memory by, so a clue proves more there than in the text. */
export const TAG_PROOF = 2;
/** A word that is only spelt alike, or is of the same concern, may mean something else. */
export const OTHER_WORD_SHARE = 0.75;
/** A prompt that says less than one rare word does, such as "the price", has no subject. */
const LEAST_SUBJECT = 0.75;
/** Without a subject, a memory comes only by a tag, or when two everyday words meet in it. */
const PROOF_WITHOUT_SUBJECT = 1;
/** The proof that chance gives: at least `least`, and more as the prompt and the memory grow. */
const CHANCE = { least: 0.5, growth: 0.45, usualMemoryWords: 20 };
/** Two rare words are always enough, when they are a good share of the memory or most of the prompt. */
const ENOUGH = { least: 2, shareOfMemory: 0.25, shareOfPrompt: 0.6 };
const TERMS_PER_WORD = 5;

export function findClues({ entries, index }: Store, { clues }: Query): Finding[] {
  const piecesFound = new Uint8Array(entries.length);

  /** The slots that reach what the clue needs here. The pieces must meet in one of the two: the tags, or the text. */
  const holders = ({ term, pieces, piecesNeeded }: Clue, form: (term: number) => number, known: number[]): number[] => {
    const slots: number[] = [];
    const credit = (found: number, worth: number): void => {
      const { documents } = postingsOf(index, form(found));
      for (let position = 0; position < documents.length; position++) {
        const slot = documents[position] ?? 0;
        const before = piecesFound[slot] ?? 0;
        if (before >= piecesNeeded) continue;
        piecesFound[slot] = before + worth;
        if (before + worth >= piecesNeeded) slots.push(slot);
      }
    };
    piecesFound.fill(0);
    for (const slot of known) piecesFound[slot] = piecesNeeded;
    if (term !== undefined) credit(term, piecesNeeded);
    for (const piece of pieces) credit(piece, 1);
    return slots;
  };

  return Array.from(clues.values(), (clue) => {
    const inTags = holders(clue, inTag, []);
    return { clue, inTags, inTexts: holders(clue, (term) => term, inTags) };
  });
}

/** By slot, the summed proof of the clues that the memory holds. */
export function proofsOf({ entries }: Store, findings: readonly Finding[]): Float64Array {
  const proofs = new Float64Array(entries.length);
  for (const { clue, inTags, inTexts, inOtherWords } of findings) {
    for (const slot of inTags) proofs[slot] = (proofs[slot] ?? 0) + clue.proof * TAG_PROOF;
    for (const slot of inTexts) proofs[slot] = (proofs[slot] ?? 0) + clue.proof;
    for (const slot of inOtherWords?.keys() ?? []) proofs[slot] = (proofs[slot] ?? 0) + clue.proof * OTHER_WORD_SHARE;
  }
  return proofs;
}

export type ProofTest = (entry: Entry, slot: number, proof: number) => boolean;

/** Tells whether a memory holds more of the query than chance would give it. A small store has its own measure. */
export function proofTest(findings: readonly Finding[], beatsChance?: ProofTest): ProofTest {
  const possible = findings.reduce((sum, { clue }) => sum + clue.proof, 0);
  const subject = findings.reduce((sum, { clue }) => sum + clue.subject, 0);
  return (entry, slot, proof) => {
    if (subject < LEAST_SUBJECT && proof < PROOF_WITHOUT_SUBJECT) return false;
    const words = entry.length / TERMS_PER_WORD;
    const memorySize = Math.max(1, words / CHANCE.usualMemoryWords);
    const byChance = Math.max(CHANCE.least, CHANCE.growth * Math.sqrt(possible * memorySize));
    const enough = Math.max(ENOUGH.least, Math.min(words * ENOUGH.shareOfMemory, possible * ENOUGH.shareOfPrompt));
    return proof >= enough || (beatsChance?.(entry, slot, proof) ?? proof >= byChance);
  };
}
