// Gemini's log edits one list of messages. A compression removes earlier ones from it, and those stay as evidence.
import type { CutOff } from "../../schema/session.ts";
import type { EventHandle } from "../source.ts";

export interface Entry {
  id: unknown;
  events: EventHandle[];
  cutOff: CutOff | null | undefined;
  isSummary: boolean;
  undone: boolean;
}

export interface History {
  /** A message that is written again keeps its first place and takes its last content. */
  put(entry: Entry): void;
  has(id: unknown): boolean;
  /** Undoes a message and all later ones, and says whether the id was known. */
  rewindTo(id: unknown): boolean;
  /** Takes messages off Gemini's list. */
  remove(isRemoved: (id: unknown) => boolean): void;
  entries(): Entry[];
}

export function trackHistory(): History {
  const all: Entry[] = [];
  /** Gemini's own list. */
  let live: Entry[] = [];
  const byId = new Map<unknown, Entry>();
  /** The summary that was added last, until the messages that it replaces are removed. */
  let summary: Entry | undefined;

  const drop = (entries: readonly Entry[], undone: boolean): void => {
    for (const entry of entries) {
      entry.undone = undone;
      byId.delete(entry.id);
    }
  };

  return {
    put(entry) {
      const known = byId.get(entry.id);
      if (known) return void Object.assign(known, entry);
      byId.set(entry.id, entry);
      all.push(entry);
      live.push(entry);
      if (entry.isSummary) summary = entry;
    },
    has: (id) => byId.has(id),
    rewindTo(id) {
      const entry = byId.get(id);
      if (entry) drop(live.splice(live.lastIndexOf(entry)), true);
      return entry !== undefined;
    },
    remove(isRemoved) {
      const removed = live.filter((entry) => isRemoved(entry.id));
      if (removed.length === 0) return;
      // After the summary come new copies of the latest messages, which are all here already.
      if (summary) for (const copy of all.slice(all.lastIndexOf(summary) + 1)) copy.events = [];
      drop(removed, !summary);
      live = live.filter((entry) => !isRemoved(entry.id));
      summary = undefined;
    },
    entries: () => all,
  };
}
