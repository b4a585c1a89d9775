import type { Facts, ParentPacket } from "../schema/facts.ts";
import type { Timeline } from "../schema/timeline.ts";
import { deriveWorkFacts } from "./work.ts";

export interface FactsOptions {
  workspace: string;
  /** The goal given at export, redacted. */
  goal: string | null;
  parent: ParentPacket | null;
}

export async function deriveFacts(timeline: Timeline, { workspace, goal }: FactsOptions): Promise<Facts> {
  const work = await deriveWorkFacts(timeline, workspace);
  return { ...work, goal: goal === null ? null : { text: goal, evidence: null }, rules: [], requests: [], plan: null };
}
