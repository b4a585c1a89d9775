// Codex CLI rollouts, in the bare, envelope and paginated layouts. Only the fields named in this folder are copied.

import { isObject, type JsonObject, objectOf, stringOf } from "../../schema/json.ts";
import { valueText } from "../../schema/tool-text.ts";
import { ended } from "../reading/actions.ts";
import { callsIn, emitUnreported, type TimedCall, takeUntil } from "../reading/delegation.ts";
import { type EventBody, emitAll } from "../reading/events.ts";
import type { SessionReader, SessionSink } from "../reading/reader.ts";
import { trackCalls } from "./calls.ts";
import { readEvent, readItem } from "./messages.ts";
import { baseRecords, MOST_NESTED_THREADS, rolloutFinder, rolloutRecords } from "./rollouts.ts";
import { type Thread, trackTurns } from "./thread.ts";

export function openReader(sink: SessionSink, file: string | null): SessionReader {
  return openThread(sink, { findRollout: rolloutFinder(file), depth: 0, parentFolder: null });
}

interface Family {
  findRollout(id: unknown): string | undefined;
  /** 0 for the session itself, and more for its subagents. */
  depth: number;
  parentFolder: string | null;
}

function openThread(sink: SessionSink, { findRollout, depth, parentFolder }: Family): SessionReader {
  const folders: Thread["folders"] = { home: parentFolder, current: null };
  const subagents: TimedCall[][] = [];
  let header: JsonObject | undefined;
  let record: JsonObject = {};
  let bases = 0;

  const thread: Thread = {
    sink,
    folders,
    calls: trackCalls(folders),
    turns: trackTurns(),
    cutOff: null,
    goal: null,
    emit(bodies: EventBody[], sourceRole) {
      const item = isObject(record.payload) ? record.payload : record;
      return emitAll(sink, bodies, { sourceRole, timestamp: record.timestamp, sourceId: stringOf(item.id) });
    },
    enter(folder) {
      folders.current = stringOf(folder) ?? folders.current;
      folders.home ??= folders.current;
    },
    adopt(id) {
      const path = depth < MOST_NESTED_THREADS ? findRollout(id) : undefined;
      if (path === undefined) return;
      const family = { findRollout, depth: depth + 1, parentFolder: folders.home };
      const calls = callsIn(rolloutRecords(path), (collector) => openThread(collector, family));
      // A forked subagent starts with a copy of its parent's history.
      subagents.push(calls.filter((call) => !thread.calls.has(call.callId)));
    },
    report(event) {
      const delegated = subagents.flatMap((calls) => takeUntil(calls, record.timestamp));
      if (delegated.length === 0) return;
      event.tool ??= { name: "subagent", callId: null, action: { type: "subagent" }, outcome: ended("ok") };
      event.tool.delegated = delegated;
    },
  };

  const readBase = (base: JsonObject): void => {
    const path = bases++ < MOST_NESTED_THREADS ? findRollout(base.thread_id) : undefined;
    if (path === undefined) {
      sink.warn(
        "The session continues another rollout that was not found, so its start is missing",
        stringOf(base.thread_id) ?? "unnamed",
      );
      return;
    }
    for (const earlier of baseRecords(path, base)) read(earlier);
  };

  const isRepeat = repeatTest();
  const read = (next: JsonObject, line?: number): void => {
    if (isRepeat(next)) {
      sink.warn("Repeated entries, each kept once", line ? `line ${line}` : undefined);
      return;
    }
    record = next;
    const { type, payload } = next;
    const item = isObject(payload) ? payload : next;
    if (type === "session_meta" || (type === undefined && "id" in next)) {
      // A fork repeats its parent's header after its own.
      if (!header) thread.enter(item.cwd);
      const isOwn = !header || line === undefined;
      header ??= item;
      sink.omit("non-context");
      if (isOwn && isObject(item.history_base) && depth === 0) readBase(item.history_base);
    } else if (type === "event_msg") readEvent(item, thread);
    else if (type === "turn_context") {
      thread.enter(item.cwd);
      sink.omit("non-context");
    } else if (type === "response_item" || item === next) {
      readItem(item, objectOf(next.metadata), thread);
    } else readItem({ ...item, type }, {}, thread);
  };

  return {
    read,
    finish() {
      const { active, rewound } = thread.turns.history();
      return {
        session: {
          id: stringOf(header?.id),
          cwd: folders.home,
          branch: stringOf(objectOf(header?.git).branch),
          cutOff: thread.cutOff ?? (thread.isMidTurn ? { reason: "unfinished", detail: null } : null),
        },
        active: active.concat(emitUnreported(sink, subagents.flat())),
        rewound,
      };
    },
  };
}

/**
 * Tells a record that was written twice: next to itself, under the same id, or after a second copy of the header.
 * People repeat themselves, and a fork stamps its whole copied history with one time, so equal text proves nothing.
 */
function repeatTest(): (record: JsonObject) => boolean {
  const ids = new Set<string>();
  let previous: JsonObject = {};
  let latest = "";
  let replayedUntil = "";
  return (record) => {
    const { type, payload } = record;
    const time = stringOf(record.timestamp) ?? "";
    const item = payload === undefined ? record : objectOf(payload);
    const id = type === "session_meta" || item.type === "message" ? stringOf(item.id) : null;
    const isKnown = id !== null && ids.has(`${id} ${time}`);
    if (id !== null) ids.add(`${id} ${time}`);
    if (isKnown && type === "session_meta" && latest > time) replayedUntil = latest;
    const isNextToItself =
      time !== "" &&
      time === previous.timestamp &&
      item.type === objectOf(previous.payload).type &&
      valueText(record) === valueText(previous);
    previous = record;
    if (time > latest && /^20\d\d-/.test(time)) latest = time;
    return isKnown || isNextToItself || (time !== "" && time <= replayedUntil);
  };
}
