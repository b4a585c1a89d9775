// One of Copilot's events becomes zero or more of ours.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import { attachmentPlaceholder } from "../../schema/tool-text.ts";
import { withoutAnalysis } from "../claude/content.ts";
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
import type { Calls } from "./calls.ts";

/** Nearly every version adds events to these families. None of them is a prompt, a reply or a call. */
const BOOKKEEPING =
  /^(?:session|system|model|permission|hook|skill|subagent|mcp|external_tool|tool_search|human_response|user_input|pending_messages)\.|^assistant\.(?:turn_|fusion_|intent|usage|\w+_delta)|^tool\.execution_(?:partial|progress)/;
/** A person sent it, in words or by a slash command. The other sources are skills, schedules, agents and the harness. */
const SENT_BY_PERSON = /^(?:user$|command-)/;

interface Message {
  bodies: EventBody[];
  /** How the session stands if this is its last word. Undefined where the event does not say. */
  cutOff?: CutOff | null;
}

export function readEvent(type: string, data: JsonObject, calls: Calls, sink: SessionSink): Message {
  switch (type) {
    case "user.message":
      return readPrompt(data, sink);
    case "assistant.message":
      return { bodies: readReply(data, calls, sink), cutOff: null };
    case "assistant.reasoning":
      sink.omit("thinking");
      return { bodies: [] };
    case "tool.execution_start":
      return { bodies: calls.call(data.toolCallId, data.toolName, data.arguments) };
    case "tool.user_requested":
      calls.byUser(data);
      return { bodies: [] };
    case "tool.execution_complete":
      return { bodies: calls.result(data) };
    case "permission.completed":
      return { bodies: objectOf(data.result).kind === "cancelled" ? calls.withdrawn(data.toolCallId) : [] };
    case "system.notification":
      return { bodies: readNotification(data, calls, sink) };
    case "abort":
      return { bodies: [systemEvent("The turn was cancelled.")], cutOff: { reason: "aborted", detail: null } };
    case "session.error":
      return readError(data);
    default:
      return { bodies: readAside(type, data, sink) };
  }
}

function readPrompt(data: JsonObject, sink: SessionSink): Message {
  const text = stringOf(data.content) ?? "";
  const source = stringOf(data.source) || "user";
  if (data.isAutopilotContinuation === true || source.startsWith("skill")) return { bodies: packetEvents(text, sink) };
  if (!SENT_BY_PERSON.test(source)) return { bodies: [contextEvent(text)] };
  const media = objectsOf(data.attachments).flatMap(({ type, mimeType }) =>
    type === "blob" || stringOf(mimeType)?.startsWith("image/") ? attachmentPlaceholder(stringOf(mimeType)) : [],
  );
  const typed = [text, ...media].filter(Boolean).join("\n");
  return typed === "" ? { bodies: packetEvents(typed, sink) } : { bodies: promptEvents(typed), cutOff: null };
}

function readReply(data: JsonObject, calls: Calls, sink: SessionSink): EventBody[] {
  const isThought = data.phase === "thinking";
  if (isThought || data.reasoningText || data.reasoningOpaque || data.encryptedContent) sink.omit("thinking");
  const text = isThought ? null : stringOf(data.content);
  const requested = objectsOf(data.toolRequests).flatMap((call) =>
    calls.call(call.toolCallId, call.name, call.arguments),
  );
  return text ? [replyEvent(text), ...requested] : requested;
}

function readNotification({ content, kind }: JsonObject, calls: Calls, sink: SessionSink): EventBody[] {
  const { type, sourcePath } = objectOf(kind);
  const text = stringOf(content) ?? "";
  if (type !== "instruction_discovered") return [calls.notification(text, objectOf(kind))];
  if (typeof sourcePath === "string") sink.instructions(sourcePath);
  return packetEvents(text, sink);
}

function readError({ message, errorType, statusCode }: JsonObject): Message {
  const detail = stringOf(message);
  const isRate = errorType === "rate_limit" || statusCode === 429;
  const limit = errorType === "quota" ? "quota" : isRate ? "rate" : undefined;
  return { bodies: detail ? [systemEvent(detail)] : [], cutOff: { reason: "error", detail, ...(limit && { limit }) } };
}

function readAside(type: string, data: JsonObject, sink: SessionSink): EventBody[] {
  const summary = stringOf(data.summaryContent ?? data.summary);
  if (summary && (type === "session.compaction_complete" || type === "session.handoff"))
    return [summaryEvent(withoutAnalysis(summary))];
  // On autopilot, this is the turn's closing reply.
  if (summary && type === "session.task_complete" && data.success !== false) return [replyEvent(summary)];
  // It is the only trace of the turns that were cut, and says whether their files were put back.
  if (type === "session.info" && data.infoType === "rewind") return [systemEvent(stringOf(data.message) ?? "")];
  if (BOOKKEEPING.test(type)) sink.omit("non-context");
  else sink.unknown(`${type} entry`);
  return [];
}
