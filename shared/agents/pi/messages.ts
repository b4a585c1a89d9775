// One Pi message becomes zero or more events. Only the fields named here are copied, so reasoning cannot follow.
import { stripThinking } from "../../redact/thinking.ts";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import {
  HELD_EDIT,
  MEMORY_MESSAGE_TYPE,
  MEMORY_NOTES_TAG,
  startsWithMarker,
  TASK_MESSAGE_TYPE,
} from "../../schema/marker.ts";
import type { ToolOutcome } from "../../schema/session.ts";
import { imagePlaceholder } from "../../schema/tool-text.ts";
import { ended } from "../reading/actions.ts";
import {
  asNeverRun,
  callEvent,
  contextEvent,
  type EventBody,
  noteInstructions,
  replyEvent,
  resultEvent,
  summaryEvent,
  userCommand,
} from "../reading/events.ts";
import { promptEvents } from "../reading/plugins.ts";
import type { SessionSink } from "../reading/reader.ts";
import { actionOf, delegatedCalls, describeCall, outcomeOf } from "./tools.ts";

/** As Pi 1.x and Pi 0.73 name one in the system prompt. */
export const INSTRUCTION_FILE =
  /<project_instructions path="([^"\n]{1,500})">|^## ((?:\/|\w:\\)[^\n]{0,500}(?:AGENTS|CLAUDE)\.md)$/gm;
const SKILL_OPENING = /^<skill name="([^"\n]*)" location="[^"\n]*">\n/;
const FILE_OPENING = /^<file name="([^"\n]*)">/;

export function eventsOfMessage(message: JsonObject, sink: SessionSink): EventBody[] {
  if ("parts" in message && message.content === undefined) {
    sink.unknown("message without content");
    return [];
  }
  switch (message.role) {
    case "user":
      return userEvents(textOf(message.content, sink));
    case "assistant":
      return replyEvents(message, sink);
    case "toolResult":
      return resultEvents(message, sink);
    case "bashExecution":
      return message.excludeFromContext === true ? leftOut(sink) : [userCommand(message)];
    case "custom":
    case "hookMessage":
      if (message.customType === MEMORY_MESSAGE_TYPE || message.customType === TASK_MESSAGE_TYPE) return leftOut(sink);
      // Extensions that run subagents in the background report their replies this way.
      return [contextEvent(stripThinking(textOf(message.content, sink)).text)];
    case "compactionSummary": {
      const summary = stringOf(message.summary) ?? "";
      // An instant compaction is our own briefing of the messages above it.
      return message.fromHook === true && startsWithMarker(summary) ? leftOut(sink) : [summaryEvent(summary)];
    }
    case "branchSummary":
      return [{ role: "context", kind: "branch-summary", content: stringOf(message.summary) ?? "" }];
    case "system":
      noteInstructions(stringOf(objectOf(message.sections).project_context) ?? "", INSTRUCTION_FILE, sink);
      return leftOut(sink);
    default:
      sink.unknown(`${stringOf(message.role) ?? "roleless"} message`);
      return [];
  }
}

export function textOf(content: unknown, sink: SessionSink): string {
  if (typeof content === "string") return content;
  return objectsOf(content)
    .map((block) => blockText(block, sink))
    .filter((text) => text !== "")
    .join("\n");
}

export function piCallEvent(name: string, callId: string | null, args: unknown): EventBody {
  return callEvent(name, callId, describeCall(name, args), actionOf(name, objectOf(args)));
}

function blockText(block: JsonObject, sink: SessionSink): string {
  if (block.type === "text") return stringOf(block.text) ?? "";
  if (block.type === "image") return imagePlaceholder(stringOf(block.mimeType));
  if (block.type === "thinking" || block.type === "redacted_thinking") sink.omit("thinking");
  else sink.unknown(`${stringOf(block.type) ?? "untyped"} block`);
  return "";
}

function userEvents(text: string): EventBody[] {
  const { typed, attached } = splitPrompt(text);
  return attached === "" ? promptEvents(typed) : [contextEvent(attached), ...promptEvents(typed)];
}

