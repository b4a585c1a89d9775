import type { Entity, Message } from "../model/payload.ts";

/** More than any budget holds, so that a long conversation is not read to its start for nothing. */
const MOST_FOUND = 2000;
const LONGEST = 200;

/** A run of the characters of paths, versions and URLs, or a name in backticks. */
const CANDIDATE = /`[A-Za-z_$][\w$]{2,60}(?:\(\))?`|[\w\u00c0-\u052f@~./\\:+%=?&#-]{3,}/g;
const HAS_SEPARATOR = /[./\\]/;
const TRAILING_PUNCTUATION = /[.:?&#=+-]+$/;

const KINDS: readonly [type: string, shape: RegExp][] = [
  ["url", /^https?:\/\/./],
  ["version", /^(?:@?[\w./-]+@)?[v~]?\d+(?:\.(?:\d+|x)){1,3}(?:[-+][\w.]+)?$/],
  ["path", /^[^@]*[^@.]{2}\.[a-z][a-z\d]{0,9}(?::\d+){0,2}$/],
  ["path", /^(?:[.~]{0,2}\/|[A-Za-z]:\\|\.[a-z]{3}|@[\w-]+\/)[\w.]|\w[/\\][^/\\]+[/\\]|\w[/\\].*\.[a-z]/],
  ["path", /^(?:src|lib|app|tests?|docs|packages|scripts)\/\w/],
];

/** The paths, versions, URLs and code names of a conversation: the user's, then the agent's, then tools', newest first. */
export function entitiesOf(messages: readonly Pick<Message, "role" | "content">[]): Entity[] {
  const seen = new Set<string>();
  const entities: Entity[] = [];
  for (const role of ["user", "assistant", "system", "tool"]) {
    for (const message of messages.toReversed()) {
      if (message.role !== role) continue;
      for (const word of message.content.match(CANDIDATE) ?? []) {
        const isSymbol = word.startsWith("`");
        if (word.length > LONGEST || !(isSymbol || HAS_SEPARATOR.test(word))) continue;
        const name = isSymbol ? word.slice(1, -1) : word.replace(TRAILING_PUNCTUATION, "");
        if (seen.has(name)) continue;
        seen.add(name);
        const type = isSymbol ? "symbol" : HAS_SEPARATOR.test(name) ? kindOf(name) : undefined;
        if (type && entities.push({ name, type, value: name, resolved: true }) >= MOST_FOUND) return entities;
      }
    }
  }
  return entities;
}

function kindOf(word: string): string | undefined {
  return KINDS.find(([, shape]) => shape.test(word))?.[0];
}
