// In how many sessions the user said a thing, in these words or nearly.
import type { AnyPacketHead } from "../../schema/packet.ts";
import { type Overlap, overlapOf } from "../overlap.ts";
import type { Saying } from "./heard.ts";
import { sayingsBySession, termsOf } from "./sayings.ts";

const SAME_THING: Overlap = { shared: 2, ofShorter: 0.66, ofLonger: 0.5 };

export async function sessionCounter(workspace: string, head: AnyPacketHead): Promise<(text: string) => number> {
  const sessions = (await sayingsBySession(workspace, head)).map((sayings) =>
    sayings.map((saying) => ({ ...saying, set: new Set(saying.terms) })),
  );
  return (text) => {
    const terms = new Set(termsOf(text));
    const earlier: Saying[] = [];
    let count = 0;
    for (const sayings of sessions) {
      const matches = sayings.filter((saying) => sayTheSame(terms, saying.set));
      if (matches.some((saying) => !earlier.some((other) => isCopy(saying, other)))) count++;
      earlier.push(...matches);
    }
    return count;
  };
}

export function sayTheSame<Term>(one: ReadonlySet<Term>, other: ReadonlySet<Term>): boolean {
  const { shared, ofShorter, ofLonger } = overlapOf(one, other);
  return shared >= SAME_THING.shared && ofShorter >= SAME_THING.ofShorter && ofLonger >= SAME_THING.ofLonger;
}

/** A fork, or a session that was resumed under a new id, holds its parent's prompts. They were said once. */
function isCopy(one: Saying, other: Saying): boolean {
  return one.time && other.time ? one.time === other.time : one.place === other.place;
}
