// The reflog records where HEAD was and when, whoever moved it.
import { git } from "../../base/git.ts";
import type { CommitFact } from "../../schema/work-facts.ts";
import { GIT_DEADLINE_MS } from "./git-state.ts";

const MAX_ENTRIES = 2_000;
export const SECOND_MS = 1000;

export interface ReflogEntry {
  sha: string;
  /** In milliseconds, but cut to the second. */
  at: number;
  /** What moved HEAD, such as `commit (amend): …`. */
  action: string;
}

/** The newest first. Empty where git keeps none. */
export async function readReflog(repository: string): Promise<ReflogEntry[]> {
  const args = [
    "log",
    "-g",
    `-${MAX_ENTRIES}`,
    "--no-show-signature",
    "--date=unix",
    "--format=%H %gd %gs",
    "HEAD",
    "--",
  ];
  const output = (await git(repository, args, { deadlineMs: GIT_DEADLINE_MS })) ?? "";
  return [...output.matchAll(/^(\w+) HEAD@\{(\d+)\} (.*)$/gm)].map(([, sha = "", seconds, action = ""]) => ({
    sha,
    at: Number(seconds) * SECOND_MS,
    action,
  }));
}

/**
 * The moves made since `time`, and the commit that HEAD was at then: null if the reflog does not reach so far back.
 * A move in that very second counts as later only from the first of `commits` on.
 */
export function splitReflog(
  reflog: readonly ReflogEntry[],
  time: number,
  commits: readonly CommitFact[] = [],
): { since: ReflogEntry[]; head: string | null } {
  const isLater = ({ at, sha, action }: ReflogEntry): boolean =>
    at > time || (at + SECOND_MS > time && commits.some((commit) => isEntryOf(commit, sha, action)));
  const count = reflog.findLastIndex(isLater) + 1;
  return { since: reflog.slice(0, count), head: reflog[count]?.sha ?? null };
}

export function madeCommit({ action }: ReflogEntry): boolean {
  return /^(?:commit|cherry-pick|revert)\b/.test(action) || madeMerge({ action });
}

export function madeMerge({ action }: Pick<ReflogEntry, "action">): boolean {
  return /^(?:merge|pull)\b.*: Merge made by /.test(action);
}

/** Whether an entry may have been made between these two times. */
export function liesBetween({ at }: ReflogEntry, start: number, end: number): boolean {
  return at + SECOND_MS > start && at <= end;
}

function isEntryOf(commit: CommitFact, sha: string, action: string): boolean {
  return commit.sha === null ? action.endsWith(`: ${commit.subject}`) : sha.startsWith(commit.sha);
}
