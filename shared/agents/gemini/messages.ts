// One Gemini message becomes zero or more events. Only the fields named here are copied, so thoughts cannot follow.

import { isObject, type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { CutOff, DelegatedCall, PlanStep } from "../../schema/session.ts";
import { valueText } from "../../schema/tool-text.ts";
import { type EventBody, replyEvent, summaryEvent, systemEvent, userCommand } from "../reading/events.ts";
import { promptEvents } from "../reading/plugins.ts";
import type { SessionSink } from "../reading/reader.ts";
import { injectedEvents, partsOf, splitUserMessage, summaryIn, textOf } from "./content.ts";
import { toolEvents } from "./tools.ts";

const ABORTED: CutOff = { reason: "aborted", detail: null };
/** An error that ended the turn, such as a spent quota. */
const REQUEST_FAILED = /API Error|quota|rate.?limit|\b429\b|exhausted/i;
const STOCK_REPLY = /^Got it\. Thanks for the (?:additional )?context!$/;
/** Gemini puts this after a summary, which a model may have written in any form. */
const REPLY_TO_SUMMARY = "Got it. Thanks for the additional context!";
const INTERRUPTED_REPLY = "[The previous response was interrupted before it completed.]";

export interface Message {
  bodies: EventBody[];
  /** How the session stands if this is its last word. Undefined where the message does not say. */
  cutOff?: CutOff | null;
}

export interface MessageContext {
  sink: SessionSink;
  tracker: Map<string, PlanStep>;
  delegatedBy(agentId: unknown): DelegatedCall[];
}

/** `next` is the message after it, where that is known. */
export function readMessage(message: JsonObject, context: MessageContext, next?: JsonObject): Message {
  const { sink } = context;
  const type = stringOf(message.type) ?? "untyped";
  if (type === "user" && next?.type === "gemini" && textOf(next.content) === REPLY_TO_SUMMARY)
    return { bodies: [summaryEvent(summaryIn(textOf(message.content)))] };
  if (type === "user") return readUser(message, sink);
  if (type === "gemini") return readReply(message, context);
  const text = textOf(message.content);
  if (type === "error" && REQUEST_FAILED.test(text)) {
    return { bodies: [systemEvent(text)], cutOff: { reason: "error", detail: text } };
  }
  if (type === "error") return { bodies: [systemEvent(text)] };
  if (/^(?:Request cancelled|User cancelled the request)/.test(text))
    return { bodies: [systemEvent(text)], cutOff: ABORTED };
  if (text.includes("Response truncated due to token limits"))
    return { bodies: [], cutOff: { reason: "length", detail: null } };
  if (type === "info" || type === "warning") sink.omit("non-context");
  else sink.unknown(`${type} message`);
  return { bodies: [] };
}

export function thoughtsIn({ thoughts, content }: JsonObject): number {
  return objectsOf(thoughts).length + partsOf(content).filter((part) => part.thought).length;
}

function readUser(message: JsonObject, sink: SessionSink): Message {
  const { typed, injected, summary, shell } = splitUserMessage(message);
  const bodies = injected.flatMap((text) => injectedEvents(text, sink));
  if (summary !== undefined) bodies.push(summaryEvent(summary));
  if (shell) {
    const code = /^Command exited with code (-?\d+)\./.exec(shell.output)?.[1];
    bodies.push(userCommand({ ...shell, exitCode: code === undefined ? undefined : Number(code) }));
  }
  return typed === "" ? { bodies } : { bodies: [...bodies, ...promptEvents(typed)], cutOff: null };
}

/** Its one argument is a text, or an object of the fields that the subagent was asked for. */
function reportIn(args: unknown): string {
  const fields = Object.values(objectOf(args)).flatMap((value) => (isObject(value) ? Object.values(value) : [value]));
  return fields.map(valueText).join("\n");
}

function readReply(message: JsonObject, { sink, tracker, delegatedBy }: MessageContext): Message {
  const text = textOf(message.content);
  if (text === INTERRUPTED_REPLY) return { bodies: [systemEvent(text)], cutOff: ABORTED };
  if (STOCK_REPLY.test(text)) return { bodies: injectedEvents(text, sink) };
  const calls = objectsOf(message.toolCalls);
  const bodies = calls.flatMap((call) => {
    // A subagent gives its closing report as the arguments of this call.
    if (call.name === "complete_task" && call.status === "success") return [replyEvent(reportIn(call.args))];
    const events = toolEvents(call, tracker);
    const report = call.agentId ? events[1]?.tool : undefined;
    if (report) report.delegated = delegatedBy(call.agentId);
    return events;
  });
  const cancelled = calls.length > 0 && calls.every((call) => call.status === "cancelled");
  return { bodies: text === "" ? bodies : [replyEvent(text), ...bodies], cutOff: cancelled ? ABORTED : null };
}
