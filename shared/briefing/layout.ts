// Fits the seven sections into a budget. Every line is offered in one or more forms, each with an importance.
import { spend } from "../text/budget.ts";

export const SECTIONS = [
  "Goal",
  "Current Status",
  "Completed Work",
  "Important Evidence",
  "Validation",
  "Risks and Caveats",
  "Next Steps",
] as const;

export type Section = (typeof SECTIONS)[number];

/** Importance runs from 100, without which the reader goes wrong, to 0, which only fills spare room. */
export type Form = readonly [text: string, importance: number];

/** The forms of one line, shortest first. With none, it is only counted among those left out. */
export type Entry = readonly Form[];

export interface Block {
  section: Section;
  label?: string;
  entries: readonly Entry[];
  /** Says where to find the entries that did not fit. */
  more?: (leftOut: number) => string;
}

const EMPTY = "Nothing found.";

export function layOut(blocks: readonly Block[], limit: number): string {
  const offered = blocks.filter(({ entries }) => entries.length > 0);
  const first = choose(offered, limit);
  // The room that was held for the labels of unused blocks is spent in a second round.
  const used = offered.filter((block) => block.more || first.get(block)?.length);
  const chosen = used.length < offered.length ? choose(used, limit) : first;

  return SECTIONS.map((section) => {
    const texts = used.filter((block) => block.section === section).map((block) => blockText(block, chosen.get(block)));
    const body = texts.filter(Boolean).reduce((all, text) => {
      // Lists without labels run on as one.
      const runsOn = text.startsWith("- ") && all.startsWith("- ") && !all.includes("\n\n");
      return all ? all + (runsOn ? "\n" : "\n\n") + text : text;
    }, "");
    return `## ${section}\n\n${body || EMPTY}`;
  }).join("\n\n");
}

function choose(blocks: readonly Block[], limit: number): Map<Block, string[]> {
  const headings = SECTIONS.reduce((sum, section) => {
    const isSafe = blocks.some((block) => block.section === section && block.more);
    return sum + `## ${section}\n\n\n\n`.length + (isSafe ? 0 : EMPTY.length);
  }, 0);
  const frames = blocks.reduce(
    (sum, { label = "", more, entries }) => sum + label.length + (more?.(entries.length).length ?? 0) + 5,
    0,
  );
  const items = blocks.flatMap(({ entries }) =>
    entries.map((forms) => forms.map(([value, importance]) => ({ value, cost: value.length + 1, importance }))),
  );
  const lines = spend(items, limit - headings - frames);
  return new Map(
    blocks.map((block) => [block, lines.splice(0, block.entries.length).filter((line) => line !== undefined)]),
  );
}

function blockText({ label, entries, more }: Block, lines: readonly string[] = []): string {
  const leftOut = entries.length - lines.length;
  const note = leftOut > 0 && more ? [`- ${more(leftOut)}`] : [];
  return [...(label && lines.length > 0 ? [label] : []), ...lines, ...note].join("\n");
}
