// An outline as Markdown. Quoted text stays text: it can start no heading, tag or link.
import { cite } from "../evidence/statements.ts";
import { SECTIONS } from "../schema/limits.ts";
import type { Block, Entry, Quote } from "../schema/outline.ts";
import { head } from "../text/clip.ts";
import { fenced, inline, itemText, joinedLines } from "../text/inline.ts";
import { count, grouped } from "../text/plural.ts";
import { inert } from "../text/terminal.ts";

/** Some agents' file readers cut lines at 2,000 characters. */
const LONGEST_LINE = 1500;
/** A prompt that lost this much says how to get the rest. */
const LARGE_CUT = 1000;
const INDENT_AND_MARK = /^[ \t]*(?:(?:[-*+]|\d{1,3}[.)]) (?=\S))?/;
const EMPTY_SECTION = "See the other sections.";

export function render(blocks: readonly Block[]): string {
  return SECTIONS.map((section) => {
    const texts = blocks.filter((block) => block.section === section).map(blockText);
    return `## ${section}\n\n${texts.filter(Boolean).join("\n\n") || EMPTY_SECTION}`;
  }).join("\n\n");
}

export function blockText({ kind, label, entries, left_out: leftOut, rest }: Block): string {
  if (entries.length === 0) return leftOut > 0 && rest ? `- (Left out for room: ${rest})` : "";
  // A line of files names several, so a bare number would be taken for a count of files.
  const amount = kind === "files" ? count(leftOut, "more line") : `${grouped(leftOut)} more`;
  const note = leftOut > 0 && `- (${amount} left out${rest ? `: ${rest}` : ""})`;
  return [label, ...entries.map(entryText), note].filter(Boolean).join("\n");
}

const rendered = new WeakMap<Entry, string>();

export function entryText(entry: Entry): string {
  const text = rendered.get(entry) ?? renderEntry(entry);
  rendered.set(entry, text);
  return text;
}

function laterLine(line: string): string {
  const mark = INDENT_AND_MARK.exec(line)?.[0] ?? "";
  return `  ${mark}${itemText(line.slice(mark.length))}`;
}

function renderEntry(entry: Entry): string {
  const { lead, quote, evidence, packet } = entry;
  const opening = ["-", cite(entry).trim(), lead].filter(Boolean).join(" ");
  if (!quote?.text) return opening;
  if (quote.of === "diff") return `${opening}\n${fenced(inert(quote.text), "diff").replace(/^/gm, "  ")}`;
  if (quote.of === "output") return `${opening} ${joinedLines(quote.text)}`;
  const [first = "", ...others] = linesOf(quote);
  const lost = quote.length - quote.text.length;
  const note =
    quote.of === "user" && evidence && lost >= LARGE_CUT
      ? ` (${grouped(lost)} more characters: \`handoff show ${packet ? `${packet}#` : ""}${evidence}\`)`
      : "";
  const start = opening === "-" ? itemText(first) : inline(first);
  return [`${opening} ${start}`, ...others.map(laterLine)].join("\n") + note;
}

export function linesOf({ text }: Quote): string[] {
  const parts: string[] = [];
  for (const line of text.split("\n")) {
    let rest = line;
    while (rest.length > LONGEST_LINE) {
      const most = head(rest, LONGEST_LINE);
      const ends = [". ", "。", " "].map((mark) => most.lastIndexOf(mark) + mark.length);
      const part = most.slice(
        0,
        ends.find((end) => end > LONGEST_LINE / 2),
      );
      parts.push(part);
      rest = rest.slice(part.length);
    }
    parts.push(rest);
  }
  return parts;
}
