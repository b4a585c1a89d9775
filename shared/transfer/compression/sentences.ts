import type { Message } from "../model/payload.ts";
import { wordsFromStart } from "./tokens.ts";

/** A dot ends a sentence only before a space, so `src/a.ts` and `v1.2` stay whole. */
const SENTENCE_END = /[.!?](?<!\b(?:e\.g|i\.e|vs|etc)\.)\s|[。！？\n]/g;
const SHORTEST = 6;
const LONGEST = 240;

const KEYWORD = /\b(?:important|critical|key|main|primary|essential|significant|decided|because|fail(?:s|ed|ing)?)\b/i;
const RULE = /\b(?:must|never|always|do not|don't|only)\b/i;
/** The middle of a path, a file name or a version. */
const ANCHOR = /\w[./]\w/;
/** JSON, a table row or code, pasted into a message. */
const PASTED = /^[{[|<>]|":["{[]|\\n|[;{}]$/;

export interface Sentence {
  text: string;
  message: Message;
  /** Its place in the conversation. */
  order: number;
  score: number;
}

/** Each sentence of the messages, in order, with how much a receiver would miss it. */
export function sentencesOf(messages: readonly Message[]): Sentence[] {
  const sentences: Sentence[] = [];
  for (const message of messages) {
    for (const whole of split(message.content)) {
      const text = whole.length > LONGEST ? `${wordsFromStart(whole, LONGEST - 2)} …` : whole;
      if (text.length >= SHORTEST) sentences.push({ text, message, order: sentences.length, score: 0 });
    }
  }
  for (const sentence of sentences) sentence.score = scoreOf(sentence, sentences.length);
  return sentences;
}

/** The best first, and the later of two equals. Scores are small whole numbers, so no comparing sort is needed. */
export function bestFirst(sentences: readonly Sentence[]): Sentence[] {
  const byScore: Sentence[][] = [];
  for (const sentence of sentences.toReversed()) {
    byScore[sentence.score] ??= [];
    byScore[sentence.score]?.push(sentence);
  }
  return byScore.reduce((ranked, equals) => equals.concat(ranked), []);
}

/** Up to `most` wanted sentences, each wording once. It reads only as far as it is asked to. */
export function* distinct(
  sentences: readonly Sentence[],
  most: number,
  wanted: (sentence: Sentence) => boolean = () => true,
): Generator<Sentence> {
  const seen = new Set<string>();
  for (const sentence of sentences) {
    if (seen.size >= most) return;
    if (!wanted(sentence) || seen.has(sentence.text)) continue;
    seen.add(sentence.text);
    yield sentence;
  }
}

function split(text: string): string[] {
  const parts: string[] = [];
  let start = 0;
  SENTENCE_END.lastIndex = 0;
  while (SENTENCE_END.test(text)) {
    parts.push(text.slice(start, SENTENCE_END.lastIndex).trim());
    start = SENTENCE_END.lastIndex;
  }
  parts.push(text.slice(start).trim());
  return parts;
}

function scoreOf({ text, message: { role }, order }: Sentence, total: number): number {
  if (PASTED.test(text)) return 0;
  const place = order === 0 ? 6 : order === total - 1 ? 2 : order < total / 5 ? 1 : 0;
  const speaker = role === "user" ? (RULE.test(text) ? 7 : 3) : role === "tool" ? -3 : 0;
  const substance = (text.length >= 25 ? 1 : 0) + (KEYWORD.test(text) ? 2 : 0) + (ANCHOR.test(text) ? 2 : 0);
  return Math.max(0, place + speaker + substance);
}
