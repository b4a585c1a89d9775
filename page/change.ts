// Reads the lines that an edit call adds and removes from its text.
import { CHANGE_START, PATCHED_FILE, PATH_ARGUMENT, WRITTEN_FILE } from "../shared/view/call-text.ts";

const PATCH_FRAME = /^(?:\w+: )?\*\*\* (?:Begin|End) Patch$/;
/** Past this many pairs of lines, a replacement is shown as it came: all old lines, then all new ones. */
const MAX_PAIRS = 250_000;

export interface DiffLine {
  tone: "add" | "remove" | "same" | "hunk" | "file";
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

export function splitBefore(lines: DiffLine[], starts: (line: DiffLine, previous: DiffLine) => boolean): DiffLine[][] {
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
