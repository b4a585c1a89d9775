// Resets, rebases and merges: what they do to the session's commits, and whether one is left under way.
import type { GitOperation } from "../../schema/work-facts.ts";
import { succeeded } from "../files/operands.ts";
import { optionsOf } from "../shell/options.ts";
import { noteBranch } from "./branches.ts";
import { forgetIds } from "./commits.ts";
import { dropCommits, type History } from "./history.ts";
import type { GitRun } from "./invocation.ts";
import { stepBack, twinBranch } from "./moves.ts";
import type { PrintedLines } from "./printed-lines.ts";
import { type GitScene, takeBack } from "./staging.ts";

/** Git translates its word for a conflict. */
const STOPPED =
  /^(?:CONFLI(?:CT[EO]?|TT?O?)|KONFLIKT?|XUNG ĐỘT|ÇAKIŞMA|ΣΥΓΚΡΟΥΣΗ|КОНФЛИКТ|冲突|衝突|충돌) ?[(（]|^(?:error: )?[Cc]ould not apply |^Stopped at [0-9a-f]{7}/m;
const UNDER_WAY: [GitOperation, RegExp][] = [
  ["rebase", /^(?:interactive )?rebase in progress;|^You are currently rebasing/m],
  ["cherry-pick", /^You are currently cherry-picking/m],
  ["revert", /^You are currently reverting/m],
  ["merge", /^All conflicts fixed but you are still merging|^ {2}\(use "git merge --abort"/m],
];

/** A commit that a rebase reports is one of the old ones under a new id. */
export function followRebase(scene: GitScene, history: History, lines: PrintedLines): void {
  const { rebased } = lines;
  const isRebase = scene.run.name === "git" && /\brebase\b/.test(scene.run.text);
  const isQuiet = isRebase && succeeded(scene.run) && /\brebase (?:-q|--quiet)\b/.test(scene.run.text);
  // In every language, its line of success names the branch in full.
  const isTranslated = isRebase && scene.run.result !== "failed" && (scene.output() ?? "").includes("refs/heads/");
  if (rebased || /\brebase\b/.test(scene.run.text)) lines.commits.length = 0;
  lines.rebased = null;
  if (rebased && scene.inProject) noteBranch(scene, history, rebased.branch);
  if (rebased && scene.inProject) history.inProgress = undefined;
  if (rebased || isQuiet || isTranslated) forgetIds(history, scene);
}

/** Notes a rebase or a merge that stopped, and one that was then finished or given up. */
export function followOperation(scene: GitScene, history: History, run: GitRun): void {
  const { subcommand, args } = run;
  const { evidence, time } = scene.stamp;
  const brings =
    subcommand === "rebase" || subcommand === "merge" || subcommand === "cherry-pick" || subcommand === "revert";
  if (brings || subcommand === "pull") {
    const output = scene.output() ?? "";
    history.mergedAt = time;
    const pulled = /rebase --continue|[Cc]ould not apply/.test(output) ? "rebase" : "merge";
    const givesUp = args.includes("--abort") || args.includes("--quit");
    const hasStopped = run.sure && !givesUp && STOPPED.test(output) && !output.includes("Successfully rebased");
    if (hasStopped && evidence !== null) history.inProgress = { operation: brings ? subcommand : pulled, evidence };
    else if (run.result !== "failed") history.inProgress = undefined;
  } else if (history.inProgress?.operation !== "rebase" && run.result !== "failed") {
    if (subcommand === "commit" || subcommand === "reset") history.inProgress = undefined;
  }
}

export function followReset(scene: GitScene, history: History): void {
  const options = optionsOf(scene.run.args);
  const [revision, path] = options.operands;
  const hard = options.has("--hard", "--keep");
  const isRevision = hard || options.has("--soft", "--mixed") || /^(?:HEAD[~^]|[0-9a-f]{7,40}$)/.test(revision ?? "");
  if (!revision || path || !isRevision || !scene.run.sure || scene.run.result === "failed") return;
  const twin = twinBranch(scene.moves);
  const dropped = dropCommits(history, scene.repository, revision);
  if (twin && hard) {
    // `git branch topic && git reset --hard HEAD~2` moves commits to a branch of their own.
    for (const { fact } of dropped) fact.branch = twin;
    history.commits.push(...dropped);
    stepBack(scene.moves, dropped.length, twin, scene.stamp.time);
    return;
  }
  const files = dropped.flatMap((commit) => commit.files);
  if (hard) takeBack(scene.ledger, files, scene.stamp.time);
  for (const { node, before } of hard ? [] : files.reverse()) {
    node.committed = before;
    if (!options.has("--soft")) node.staged = before;
    scene.ledger.uncommitted.add(node);
  }
}

/** A long `git status` says whether an operation is under way. */
export function noteOperationShown(history: History, output: string, evidence: number): void {
  const [operation] = UNDER_WAY.find(([, sign]) => sign.test(output)) ?? [];
  if (operation) history.inProgress = { operation, evidence };
  else if (/^On branch /m.test(output)) history.inProgress = undefined;
}
