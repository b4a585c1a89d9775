// The lines that an edit adds and removes. Where lines that stay come between them, a gap is marked.
import { GAP } from "../dialogue/excerpt.ts";
import { dedented } from "../dialogue/markup.ts";
import type { Quote } from "../schema/outline.ts";
import { clip } from "../text/clip.ts";
import { quoted } from "./quotes.ts";

const LONGEST_LINE = 200;
const SIGNED_LINES = /(?:^[-+].*\r?\n?)+/gm;

/** Lines that are removed, and those that come in their place. */
type Change = [removed: string[], added: string[]];

export function diffOf(call: string, type: "edit" | "write"): Quote | undefined {
  const changes: Change[] = type === "write" ? [[[], bare(writtenBy(call).split("\n"))]] : changesIn(call);
  // The margin that all the lines share is taken off, and the rest of their indentation stays.
  const lines = dedented(changes.flat(2));
  let shown = 0;
  const signed = (sign: string, { length }: readonly string[]): string[] => {
    shown += length;
    return lines.slice(shown - length, shown).map((line) => clip(sign + line, LONGEST_LINE));
  };
  const text = changes
    .map(([removed, added]) => [...signed("-", removed), ...signed("+", added)].join("\n"))
    .filter(Boolean)
    .join(`\n${GAP}\n`);
  return text === "" ? undefined : quoted("diff", text);
}

function writtenBy(call: string): string {
  return /^content:\s([\s\S]*)/m.exec(call)?.[1]?.replace(/\n(?:file_path|filePath|path): .*$/, "") ?? "";
}

function changesIn(call: string): Change[] {
  return (call.match(SIGNED_LINES) ?? []).flatMap((hunk) => {
    const lines = hunk.split("\n");
    const side = (sign: string): string[] =>
      bare(lines.filter((line) => line.startsWith(sign)).map((line) => line.slice(1)));
    return split(trimmed([side("-"), side("+")])).map(trimmed);
  });
}

/** A replacement repeats much that stays. It is split at each line that stands once on either side, in the same order. */
function split([removed, added]: Change): Change[] {
  if (removed.length === 0 || added.length === 0) return [[removed, added]];
  const [inRemoved, inAdded] = [onlyPlaces(removed), onlyPlaces(added)];
  const changes: Change[] = [];
  let [from, to] = [0, 0];
  for (const [line, at] of inRemoved) {
    const place = inAdded.get(line) ?? -1;
    if (at < from || place < to) continue;
    changes.push([removed.slice(from, at), added.slice(to, place)]);
    [from, to] = [at + 1, place + 1];
  }
  return [...changes, [removed.slice(from), added.slice(to)]];
}

/** -1 for a line that stands more than once. */
function onlyPlaces(lines: readonly string[]): Map<string, number> {
  const places = new Map<string, number>();
  for (const [at, line] of lines.entries()) places.set(line, places.has(line) ? -1 : at);
  return places;
}

/** Without the lines that both sides begin or end with. */
function trimmed([removed, added]: Change): Change {
  const most = Math.min(removed.length, added.length);
  let [start, end] = [0, 0];
  while (start < most && removed[start] === added[start]) start++;
  while (start + end < most && removed.at(-1 - end) === added.at(-1 - end)) end++;
  return [removed.slice(start, removed.length - end), added.slice(start, added.length - end)];
}

function bare(lines: readonly string[]): string[] {
  return lines.map((line) => line.trimEnd()).filter(Boolean);
}
