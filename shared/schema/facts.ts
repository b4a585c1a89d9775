import * as z from "zod";
import { cited, workFactsSchema } from "./work-facts.ts";

const words = z.object({ text: z.string(), ...cited });

const planFact = z.object({
  steps: z.array(z.object({ text: z.string(), status: z.enum(["pending", "in_progress", "done", "cancelled"]) })),
  ...cited,
});

export const factsSchema = workFactsSchema.extend({
  /** `evidence` is null for a goal given at export. */
  goal: words.extend({ evidence: cited.evidence.nullable() }).nullable(),
  rules: z.array(words),
  requests: z.array(words),
  plan: planFact.nullable(),
});

export type Facts = z.infer<typeof factsSchema>;

/** The packet that a session took in, from which its own export carries the goal, rules, open work and files. */
export interface ParentPacket {
  id: string;
  generatedAt: string;
  /** The message that brought it into this session. */
  takenInAt: number;
  briefing: string;
  /** Null for a version 2 packet. */
  facts: Facts | null;
}
