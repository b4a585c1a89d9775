// The text of Codex's content blocks, and which of it a person typed.

import { isObject, type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import { imagePlaceholder } from "../../schema/tool-text.ts";
import { type EventBody, packetEvents } from "../reading/events.ts";
import { splitPluginText } from "../reading/plugins.ts";
import type { SessionSink } from "../reading/reader.ts";
import { unwrap } from "../reading/wrappers.ts";

/** Codex names only the folder of the file. */
const INSTRUCTIONS = /^# AGENTS\.md instructions(?: for ([^\n]{1,500}))?/;
const KNOWN_TAG =
  /^(?:environment_context|user_instructions|turn_aborted|skill|subagent_notification|goal_context|recommended_plugins|user_shell_command|user_action|hook_prompt|codex_internal_context|in-app-browser-context|codex_delegation|heartbeat)$/;
/** Codex names its own wrappers in snake case, and adds new ones often. */
const WRAPPED_WHOLE = /^<([a-z]+(?:_[a-z]+){1,8})[ >]/;
const NOTICE =
  /^(?:# AGENTS\.md instructions|Warning: (?:apply_patch was requested|The maximum number of unified exec|Your account was flagged)|Another language model started to solve this problem)/;
const IMAGE_WRAPPER = /^<\/?image(?: [^\n]{0,1000})?>$/;
const IDE_REQUEST = /^## My request(?: for Codex)?:[ \t]*\n?/m;

export interface UserContent {
  /** Empty when nothing was typed. */
  typed: string;
  /** The typed words alone, which are the same in the model's view and in the interface's. */
  words: string;
  injected: string[];
  /** What plugins sent as a prompt, or added to one. */
  added: string[];
}

export function blocksOf(content: unknown): JsonObject[] {
  if (typeof content === "string") return [{ text: content }];
  return isObject(content) ? [content] : objectsOf(content);
}

export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  return blocksOf(content)
    .flatMap((block) => blockText(block) || [])
    .join("\n");
}

/** `message` is the response item. Without one, the content is from an event that says the user sent it. */
export function splitUserContent(content: unknown, message?: JsonObject): UserContent {
  const kinds = objectOf(message?.internal_chat_message_metadata_passthrough).content_item_kinds;
  const pieces: string[] = [];
  const injected: string[] = [];
  const added: string[] = [];
  let words = "";
  for (const [position, block] of blocksOf(content).entries()) {
    const text = blockText(block);
    const kind = Array.isArray(kinds) ? stringOf(kinds[position]) : null;
    if (text === "" || IMAGE_WRAPPER.test(text)) continue;
    if (typeof block.text !== "string") pieces.push(text);
    else if (message && kind !== "user.text" && isInjected(text.trim(), kind)) injected.push(text);
    else {
      const { rest, wrappers } = unwrap(text, (tag) => KNOWN_TAG.test(tag));
      for (const { tag, body } of wrappers) injected.push(`<${tag}>${body}</${tag}>`);
      const request = /^\s*# /.test(rest) ? IDE_REQUEST.exec(rest) : null;
      const { typed, added: addition } = splitPluginText(
        request ? rest.slice(request.index + request[0].length) : rest,
      );
      if (addition !== "") added.push(addition);
      if (typed !== "") pieces.push(typed);
      words += typed;
    }
  }
  return { typed: pieces.join("\n"), words, injected, added };
}

function isInjected(text: string, kind: string | null): boolean {
  if (kind?.includes(".") && !kind.startsWith("user.")) return true;
  const tag = WRAPPED_WHOLE.exec(text)?.[1];
  return NOTICE.test(text) || (tag !== undefined && text.endsWith(`</${tag}>`));
}

function blockText(block: JsonObject): string {
  const type = stringOf(block.type) ?? "";
  if (/reasoning|summary_text|encrypted/i.test(type)) return "";
  if (/audio/i.test(type)) return "[audio]";
  if (!/image/i.test(type)) return stringOf(block.text ?? block.content) ?? "";
  const dataUrl = /^data:([\w/+.-]{1,60});/.exec(stringOf(block.image_url) ?? "");
  return imagePlaceholder(dataUrl?.[1] ?? stringOf(block.mimeType));
}

export function injectedEvents(text: string, sink: SessionSink): EventBody[] {
  const [heading, folder] = INSTRUCTIONS.exec(text) ?? [];
  if (heading) sink.instructions(folder ? `${folder.trimEnd()}/AGENTS.md` : "AGENTS.md");
  return packetEvents(text, sink);
}
