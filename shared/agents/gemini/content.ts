// The text of Gemini's content parts, and which of it a person typed.

import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import { attachmentPlaceholder } from "../../schema/tool-text.ts";
import { type EventBody, noteInstructions, packetEvents } from "../reading/events.ts";
import type { SessionSink } from "../reading/reader.ts";
import { inside, unwrap } from "../reading/wrappers.ts";

const INSTRUCTION_FILE = /^--- Context from: ([^\n]{1,500}) ---$/gm;
const INJECTED_TAG = /^(?:session_context|hook_context|loaded_context)$/;
const NUDGE =
  /^(?:\[System[:\]] |System: (?:Potential loop|Please continue)|Please continue\.$|You have (?:exceeded the (?:time limit|maximum number of turns)|stopped calling tools)|Here is (?:the user's editor context|a summary of changes in the user's editor)|This is the Gemini CLI\. We are setting up|Background execution update)/;
export const REFERENCED_FILES = "--- Content from referenced files ---";
const SNAPSHOT_END = "</state_snapshot>";
const USER_COMMAND = /^I ran the following shell command:\n```sh\n/;
const COMMAND_RESULT = "\n```\n\nThis produced the following result:\n```\n";

export interface UserContent {
  typed: string;
  injected: string[];
  summary?: string;
  shell?: { command: string; output: string };
}

export function partsOf(content: unknown): JsonObject[] {
  return objectsOf([content].flat().map((part) => (typeof part === "string" ? { text: part } : part)));
}

export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return partsOf(content)
    .flatMap((part) => partText(part) || [])
    .join("\n");
}

export function splitUserMessage({ content, displayContent }: JsonObject): UserContent {
  const { text, injected, isOnlyPrompt } = sortParts(partsOf(content));
  if (isSnapshot(text)) return { typed: "", injected, summary: summaryIn(text) };
  const shell = commandIn(text);
  if (shell) return { typed: "", injected, shell };
  // A custom command's expansion is in `content`, and what was typed in `displayContent`.
  const shown = isOnlyPrompt && text !== "" ? textOf(displayContent) : "";
  return { typed: shown || text, injected };
}

/** `isOnlyPrompt` is false where the parts also hold attached files or the results of calls. */
function sortParts(parts: readonly JsonObject[]): { text: string; injected: string[]; isOnlyPrompt: boolean } {
  const injected: string[] = [];
  const pieces: string[] = [];
  const carriesResults = parts.some((part) => part.functionResponse);
  let inFiles = false;
  for (const part of parts) {
    const isText = typeof part.text === "string";
    const whole = partText(part);
    const filesAt = isText ? whole.indexOf(REFERENCED_FILES) : -1;
    const beforeFiles = filesAt === -1 ? whole : whole.slice(0, filesAt).trimEnd();
    const { rest, wrappers } = unwrap(beforeFiles, (tag) => INJECTED_TAG.test(tag));
    for (const { body } of wrappers) injected.push(body);
    const steering = /^User (?:steering update|hints):/.test(rest) ? inside(rest, "user_input") : null;
    if (steering !== null) pieces.push(steering.trim());
    else if (isText && (inFiles || carriesResults || NUDGE.test(rest))) injected.push(rest);
    else if (rest !== "" && !carriesResults) pieces.push(rest);
    inFiles ||= filesAt !== -1;
  }
  return { text: pieces.join("\n"), injected, isOnlyPrompt: !inFiles && !carriesResults };
}

/** A compression's summary, without the scratchpad before it, which is the summariser's reasoning. */
export function summaryIn(text: string): string {
  const start = text.lastIndexOf("<state_snapshot>");
  if (start === -1) return text.replace(/<scratchpad>[\s\S]*?(?:<\/scratchpad>|$)/g, "").trim();
  const end = text.lastIndexOf(SNAPSHOT_END);
  return end < start ? text.slice(start) : text.slice(start, end + SNAPSHOT_END.length);
}

function isSnapshot(text: string): boolean {
  return text.includes(SNAPSHOT_END) && /^\s*(?:<scratchpad>|<state_snapshot>|```xml)/.test(text);
}

function commandIn(text: string): UserContent["shell"] {
  const lead = USER_COMMAND.exec(text)?.[0];
  const middle = lead ? text.indexOf(COMMAND_RESULT) : -1;
  if (!lead || middle === -1) return undefined;
  const output = text.slice(middle + COMMAND_RESULT.length).replace(/\n```$/, "");
  return { command: text.slice(lead.length, middle), output };
}

function partText(part: JsonObject): string {
  if (part.thought) return "";
  const media = part.inlineData ?? part.fileData;
  return media ? attachmentPlaceholder(stringOf(objectOf(media).mimeType)) : (stringOf(part.text) ?? "");
}

export function injectedEvents(text: string, sink: SessionSink): EventBody[] {
  noteInstructions(text, INSTRUCTION_FILE, sink);
  return packetEvents(text, sink);
}
