// One Cline message becomes zero or more events. Its own notices have the role `user` too.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import { attachmentPlaceholder } from "../../schema/tool-text.ts";
import {
  contextEvent,
  type EventBody,
  packetEvents,
  replyEvent,
  summaryEvent,
  systemEvent,
} from "../reading/events.ts";
import { promptEvents } from "../reading/plugins.ts";
import type { SessionSink } from "../reading/reader.ts";
import { unwrap } from "../reading/wrappers.ts";
import type { ClineTools } from "./tools.ts";

/** Its hosts put this around what was typed. A program that uses its library may not. */
const TYPED = /^\s*<(user_input|user_command)((?: [^<>]{0,200})?)>(.*)<\/\1>\s*$/s;
const COMMAND_NAME = / slash="([^"]+)"/;
const OWN_TAGS = new Set(["mode_notice", "hook_context"]);
const BANNER = /^\s*\[(?:SYSTEM|TASK RESUMPTION)\]/;
/** It sends this in the same wrapper as a prompt. */
const ACT_MODE_CONTINUATION = "The user approved switching to act mode. Continue with the approved plan now.";

export function messageEvents(message: JsonObject, tools: ClineTools, sink: SessionSink): EventBody[] {
  const { role } = message;
  if (role !== "user" && role !== "assistant" && role !== "tool") {
    sink.unknown(`${stringOf(role) ?? "roleless"} message`);
    return [];
  }
  const summary = summaryOf(message);
  if (summary !== null) return [summaryEvent(summary)];
  const metadata = objectOf(message.metadata);
  const events: EventBody[] = [];
  const typed: string[] = [];
  for (const block of blocksOf(message)) {
    const text = stringOf(block.text) ?? "";
    if (block.type === "text" && role === "assistant") {
      events.push(metadata.displayOnly === true ? systemEvent(text) : replyEvent(text));
    } else if (block.type === "text") {
      const words = typedIn(text, metadata);
      if (words === "") events.push(...packetEvents(text, sink));
      else typed.push(words);
    } else if (block.type === "image" || block.type === "media") {
      const placeholder = attachmentPlaceholder(stringOf(block.mediaType ?? objectOf(block.media).mediaType));
      if (role === "user") typed.push(placeholder);
      else events.push(replyEvent(placeholder));
    } else events.push(...otherBlockEvents(block, tools, sink));
  }
  return typed.length === 0 ? events : [...events, ...promptEvents(typed.join("\n"))];
}

export function summaryOf({ metadata }: JsonObject): string | null {
  const { kind, summary } = objectOf(metadata);
  return kind === "compaction_summary" ? stringOf(summary) : null;
}

/** The wrapper decides first: a prompt in mid-turn has the same `userRunSpan` as a notice. */
function typedIn(text: string, { userRunSpan, displayRole, kind }: JsonObject): string {
  const [, , attributes = "", wrapped] = TYPED.exec(text) ?? [];
  const isNotice = userRunSpan === 0 || displayRole !== undefined || kind !== undefined || BANNER.test(text);
  if (wrapped === undefined && isNotice) return "";
  const words = unwrap(wrapped ?? text, (tag) => OWN_TAGS.has(tag)).rest;
  if (words === ACT_MODE_CONTINUATION) return "";
  // A command's wrapper may stand inside that of the prompt.
  if (words.startsWith("<user_command ") && words !== text && !attributes.includes("slash")) {
    const [, , inner = "", args] = TYPED.exec(words) ?? [];
    if (args !== undefined) return withCommand(inner, args);
  }
  return withCommand(attributes, words);
}

function withCommand(attributes: string, words: string): string {
  const name = COMMAND_NAME.exec(attributes)?.[1];
  return name ? `/${name} ${words}`.trimEnd() : words;
}

function otherBlockEvents(block: JsonObject, tools: ClineTools, sink: SessionSink): EventBody[] {
  switch (block.type) {
    case "tool_use":
      return tools.call(block);
    case "tool_result":
      return tools.result(block);
    case "file":
      return [contextEvent(`<file name="${stringOf(block.path) ?? ""}">\n${stringOf(block.content) ?? ""}\n</file>`)];
    default:
      return leaveOut(block, sink);
  }
}

export function leaveOut({ type }: JsonObject, sink: SessionSink): EventBody[] {
  if (type === "thinking" || type === "redacted_thinking") sink.omit("thinking");
  else sink.unknown(`${stringOf(type) ?? "untyped"} block`);
  return [];
}

export function blocksOf({ content }: JsonObject): JsonObject[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : objectsOf(content);
}
