// Each prompt in short, with what it needs to make sense.
import { excerpt, GAP } from "../dialogue/excerpt.ts";
import { spokenLength } from "../dialogue/pieces.ts";
import type { Prompt } from "../dialogue/prompts.ts";
import { clip, head } from "../text/clip.ts";
import type { PageMessage, Said } from "./page-data.ts";

const REQUEST_LENGTH = 360;
const CONTEXT_LENGTH = 160;
/** A shorter prompt, such as "go on" or "commit and push", does not say what the work is. */
const TELLING_LENGTH = 20;

/** Gives each prompt its `request`. */
export function noteRequests(prompts: readonly Prompt[], messages: PageMessage[]): void {
  let telling: Said | undefined;
  for (const { request, evidence, answers } of prompts) {
    const message = messages[evidence - 1];
    if (!message) continue;
    const words = request || message.content;
    const text = words.length > REQUEST_LENGTH ? `${head(words, REQUEST_LENGTH)} ${GAP}` : words;
    const isTelling = spokenLength(text) >= TELLING_LENGTH;
    const asked = answers?.isAsked && messages[answers.evidence - 1];
    message.request = {
      text,
      answers: asked ? { index: asked.index, text: shortened(answers.text) } : undefined,
      follows: isTelling ? undefined : telling,
    };
    if (isTelling) telling = { index: message.index, text: clip(text, CONTEXT_LENGTH) };
  }
}

function shortened(text: string): string {
  return excerpt({ of: "agent", text, length: text.length }, CONTEXT_LENGTH);
}
