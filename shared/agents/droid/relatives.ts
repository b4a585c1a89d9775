// Other files that belong to a session: those that it was compacted or rewound from, and those of its subagents.
import { existsSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { type JsonObject, stringOf } from "../../schema/json.ts";
import { sideRecords } from "../reading/records.ts";
import { isPlainId, pathsIn } from "../reading/side-files.ts";
import { MAX_UNDOS, type UndoneTurns } from "../reading/undone.ts";

export function siblingFile(file: string, id: unknown): string | null {
  const path = isPlainId(id) && join(dirname(file), `${id}.jsonl`);
  return path && existsSync(path) ? path : null;
}

/**
 * A compaction by hand starts a new file, which opens with the summary. This gives what came before that record.
 * A fork or a rewind also names a parent, but copies what it keeps.
 */
export function* recordsBefore(header: JsonObject, first: JsonObject, file: string): Generator<JsonObject> {
  const ancestors = new Map<string, string>();
  for (let start = [header, first]; start[1]?.type === "compaction_state"; ) {
    const parent = siblingFile(file, start[0]?.parent);
    if (parent === null || parent === file || ancestors.has(parent)) break;
    ancestors.set(parent, stringOf(start[1].timestamp) ?? "");
    start = opening(parent);
  }
  for (const [parent, until] of [...ancestors].reverse()) {
    for (const record of sideRecords(parent)) {
      // The old session may have been carried on as well. A fork's summary is a copy of its parent's.
      const isLater = (stringOf(record.timestamp) ?? "") >= until;
      if (isLater) break;
      if (record.type !== "session_start") yield record;
    }
  }
}

/**
 * A rewind names its parent and the last message that it copied. What the parent did from there until the copy was made
 * is undone. The oldest comes first.
 */
export function undoneBefore(header: JsonObject, file: string): UndoneTurns[] {
  const undos: UndoneTurns[] = [];
  const seen = new Set([file]);
  for (let [child, start] = [file, header]; start.forkedAtMessageId !== undefined && undos.length < MAX_UNDOS; ) {
    const parent = siblingFile(file, start.parent);
    if (parent === null || seen.has(parent)) break;
    const after = start.forkedAtMessageId;
    const [parentStart = {}, ...records] = sideRecords(parent);
    const from = records.findIndex(({ id }) => id === after) + 1;
    if (from === 0 && after !== null) break;
    const until = copiedBy(child, new Set(records.map(({ id }) => id)));
    const isEarlier = ({ timestamp }: JsonObject): boolean => Date.parse(stringOf(timestamp) ?? "") < until;
    undos.unshift({ after, records: records.slice(from).filter(isEarlier) });
    seen.add(parent);
    [child, start] = [parent, parentStart];
  }
  return undos;
}

/** When a copy had been made: by its first message of its own, or by its file's date, whichever is earlier. */
function copiedBy(file: string, copied: ReadonlySet<unknown>): number {
  const { birthtimeMs, mtimeMs } = statSync(file);
  const made = birthtimeMs || mtimeMs;
  for (const { type, id, timestamp } of sideRecords(file)) {
    if (type === "message" && !copied.has(id)) return Math.min(made, Date.parse(stringOf(timestamp) ?? "") || made);
  }
  return made;
}

export function* withInherited(records: Iterable<JsonObject>, file: string): Generator<JsonObject> {
  let previous: JsonObject | undefined;
  for (const record of records) {
    if (previous?.type === "session_start") yield* recordsBefore(previous, record, file);
    yield record;
    previous = record;
  }
}

/** The files beside a session that its subagents wrote, by the call that started each. */
export function subagentFiles(file: string, sessionIds: ReadonlySet<unknown>): Map<unknown, string> {
  const found = new Map<unknown, string>();
  for (const path of pathsIn(dirname(file)).filter((name) => name.endsWith(".jsonl"))) {
    const [header] = sideRecords(path);
    if (header?.callingSessionId && sessionIds.has(header.callingSessionId)) found.set(header.callingToolUseId, path);
  }
  return found;
}

function opening(file: string): JsonObject[] {
  const [header, first] = sideRecords(file);
  return header && first ? [header, first] : [];
}
