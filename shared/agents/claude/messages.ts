// One Claude Code record becomes zero or more events.

import { type JsonObject, objectOf, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import {
  contextEvent,
  type EventBody,
  promptEvent,
  replyEvent,
  summaryEvent,
  systemEvent,
  userCommand,
} from "../reading/events.ts";
import { promptEvents } from "../reading/plugins.ts";
import type { SessionSink } from "../reading/reader.ts";
import { inside } from "../reading/wrappers.ts";
import type { Calls } from "./calls.ts";
import { blocksOf, blockText, injectedEvents, originOf, readUserText, textOf, withoutAnalysis } from "./content.ts";
import { failedRequest, retriedRequest } from "./limits.ts";

const BOOKKEEPING = new Set(
  `summary progress file-history-snapshot file-history-delta queue-operation last-prompt permission-mode mode ai-title
  custom-title tag agent-name agent-color agent-setting pr-link frame-link started result relocated worktree-state
  bridge-session atis-latch attribution-snapshot content-replacement task-summary speculation-accept cost-state
  marble-origami-commit marble-origami-snapshot fork-context-ref tools-used call-started`.split(/\s+/),
);
const ABORTED: CutOff = { reason: "aborted", detail: null };

/** A `prompt` or a `command` opens a turn, a `reply` or a `result` carries it on, and an `aside` is only a link. */
export type RecordPart = "prompt" | "command" | "reply" | "result" | "aside";

interface Message {
  part: RecordPart;
  bodies: EventBody[];
  cutOff?: CutOff | null;
}

export function openMessages(
  sink: SessionSink,
  calls: Calls,
  home: () => string | null,
): (record: JsonObject) => Message {
  let typedCommand = { command: "", folder: home() };

  const readUser = (content: unknown, flags: JsonObject, record: JsonObject): Message => {
    const { kind, text, wrappers } = readUserText(content, flags, sink);
    const injected = wrappers.flatMap((wrapper) => injectedEvents(wrapper, sink));
    switch (kind) {
      case "typed": {
        const part = textOf(content).includes("<command-name>") ? "command" : "prompt";
        const prompt = originOf(flags) === "human" ? [promptEvent(text)] : promptEvents(text);
        return { part, bodies: [...injected, ...prompt], cutOff: null };
      }
      case "command":
        sink.omit("non-context");
        return { part: "command", bodies: injected };
      case "shell-input":
        typedCommand = { command: inside(text, "bash-input") ?? "", folder: stringOf(record.cwd) };
        return { part: "command", bodies: text.includes("<bash-stdout>") ? [shellEvent(text)] : injected };
      case "shell-output":
        return { part: "result", bodies: [shellEvent(text)] };
      case "notification":
        return { part: "result", bodies: [calls.notification(text, record)] };
      case "relayed":
        return { part: "result", bodies: [contextEvent(text)] };
      case "interruption":
        return { part: "result", bodies: [systemEvent(text)], cutOff: ABORTED };
      case "summary":
        return { part: "result", bodies: [summaryEvent(text)] };
      case "injected":
        return { part: "aside", bodies: text === "" ? injected : [...injected, ...injectedEvents(text, sink)] };
    }
  };

  const shellEvent = (text: string): EventBody => {
    const { command, folder } = typedCommand;
    const output = [inside(text, "bash-stdout"), inside(text, "bash-stderr")].filter(Boolean).join("\n");
    const code = inside(text, "bash-exit-code");
    const event = userCommand({ command, output, exitCode: code === null ? undefined : Number(code) });
    if (event.tool && folder && folder !== home()) event.tool.action = { type: "shell", command, cwd: folder };
    return event;
  };

  const readResults = (blocks: JsonObject[], record: JsonObject): Message => {
    const results = blocks.filter((block) => block.type === "tool_result");
    const bodies = results.flatMap((block) => calls.result(block, record));
    if (results.length === blocks.length) return { part: "result", bodies, cutOff: null };
    const others = blocks.filter((block) => block.type !== "tool_result");
    const beside = readUser(others, record, record);
    const isHarness = beside.bodies.at(-1)?.content === "Tool loaded.";
    return { part: "result", bodies: isHarness ? bodies : bodies.concat(beside.bodies), cutOff: beside.cutOff ?? null };
  };

  const readReply = (message: JsonObject, record: JsonObject): Message => {
    if (record.isApiErrorMessage === true || message.model === "<synthetic>") {
      const text = textOf(message.content, sink);
      if (text === "No response requested." || text === "(no content)") return aside("");
      if (record.isApiErrorMessage !== true && !/error|limit/i.test(text)) return aside(text);
      return { part: "reply", bodies: [systemEvent(text)], cutOff: failedRequest(text, record) };
    }
    const bodies = blocksOf(message.content).flatMap((block) => {
      if (block.type === "tool_use" || block.type === "server_tool_use") return calls.call(block, record);
      if (block.tool_use_id) return calls.result({ ...block, content: serverResult(block.content) }, record);
      const text = blockText(block, sink);
      if (text === "" || text === "(no content)") return [];
      return [
        stringOf(record.agentId)?.startsWith("acompact") ? summaryEvent(withoutAnalysis(text)) : replyEvent(text),
      ];
    });
    const ranOut = message.stop_reason === "max_tokens" || message.stop_reason === "model_context_window_exceeded";
    const awaitsCall = message.stop_reason === "tool_use" && bodies.at(-1)?.kind === "message";
    const cutOff: CutOff | null =
      ranOut || awaitsCall ? { reason: ranOut ? "length" : "unfinished", detail: null } : null;
    return { part: "reply", bodies, cutOff: record.isAbortedMidStream === true ? ABORTED : cutOff };
  };

  const readAttachment = (attachment: JsonObject, record: JsonObject): Message => {
    const { type, content, prompt } = attachment;
    if (type === "queued_command") return { ...readUser(prompt, attachment, record), part: "result" };
    if (type === "nested_memory" && typeof attachment.path === "string") sink.instructions(attachment.path);
    if (type === "file") return aside(stringOf(objectOf(objectOf(content).file).content) ?? "");
    if (type !== "hook_additional_context" && type !== "hook_success") return aside("");
    const texts = [content].flat().filter((text) => typeof text === "string");
    return { part: "aside", bodies: texts.flatMap((text) => injectedEvents(text, sink)) };
  };

  const readSystem = (record: JsonObject): Message => {
    if (record.subtype !== "api_error") return aside(stringOf(record.content) ?? "");
    return { ...aside(""), cutOff: retriedRequest(objectOf(record.error)) };
  };

  const aside = (text: string): Message => ({ part: "aside", bodies: injectedEvents(text, sink) });

  return (record) => {
    const message = objectOf(record.message);
    const type = stringOf(record.type) ?? "untyped";
    if ((type === "user" || type === "assistant") && message.content === undefined) {
      sink.unknown(`${type} entry without content`);
      return { part: "aside", bodies: [] };
    }
    if (type === "assistant") return readReply(message, record);
    if (type === "attachment") return readAttachment(objectOf(record.attachment), record);
    if (type === "system") return readSystem(record);
    if (type === "user") {
      const blocks = blocksOf(message.content);
      const hasResult = blocks.some((block) => block.type === "tool_result");
      return hasResult ? readResults(blocks, record) : readUser(blocks, record, record);
    }
    if (BOOKKEEPING.has(type) || type.startsWith("api-request")) return aside("");
    sink.unknown(`${type} entry`);
    return { part: "aside", bodies: [] };
  };
}

/** The result of a tool that the API ran. Its encrypted parts stay behind. */
function serverResult(content: unknown): string {
  return blocksOf(Array.isArray(content) || typeof content === "string" ? content : [content])
    .flatMap(({ title, url, text, stdout, stderr, error_code }) => [title, url, text, stdout, stderr, error_code])
    .filter((field) => typeof field === "string" && field !== "")
    .join("\n");
}
