// Some agents undo a turn by starting a new session from a copy of what came before it. The old one still has the turn.
import type { JsonObject } from "../../schema/json.ts";
import { type EventHandle, eventSink, type SessionSink } from "./reader.ts";

/** A session is followed back through this many undos. */
export const MAX_UNDOS = 50;

/** Records that a copy left behind. `after` is the id of the last message that it kept, or null if it kept none. */
export interface UndoneTurns {
  after: unknown;
  records: JsonObject[];
}

export interface UndoneReader {
  /** Emits what was undone after this message, so that its changes keep their place in time. */
  after(id: unknown): void;
  rewound: EventHandle[];
}

/** `open` gives a reader of one record, with a state of its own. Only calls and results are kept. */
export function undoneReader(
  undos: readonly UndoneTurns[],
  sink: SessionSink,
  open: (sink: SessionSink) => (record: JsonObject) => void,
): UndoneReader {
  const rewound: EventHandle[] = [];
  const waiting = new Set(undos);
  const callsOnly = eventSink((event) => event.tool && rewound.push(sink.emit(event)));
  const after = (id: unknown): void => {
    for (const undo of waiting) {
      if (undo.after !== id) continue;
      waiting.delete(undo);
      const read = open(callsOnly);
      for (const record of undo.records) {
        read(record);
        after(record.id);
      }
    }
  };
  return { after, rewound };
}
