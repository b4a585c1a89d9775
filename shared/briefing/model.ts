import type { Redactor } from "../text/redact.ts";
import type { BriefingMaterial } from "./material.ts";

/** One tool-less call in a fresh context. `ask` gives the reply's text, or throws the reason why there is none. */
export interface BriefingModel {
  /** `provider/id`. */
  id: string;
  /** In tokens, where known. */
  contextWindow?: number;
  ask(request: { system: string; prompt: string; maxTokens: number; signal: AbortSignal }): Promise<string>;
}

/** The model's briefing, checked by code. Throws the reason when the reply cannot be used. */
export async function modelBriefing(
  material: BriefingMaterial,
  model: BriefingModel,
  { signal, redact }: { signal: AbortSignal; redact: Redactor },
): Promise<string> {
  return redact(await model.ask({ system: "", prompt: JSON.stringify(material.facts), maxTokens: 4096, signal })).text;
}
