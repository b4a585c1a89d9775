// Turns messages into quotations, and says how much an agent's remark is likely to tell.
import { soundsLikeFinding } from "../dialogue/cues.ts";
import { GAP } from "../dialogue/excerpt.ts";
import { plainText, unwrappedOutput } from "../dialogue/markup.ts";
import { spokenLength } from "../dialogue/pieces.ts";
import { readText } from "../dialogue/prompts.ts";
import type { Quote } from "../schema/outline.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { clip } from "../text/clip.ts";
import { stripColours } from "../text/terminal.ts";

/** A remark this long has its full weight. One short sentence before a call is mostly narration. */
const FULL_REMARK = 300;
const CUE_WEIGHT = 1.7;
const LONGEST_OUTPUT_LINE = 300;

export function quoted(of: Quote["of"], text: string, length = text.length): Quote {
  return { of, text, length };
}

export function agentQuote(message: TimelineMessage, timeline: Timeline): Quote {
  return quoted("agent", plainText(localText(message, timeline)));
}

/** Without colours, and without padding unless it is source. A gap stands for lines that were printed before. */
export function outputQuote(text: string, isSource = false): Quote {
  const lines = stripColours(unwrappedOutput(text))
    .split(/[\r\n]+/)
    .map((line) => (isSource ? line.trimEnd() : line.trim().replace(/\s{2,}/g, " ")))
    .filter(Boolean);
  const seen = new Set<string>();
  const shown: string[] = [];
  for (const line of lines) {
    if (!seen.has(line)) shown.push(clip(line, LONGEST_OUTPUT_LINE));
    else if (shown.at(-1) !== GAP) shown.push(GAP);
    seen.add(line);
  }
  return quoted("output", shown.join("\n"));
}

/** A message's text, with paths relative to the session's folder. */
export function localText(message: TimelineMessage, timeline: Timeline): string {
  return relative(readText(message, timeline), timeline);
}

export function relative(text: string, { session: { cwd } }: Timeline): string {
  if (!cwd || cwd.length < 2) return text;
  const spellings = [...new Set([cwd, cwd.replaceAll("\\", "/")])];
  const prefixes = spellings.flatMap((path) => [`cd ${path} && `, `cd "${path}" && `, `${path}/`, `${path}\\`]);
  return prefixes.reduce((rest, prefix) => rest.replaceAll(prefix, ""), text);
}

/** `path` is as `relative` or a fact gives it. */
export function isOutside(path: string): boolean {
  return /^(?:[/~]|\w:|\.\.)/.test(path);
}

/** From near 0 for "Now the tests." to 1 for a paragraph, and more where it sounds like a finding. */
export function substance(text: string): number {
  return Math.min(1, spokenLength(text) / FULL_REMARK) ** 0.7 * (soundsLikeFinding(text) ? CUE_WEIGHT : 1);
}
