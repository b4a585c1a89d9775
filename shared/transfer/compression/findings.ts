// These go by English wording. In other languages the summary and the entities carry the context.
import type { Intent, KeyFact, Message, OpenItem } from "../model/payload.ts";
import { distinct, type Sentence } from "./sentences.ts";

const MOST_FACTS = 20;
const MOST_OPEN_ITEMS = 10;
const TOP_SCORE = 12;
const KEYWORD_CONFIDENCE = 0.6;

const QUESTION = /[?？]$/;
const STATEMENT = /\b(?:is|are|was|were|am|has|have|had|do|does|did|must|never|always)\b/i;
const UNFINISHED = /\b(?:needs? to|need|should|must|will|going to|todo|still|not yet)\b/i;
const FINISHED = /\b(?:done|finished|completed|resolved)\b/i;
const URGENT = /\b(?:urgent|asap)/i;

const INTENTS: Readonly<Record<string, RegExp>> = {
  request_help: /\b(?:help|assist|support)\b/i,
  ask_question: /[?？](?:\s|$)/,
  complaint: /\b(?:broken|not working|problem|issue|complain\w*|wrong)\b/i,
  purchase_intent: /\b(?:buy|purchase|pricing|subscribe)\b/i,
  feedback: /\b(?:feedback|suggest\w*)\b/i,
};

/** `ranked` is best first. */
export function keyFactsOf(ranked: readonly Sentence[]): KeyFact[] {
  const isFact = ({ text, message: { role } }: Sentence): boolean =>
    (role === "user" || role === "assistant") && text.length > 10 && STATEMENT.test(text) && !QUESTION.test(text);
  return Array.from(distinct(ranked, MOST_FACTS, isFact), ({ text, score, message }) => ({
    fact: text,
    importance: Math.min(1, Math.round((Math.max(1, score) / TOP_SCORE) * 100) / 100),
    sourceMessageIds: [message.id],
  }));
}

/** The user's questions that no reply follows, and the latest sentences that speak of work to come. */
export function openItemsOf(sentences: readonly Sentence[], messages: readonly Message[]): OpenItem[] {
  const unanswered = new Set(messages.slice(messages.findLastIndex(({ role }) => role === "assistant") + 1));
  const isOpen = ({ text, message }: Sentence): boolean =>
    QUESTION.test(text)
      ? message.role === "user" && unanswered.has(message)
      : (message.role === "user" || message.role === "assistant") && UNFINISHED.test(text) && !FINISHED.test(text);
  return Array.from(distinct(sentences.toReversed(), MOST_OPEN_ITEMS, isOpen), ({ text }) => ({
    description: text,
    priority: URGENT.test(text) ? "high" : QUESTION.test(text) ? "medium" : "low",
  }));
}

export function intentsOf(messages: readonly Message[]): Intent[] {
  return Object.entries(INTENTS)
    .filter(([, wording]) => messages.some(({ role, content }) => role === "user" && wording.test(content)))
    .map(([intent]) => ({ intent, confidence: KEYWORD_CONFIDENCE, entities: [] }));
}
