// The session's commits as the repository has them now: under their present ids, without those that were undone, and
// with those that a script or a hook made in silence.
import { git } from "../../base/git.ts";
import type { CommitFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import { MAX_SUBJECT, SOME_MERGE } from "../git/commits.ts";
import { GIT_DEADLINE_MS } from "./git-state.ts";
import { madeCommit, madeMerge, type ReflogEntry, SECOND_MS } from "./reflog.ts";

const MAX_LISTED = 2_000;
const SHORT_SHA_LENGTH = 7;

export interface CommitsInQuestion {
  repository: string;
  startedAt: number;
  /** The moves of HEAD since the session began, the newest first. */
  moves: readonly ReflogEntry[];
  /** The message of the call that may have made this move. */
  callBehind(move: ReflogEntry): number | null;
}

interface Listed {
  sha: string;
  authoredAt: number;
  subject: string;
}

export async function reconcileCommits(
  logged: readonly CommitFact[],
  question: CommitsInQuestion,
): Promise<CommitFact[]> {
  const { repository, startedAt, moves, callBehind } = question;
  const made = moves.filter(madeCommit).reverse();
  if (logged.length + made.length === 0) return [];
  const [reachable, unpushed] = await Promise.all([
    listCommits(repository),
    listCommits(repository, "--not", "--remotes"),
  ]);
  if (!reachable || !unpushed) return [...logged];
  const localOnly = new Set(unpushed.map(({ sha }) => sha));
  const unclaimed = new Set(reachable);
  const claim = (matches: (commit: Listed) => boolean): Listed | undefined => {
    const found = [...unclaimed].find(matches);
    if (found) unclaimed.delete(found);
    return found;
  };
  const asListed = (fact: CommitFact, { sha, subject }: Listed): CommitFact => ({
    ...fact,
    ...(fact.subject === SOME_MERGE && { subject }),
    sha: sha.slice(0, fact.sha?.length ?? SHORT_SHA_LENGTH),
    ...(!localOnly.has(sha) && unpushed.length < MAX_LISTED && { pushed: true }),
  });
  const namesake = (subject: string): Listed | undefined =>
    claim((commit) => commit.subject === subject && commit.authoredAt + SECOND_MS > startedAt);

  const mergesBy = (evidence: number): string[] =>
    made.filter((move) => madeMerge(move) && callBehind(move) === evidence).map(({ sha }) => sha);
  const byId = logged.map(({ sha, subject, evidence }) => {
    const ids = sha !== null ? [sha] : subject === SOME_MERGE ? mergesBy(evidence) : [];
    return ids.length > 0 ? claim((commit) => ids.some((id) => commit.sha.startsWith(id))) : undefined;
  });
  const kept = [...logged.entries()].reverse().flatMap(([at, fact]): CommitFact | [] => {
    const listed = byId[at] ?? (fact.cwd === undefined ? namesake(fact.subject) : undefined);
    if (listed) return asListed(byId[at] ? fact : { ...fact, pushed: undefined }, listed);
    const wasHere = made.some(({ sha, action }) =>
      fact.sha ? sha.startsWith(fact.sha) : action.endsWith(`: ${fact.subject}`),
    );
    return wasHere && !fact.pushed && reachable.length < MAX_LISTED ? [] : fact;
  });
  const silent = made.flatMap((move): CommitFact | [] => {
    const evidence = callBehind(move);
    const listed = evidence === null ? undefined : claim(({ sha }) => sha === move.sha);
    return listed && evidence !== null ? asListed({ sha: null, subject: listed.subject, evidence }, listed) : [];
  });
  return [...kept.reverse(), ...silent].sort((a, b) => a.evidence - b.evidence);
}

/** The newest first. */
async function listCommits(repository: string, ...limits: string[]): Promise<Listed[] | null> {
  const args = [
    "log",
    `-${MAX_LISTED}`,
    "--no-show-signature",
    "--format=%H %at %s",
    "HEAD",
    "--branches",
    ...limits,
    "--",
  ];
  const output = await git(repository, args, { deadlineMs: GIT_DEADLINE_MS });
  if (output === null) return null;
  return [...output.matchAll(/^(\w+) (\d+) (.*)$/gm)].map(([, sha = "", seconds, subject = ""]) => ({
    sha,
    authoredAt: Number(seconds) * SECOND_MS,
    subject: oneLine(subject, MAX_SUBJECT),
  }));
}
