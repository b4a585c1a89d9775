// The lines in which git says what it did. A followed git command takes its own, and those that are left over were
// printed by a git that a script or a hook ran.
import { COMMIT_LINE } from "../shell/witness.ts";

/** The branch, the hash, the subject, and the indented summary below them. */
const COMMIT_REPORT = new RegExp(`${COMMIT_LINE.source}((?:\\n .*)*)`, "gm");
const REF_UPDATE =
  /^ [ +*] +(?:\[new (tag|branch)\]|[0-9a-f]{7,40}\.{2,3}([0-9a-f]{7,40})) +(\S+) +-> (\S+)|^To (\S+)$|^From \S+$/gm;
const SWITCH_LINE =
  /^(?:Switched to (a new |and reset )?branch '(.+)'|Already on '(.+)'|Note: (?:switching to|checking out) '.+'\.)$/gm;
const STATUS_LINE = /^(?:On branch (\S+)|HEAD detached (?:at|from) \S+|Not currently on any branch\.)$/gm;
const REBASED_LINE = /^.{0,80}Successfully rebased and updated (?:refs\/heads\/(\S+)|detached HEAD)\.$/m;
/** How a merge ended. The first of these is the same in every language. */
const MERGE_LINE = /^(?:(Merge made by )|Fast-forward$|Already up.to.date)/gm;
const LOGGED_COMMIT =
  /^[*|\\/ ]{0,20}([0-9a-f]{7,40}) (?:\((?:HEAD|tag: |origin\/)[^)\n]*\) )?(.+)$|^commit ([0-9a-f]{40}).*\n(?:\w+: .*\n)+\n {4}(.+)$/gm;

/** Whether a text may hold any of these lines. */
export const MAY_BE_GITS = / [0-9a-f]{7,40}\] | -> |^Switched to |^On branch |Successfully rebased|^Saved working/m;

export interface CommitReport {
  /** Null on a detached HEAD. */
  branch: string | null;
  sha: string;
  subject: string;
  summary: string;
  isRoot: boolean;
}

export interface RefUpdate {
  from: string;
  to: string;
  isTag: boolean;
  sha?: string;
  /** The address under which git printed it. */
  remote?: string;
}

export interface SwitchReport {
  branch: string | null;
  isNew: boolean;
  stayed: boolean;
}

/** Each list is in the order printed, and loses what is taken from it. */
export interface PrintedLines {
  commits: CommitReport[];
  updates: RefUpdate[];
  switches: SwitchReport[];
  /** The branch that each `git status` named. */
  statuses: (string | null)[];
  /** Whether each merge made a commit. */
  merges: boolean[];
  rebased: { branch: string | null } | null;
}

export function printedLines(output: string): PrintedLines {
  const rebased = output.includes("Successfully rebased") ? REBASED_LINE.exec(output) : null;
  return {
    commits: [...output.matchAll(COMMIT_REPORT)].map(([line, branch = "", sha = "", subject = "", summary = ""]) => ({
      branch: branch === "detached HEAD" ? null : branch,
      sha,
      subject,
      summary,
      isRoot: line.startsWith(`[${branch} (`),
    })),
    updates: output.includes("->") ? refUpdates(output) : [],
    switches: [...output.matchAll(SWITCH_LINE)].map(([, made, branch, same]) => ({
      branch: branch ?? same ?? null,
      isNew: made !== undefined,
      stayed: same !== undefined,
    })),
    statuses: [...output.matchAll(STATUS_LINE)].map(([, branch]) => branch ?? null),
    merges: output.includes("Merge made") ? [...output.matchAll(MERGE_LINE)].map(([, made]) => Boolean(made)) : [],
    rebased: rebased && { branch: rebased[1] ?? null },
  };
}

/** The commits that a `git log` lists, the newest first. */
export function loggedCommits(output: string): { sha: string; subject: string }[] {
  return [...output.matchAll(LOGGED_COMMIT)].map(([, sha, subject, longSha = "", longSubject = ""]) => ({
    sha: sha ?? longSha,
    subject: subject ?? longSubject,
  }));
}

/** A fetch prints the same lines, under `From`. */
function refUpdates(output: string): RefUpdate[] {
  const updates: RefUpdate[] = [];
  let remote: string | undefined;
  let fetching = false;
  for (const [, made, sha, from, to = "", address] of output.matchAll(REF_UPDATE)) {
    if (from === undefined) [remote, fetching] = [address, address === undefined];
    else if (!fetching) updates.push({ from, to, isTag: made === "tag", sha, remote });
  }
  return updates;
}
