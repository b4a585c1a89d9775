// The records that store.ts makes of a Crush session: a header, and then each message with its typed parts.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import { attachmentPlaceholder } from "../../schema/tool-text.ts";
import { callsIn, emitUnreported } from "../reading/delegation.ts";
import {
  contextEvent,
  type EventBody,
  emitAll,
  packetEvents,
  replyEvent,
  summaryEvent,
  systemEvent,
  userCommand,
} from "../reading/events.ts";
import { promptEvents } from "../reading/plugins.ts";
import type { ActiveHistory, SessionReader, SessionSink } from "../reading/reader.ts";
import { crushTools } from "./tools.ts";

/** After a summary in mid-turn it sends the request again in these words, with no flag. */
const REPEATED_REQUEST =
  /^The previous session was interrupted because it got too long, the initial user request was: `/;
const ROLES = new Set<unknown>(["user", "assistant", "tool", "system"]);
const PROMPT_PARTS = new Set<unknown>(["text", "binary", "image_url"]);

export function openReader(sink: SessionSink): SessionReader {
  const history: ActiveHistory = {
    session: { id: null, cwd: null, branch: null, cutOff: null },
    active: [],
    rewound: [],
  };
  const { session } = history;
  const tools = crushTools();
  /** The records of each subagent, by the id of the call that started it. */
  const children = new Map<unknown, JsonObject[]>();
  let wasSummarised = false;

  const readHeader = (header: JsonObject): void => {
    Object.assign(session, { id: stringOf(header.id), cwd: stringOf(header.cwd) });
    // A subagent's id is that of the message, `$$`, and that of the call.
    for (const { id, records } of objectsOf(header.children)) {
      const callId = String(id).split("$$").at(-1);
      children.set(callId, [...(children.get(callId) ?? []), ...objectsOf(records)]);
    }
  };

  const partEvents = ({ type, data }: JsonObject, { role, isSummary }: JsonObject): EventBody[] => {
    const fields = objectOf(data);
    switch (type) {
      case "text": {
        const text = stringOf(fields.text) ?? "";
        if (role !== "assistant") return packetEvents(text, sink);
        return [isSummary === true ? summaryEvent(text) : replyEvent(text)];
      }
      case "tool_call":
        return [tools.call(fields, session.cwd)];
      case "tool_result": {
        const result = tools.result(fields);
        const child = children.get(fields.tool_call_id);
        children.delete(fields.tool_call_id);
        if (result.tool && child) result.tool.delegated = callsIn(child, openReader);
        return [result];
      }
      case "shell_command":
        return [userCommand({ command: fields.command, output: fields.output, exitCode: fields.exit_code })];
      case "sub_agent_report":
        return [contextEvent(stringOf(fields.output) ?? "")];
      case "finish": {
        const cutOff = cutOffOf(fields);
        return cutOff?.reason === "error" ? [systemEvent(cutOff.detail ?? "")] : [];
      }
      case "reasoning":
        sink.omit("thinking");
        return [];
      default:
        sink.unknown(`${stringOf(type) ?? "untyped"} part`);
        return [];
    }
  };

  const isTyped = ({ type, data }: JsonObject): boolean => {
    const { hidden, text } = objectOf(data);
    return PROMPT_PARTS.has(type) && hidden !== true && !(wasSummarised && REPEATED_REQUEST.test(stringOf(text) ?? ""));
  };

  return {
    read(record) {
      if (record.type === "crush-session") return readHeader(record);
      const role = stringOf(record.role) ?? "roleless";
      if (!ROLES.has(role)) return sink.unknown(`${role} message`);
      if (!Array.isArray(record.parts)) return sink.unknown(`${role} message without parts`);
      const parts = objectsOf(record.parts);
      const typed = new Set(role === "user" ? parts.filter(isTyped) : []);
      const bodies = [
        ...userEvents([...typed]),
        ...parts.flatMap((part) => (typed.has(part) ? [] : partEvents(part, record))),
      ];
      const stamp = { sourceRole: role, timestamp: record.time, sourceId: stringOf(record.id) };
      history.active.push(...emitAll(sink, bodies, stamp));
      wasSummarised ||= record.isSummary === true;
      if (typed.size > 0) session.cutOff = null;
      if (role === "assistant") session.cutOff = cutOffOf(objectOf(parts.find(({ type }) => type === "finish")?.data));
    },
    finish() {
      const unreported = [...children.values()].flatMap((records) => callsIn(records, openReader));
      history.active.push(...emitUnreported(sink, unreported));
      return history;
    },
  };
}

/** The text of an attached file is context. Crush also makes such a file of a long paste. */
function userEvents(parts: readonly JsonObject[]): EventBody[] {
  const attached: EventBody[] = [];
  const lines = parts.map(({ type, data }) => {
    const { text, Path: path, MIMEType: mediaType, Data: base64 } = objectOf(data);
    if (type === "text") return stringOf(text) ?? "";
    if (!stringOf(mediaType)?.startsWith("text/")) return attachmentPlaceholder(stringOf(mediaType) ?? "image/*");
    attached.push(contextEvent(Buffer.from(stringOf(base64) ?? "", "base64").toString()));
    return `[file: ${stringOf(path) ?? "unnamed"}]`;
  });
  return parts.length === 0 ? [] : [...attached, ...promptEvents(lines.filter(Boolean).join("\n"))];
}

function cutOffOf({ reason, message, details }: JsonObject): CutOff | null {
  if (reason === "canceled") return { reason: "aborted", detail: null };
  if (reason === "max_tokens") return { reason: "length", detail: null };
  if (reason !== "error" && reason !== "content_filter") return null;
  return { reason: "error", detail: [message, details].map(stringOf).filter(Boolean).join(": ") || null };
}
