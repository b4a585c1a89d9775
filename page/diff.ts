import { count } from "../shared/text/plural.ts";
import { scrollsIf, textBox } from "../shared/view/text-parts.ts";
import { type Children, h } from "../shared/view/tree.ts";
import { type DiffLine, splitBefore, splitByFile } from "./change.ts";

const SIGNS = { add: "+", remove: "-", same: " ", hunk: "", file: "" };
/** This many unchanged lines stay in view on each side of a change. */
const CONTEXT_LINES = 3;
/** A longer diff scrolls in a box of its own. */
const LONG_DIFF = { lines: 60, characters: 6000 };
/** Each line of a diff is an element, so a longer one is shown as text. */
const MAX_DIFF_LINES = 5000;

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
