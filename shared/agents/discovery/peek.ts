// Reads a session file only as far as its first prompt, with the reader that would export it.
import { closeSync, constants, fstatSync, openSync, readSync } from "node:fs";
import { type JsonObject, objectOf, parseJson, stringOf } from "../../schema/json.ts";
import { startsWithMarker } from "../../schema/marker.ts";
import type { SessionEvent } from "../../schema/session.ts";
import type { SessionFile, SessionSearch, StoredSession } from "../agent.ts";
import { eventSink, type OpenReader } from "../reading/reader.ts";
import { parsedLines } from "../reading/records.ts";
import { unpacked } from "../reading/zstd.ts";
import { lastActivity, lastBytes, type OpenFile } from "./ending.ts";

const FIRST_READ_BYTES = 16 << 10;
const LARGEST_READ_BYTES = 1 << 20;
const MOST_BYTES = 64 << 20;
/** A session's folder, and whether it is a subagent's, are looked for within these. */
const OPENING_BYTES = 4096;
const FIRST_FOLDER = /"cwd": ?("(?:[^"\\]|\\.){1,2000}")/;
/** How a pretty-printed document closes each of its messages. */
const MESSAGE_END = "\n    }";

/** Undefined for a file that is not wanted, cannot be read, or has no prompt. */
export function peek(candidate: SessionFile, open: OpenReader, search: SessionSearch): StoredSession | undefined {
  const { file } = candidate;
  let fd: number | undefined;
  try {
    fd = openSync(file, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(fd);
    if (!stats.isFile()) return undefined;
    if (candidate.indexed && candidate.id) {
      const { id, cwd = null, indexed } = candidate;
      const modified = new Date(Math.min(indexed.time, Date.now())).toISOString();
      return { id, file, cwd, modified, bytes: stats.size, prompt: indexed.prompt };
    }
    const chunks = file.endsWith(".zst") ? unpacked(growingChunks(fd)) : growingChunks(fd);
    const first = chunks.next().value ?? Buffer.alloc(0);
    const opening = first.toString("utf8", 0, OPENING_BYTES);
    if (search.id === "" && candidate.subagent?.test(opening)) return undefined;
    if (candidate.isOwn?.(opening) === false) return undefined;
    const opened = { file, fd, size: stats.size };
    // Most files are of other projects, and their first bytes show that with no parsing.
    const noted = candidate.cwd ?? candidate.notedFolder?.();
    const stated = noted ?? stringOf(parseJson(FIRST_FOLDER.exec(opening)?.[1] ?? "null"));
    const folder = presentFolder(stated, candidate, opened, search);
    if (folder !== null && !search.inFolder(folder)) return undefined;

    const records = file.endsWith(".json") ? documentStart(first, chunks) : recordsOf(first, chunks);
    const start = readToFirstPrompt(candidate.withInherited?.(records) ?? records, open);
    const id = candidate.id ?? start.id;
    if (start.prompt === undefined || !id) return undefined;
    const recorded = noted ?? start.cwd;
    const cwd = recorded === stated ? folder : presentFolder(recorded, candidate, opened, search);
    // A clock that ran ahead must not keep a session at the top.
    const time = Math.min(lastActivity(opened, open, candidate.timeField) ?? stats.mtimeMs, stats.mtimeMs);
    return { id, file, cwd, modified: new Date(time).toISOString(), bytes: stats.size, prompt: start.prompt };
  } catch {
    return undefined;
  } finally {
    if (fd !== undefined) closeSync(fd);
  }
}

function presentFolder(
  first: string | null,
  candidate: SessionFile,
  opened: OpenFile,
  search: SessionSearch,
): string | null {
  if (first === null || !candidate.folders) return first;
  const folders = candidate.folders(opened.file, first, lastBytes(opened));
  return folders.find(search.inFolder) ?? folders[0] ?? first;
}

interface SessionStart {
  id: string | null;
  cwd: string | null;
  prompt: string | undefined;
}

export function readToFirstPrompt(records: Iterable<JsonObject>, open: OpenReader): SessionStart {
  let prompt: string | undefined;
  const notePrompt = ({ role, kind, content }: SessionEvent): void => {
    const isSeed = kind === "custom-message" && startsWithMarker(content);
    if ((role === "user" && content.trim() !== "") || isSeed) prompt ??= content;
  };
  const reader = open(eventSink(notePrompt), null);
  for (const record of records) {
    reader.read(record, 0);
    if (prompt !== undefined) break;
  }
  const { id, cwd } = reader.finish().session;
  return { id, cwd, prompt };
}

function* growingChunks(fd: number): Generator<Buffer, void> {
  for (let size = FIRST_READ_BYTES, total = 0; total < MOST_BYTES; size = Math.min(size * 2, LARGEST_READ_BYTES)) {
    const buffer = Buffer.allocUnsafe(size);
    const length = readSync(fd, buffer);
    if (length === 0) return;
    total += length;
    yield buffer.subarray(0, length);
  }
}

function* recordsOf(first: Buffer, rest: Iterable<Buffer>): Generator<JsonObject> {
  const chunks = (function* () {
    yield first;
    yield* rest;
  })();
  for (const { records } of parsedLines(chunks)) yield* records;
}

/** The messages that are whole in the first chunk, and only if those hold no prompt, the whole document. */
function* documentStart(first: Buffer, rest: Iterable<Buffer>): Generator<JsonObject> {
  const start = first.toString().trimStart();
  yield objectOf(parseJson(`${start.slice(0, start.lastIndexOf(MESSAGE_END))}}]}`));
  const whole = Buffer.concat([first, ...rest]).toString();
  yield objectOf(parseJson(whole.trimStart()));
}
