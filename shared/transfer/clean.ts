// Nothing reaches a compressor, a router or a transport without passing through here.
import { isObject, stringOf } from "../schema/json.ts";
import { loadRedactor } from "../system/user-redactor.ts";
import type { Redactor } from "../text/redact.ts";
import { redactValue } from "../text/redact-value.ts";
import { stripThinking } from "../text/thinking.ts";
import { ValidationError } from "./errors.ts";
import type { Message } from "./model/payload.ts";

const MAX_DEPTH = 32;

const THINKING_NAME = /^(redacted_?)?(thinking|thoughts?|reasoning)(_?(content|details|blocks|signature|text))?$/i;
const EMAIL = /(?<![\w.+-])[\w.+-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){0,6}\.[a-z]{2,24}\b/gi;
const PHONE = /(?<![\w.+-])(?:\+\d(?:[ ().-]{0,2}\d){7,14}|(?:\(\d{3}\) ?|\d{3}[ .-])\d{3}[ .-]\d{4})(?![\w-]|\.\d)/g;

/** Lists that `cleanMessages` made, so that a manager and its compressor do the work once. */
const cleaned = new WeakSet<readonly Message[]>();

/** The timeline's redaction, with the user's own patterns. */
export async function loadCleaner(maskPII = false): Promise<Redactor> {
  const redact = await loadRedactor();
  if (!maskPII) return redact;
  return (original) => {
    const { text, count } = redact(original);
    return { text: text.replace(EMAIL, "[REDACTED:email]").replace(PHONE, "[REDACTED:phone]"), count };
  };
}

export function isClean(messages: readonly Message[]): boolean {
  return cleaned.has(messages);
}

/** The messages' text without thinking or secrets. A message with nothing else in it is dropped. */
export function cleanMessages(messages: readonly Message[], redact: Redactor): Message[] {
  const kept = messages.flatMap((message) => {
    if (isThinking(message.metadata)) return [];
    const content = redact(message.role === "assistant" ? stripThinking(message.content).text : message.content).text;
    return content.trim() === "" ? [] : { ...message, content };
  });
  cleaned.add(kept);
  return kept;
}

/** A copy of JSON-like data without thinking or secrets, in its keys as in its values. */
export function cleanValue(value: unknown, redact: Redactor): unknown {
  return redactValue(withoutThinking(value, 0), redact).value;
}

function withoutThinking(value: unknown, depth: number): unknown {
  if (typeof value === "string") return stripThinking(value).text;
  if (typeof value === "bigint") return String(value);
  if (typeof value === "function" || isThinking(value)) return undefined;
  if (typeof value !== "object" || value === null || value instanceof Date) return value;
  if (depth >= MAX_DEPTH) {
    const problem = `The handoff is invalid: its data refers to itself, or is nested over ${MAX_DEPTH} levels deep.`;
    throw new ValidationError(problem, [problem]);
  }
  if ("toJSON" in value && typeof value.toJSON === "function") return withoutThinking(value.toJSON(), depth + 1);
  if (Array.isArray(value))
    return value.flatMap((item) => (isThinking(item) ? [] : [withoutThinking(item, depth + 1)]));
  const entries = Object.entries(value).filter(([key, item]) => !THINKING_NAME.test(key) || !canHoldText(item));
  return Object.fromEntries(entries.map(([key, item]) => [key, withoutThinking(item, depth + 1)]));
}

function isThinking(value: unknown): boolean {
  return isObject(value) && (value.thought === true || THINKING_NAME.test(stringOf(value.type) ?? ""));
}

function canHoldText(value: unknown): boolean {
  return typeof value === "string" || typeof value === "object";
}
