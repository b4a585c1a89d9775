// The commits that a session made, each once and under its present id.
import type { CommitFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import { succeeded } from "../files/operands.ts";
import { type Options, optionsOf } from "../shell/options.ts";
import { isLiteral } from "../shell/run.ts";
import { noteBranch } from "./branches.ts";
import { type Commit, commitsHere, dropCommits, type History } from "./history.ts";
import type { GitRun } from "./invocation.ts";
import { addCommit } from "./moves.ts";
import { applyCommitSummary, rootOf, summaryChanges } from "./printed-files.ts";
import { type CommitReport, loggedCommits, type PrintedLines } from "./printed-lines.ts";
import { type CommittedFile, commitFiles, type GitScene } from "./staging.ts";

export const MAX_SUBJECT = 200;
/** Git prints neither the id nor the subject of a merge commit. This is how every subject that it makes up begins. */
export const SOME_MERGE = "Merge …";
const VALUED = ["-m", "--message", "-F", "--file", "-C", "-c", "--author", "--date"];
const PLAIN_LOG_OPTION = /^(?:-n|-?n?\d+|--(?:oneline|(?:no-)?decorate|graph|stat|max-count=\d+))$/;
const NO_COMMIT = /nothing (?:added )?to commit|no changes added to commit/;
/** Git prints the author's date when a commit keeps an earlier one's, as an amend does. */
const KEPT_DATE = /^ Date: /m;

/** Records the commit that a `commit`, `cherry-pick` or `revert` made, if it made one. */
export function followCommit(scene: GitScene, history: History, run: GitRun, { commits: reports }: PrintedLines): void {
  const output = scene.output() ?? "";
  const options = optionsOf(run.args, VALUED);
  const typed = typedSubject(run, options);
  // A hook may add to the subject.
  const at = reports.findIndex(({ subject }) => subject.includes(typed));
  const silent = options.has("-q", "--quiet") || run.streams.hidesOutput;
  const taken = silent || (at === -1 && !succeeded(run)) ? [] : reports.splice(0, Math.max(0, at) + 1);
  const report = taken.pop();
  for (const earlier of taken) believeCommit(scene, history, earlier);
  const sha = report?.sha ?? loggedCommits(output).find(({ subject }) => subject === typed)?.sha ?? null;
  const last = commitsHere(history, scene.repository).at(-1);
  if (!report && options.has("--dry-run")) return;
  if (!report && !committedUnreported(run, output, sha)) {
    if (last && options.has("--amend") && run.result !== "failed") forgetId(last, run.time);
    return;
  }

  // An amend that kept another subject than our last commit's replaced a commit that somebody else made after it.
  const keptOthers = report && options.has("--no-edit") && !typed && subjectOf(report) !== last?.fact.subject;
  const amended =
    options.has("--amend") && !keptOthers ? dropCommits(history, scene.repository, "HEAD~1")[0] : undefined;
  const files = [
    ...(amended?.files ?? []),
    ...(run.subcommand === "commit" ? commitFiles(scene, options, filesIn(report)) : []),
  ];
  const subject = report ? subjectOf(report) : oneLine(typed || (amended?.fact.subject ?? ""), MAX_SUBJECT);
  record(scene, history, { sha, subject }, files, options.has("--amend") && !amended ? withoutFiles(report) : report);
}

/** Records the commit that a `merge` or a `pull` made, if it made one. */
export function followMerge(scene: GitScene, history: History, run: GitRun, { merges }: PrintedLines): void {
  if (run.result === "failed" || !merges.shift()) return;
  const options = optionsOf(run.args, VALUED);
  const subject = options.has("-m", "--message", "-F", "--file") ? typedSubject(run, options) : SOME_MERGE;
  record(scene, history, { sha: null, subject: oneLine(subject, MAX_SUBJECT) }, [], undefined);
}

/** Records a commit that git reported in the output of some other command. */
export function believeCommit(scene: GitScene, history: History, report: CommitReport): void {
  const here = commitsHere(history, scene.repository);
  if (here.some(({ fact, formerSha }) => fact.sha === report.sha || formerSha === report.sha)) return;
  const subject = subjectOf(report);
  const isAmend =
    KEPT_DATE.test(report.summary) && (here.at(-1)?.fact.subject === subject || /--amend/.test(scene.run.text));
  const amended = isAmend ? dropCommits(history, scene.repository, "HEAD~1")[0] : undefined;
  record(
    scene,
    history,
    { sha: report.sha, subject },
    amended?.files ?? [],
    isAmend && !amended ? withoutFiles(report) : report,
  );
}

/** A rebase or a filter gave the branch's commits new ids, which it did not print. */
export function forgetIds(history: History, { repository, run }: GitScene): void {
  const isOntoUpstream = /\bpull\b/.test(run.text) || run.args.some((arg) => arg.endsWith(`/${history.branch?.name}`));
  for (const commit of commitsHere(history, repository)) {
    if (isOntoUpstream && commit.fact.pushed) continue;
    forgetId(commit, run.time);
  }
}

function forgetId(commit: Commit, time: number): void {
  commit.formerSha = commit.fact.sha ?? commit.formerSha;
  commit.writtenAt = time;
  commit.fact.sha = null;
  delete commit.fact.pushed;
}

/**
 * A plain `git log` lists all that HEAD has after its last line. So a commit that it lacks, though it lists an earlier
 * one of ours, was rewritten or undone, if only by the user.
 */
export function compareWithLog(history: History, { repository, output, run }: GitScene): void {
  const isPlain =
    run.args.every((arg) => PLAIN_LOG_OPTION.test(arg)) &&
    run.streams.filters.every(([name]) => name === "head" || name === "cat");
  const logged = isPlain && run.sure && !run.streams.hidesOutput ? loggedCommits(output() ?? "") : [];
  const isLogged = ({ fact }: Commit): boolean =>
    logged.some(({ sha }) => fact.sha !== null && isSameId(sha, fact.sha));
  const here = commitsHere(history, repository);
  const anchor = here.findIndex(isLogged);
  for (const commit of anchor === -1 ? [] : here.slice(anchor).filter((later) => !isLogged(later))) {
    const namesake = logged.find(({ subject }) => oneLine(subject, MAX_SUBJECT) === commit.fact.subject);
    if (namesake) commit.fact.sha = namesake.sha;
    else if (commit.fact.sha !== null) {
      history.commits.splice(history.commits.lastIndexOf(commit), 1);
      for (const { node, after } of commit.files) if (node.change === after) node.change = undefined;
    }
  }
}

function isSameId(one: string, other: string): boolean {
  return one.startsWith(other) || other.startsWith(one);
}

/** A `git log` gives the ids of the commits that have none. */
export function learnIds(history: History, { repository, output, run }: GitScene): void {
  const nameless = commitsHere(history, repository).filter(({ fact }) => fact.sha === null);
  const logged = nameless.length > 0 ? loggedCommits(output() ?? "") : [];
  for (const { fact, formerSha, time } of nameless.reverse()) {
    const isHead = fact === history.commits.at(-1)?.fact && history.mergedAt <= time && !run.args.some(isRevision);
    if (fact.subject === SOME_MERGE && isHead && logged[0]?.subject.startsWith("Merge "))
      fact.subject = oneLine(logged[0].subject, MAX_SUBJECT);
    const at = logged.findIndex(({ subject }) => oneLine(subject, MAX_SUBJECT) === fact.subject);
    const [found] = at === -1 ? [] : logged.splice(at, 1);
    // The log of a remote's branch may still show the former id.
    if (found && !(formerSha && found.sha.startsWith(formerSha) && run.args.some(isRevision))) fact.sha = found.sha;
  }
}

function record(
  scene: GitScene,
  history: History,
  named: Pick<CommitFact, "sha" | "subject">,
  files: CommittedFile[],
  report: CommitReport | undefined,
): void {
  const { repository, stamp, places, folder, inProject } = scene;
  const changes = summaryChanges(report?.summary ?? "");
  const root = rootOf(scene, folder, changes);
  if (root !== null) files.push(...applyCommitSummary(scene, root, changes));
  if (inProject && report) noteBranch(scene, history, report.branch);
  if (inProject) addCommit(scene.moves, stamp.time);
  if (stamp.evidence === null) return;
  const branch = report ? report.branch : inProject && history.branch?.name;
  const fact: CommitFact = {
    ...named,
    evidence: stamp.evidence,
    ...(branch && { branch }),
    ...(!inProject && { cwd: places.show(folder) }),
  };
  history.commits.push({
    fact,
    time: stamp.time,
    writtenAt: stamp.time,
    repository,
    files,
    isThrowaway: places.isScratch(folder),
  });
}

function isRevision(arg: string): boolean {
  return arg === "--all" || !/^(?:-|\d+$|HEAD$)/.test(arg);
}

/** The amend of a commit from before the session reports that commit's files too. */
function withoutFiles(report: CommitReport | undefined): CommitReport | undefined {
  return report && { ...report, summary: "" };
}

function filesIn(report: CommitReport | undefined): number {
  return Number(/^ (\d+) files? changed/m.exec(report?.summary ?? "")?.[1] ?? 0);
}

function subjectOf({ subject }: CommitReport): string {
  return oneLine(subject, MAX_SUBJECT);
}

/** Empty when the command does not spell it out. */
function typedSubject({ input }: GitRun, { value }: Options): string {
  const message = value("-m", "--message") ?? (value("-F", "--file") === "-" ? input : null) ?? "";
  const [first = ""] = message.trimStart().split("\n", 1);
  return isLiteral(first) ? first.trimEnd() : "";
}

function committedUnreported(
  { subcommand, sure, result, streams }: GitRun,
  output: string,
  sha: string | null,
): boolean {
  if (subcommand !== "commit" || !sure || result === "failed" || NO_COMMIT.test(output)) return false;
  const reportWasCut = streams.filters.length > 0 && /^ (?:\d+ files? changed|(?:create|delete) mode \d)/m.test(output);
  return result === "ok" || sha !== null || reportWasCut;
}