export function replyEvents({ content, stopReason }: JsonObject, sink: SessionSink, callOf = piCallEvent): EventBody[] {
  const blocks = objectsOf(content);
  const calls = blocks
    .filter((block) => block.type === "toolCall")
    .map((block) => callOf(stringOf(block.name) ?? "tool", stringOf(block.id), block.arguments))
    // Pi runs no tool of a reply that was cut off.
    .map((call) => (stopReason === "aborted" || stopReason === "error" ? asNeverRun(call) : call));
  const text = textOf(calls.length === 0 ? content : blocks.filter((block) => block.type !== "toolCall"), sink);
  return text === "" && calls.length > 0 ? calls : [replyEvent(text), ...calls];
}

function resultEvents(message: JsonObject, sink: SessionSink): EventBody[] {
  const name = stringOf(message.toolName) ?? "tool";
  const content = textOf(withoutNotes(message.content), sink);
  const result = resultEvent(
    name,
    stringOf(message.toolCallId),
    content,
    outcomeOf(name, message.isError === true, content),
  );
  const delegated = objectOf(message.details).results ? delegatedCalls(message.details) : [];
  if (result.tool && delegated.length > 0) result.tool.delegated = delegated;
  if (!message.nestedCalls) return [result];
  return [...objectsOf(objectOf(message.nestedCalls).calls).flatMap(nestedEvents), result];
}

/** Project notes for a file follow the tool's own output as one more block, or the words that held an edit back. */
function withoutNotes(content: unknown): unknown {
  if (stringOf(objectsOf(content)[0]?.text)?.startsWith(HELD_EDIT)) return HELD_EDIT;
  if (!Array.isArray(content) || content.length < 2) return content;
  return objectsOf(content).filter(
    ({ text }, position) => position === 0 || !stringOf(text)?.startsWith(MEMORY_NOTES_TAG),
  );
}

/** A call made by a codemode script. Pi keeps its error, cut short, and none of its other output. */
function nestedEvents(call: JsonObject): EventBody[] {
  const name = stringOf(call.name) ?? "tool";
  const error = stringOf(call.error);
  const finished = call.status === "ok" || call.status === "error";
  const outcome: ToolOutcome = finished ? outcomeOf(name, call.status === "error", error ?? "") : ended("interrupted");
  const output = error ?? `(${finished ? "ran" : "left unfinished"} in a script; Pi kept no output)`;
  return [piCallEvent(name, stringOf(call.id), call.arguments), resultEvent(name, stringOf(call.id), output, outcome)];
}

function leftOut(sink: SessionSink): EventBody[] {
  sink.omit("non-context");
  return [];
}

export interface Prompt {
  typed: string;
  attached: string;
}

/** Pi expands `@file` and `/skill:name` into the stored prompt. Those bodies are context, not the user's words. */
function splitPrompt(text: string): Prompt {
  const names: string[] = [];
  let rest = text;
  let hasBody = false;
  for (let attachment = leadingAttachment(rest); attachment; attachment = leadingAttachment(rest)) {
    names.push(attachment.name);
    hasBody ||= attachment.hasBody;
    rest = rest.slice(attachment.length).replace(/^\n+/, "");
  }
  if (!hasBody) return { typed: text, attached: "" };
  return { typed: [...names, rest].join(" ").trimEnd(), attached: text.slice(0, text.length - rest.length).trimEnd() };
}

/** `name` is what the user typed for it. */
function leadingAttachment(text: string): { name: string; length: number; hasBody: boolean } | null {
  const skill = SKILL_OPENING.exec(text);
  const opening = skill ?? FILE_OPENING.exec(text);
  if (!opening) return null;
  // An image's wrapper is one line, empty or with a note.
  const hasBody = skill !== null || text[opening[0].length] === "\n";
  const closing = `${hasBody ? "\n" : ""}</${skill ? "skill" : "file"}>`;
  const end = text.indexOf(closing);
  return end === -1 ? null : { name: `${skill ? "/skill:" : "@"}${opening[1]}`, length: end + closing.length, hasBody };
}
