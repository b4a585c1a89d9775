// What the last offer read of the packets and the recent sessions, so that the next one need not. It holds no text.
import { readFileSync, writeFileSync } from "node:fs";
import type { FoundSession } from "../../agents/discovery/list-sessions.ts";
import { OWNER_ONLY_FILE } from "../../base/files.ts";
import { whereWritable } from "../../base/kept.ts";
import { makeStateFolder, statePath } from "../places.ts";

export interface Saying {
  terms: number[];
  time: string | null | undefined;
  /** Of its message's number and the session's first words, which a copy of the session has too. */
  place: number;
}

export interface HeardSession {
  /** The id of the packet that it was read from, or the time of the session's last activity. */
  version: string;
  /** The session's size, where it was read from that. */
  bytes?: number;
  sayings: Saying[];
}

export interface PacketNote {
  file: string;
  id: string;
  /** Its session's id, or else its own. */
  session: string;
  generatedAt: string;
}

export interface Heard {
  /** By the stamp of its file. Null for one that is not the user's own. */
  packets: Map<string, PacketNote | null>;
  sessions: Map<string, HeardSession>;
  /** The project's sessions, without their prompts, as they were at that time. */
  listing: { at: number; found: FoundSession[] };
}

/** Raise the number with any change to the terms or to the layout. */
const FILE = "heard-1";

/** A file that is missing or damaged holds nothing. */
export function readHeard(workspace: string): Heard {
  try {
    const { packets, sessions, listing } = JSON.parse(readFileSync(statePath(workspace, FILE), "utf8"));
    const heard: Heard = { packets: new Map(packets), sessions: new Map(sessions), listing };
    const isWhole = ({ sayings }: HeardSession): boolean => sayings.every(({ terms }) => Array.isArray(terms));
    if (Array.isArray(listing.found) && [...heard.sessions.values()].every(isWhole)) return heard;
  } catch {
    // Each is read again.
  }
  return { packets: new Map(), sessions: new Map(), listing: { at: 0, found: [] } };
}

export function writeHeard(workspace: string, { packets, sessions, listing }: Heard): void {
  whereWritable(() => {
    makeStateFolder(workspace);
    const text = JSON.stringify({ packets: [...packets], sessions: [...sessions], listing });
    writeFileSync(statePath(workspace, FILE), text, { mode: OWNER_ONLY_FILE });
  });
}
