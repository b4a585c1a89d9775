// Pi expands `@file` and `/skill:name` into the stored prompt. Those bodies are context, not the user's words.
const SKILL_OPENING = /^<skill name="([^"\n]*)" location="[^"\n]*">\n/;
const FILE_OPENING = /^<file name="([^"\n]*)">\n/;

export interface Prompt {
  typed: string;
  attached: string;
}

export function splitPrompt(text: string): Prompt {
  const names: string[] = [];
  let start = 0;
  for (;;) {
    const rest = text.slice(start);
    const skill = SKILL_OPENING.exec(rest);
    const opening = skill ?? FILE_OPENING.exec(rest);
    const closing = skill ? "\n</skill>" : "\n</file>";
    const end = opening ? rest.indexOf(closing) : -1;
    if (!opening || end === -1) break;
    names.push(`${skill ? "/skill:" : "@"}${opening[1]}`);
    start += end + closing.length;
    while (text[start] === "\n") start++;
  }
  if (start === 0) return { typed: text, attached: "" };
  return { typed: [...names, text.slice(start)].join(" ").trimEnd(), attached: text.slice(0, start).trimEnd() };
}
