// Searches are for plain text, never a pattern, so that none can hang.

import { isAbsolute, posix } from "node:path";
import { HandoffError, INVALID_INPUT } from "../../base/errors.ts";
import { isWithin, portablePath } from "../../base/workspace.ts";
import type { AnyPacketHead, PacketMessage } from "../../schema/packet.ts";
import type { Role } from "../../schema/session.ts";
import { escapeRegExp } from "../../text/tokenize.ts";
import { isVersion2Failure } from "../read/version-2-messages.ts";

const SEARCH_LIMIT = 500;

type WithFacts = Pick<AnyPacketHead, "facts">;

export interface Filters {
  grep?: string | undefined;
  file?: string | undefined;
  role?: Role | undefined;
  errors?: boolean | undefined;
}

/** Where in the message the match is, or null. `call` is the call that a result answers. */
export type Matcher = (message: PacketMessage, call: PacketMessage | undefined) => number | null;

/** Null when no filter is set. A message has to pass all that are. */
export function matcherFor(workspace: string, head: WithFacts, { grep, file, role, errors }: Filters): Matcher | null {
  if (!grep && !file && !role && !errors) return null;
  if (Math.max(grep?.length ?? 0, file?.length ?? 0) > SEARCH_LIMIT) {
    throw new HandoffError(`A search takes at most ${SEARCH_LIMIT} characters. Give a part of it.`, INVALID_INPUT);
  }
  const text = grep && folded(grep);
  const path = file && pathPattern(workspace, head, file);
  const hasFailed = failuresIn(head);
  return (message, call) => {
    if (role && message.role !== role) return null;
    if (errors && !hasFailed(message)) return null;
    const callNamesFile = path && call && path.test(call.content.normalize());
    const fileAt = path && !callNamesFile ? message.content.normalize().search(path) : 0;
    if (fileAt === -1) return null;
    // A failure says most at its end.
    if (!text) return fileAt || (errors ? message.content.length : 0);
    const textAt = folded(message.content).indexOf(text);
    return textAt === -1 ? null : textAt;
  };
}

function folded(text: string): string {
  return text.normalize().toLowerCase();
}

function failuresIn({ facts }: WithFacts): (message: PacketMessage) => boolean {
  // A pipe can hide a failure from the tool, though not from the facts.
  const known = [...(facts?.errors ?? []), ...(facts?.checks.filter(({ outcome }) => outcome === "failed") ?? [])];
  const cited = new Set(known.filter(({ packet }) => !packet).map(({ evidence }) => evidence));
  return (message) =>
    message.tool ? message.tool.is_error === true || cited.has(message.index) : isVersion2Failure(message);
}

/** The path as a whole name: `a.ts` is in `src/a.ts`, but not in `data.ts` or `a.tsx`. */
function pathPattern(workspace: string, { facts }: WithFacts, file: string): RegExp {
  const inside = isAbsolute(file) && isWithin(workspace, file) ? portablePath(workspace, file) : file;
  const path = posix.normalize(inside.normalize().replaceAll("\\", "/"));
  const folder = `${facts?.session_folder}/`;
  const steps = (path.startsWith(folder) ? path.slice(folder.length) : path).split("/").filter(Boolean);
  const literal = steps.map(escapeRegExp).join("[\\\\/]{1,2}");
  return new RegExp(`(?<![\\w.-])${literal}(?![\\w-]|\\.\\w)`);
}
