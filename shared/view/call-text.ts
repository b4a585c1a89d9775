// A packet holds a call as text: the tool's name, then its arguments. This reads back what the page needs of them.
import { parseJson } from "../schema/json.ts";
import type { FileChange } from "../schema/session.ts";
import type { PageMessage } from "./page-data.ts";

/** A diff, a patch, or a whole file that is written. */
export const CHANGE_START = /^(?:@@|\*\*\* Begin Patch|\w+: \*\*\* Begin Patch)/m;
export const WRITTEN_FILE = /^(?:contents?|file_text|new_text):[\n ]/m;
export const PATH_ARGUMENT = /^(?:path|file_?[pP]ath): (.*)/m;
export const PATCHED_FILE = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/;
/** A patch of which only the files were recorded. */
export const PATCH_REPORT = /^apply_patch\nfiles: (\[.*\])$/;
const COMMAND_ARGUMENT = /^(?:command|cmd):\s/m;
const ARGUMENT = /^[a-z]\w*: /;

/** The bare command, and the call's other arguments. Of a command that the user ran, only the first line is known. */
export function commandOf({ kind, content }: PageMessage): { command: string; others: string[] } {
  if (kind === "bash-execution") return { command: content.slice("$ ".length).split("\n", 1).join(""), others: [] };
  const start = COMMAND_ARGUMENT.exec(content);
  if (!start) return { command: "", others: [] };
  const before = content.slice(0, start.index).split("\n").slice(1, -1);
  const lines = content.slice(start.index + start[0].length).split("\n");
  // A line in a here-document may look like an argument, so they are taken from the end.
  const end = start[0].endsWith(" ") ? 1 : lines.findLastIndex((line) => !ARGUMENT.test(line)) + 1;
  return { command: lines.slice(0, end).join("\n"), others: [...before, ...lines.slice(end)] };
}

/** The files that an edit names, as they were typed. */
export function filesOf({ content, cut }: Pick<PageMessage, "content" | "cut">): FileChange[] {
  const reported = parseJson(PATCH_REPORT.exec(content)?.[1] ?? "null");
  if (Array.isArray(reported)) return reported.map((path) => ({ path: String(path), change: "changed" }));
  const lines = (cut ? `${content}\n${cut.tail}` : content).split("\n");
  const [change, written] = [CHANGE_START.exec(content), WRITTEN_FILE.exec(content)];
  const start = Math.min(change?.index ?? content.length, written?.index ?? content.length);
  // A model may name the file after its content.
  const named = PATH_ARGUMENT.exec(content.slice(0, start)) ?? (written && PATH_ARGUMENT.exec(lines.at(-1) ?? ""));
  if (named?.[1]) return [{ path: named[1], change: "changed" }];
  const files: FileChange[] = [];
  for (const line of lines) {
    const [, verb, path] = PATCHED_FILE.exec(line) ?? [];
    const last = files.at(-1);
    if (!path) continue;
    if (verb !== "Move to") files.push({ path, change: verb === "Delete File" ? "deleted" : "changed" });
    else if (last) last.movedTo = path;
  }
  return files;
}
