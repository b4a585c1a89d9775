// Droid's log of messages. Only the fields named in this folder are copied, so reasoning cannot follow.
// A rewind starts a new session, so every message in a file stands, and the undone ones are in its parent.
import { type JsonObject, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import { emitUnreported } from "../reading/delegation.ts";
import { emitAll, type Stamp } from "../reading/events.ts";
import type { EventHandle, SessionReader, SessionSink } from "../reading/reader.ts";
import { repeatTest } from "../reading/repeats.ts";
import { type UndoneReader, undoneReader } from "../reading/undone.ts";
import { trackCalls } from "./calls.ts";
import { openMessages } from "./messages.ts";
import { recordsBefore, siblingFile, undoneBefore } from "./relatives.ts";
import { trackSubagents } from "./subagents.ts";

export function openReader(sink: SessionSink, file: string | null): SessionReader {
  const active: EventHandle[] = [];
  const isRepeat = repeatTest(sink);
  const callers = new Set<unknown>();
  const subagents = trackSubagents(file, callers, openReader);
  const readMessage = openMessages(sink, trackCalls(sink, subagents));
  let header: JsonObject = {};
  let isAtStart = true;
  let cutOff: CutOff | null = null;

  let undone: UndoneReader | undefined;

  const openUndone = (into: SessionSink): ((record: JsonObject) => void) => {
    const read = openMessages(into, trackCalls(into, trackSubagents(null, callers, openReader)));
    return (record) => emitAll(into, read(record).bodies, stampOf(record));
  };

  const add = (record: JsonObject, line: number): void => {
    if (isRepeat(record.id, line)) return;
    const message = readMessage(record);
    active.push(...emitAll(sink, message.bodies, stampOf(record)));
    undone?.after(record.id);
    if (message.cutOff !== undefined) cutOff = message.cutOff;
  };

  const inherit = (first: JsonObject, line: number): void => {
    if (first.type !== "compaction_state" || !header.parent) return;
    if (file === null || siblingFile(file, header.parent) === null)
      sink.warn("The session that this one was compacted from is not beside it, so only its summary is here");
    else for (const record of recordsBefore(header, first, file)) add(record, line);
  };

  return {
    read(record, line) {
      if (record.type === "session_start") {
        header = { id: record.id, cwd: record.cwd, parent: record.parent, ...header };
        callers.add(record.id).add(record.parent);
        if (file !== null) undone ??= undoneReader(undoneBefore(record, file), sink, openUndone);
        undone?.after(null);
        return sink.omit("non-context");
      }
      if (isAtStart) inherit(record, line);
      isAtStart = false;
      add(record, line);
    },
    finish: () => ({
      session: { id: stringOf(header.id), cwd: stringOf(header.cwd), branch: null, cutOff },
      active: active.concat(emitUnreported(sink, subagents.unclaimed())),
      rewound: undone?.rewound ?? [],
    }),
  };
}

function stampOf({ type, timestamp, id }: JsonObject): Stamp {
  return { sourceRole: stringOf(type) ?? "untyped", timestamp, sourceId: stringOf(id) };
}
