import { citation } from "../shared/view/citations.ts";
import { withCodeSpans } from "../shared/view/markdown.ts";
import type { PageMessage, Said } from "../shared/view/page-data.ts";
import type { Step } from "../shared/view/steps.ts";
import { type Children, h } from "../shared/view/tree.ts";

export interface Turn {
  /** Absent for what came before any prompt. */
  prompt: PageMessage | undefined;
  /** All that followed it. */
  steps: Step[];
}

export function turnsOf(steps: Step[]): Turn[] {
  const turns: Turn[] = [{ prompt: undefined, steps: [] }];
  for (const step of steps) {
    if (step.type === "prompt") turns.push({ prompt: step.message, steps: [] });
    else turns.at(-1)?.steps.push(step);
  }
  return turns.filter((turn) => turn.prompt || turn.steps.some(({ type }) => type !== "context"));
}

export function requestText({ prompt }: Turn): string {
  return prompt ? (prompt.request?.text ?? prompt.content) : "Before the first prompt";
}

/** What a prompt such as "yes" or "go on" leans on. */
export function requestContext({ prompt }: Turn): Children {
  const line = (lead: string, said: Said | undefined): Children =>
    said && h("p.earlier", `${lead} `, citation(said.index), " ", withCodeSpans(said.text));
  return [line("In answer to", prompt?.request?.answers), line("After", prompt?.request?.follows)];
}
