// Gemini CLI sessions: one JSON document, or a JSONL log of messages and of edits to their list.
import { dirname, join } from "node:path";
import { AGENT_IDS } from "../../schema/agents.ts";
import { isObject, type JsonObject, objectsOf, stringOf } from "../../schema/json.ts";
import type { DelegatedCall } from "../../schema/session.ts";
import { callsIn } from "../delegation.ts";
import { emitAll } from "../events.ts";
import { isPlainId, sideRecords } from "../side-file.ts";
import type { SessionReader, SessionSink } from "../source.ts";
import { trackHistory } from "./history.ts";
import { type MessageContext, readMessage, thoughtsIn } from "./messages.ts";
import { collectClues, type FolderClues, sessionFolder } from "./project.ts";

export function openReader(sink: SessionSink, file: string | null): SessionReader {
  const history = trackHistory();
  const header: Record<string, unknown> = {};
  const clues: FolderClues = { paths: new Set(), stated: undefined };
  let entries: number | undefined;
  /** A message is written again each time that it grows, so it waits until another one starts. */
  let growing: JsonObject | undefined;

  const delegatedBy = (agentId: unknown): DelegatedCall[] => {
    if (file === null || !isPlainId(agentId) || !isPlainId(header.sessionId)) return [];
    const records = sideRecords(join(dirname(file), header.sessionId, `${agentId}.jsonl`));
    return callsIn(records, (collector) => openReader(collector, null));
  };
  const context: MessageContext = { sink, tracker: new Map(), delegatedBy };

  const put = (message: JsonObject): void => {
    if (!history.has(message.id)) sink.omit("thinking", thoughtsIn(message));
    collectClues(message, clues);
    const { bodies, cutOff } = readMessage(message, context);
    const sourceRole = stringOf(message.type) ?? "untyped";
    const events = emitAll(sink, bodies, { sourceRole, timestamp: message.timestamp, sourceId: stringOf(message.id) });
    const isSummary = bodies.some((body) => body.kind === "compaction-summary");
    history.put({ id: message.id ?? Symbol(), events, cutOff, isSummary, undone: false });
  };

  const settle = (): void => {
    if (growing) put(growing);
    growing = undefined;
  };

  const readFields = (fields: JsonObject, replaces: boolean): void => {
    for (const key of ["sessionId", "projectHash", "directories"]) header[key] = fields[key] ?? header[key];
    if (!Array.isArray(fields.messages)) return;
    settle();
    const messages = objectsOf(fields.messages);
    // A new list holds known messages as the model now sees them, with their outputs masked.
    for (const message of messages) if (!replaces || !history.has(message.id)) put(message);
    const ids = new Set(messages.map((message) => message.id));
    if (replaces) history.remove((id) => typeof id !== "symbol" && !ids.has(id));
    else entries = messages.length;
  };

  return {
    read(record, line) {
      if (record.type !== undefined) {
        if (growing?.id !== record.id || record.id === undefined) settle();
        growing = record;
        return;
      }
      if ("$rewindTo" in record) {
        settle();
        if (!history.rewindTo(record.$rewindTo))
          sink.warn("A rewind to a message that is not in the file was ignored", `line ${line}`);
      } else if (isObject(record.$patch)) {
        settle();
        const removed = new Set([record.$patch.removeIds].flat());
        if (record.$patch.removeIds) history.remove((id) => removed.has(id));
      } else if (isObject(record.$set)) readFields(record.$set, true);
      else if ("sessionId" in record) readFields(record, false);
      else return sink.unknown("untyped entry");
      sink.omit("non-context");
    },
    finish() {
      settle();
      const kept = history.entries().filter((entry) => !entry.undone);
      const cutOff = kept.findLast((entry) => entry.cutOff !== undefined)?.cutOff ?? null;
      return {
        session: {
          agent: AGENT_IDS.gemini,
          id: stringOf(header.sessionId),
          cwd: sessionFolder(header, clues, file),
          branch: null,
          cutOff,
        },
        active: kept.flatMap((entry) => entry.events),
        rewound: history.entries().flatMap((entry) => (entry.undone ? entry.events : [])),
        ...(entries === undefined ? {} : { entries }),
      };
    },
  };
}
