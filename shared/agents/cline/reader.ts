// Cline's `ID.messages.json`, beside which lie the session's manifest, its latest summary and its subagents' messages.
// Before version 3 of its CLI it kept a task as a bare list of messages, and such a task may have been carried over.
import { basename, dirname, join } from "node:path";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import { callsIn, emitUnreported, inTimeOrder, type TimedCall, takeUntil } from "../reading/delegation.ts";
import { type EventBody, emitAll, type Stamp, summaryEvent } from "../reading/events.ts";
import type { ActiveHistory, SessionReader, SessionSink } from "../reading/reader.ts";
import { isPlainId, jsonFile, namesIn } from "../reading/side-files.ts";
import { MAX_UNDOS, type UndoneTurns, undoneReader } from "../reading/undone.ts";
import { messageEvents, summaryOf } from "./messages.ts";
import { carriedOver, taskCutOff, taskFolder, taskId } from "./task.ts";
import { taskMessageReader } from "./task-messages.ts";
import { clineTools, isCancel } from "./tools.ts";

const ENDING = ".messages.json";
const KNOWN_VERSION = 1;
const FOLDER_IN_SYSTEM_PROMPT = /^\d\. Working Directory: (.{1,4096})$/m;

interface Neighbours {
  manifest: JsonObject;
  compaction: JsonObject;
  delegated: TimedCall[];
  undos: UndoneTurns[];
}

export function openReader(sink: SessionSink, file: string | null): SessionReader {
  let history: ActiveHistory | undefined;
  return {
    read(document) {
      // A listing reads the start of a document, and then, if that held no prompt, the whole.
      history = document.list
        ? readTask(objectsOf(document.list), file, sink)
        : readDocument(document, neighboursOf(file, document), sink);
    },
    finish: () => history ?? readDocument({}, neighboursOf(null, {}), sink),
  };
}

function readTask(messages: readonly JsonObject[], file: string | null, sink: SessionSink): ActiveHistory {
  const eventsOf = taskMessageReader(sink);
  return {
    session: { id: taskId(file), cwd: taskFolder(messages), branch: null, cutOff: taskCutOff(file, messages) },
    active: messages.flatMap((message) => emitAll(sink, eventsOf(message), stampOf(message))),
    rewound: [],
    entries: messages.length,
  };
}

function readDocument(document: JsonObject, neighbours: Neighbours, sink: SessionSink): ActiveHistory {
  const { manifest, compaction, delegated, undos } = neighbours;
  if (Number(document.version) > KNOWN_VERSION) sink.unknown("newer version of the file");
  const listed = objectsOf(document.messages);
  const messages = [...new Map(listed.map((message) => [message.id ?? message, message])).values()];
  if (messages.length < listed.length) sink.warn("Repeated entries, each kept once");
  const stated = FOLDER_IN_SYSTEM_PROMPT.exec(stringOf(document.system_prompt) ?? "")?.[1];
  const session: ActiveHistory["session"] = {
    id: stringOf(document.sessionId),
    cwd: stringOf(manifest.cwd ?? stated),
    branch: stringOf(objectOf(objectOf(manifest.metadata).git).branch),
    cutOff: null,
  };
  const undone = undoneReader(undos, sink, (into) => {
    const own = clineTools();
    return (message) => emitAll(into, messageEvents(message, own, into), stampOf(message));
  });
  undone.after(null);
  const history: ActiveHistory = { session, active: [], rewound: undone.rewound, entries: listed.length };
  const tools = clineTools();
  const [earlier, earlierEvents] = [carriedOver(messages), taskMessageReader(sink)];
  const summaries = objectsOf(compaction.messages).flatMap((message) => summaryOf(message) ?? []);

  for (const [position, message] of messages.entries()) {
    const stamp = stampOf(message);
    const bodies = position < earlier ? earlierEvents(message) : messageEvents(message, tools, sink);
    for (const { tool } of bodies) {
      if (tool?.outcome && tool.action?.type === "subagent") tool.delegated = takeUntil(delegated, stamp.timestamp);
    }
    session.cutOff = cutOffAfter(message, bodies, session.cutOff);
    if (position + 1 === compaction.source_message_count) bodies.push(...summaries.map(summaryEvent));
    history.active.push(...emitAll(sink, bodies, stamp));
    undone.after(message.id);
  }
  if (manifest.status === "cancelled" && messages.at(-1)?.role === "user") {
    session.cutOff ??= { reason: "aborted", detail: null };
  }
  history.active.push(...emitUnreported(sink, delegated));
  return history;
}

function stampOf({ id, role, ts }: JsonObject): Stamp {
  const timestamp = (typeof ts === "number" && new Date(ts).toJSON()) || ts;
  return { sourceRole: stringOf(role) ?? "roleless", timestamp, sourceId: stringOf(id) };
}

function cutOffAfter(message: JsonObject, bodies: readonly EventBody[], before: CutOff | null): CutOff | null {
  if (objectOf(message.metadata).displayRole === "error")
    return { reason: "error", detail: bodies[0]?.content ?? null };
  if (bodies.some(isCancel)) return { reason: "aborted", detail: null };
  return bodies.some(({ role }) => role === "user" || role === "assistant") ? null : before;
}

/** Only a file that still has its session's name is known to lie in that session's folder. */
function neighboursOf(file: string | null, { sessionId, messages }: JsonObject): Neighbours {
  if (file === null || basename(file) !== `${stringOf(sessionId)}${ENDING}`) {
    return { manifest: {}, compaction: {}, delegated: [], undos: [] };
  }
  const stem = file.slice(0, -ENDING.length);
  const subagents = namesIn(dirname(file))
    .filter((name) => name.endsWith(ENDING) && name !== basename(file))
    .map((name) => jsonFile(join(dirname(file), name)))
    .filter((other) => stringOf(other.sessionId)?.startsWith(`${stringOf(sessionId)}__`));
  const manifest = jsonFile(`${stem}.json`);
  return {
    manifest,
    undos: undoneBefore(manifest, objectsOf(messages), dirname(dirname(file))),
    compaction: jsonFile(`${stem}.compaction.json`),
    delegated: inTimeOrder(subagents.flatMap((subagent) => callsIn([subagent], openReader))),
  };
}

/** An undo that went through Cline's hub names the session that it copied. The oldest comes first. */
function undoneBefore(manifest: JsonObject, messages: JsonObject[], sessions: string, room = MAX_UNDOS): UndoneTurns[] {
  const { restoredFromSessionId: id } = objectOf(manifest.metadata);
  if (!isPlainId(id) || room === 0) return [];
  const stem = join(sessions, id, id);
  const records = objectsOf(jsonFile(`${stem}${ENDING}`).messages);
  const copied = new Set(messages.map((message) => message.id));
  const from = records.findIndex((record) => !copied.has(record.id));
  if (from === -1) return [];
  // The old session may have been carried on as well.
  const until = Date.parse(stringOf(manifest.started_at) ?? "");
  const undo = {
    after: records[from - 1]?.id ?? null,
    records: records.slice(from).filter(({ ts }) => !(Number(ts) > until)),
  };
  return [...undoneBefore(jsonFile(`${stem}.json`), records, sessions, room - 1), undo];
}
