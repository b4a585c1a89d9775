// What Node hands to the page's script, as JSON inside the page.
import type { PacketMessage } from "../schema/packet.ts";
import type { FileFact } from "../schema/work-facts.ts";

export const DATA_ELEMENT = "packet";
export const SESSION_ELEMENT = "session";

export interface PageMessage extends Pick<PacketMessage, "index" | "role" | "kind" | "timestamp" | "content" | "tool"> {
  /** Set on a message that was too long for the page. `content` is then its start. */
  cut?: { missing: number; tail: string };
  /** Set on a call that ran a script. `content` is then the commands or the patch in it. */
  script?: string;
  /** Set on a call that is known to have failed, even where a pipe hid the exit code. */
  failed?: true;
  /** The files that this call changed. `named` is how a patch of several files spells one. */
  changed?: { path: string; named?: string }[];
  request?: Request;
}

/** A prompt in short, with what it needs to make sense. */
export interface Request {
  text: string;
  /** The agent's question or proposal just before it. */
  answers?: Said;
  /** For a prompt such as "go on": the last one that said more. */
  follows?: Said;
}

export interface Said {
  index: number;
  text: string;
}

/** A commit, a tag or something that was published. */
export interface Milestone extends Said {
  kind: string;
}

export interface PageFile extends Omit<FileFact, "evidence"> {
  /** It was edited, but the facts do not count it as changed. */
  unlisted?: true;
}

export interface PageData {
  packetId: string;
  files: PageFile[];
  filesOmitted: number;
  /** The session does not tell how some edits ended. */
  unconfirmedEdits: boolean;
  milestones: Milestone[];
  messages: PageMessage[];
}
