import { count } from "../shared/text/plural.ts";
import { scrollsIf, textBox } from "../shared/view/box.ts";
import { CHANGE_START, PATCHED_FILE, PATH_ARGUMENT, WRITTEN_FILE } from "../shared/view/call-text.ts";
import { type Children, h } from "../shared/view/tree.ts";

const SIGNS = { add: "+", remove: "-", same: " ", hunk: "", file: "" };
const PATCH_FRAME = /^(?:\w+: )?\*\*\* (?:Begin|End) Patch$/;
/** This many unchanged lines stay in view on each side of a change. */
const CONTEXT_LINES = 3;
/** A longer diff scrolls in a box of its own. */
const LONG_DIFF = { lines: 60, characters: 6000 };
/** Each line of a diff is an element, so a longer one is shown as text. */
const MAX_DIFF_LINES = 5000;

export interface DiffLine {
  tone: keyof typeof SIGNS;
  text: string;
}

export interface Change {
  /** The call's other arguments. */
  preamble: string;
  lines: DiffLine[];
}

/** An edit call as its arguments and the lines of its change. A file that is written whole is all additions. */
export function parseChange(content: string): Change {
  const [diff, written] = [CHANGE_START.exec(content), WRITTEN_FILE.exec(content)];
  if (written && (!diff || written.index < diff.index)) {
    const before = content.slice(0, written.index);
    const lines = content.slice(written.index + written[0].length).split("\n");
    // A model may name the file after its content.
    const path = !PATH_ARGUMENT.test(before) && PATH_ARGUMENT.test(lines.at(-1) ?? "") ? lines.pop() : "";
    if (lines.at(-1) === "") lines.pop();
    return { preamble: before + path, lines: lines.map((text) => ({ tone: "add", text })) };
  }
  if (!diff) return { preamble: content, lines: [] };
  const start = diff.index;
  const hunks = content.slice(start).split(/\n(?=@@)/);
  return {
    preamble: content.slice(0, start),
    lines: hunks.flatMap((hunk) =>
      withContext(
        hunk
          .split("\n")
          .filter((line) => !PATCH_FRAME.test(line))
          .map(lineOf),
      ),
    ),
  };
}

export function splitByFile(lines: DiffLine[]): DiffLine[][] {
  return splitBefore(lines, ({ tone, text }) => tone === "file" && !text.startsWith("*** Move to"));
}

/** A box for each file, so that a long change hides no other. */
export function diffTree(lines: DiffLine[]): Children {
  if (lines.length > MAX_DIFF_LINES) return textBox(lines.map(({ tone, text }) => SIGNS[tone] + text).join("\n"));
  return splitByFile(lines).map((file) => {
    const shown = file.filter(
      ({ text, tone }, position) => text !== "@@" || tone !== "hunk" || (file[position - 1]?.tone ?? "file") !== "file",
    );
    const runs = splitBefore(shown, ({ tone }, previous) => tone !== previous.tone);
    const characters = shown.reduce((sum, { text }) => sum + text.length, 0);
    return h(
      "div.diff",
      scrollsIf(shown.length > LONG_DIFF.lines || characters > LONG_DIFF.characters),
      runs.map((run, position) => runTree(run, runs[position - 1], runs[position + 1])),
    );
  });
}

/** Unchanged lines that are far from any change are folded. */
function runTree(run: DiffLine[], before: DiffLine[] | undefined, after: DiffLine[] | undefined): Children {
  const [from, to] = [before ? CONTEXT_LINES : 0, run.length - (after ? CONTEXT_LINES : 0)];
  const other = run[0]?.tone === "add" ? before : after;
  const isRewrite = other?.length === run.length && [run[0]?.tone, other[0]?.tone].sort().join() === "add,remove";
  // The signs are text, so that a copy of the diff has them.
  const lines = run.map(({ tone, text }, at) =>
    h(
      `div.${tone}`,
      SIGNS[tone] && h("span.sign", SIGNS[tone]),
      isRewrite ? withDifference(text, other[at]?.text ?? "") : text,
    ),
  );
  if (run[0]?.tone !== "same" || to - from <= CONTEXT_LINES) return lines;
  const gap = h("details", h("summary.hunk.gap", `@@ ${count(to - from, "unchanged line")}`), lines.slice(from, to));
  return [lines.slice(0, from), gap, lines.slice(to)];
}

/** Sets apart the words between what a line and its counterpart both start and end with. */
function withDifference(text: string, counterpart: string): Children {
  const wordsOf = (line: string): string[] => line.match(/\w+|\W/gu) ?? [];
  const [words, others] = [wordsOf(text), wordsOf(counterpart)];
  const shared = Math.min(words.length, others.length);
  let [start, end] = [0, 0];
  while (start < shared && words[start] === others[start]) start++;
  while (start + end < shared && words.at(-1 - end) === others.at(-1 - end)) end++;
  const [opening, closing] = [words.slice(0, start).join(""), words.slice(words.length - end).join("")];
  const middle = text.slice(opening.length, text.length - closing.length);
  return middle && /\w/.test(opening + closing) ? [opening, h("span.differs", middle), closing] : text;
}

function splitBefore(lines: DiffLine[], starts: (line: DiffLine, previous: DiffLine) => boolean): DiffLine[][] {
  const groups: DiffLine[][] = [];
  for (const line of lines) {
    const group = groups.at(-1);
    const previous = group?.at(-1);
    if (group && previous && !starts(line, previous)) group.push(line);
    else groups.push([line]);
  }
  return groups;
}

function lineOf(line: string): DiffLine {
  if (PATCHED_FILE.test(line)) return { tone: "file", text: line };
  if (line.startsWith("+")) return { tone: "add", text: line.slice(1) };
  if (line.startsWith("-")) return { tone: "remove", text: line.slice(1) };
  return line.startsWith(" ") ? { tone: "same", text: line.slice(1) } : { tone: "hunk", text: line };
}

/** Past this many pairs of lines, a replacement is shown as it came: all old lines, then all new ones. */
const MAX_PAIRS = 250_000;

/** A replacement repeats the lines that it keeps, so those are shown once, as context. */
function withContext(hunk: DiffLine[]): DiffLine[] {
  const [header, ...body] = hunk;
  const removed = body.filter(({ tone }) => tone === "remove");
  const added = body.slice(removed.length);
  if (!header || added.some(({ tone }) => tone !== "add") || removed.length * added.length > MAX_PAIRS) return hunk;
  // `kept(i, j)` is the length of the longest common subsequence of what follows these two lines.
  const width = added.length + 1;
  const table = new Uint16Array((removed.length + 1) * width);
  const kept = (i: number, j: number): number => table[i * width + j] ?? 0;
  for (let i = removed.length - 1; i >= 0; i--) {
    for (let j = added.length - 1; j >= 0; j--) {
      const same = removed[i]?.text === added[j]?.text;
      table[i * width + j] = same ? kept(i + 1, j + 1) + 1 : Math.max(kept(i + 1, j), kept(i, j + 1));
    }
  }
  const lines = [header];
  for (let i = 0, j = 0; ; ) {
    const [before, after] = [removed[i], added[j]];
    if (!before || !after) return lines.concat(removed.slice(i), added.slice(j));
    if (before.text === after.text) {
      lines.push({ tone: "same", text: before.text });
      i++;
      j++;
    } else if (kept(i + 1, j) >= kept(i, j + 1)) {
      lines.push(before);
      i++;
    } else {
      lines.push(after);
      j++;
    }
  }
}
