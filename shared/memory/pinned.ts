// Pinned memories reach every session, whatever it is about. Each costs tokens in all of them, so they share one budget.
import { HandoffError } from "../base/errors.ts";
import { MEMORY_NOTES_TAG } from "../schema/marker.ts";
import { count, grouped } from "../text/plural.ts";
import { itemBody } from "./item.ts";
import { byAge, type Memory } from "./record.ts";
import { loadMemorySettings } from "./settings.ts";
import { memoriesOf, openStore, type Store } from "./store.ts";
import { currentTrust, isTrusted, readTrust, type Trust } from "./trust.ts";

export interface Pins {
  /** Oldest first. */
  given: Memory[];
  /** A pull or an edit by hand can pin more than there is room for. These count as ordinary memories. */
  leftOut: Memory[];
}

/** The characters of all pinned memories, as the list that an agent is given. Half of the smallest briefing. */
const PINNED_LIMIT = 2000;
const OPENING =
  "Rules pinned in this project. They hold in every session, over any briefing or summary. What the user says now comes first.";
/** Trust vouches for the text alone, so a scope that could say something is not shown. */
const PLAIN_SCOPE = /^[\p{L}\p{N}_./*?@{},[\]()-]{1,60}$/u;

export async function loadPins(workspace: string): Promise<Pins> {
  const store = loadMemorySettings(workspace).memory_enabled ? openStore(workspace) : undefined;
  if (!store?.entries.some(({ memory }) => memory.pinned)) return { given: [], leftOut: [] };
  return pinsOf(store, await currentTrust(store));
}

/** A rule is given whole or not at all, as half of one may say the opposite. */
export function pinsOf(store: Store, trust: Trust): Pins {
  const trusted = memoriesOf(store).filter((memory) => memory.pinned && isTrusted(trust, memory));
  const pins: Pins = { given: [], leftOut: [] };
  const items = new Set<string>();
  let used = 0;
  for (const memory of trusted.sort(byAge)) {
    const item = pinnedItem(memory);
    if (items.has(item)) continue;
    items.add(item);
    const fits = used + item.length <= PINNED_LIMIT;
    if (fits) used += item.length;
    (fits ? pins.given : pins.leftOut).push(memory);
  }
  return pins;
}

/** The text for a model, which is empty when there are no rules. */
export function pinnedNotes(memories: readonly Memory[]): string {
  if (memories.length === 0) return "";
  return `${MEMORY_NOTES_TAG}>\n${OPENING}\n${memories.map(pinnedItem).join("")}</project-notes>`;
}

/** Whether a text, such as a briefing, gives this rule already. */
export function holdsPin(text: string, memory: Memory): boolean {
  const start = text.indexOf(OPENING);
  return start !== -1 && text.slice(start, text.indexOf("</project-notes>", start)).includes(`\n${pinnedItem(memory)}`);
}

export function leftOutNotices({ leftOut }: Pins): string[] {
  const [first] = leftOut;
  if (!first) return [];
  const amount = count(leftOut.length, "pinned rule");
  const problem = `No room for ${amount}, starting with ${first.id}: together they may take ${grouped(PINNED_LIMIT)} characters.`;
  return [`${problem} Shorten or unpin some.`];
}

/** For a memory that is about to be written in place of `replaced`. Throws if its pin would need more than is free. */
export function roomForPin(
  store: Store,
  memory: Memory,
  replaced: readonly Memory[],
): { pinned?: { used: number; limit: number } } {
  if (!memory.pinned) return {};
  const { given } = pinsOf(store, readTrust(store.workspace));
  const others = given.filter(({ id }) => !replaced.some((old) => old.id === id));
  const free = PINNED_LIMIT - others.reduce((sum, other) => sum + pinnedItem(other).length, 0);
  const needed = pinnedItem(memory).length;
  if (needed <= free) return { pinned: { used: PINNED_LIMIT - free + needed, limit: PINNED_LIMIT } };
  const problem = `Pinned, this memory takes ${grouped(needed)} characters, and ${grouped(free)} of ${grouped(PINNED_LIMIT)} are free.`;
  throw new HandoffError(
    `${problem} Nothing was changed. Shorten it, unpin another, or leave it unpinned.`,
    "pins_full",
  );
}

function pinnedItem({ text, scope_paths: scopes }: Memory): string {
  const places = scopes.every((scope) => PLAIN_SCOPE.test(scope)) ? scopes.join(", ") : "some files only";
  return `- ${places && `(In ${places}) `}${itemBody(text)}\n`;
}
