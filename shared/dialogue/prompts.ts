// All that the user said, in order: prompts, and answers given through a tool. Nothing is dropped for its wording.

import type { Words } from "../schema/facts.ts";
import { PASTE_SENTENCE } from "../schema/marker.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { clip, clipMiddle, tail } from "../text/clip.ts";
import { GAP } from "./excerpt.ts";
import { plainText } from "./markup.ts";
import { piecesOf, spokenLength } from "./pieces.ts";
import { type Filled, withoutTemplates } from "./templates.ts";
import { isPrompt, isReply } from "./turns.ts";

/** Of a longer message, the two ends are read. */
export const READ_LIMIT = 100_000;
/** A prompt this short leans on what the agent said before it. A longer one may still answer a question. */
const BARE_ANSWER = 25;
const LONGEST_ANSWER = 260;
const QUESTION_LENGTH = 400;
const OPTION_LENGTH = 200;
const SHORTEST_QUESTION = 40;
const QUESTION_MARK = /[?？]\s*$/;
/** A number or a letter by which an answer may pick an option. */
const OPTION_MARK = /(?<![\w.'’/=-])(?:[1-9]|[A-F])(?![\w'’/-]|\.\w| [a-z]{2}(?<=[A-F] ..))/g;
/** How far from the end of a reply its question may stand, in sentences. */
const QUESTION_DISTANCE = 3;

/** Pi leaves these in a prompt. */
const EMPTY_ATTACHMENT = /<file name="[^"\n]{0,1000}"><\/file>/g;
/** Hosts word the answers to a form as `"question"="answer"` pairs. */
const ANSWER_PAIR = /"([^"]{1,600})"="([\s\S]*?)"(?=, "[^"]{1,600}"="|\. [A-Z][^"]{0,400}$| user notes: |\.?\s*$)/g;

export interface Prompt extends Filled {
  evidence: number;
  timestamp: string | null;
  /** The agent's question or proposal that it answers. */
  answers?: Words & {
    /** False where it is only what the agent said last. */ isAsked: boolean;
  };
  /** It was given in a form that the agent put up. */
  inForm?: true;
  /** The user stopped the agent, refused a call or typed while it worked. */
  interrupts?: boolean;
}

export function promptsOf(timeline: Timeline): Prompt[] {
  const { messages } = timeline;
  const typed = messages.filter(isPrompt);
  const filled = withoutTemplates(typed.map((message) => ownWords(readText(message, timeline))));
  const prompts = typed.flatMap(({ index, timestamp }, at): Prompt[] => {
    const { request = "", template } = filled[at] ?? {};
    if (request === "" && template === undefined) return [];
    const before = messages[index - 2];
    const answers = before && isReply(before) && !template ? questionIn(before, request, timeline) : undefined;
    const interrupts = before?.kind === "system-event" || before?.kind.startsWith("tool-");
    return [{ request, template, evidence: index, timestamp, answers, interrupts }];
  });
  const answers = messages.filter(isAnswer).flatMap((result) => answersIn(result, timeline));
  return [...prompts, ...answers].sort((a, b) => a.evidence - b.evidence);
}

export function isAnswer({ kind, tool }: TimelineMessage): boolean {
  return kind === "tool-result" && tool?.action?.type === "question" && tool.outcome?.status === "ok";
}

export function readText(message: TimelineMessage, timeline: Timeline): string {
  return clipMiddle(timeline.text(message), READ_LIMIT);
}

/** The options that the answer picks by number or letter, and the end of the reply from its closing questions on. */
function questionIn(reply: TimelineMessage, answer: string, timeline: Timeline): Prompt["answers"] {
  const length = spokenLength(answer);
  if (length > LONGEST_ANSWER || answer.startsWith("/")) return undefined;
  const text = readText(reply, timeline);
  const marks = new Set(answer.match(OPTION_MARK));
  const standsAlone = length > BARE_ANSWER || QUESTION_MARK.test(answer);
  if (standsAlone && marks.size === 0 && !/[?？]/.test(text)) return undefined;
  const lines = plainText(text).split(/\n\s*/);
  // Each line holds a sentence at least.
  let opening = Math.max(0, lines.length - QUESTION_DISTANCE);
  while (QUESTION_MARK.test(lines[opening] ?? "") && QUESTION_MARK.test(lines[opening - 1] ?? "")) opening--;
  const sentences = piecesOf(lines.slice(opening).join("\n"));
  const asked = sentences.findLastIndex((sentence) => QUESTION_MARK.test(sentence));
  const asks = asked !== -1 && asked >= sentences.length - QUESTION_DISTANCE;
  const picked = pickedOptions(marks, lines);
  if (!asks && picked.length === 0 && standsAlone) return undefined;

  // Of several questions, the answer may be to any.
  let from = asks ? sentences.findIndex((sentence) => QUESTION_MARK.test(sentence)) : sentences.length - 1;
  while (
    from > 0 &&
    !sentences[from - 1]?.endsWith("\n") &&
    spokenLength(sentences.slice(from).join("")) < SHORTEST_QUESTION
  )
    from--;
  const whole = asks || picked.length === 0 ? sentences.slice(from).join("").trim() : "";
  const ending = whole.length > QUESTION_LENGTH ? `${GAP} ${tail(whole, QUESTION_LENGTH)}` : whole;
  const options = picked.filter((option) => !ending.includes(option)).map((option) => clip(option, OPTION_LENGTH));
  const words = [...options, ending].filter(Boolean).join(` ${GAP} `);
  return words === "" ? undefined : { text: words, evidence: reply.index, isAsked: asks || picked.length > 0 };
}

function pickedOptions(marks: ReadonlySet<string>, lines: readonly string[]): string[] {
  const listed = [...marks].map((mark) => new RegExp(`^(?:[-*] )?(?:\\S+ )??\\(?${mark}(?:[.):：]| [|—–-]) `));
  return listed.flatMap((option) => lines.findLast((line) => option.test(line)) ?? []);
}

function answersIn(result: TimelineMessage, timeline: Timeline): Prompt[] {
  const text = readText(result, timeline);
  const call = result.partner ? readText(result.partner, timeline) : "";
  const asked = [...call.matchAll(/question"?: ?"?([^"\n]+)/g)].map(([, question]) => question).join(" ");
  const pairs = [...text.matchAll(ANSWER_PAIR)].map(([, question = "", answer = ""]) => ({ question, answer }));
  return (pairs.length > 0 ? pairs : [{ question: asked, answer: text }]).map(({ question, answer }) => ({
    request: answer,
    evidence: result.index,
    timestamp: result.timestamp,
    answers: question ? { text: question, evidence: result.partner?.index || result.index, isAsked: true } : undefined,
    inForm: true,
  }));
}

function ownWords(prompt: string): string {
  return prompt.replace(PASTE_SENTENCE, "").replace(EMPTY_ATTACHMENT, "").trim();
}
