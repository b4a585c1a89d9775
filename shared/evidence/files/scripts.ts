// Agents also edit through a patch or a few lines of Python or JavaScript. Only a path that is spelled out is followed.
import type { FileChange } from "../../schema/session.ts";

const PATH = String.raw`(?:["']([^"'\n{}$]{1,300})["']|(\w{1,40}))`;
const WRITES = new RegExp(
  [
    String.raw`\bopen\(${PATH}, ?(?:mode=)?["'][wa]`,
    String.raw`(?:\bPath\(${PATH}\)|(?<![\w.])(\w{1,40}))\.write_(?:text|bytes)\(`,
    String.raw`\b(?:write|append)FileSync\(${PATH},`,
  ].join("|"),
  "g",
);
const ASSIGNED =
  /(?:^|; ?)(?:const |let |var )?(\w{1,40}) ?= ?(?:(?:pathlib\.)?Path\()?["']([^"'\n{}$]{1,300})["']\)?(?=;|$)/gm;
const REMOVES = /\b(?:os\.(?:remove|rename|replace)|shutil\.(?:move|rmtree)|unlink|(?:unlink|rm|rename)Sync)\(/;
const MAX_SCRIPT_LENGTH = 200_000;

/** The files that a script writes at its top level, where no condition or loop can skip the write. */
export function filesWrittenBy(script: string): string[] {
  if (script.length > MAX_SCRIPT_LENGTH || script.includes("chdir(")) return [];
  const variables = new Map<string, string>();
  const written: string[] = [];
  let quoted = false;
  for (const line of script.split("\n")) {
    const inText = quoted;
    if (line.split(/"""|'''/).length % 2 === 0) quoted = !quoted;
    if (inText) continue;
    variables.delete(/^\s*(?:for |const |let )?(\w+) ?(?:=|in )/.exec(line)?.[1] ?? "");
    if (/^(?:\s|if\b|for\b|def\b|#|\/\/)/.test(line)) continue;
    for (const [, name = "", path = ""] of line.matchAll(ASSIGNED)) variables.set(name, path);
    for (const [, ...groups] of line.matchAll(WRITES)) {
      const at = groups.findIndex((group) => group !== undefined);
      const path = [0, 2, 5].includes(at) ? groups[at] : variables.get(groups[at] ?? "");
      if (path) written.push(path);
    }
  }
  return written;
}

/** In a script that removes or renames, every spelled-out path on such a line, or else anywhere, may be gone. */
export function filesRiskedBy(script: string): string[] {
  if (script.length > MAX_SCRIPT_LENGTH || !REMOVES.test(script)) return [];
  const pathsIn = (text: string): string[] =>
    [...text.matchAll(/["']([\w@./-]{1,300})["']/g)].map(([, path = ""]) => path);
  const named = script
    .split("\n")
    .filter((line) => REMOVES.test(line))
    .map(pathsIn);
  return named.every((paths) => paths.length > 0)
    ? named.flat()
    : pathsIn(script).filter((path) => /\w\.\w+$/.test(path));
}

/** The changes of a git diff, or of the `*** Begin Patch` form. */
export function filesPatchedBy(patch: string): FileChange[] {
  const headers =
    /^\*\*\* (Add|Update|Delete) File: (.+)(?:\n\*\*\* Move to: (.+))?$|^--- (?:a\/(.+)|\/dev\/null)\n\+\+\+ (?:b\/(.+)|\/dev\/null)$/gm;
  return [...patch.matchAll(headers)].map(([, verb, named, movedTo, before, after]) => ({
    path: named ?? after ?? before ?? "",
    change: verb === "Delete" || (!verb && !after) ? "deleted" : verb === "Add" ? "written" : "changed",
    movedTo,
  }));
}
