// An edit's lines, for the whole call or for one of its files.
import { grouped } from "../shared/text/plural.ts";
import { PATCHED_FILE } from "../shared/view/call-text.ts";
import type { PageMessage } from "../shared/view/page-data.ts";
import type { Step } from "../shared/view/steps.ts";
import { type Children, h } from "../shared/view/tree.ts";
import { type Change, type DiffLine, parseChange, splitByFile } from "./change.ts";

const changes = new WeakMap<PageMessage, Change>();

export function changeOf(message: PageMessage): Change {
  const change = changes.get(message) ?? parseChange(withoutName(message));
  changes.set(message, change);
  return change;
}

/** A call's first line is its tool's name, which a row has in its summary. */
export function withoutName({ kind, tool, content }: PageMessage): string {
  return kind === "tool-call" && tool && content.startsWith(tool.name)
    ? content.slice(tool.name.length).trimStart()
    : content;
}

/** Only an edit that happened added or removed lines. `named` keeps those of one file in a patch. */
export function changedLines({ type, message, failed }: Step, named?: string): DiffLine[] {
  if (type !== "edit" || failed || message.tool?.unfinished) return [];
  const { lines } = changeOf(message);
  if (named === undefined) return lines;
  return splitByFile(lines)
    .filter(([header]) => PATCHED_FILE.exec(header?.text ?? "")?.[2] === named)
    .flat();
}

export function lineCounts(lines: DiffLine[]): Children {
  const tally = (tone: string, sign: string): Children => {
    const amount = lines.filter((line) => line.tone === tone).length;
    return amount > 0 && h(`span.lines.${tone}`, sign + grouped(amount));
  };
  return [tally("add", "+"), tally("remove", "−")];
}
