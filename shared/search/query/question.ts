// What the form of an English question tells of its answer. It is a guess, so it only ranks.
import type { Role } from "../../schema/session.ts";

const QUESTION =
  /^\W*(?:(?:in|on|at|for|to|with|from|during) )?(?:wh(?:at|ich|o|om|ose|en|ere|y)|how|did|does|do|is|are|was|were|has|have|would)\b\S* \S+ \S|\p{L}[^"]*\?\s*$/iu;
const SAYING = new Set(
  `say said tell told ask asked mention mentioned complain complained suggest suggested propose proposed recommend
  recommended explain explained want wanted write wrote`.split(/\s+/),
);
const SPEAKERS = new Map<string, Role>([
  ["i", "user"],
  ["user", "user"],
  ["you", "assistant"],
  ["agent", "assistant"],
  ["assistant", "assistant"],
]);

/** For each kind of question, words that stand near its answer and not in it. */
const CUES: [question: RegExp, cues: string][] = [
  [/\bwhy\b|\breasons?\b/i, "because, since, reason, cause, so that, instead, due to, that s why"],
  [
    /^\W*when (?:did|does|do|is|are|was|were|will|has|have)\b|\b(?:wh(?:at|ich) (?:date|day|week|month|year)|how long)\b/i,
    `yesterday, today, tomorrow, tonight, ago, recently, last night, week, weekend, month, year, other day,
    monday, tuesday, wednesday, thursday, friday, saturday, sunday`,
  ],
  [/\bhow (?:many|often)\b/i, "two, three, four, five, six, seven, eight, nine, ten, twice, second, third, another"],
];

export function isQuestion(text: string): boolean {
  return QUESTION.test(text);
}

/** Whose words it asks for, as in "what did I say". In "what was I told", they are not the asker's. */
export function speakerIn(words: readonly string[]): Role | undefined {
  const named = new Set(
    words.flatMap(
      (word, at) => (SAYING.has(words[at + 1] ?? "") && words[at - 1] !== "was" && SPEAKERS.get(word)) || [],
    ),
  );
  return named.size === 1 ? [...named][0] : undefined;
}

/** Lower-case words and phrases. */
export function cuesFor(text: string): string[] {
  return CUES.find(([question]) => question.test(text))?.[1].split(/,\s+/) ?? [];
}
