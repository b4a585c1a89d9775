import { HandoffError, INVALID_INPUT } from "../../base/errors.ts";
import { openPacket } from "../../packet/store/find.ts";
import type { SaveResult } from "../edit.ts";
import { contentHash } from "../record.ts";
import { loadMemorySettings } from "../settings.ts";
import { similarMemories } from "../similar.ts";
import { openStore } from "../store.ts";
import { keep, type Suggestion, suggestionsOf } from "./suggestions.ts";

export interface Suggestions {
  packet_id: string;
  suggestions: Suggestion[];
  /** What became of those that were chosen. */
  saved: SaveResult[];
}

/** Lists what a packet has that may be worth keeping, and saves only those whose numbers are in `chosen`. */
export async function suggest(
  workspace: string,
  packet: string | undefined,
  chosen: readonly number[],
  { pin = false } = {},
): Promise<Suggestions> {
  const { head, entry } = await openPacket(workspace, packet);
  const listed = await suggestionsOf(workspace, head, { countsSessions: entry.origin === "local" });
  const unknown = chosen.find((wanted) => !listed.some(({ number }) => number === wanted));
  if (unknown) {
    const message = `Packet ${entry.id} has no suggestion number ${unknown}. Nothing was saved. Leave out --save to see them.`;
    throw new HandoffError(message, INVALID_INPUT);
  }
  const picked = listed.filter(({ number }) => chosen.includes(number));
  const saved = await keep(workspace, picked, { pin });
  return { packet_id: entry.id, suggestions: withClosestMemories(workspace, listed), saved };
}

function withClosestMemories(workspace: string, suggestions: readonly Suggestion[]): Suggestion[] {
  const { memory_dup_threshold: threshold } = loadMemorySettings(workspace);
  const store = openStore(workspace);
  return suggestions.map((suggestion) => {
    const closest = similarMemories(store, suggestion.text, threshold)[0]?.memory;
    const relation = closest?.content_hash === contentHash(suggestion.text) ? "saved_as" : "similar_to";
    return { ...suggestion, ...(closest && { [relation]: closest.id }) };
  });
}
