// Git forgets a worktree that was removed, but its sessions are still this repository's.
// So their paths are noted in git's own folder, where no commit can plant one.
import { appendFileSync, existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { readTextFile } from "./files.ts";
import { commonGitFolder, linkedWorktrees } from "./workspace.ts";

const LIST_FILE = "handoff-worktrees";

/** Those whose folder is gone. What stands at such a path later may be another repository. */
export function removedWorktrees(workspace: string): string[] {
  const known = new Set([...noted(workspace), ...linkedWorktrees(workspace)]);
  return [...known].filter((path) => !existsSync(path));
}

export function noteWorktrees(workspace: string): void {
  const [linked, file] = [linkedWorktrees(workspace), listFile(workspace)];
  if (linked.length === 0 || !file) return;
  const known = noted(workspace);
  const added = linked.filter((path) => !known.includes(path) && !path.includes("\n"));
  if (added.length > 0) appendFileSync(file, `${added.join("\n")}\n`);
}

function noted(workspace: string): string[] {
  const file = listFile(workspace);
  return file && existsSync(file) ? readTextFile(file).split("\n").filter(isAbsolute) : [];
}

function listFile(workspace: string): string | null {
  const common = commonGitFolder(workspace);
  return common && join(common, LIST_FILE);
}
