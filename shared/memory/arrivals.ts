// A patch leaves its files uncommitted, as an edit by hand does. So a teammate's memories are marked as they come.
import { git } from "../base/git.ts";
import { findWorkspace } from "../base/workspace.ts";
import { hasMemory } from "./places.ts";
import { memoriesOf, openStore } from "./store.ts";
import { recordArrived, recordPatched } from "./trust.ts";

/** Runs work that puts someone else's files in a worktree. The memories that it brings wait for the user's trust. */
export async function markingArrivals<Result extends { worktree: string }>(
  workspace: string,
  work: () => Promise<Result>,
): Promise<Result> {
  const store = hasMemory(workspace) ? openStore(workspace, { fresh: true }) : undefined;
  const known = new Set((store ? memoriesOf(store) : []).map(({ content_hash }) => content_hash));
  const result = await work();
  const { worktree } = result;
  const now = hasMemory(worktree) ? memoriesOf(openStore(worktree, { fresh: true })) : [];
  recordArrived(
    worktree,
    now.filter(({ content_hash }) => !known.has(content_hash)),
  );
  return result;
}

/** For a patch that the user may apply with git. Git names its files, as the sender's own list may leave one out. */
export async function markPatchedMemories(workspace: string, patchFile: string): Promise<void> {
  const listing = await git(findWorkspace(workspace), ["apply", "--numstat", "-z", patchFile]);
  recordPatched(workspace, listing?.split(/[\0\t]/) ?? []);
}
