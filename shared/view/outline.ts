// What the page's outline needs beyond the messages: each prompt in short, and what the work came to.
import { excerpt, GAP } from "../dialogue/excerpt.ts";
import { spokenLength } from "../dialogue/pieces.ts";
import type { Prompt } from "../dialogue/prompts.ts";
import type { Facts } from "../schema/facts.ts";
import { clip, head } from "../text/clip.ts";
import type { Milestone, PageMessage, Said } from "./page-data.ts";

const REQUEST_LENGTH = 360;
const CONTEXT_LENGTH = 160;
/** A shorter prompt, such as "go on" or "commit and push", does not say what the work is. */
const TELLING_LENGTH = 20;
const SHORT_SHA_LENGTH = 7;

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

export function milestonesOf({ commits, tags, published }: Facts): Milestone[] {
  const all = [
    ...commits.map((commit) => {
      const name = [commit.sha?.slice(0, SHORT_SHA_LENGTH), commit.subject].filter(Boolean).join(" ");
      return { ...commit, kind: "commit", name };
    }),
    ...tags.map((tag) => ({ ...tag, kind: "tag" })),
    ...published,
  ];
  return all.filter(({ packet }) => !packet).map(({ evidence, kind, name }) => ({ index: evidence, kind, text: name }));
}
