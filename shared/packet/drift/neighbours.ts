// Parallel agents find out only at the merge that they changed one file, unless someone tells them.
import { resolve } from "node:path";
import { git } from "../../base/git.ts";
import { worktreesOf } from "../../base/kept.ts";
import { findWorkspace, linkedWorktrees, portablePath, primaryWorktree } from "../../base/workspace.ts";
import { GIT_DEADLINE_MS, OUR_PATHS, onlyOurRuleWasAdded } from "../../evidence/workspace/git-state.ts";
import type { WorkFacts } from "../../schema/work-facts.ts";

const WORKTREES_ASKED = 50;
const ASKED_AT_ONCE = 8;

export interface Overlap {
  worktree: string;
  /** From the workspace's root. */
  files: string[];
}

export interface Neighbours {
  overlaps: Overlap[];
  /** The worktrees of which git said nothing. */
  unknown: string[];
}

/** The other worktrees with uncommitted changes to a file that the session changed, or that is uncommitted here. */
export async function compareNeighbours(workspace: string, facts: WorkFacts | null): Promise<Neighbours> {
  const root = findWorkspace(workspace);
  // A bare clone's own folder has no files to change.
  const checkouts = [primaryWorktree(root), ...linkedWorktrees(root)];
  const others = worktreesOf(root)
    .live.map(({ path }) => path)
    .filter((path) => path !== root && checkouts.includes(path));
  const neighbours: Neighbours = { overlaps: [], unknown: others.splice(WORKTREES_ASKED) };
  if (others.length === 0) return neighbours;
  const folder = resolve(workspace, facts?.session_folder ?? ".");
  const changed = (facts?.files ?? []).map(({ path }) => portablePath(root, resolve(folder, path)));
  const ours = new Set([...changed, ...((await uncommittedFiles(root)) ?? [])]);
  while (ours.size > 0 && others.length > 0) {
    const asked = others.splice(0, ASKED_AT_ONCE);
    const answers = await Promise.all(asked.map(uncommittedFiles));
    for (const [position, worktree] of asked.entries()) {
      const files = answers[position]?.filter((path) => ours.has(path));
      if (!files) neighbours.unknown.push(worktree);
      else if (files.length > 0) {
        neighbours.overlaps.push({
          worktree,
          files: files.map((path) => portablePath(workspace, resolve(root, path))),
        });
      }
    }
  }
  return neighbours;
}

async function uncommittedFiles(worktree: string): Promise<string[] | null> {
  const args = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=all"];
  const status = await git(worktree, args, { deadlineMs: GIT_DEADLINE_MS });
  if (status === null) return null;
  const entries = status.split("\0").filter(Boolean);
  const paths = entries.map((entry) => entry.slice("XY ".length)).filter((path) => !OUR_PATHS.test(path));
  const ownLine =
    paths.includes(".gitignore") && (await onlyOurRuleWasAdded(worktree, entries.includes("?? .gitignore")));
  return ownLine ? paths.filter((path) => path !== ".gitignore") : paths;
}
