// What is searched. A holder is a file or a folder; it holds sources; and a source's text is cut into passages.
import { statSync } from "node:fs";
import { fileStamp } from "../base/files.ts";
import type { Role } from "../schema/session.ts";

export type SourceKind = "session" | "packet" | "memory" | "decision";

export interface Holder {
  path: string;
  /** Changes whenever its sources may have. Null where nothing shows that, and it is listed at each search. */
  stamp: string | null;
  /** Null when it cannot be read just now. */
  list(): Promise<Listing[] | null>;
}

/** A source, as far as it is known without reading it. */
export interface Listing {
  kind: SourceKind;
  /** Its id within its holder. */
  name: string;
  /** A session's agent. */
  agent?: string;
  /** The folders that it belongs to. A session that moved has several. */
  folders: string[];
  /** In milliseconds, as are all times here. */
  modified: number;
  /** Changes with its content. */
  stamp: string;
}

/** What reading a source told of it. */
export interface About {
  agent?: string | undefined;
  /** Of a packet: its id, and that of its session. */
  packet?: string;
  session?: string | undefined;
  /** Where a packet came from, if not from here. */
  foreign?: string | undefined;
  /** The arguments of the command that opens a memory or a decision. */
  opens?: string[];
}

export interface Content {
  about: About;
  passages: Passage[];
  /** Left out unless they were asked for. */
  facts?: Facts | undefined;
}

/** What only a replay of a session's calls tells. */
export interface Facts {
  changes: Change[];
  /** The messages that show a check to have failed, though its call ended well. */
  hiddenFailures: number[];
}

/**
 * How much a match counts, by what the text is. People and agents say why; tools repeat whole files. `asking` is a
 * prompt that led to a search, and so holds the question. `repeated` quotes other sources, and is a last resort.
 */
export const VOICES = { speech: 1, summary: 0.7, call: 0.4, output: 0.3, file: 0.15, asking: 0.1, repeated: 0.05 };
export type Voice = keyof typeof VOICES;

/** A message, or a part of a long one. */
export interface Passage {
  /** The message's number, or 0 for text that is no message. */
  message: number;
  /** The number of a subagent's step behind that message, or 0. */
  step: number;
  /** Where in the message or the step it starts. */
  start: number;
  /** Who said it: the role of a plain message, else its kind, or `subagent`. */
  by: string;
  role: Role;
  voice: Voice;
  failed: boolean;
  time: number;
  text: string;
}

/** What one request did to one file. */
export interface Change {
  /** From the root of the worktree, where the file lies in it. */
  path: string;
  deleted: boolean;
  /** The last message that changed it, or null in a rewound turn. */
  index: number | null;
  time: number;
  request: { index: number; text: string; answers?: string | undefined } | null;
  commit: { sha: string | null; subject: string } | null;
}

/** Empty for a path that is not there. */
export function stampOf(path: string): string {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    return stats ? fileStamp(stats) : "";
  } catch {
    return "";
  }
}

/** A database's latest writes are in its log. Opening it makes an empty log, which changes nothing. */
export function databaseStamp(path: string): string | null {
  const [file, log] = [path, `${path}-wal`].map((each) => statSync(each, { throwIfNoEntry: false }));
  if (!file?.isFile()) return null;
  return `${file.ino} ${file.size} ${file.mtimeMs} ${log?.size ? `${log.size} ${log.mtimeMs}` : ""}`;
}
