// What a packet has that may be worth keeping, and the saving of what the user chose.
import { HandoffError } from "../../base/errors.ts";
import type { AnyPacketHead } from "../../schema/packet.ts";
import { clip } from "../../text/clip.ts";
import type { SaveResult } from "../edit.ts";
import { TEXT_LIMIT } from "../record.ts";
import { type Candidate, candidatesOf } from "./candidates.ts";
import { sessionCounter } from "./repeats.ts";

export interface Suggestion extends Candidate {
  /** In how many sessions the user said this, or nearly this, where that is more than one. */
  sessions?: number;
  /** The memory that has this text already, or else one that is close to it. */
  saved_as?: string;
  similar_to?: string;
}

/** Every rule and decision, and of the user's other sentences those that were said in another session too. */
export async function suggestionsOf(
  workspace: string,
  head: AnyPacketHead,
  { countsSessions }: { countsSessions: boolean },
): Promise<Suggestion[]> {
  const sessionsWith = countsSessions ? await sessionCounter(workspace, head) : () => 1;
  const listed = new Set<string>();
  return candidatesOf(head).flatMap((candidate): Suggestion[] => {
    const { source, text } = candidate;
    const sessions = source === "decision" ? 1 : sessionsWith(text);
    if (source === "sentence" && (sessions < 2 || listed.has(text))) return [];
    listed.add(text);
    return [{ ...candidate, ...(sessions > 1 && { sessions }) }];
  });
}

/** A failure, such as a pin with no room, names what was saved before it. */
export async function keep(
  workspace: string,
  chosen: readonly Candidate[],
  { pin }: { pin: boolean },
): Promise<SaveResult[]> {
  const { save } = await import("../edit.ts");
  const saved: SaveResult[] = [];
  for (const { number, source, text } of chosen) {
    const kind = source === "decision" ? "lesson" : "rule";
    try {
      saved.push(await save(workspace, { text: clip(text, TEXT_LIMIT), kind, ...(pin && { pin }) }));
    } catch (error) {
      const earlier = chosen.filter((_, position) => saved[position]?.status === "saved").map(({ number }) => number);
      if (earlier.length === 0 || !(error instanceof HandoffError)) throw error;
      throw new HandoffError(
        `Saved number ${earlier.join(", ")}, and stopped at ${number}: ${error.message}`,
        error.code,
      );
    }
  }
  return saved;
}
