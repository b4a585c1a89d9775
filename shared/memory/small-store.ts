// In a small store, one word may have to bring a memory. So each word is weighed by how well it tells.
import { head } from "../text/clip.ts";
import { isStopWord } from "../text/stop-words.ts";
import { splitWords } from "../text/tokenize.ts";
import type { Clue } from "./clues.ts";
import { type Finding, OTHER_WORD_SHARE, type ProofTest, TAG_PROOF } from "./proof.ts";
import { countTerms, postingsOf } from "./search-index.ts";
import type { Store } from "./store.ts";

/** Up to this many memories, few words are shared by chance. */
const SMALL_STORE = 100;
/** The proof that chance gives. It grows by these powers of the prompt's length, and of the number of memories. */
const CHANCE = { usual: 0.68, promptPower: 0.3, storePower: 0.3 };
const USUAL = { promptProof: 8, memories: 16, memoryTerms: 100 };
/** Past the most, a memory's words are shared with enough others to count for less. */
const MEMORIES_COUNTED = { least: 6, most: 24 };
/** A memory names its subject in its first few words, and a later word counts for a share. */
const OPENING = { words: 2, laterShare: 0.7 };
/** A word that more memories hold is the project's own jargon, and this much proof is divided among them. */
const JARGON_PROOF = 1.5;
/** A name of letters and digits, such as "S3" or "utf8", means one thing only. */
const CODE_NAME = { shape: /^[a-z]+\d/, worth: 1.5 };
/** Text without spaces has about this many pairs and characters in the room of one word. */
const PARTS_PER_WORD = 6;
const OPENING_CHARACTERS = 200;

export function isSmall({ entries }: Store): boolean {
  return entries.length <= SMALL_STORE;
}

export function tellingTest({ entries, index }: Store, findings: readonly Finding[]): ProofTest {
  const promptProof = findings.reduce((sum, { clue }) => sum + clue.proof, 1);
  const memories = Math.min(MEMORIES_COUNTED.most, Math.max(MEMORIES_COUNTED.least, entries.length));
  const byChance =
    CHANCE.usual *
    (promptProof / USUAL.promptProof) ** CHANCE.promptPower *
    (memories / USUAL.memories) ** CHANCE.storePower;

  return ({ memory, length }, slot) => {
    const opening = openingOf(memory.text);
    const openingTerms = countTerms(opening);
    let sum = 0;
    for (const { clue, inTags, inTexts, inOtherWords } of findings) {
      if (inTags.includes(slot)) sum += clue.proof * TAG_PROOF;
      const otherWord = inOtherWords?.get(slot);
      if (!otherWord && !inTexts.includes(slot)) continue;
      const opens = otherWord ? opening.includes(otherWord) : holds(openingTerms, clue);
      const isSame = !otherWord && (clue.term === undefined || postingsOf(index, clue.term).documents.includes(slot));
      const holders = inTexts.length + (otherWord ? (inOtherWords?.size ?? 0) : 0);
      const share = (opens ? 1 : OPENING.laterShare) * (isSame ? 1 : OTHER_WORD_SHARE);
      sum += worthOf(clue) * share * Math.min(1, JARGON_PROOF / holders);
    }
    return sum >= byChance * Math.sqrt(Math.max(1, length / USUAL.memoryTerms));
  };
}

function worthOf({ word, telling }: Clue): number {
  return CODE_NAME.shape.test(word) ? telling * CODE_NAME.worth : telling;
}

function openingOf(text: string): string {
  const opening: string[] = [];
  let room = OPENING.words;
  for (const { whole, parts } of splitWords(head(text, OPENING_CHARACTERS))) {
    if (room <= 0) break;
    if (whole) opening.push(whole, ...parts);
    else opening.push(...parts.slice(0, room * PARTS_PER_WORD));
    if (!isStopWord(whole)) room -= whole ? 1 : parts.length / PARTS_PER_WORD;
  }
  return opening.join(" ");
}

function holds(terms: ReadonlyMap<number, number>, { term, pieces, piecesNeeded }: Clue): boolean {
  return (term !== undefined && terms.has(term)) || pieces.filter((piece) => terms.has(piece)).length >= piecesNeeded;
}
