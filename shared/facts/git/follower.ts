// Follows every git command of a session, for the files and for the history.
import { contains } from "../calls/places.ts";
import { forget, seeFolder } from "../files/ledger.ts";
import { nodeNamed, type Scene, succeeded } from "../files/operands.ts";
import type { PathNode } from "../files/tree.ts";
import { COMMIT_LINE } from "../shell/clues.ts";
import { optionsOf } from "../shell/options.ts";
import { branchAfter, dropCommits, type History, notePush, noteTag, quietCommit, subjectOf } from "./history.ts";
import { followIndexAndTree } from "./index-and-tree.ts";
import { type GitRun, gitRun } from "./invocation.ts";
import { applyCommitSummary, applyMergeSummary, applyStatus, summaryChanges } from "./printed-files.ts";
import { rootOf } from "./repository-root.ts";
import { commitFiles, type GitScene } from "./staging.ts";

const COMMIT_REPORT = new RegExp(`${COMMIT_LINE.source}((?:\\n .*)*)`, "gm");
const READS_ONLY = /^(?:diff|log|show|blame|grep|ls-files|fetch|remote|config)$/;
const NO_COMMIT = /nothing (?:added )?to commit|no changes added to commit/;

/** `command` is the whole line that the run is part of. */
export type GitFollower = (scene: Scene, command: string) => void;

export function gitFollower(history: History): GitFollower {
  const stashes: GitScene["stashes"] = [];
  const untracked = new Set<PathNode>();
  let dirtyAtFirst: Set<PathNode> | null = null;
  /** The reports in the current call's output that no run has claimed yet. */
  let reports = { time: 0, left: [] as RegExpExecArray[] };

  const noteCommit = (scene: GitScene, run: GitRun, cwd: string): void => {
    const output = scene.output() ?? "";
    if (reports.time !== Math.floor(run.time))
      reports = { time: Math.floor(run.time), left: [...output.matchAll(COMMIT_REPORT)] };
    const quiet = quietCommit(run, output);
    const fits = (report: RegExpExecArray): boolean =>
      quiet.subject === "" || subjectOf(report[3] ?? "").includes(quiet.subject);
    const at = reports.left.findIndex(fits);
    const silent = run.args.some((arg) => /^(?:-q|--quiet)/.test(arg)) || run.streams.hidesOutput;
    const [report] = silent || (at === -1 && !succeeded(run)) ? [] : reports.left.splice(Math.max(0, at), 1);
    const made = run.subcommand === "commit" && !run.args.includes("--dry-run") && !NO_COMMIT.test(output) && run.sure;
    const cutSummary =
      run.streams.filters.length > 0 && /^ \d+ files? changed/m.test(output) && run.result !== "failed";
    if (!report && !(made && (run.result === "ok" || quiet.sha !== null || cutSummary))) return;

    const changes = summaryChanges(report?.[4] ?? "");
    const root =
      changes.length > 0
        ? rootOf(
            scene,
            cwd,
            changes.map(({ path }) => path),
          )
        : null;
    const files = [
      ...(run.subcommand === "commit" ? commitFiles(scene) : []),
      ...(root === null ? [] : applyCommitSummary(scene, root, changes)),
    ];
    const { evidence } = scene.stamp;
    const { repository } = scene;
    const [amended] = run.args.includes("--amend") ? dropCommits(history, repository, "HEAD~1") : [];
    if (evidence === null || scene.places.isScratch(cwd)) return;
    const inProject = repository === projectOf(scene);
    const branch = report ? report[1] : inProject ? history.branch?.name : null;
    const onBranch = branch && branch !== "detached HEAD" ? branch : null;
    const subject = report ? subjectOf(report[3] ?? "") : quiet.subject || (amended?.fact.subject ?? "");
    const fact = { sha: report?.[2] ?? quiet.sha, subject, ...(onBranch && { branch: onBranch }), evidence };
    history.commits.push({ fact, time: run.time, repository, files: [...(amended?.files ?? []), ...files] });
    if (report && inProject) history.branch = { name: onBranch, evidence };
  };

  return (outer, command) => {
    const { ledger, places, stamp } = outer;
    const run = gitRun(outer.run, places);
    const { cwd, subcommand } = run;
    if (cwd === null || READS_ONLY.test(subcommand)) return;
    const inProject = contains(places.root, cwd) || contains(cwd, places.root);
    const repository = inProject ? projectOf(outer) : ledger.reach(cwd);
    const scene: GitScene = { ...outer, run, repository, stashes, untracked };
    const output = (): string => scene.output() ?? "";
    const reach = { ...scene, repository: contains(cwd, places.root) ? ledger.reach(cwd) : repository };
    followIndexAndTree(reach, subcommand);
    switch (subcommand) {
      case "commit":
      case "cherry-pick":
      case "revert":
        noteCommit(scene, run, cwd);
        break;
      case "reset":
        followReset(scene, history);
        break;
      case "clone":
      case "init": {
        const folder = nodeNamed(scene, run.args.at(-1) ?? "");
        if (folder?.change) seeFolder(folder);
        break;
      }
      case "merge":
      case "pull": {
        const changes = /git (?:log|show|diff|commit)/.test(command) ? [] : summaryChanges(output());
        const root =
          changes.length > 0
            ? rootOf(
                scene,
                cwd,
                changes.map(({ path }) => path),
              )
            : null;
        if (root !== null) applyMergeSummary(scene, root, changes);
        break;
      }
      case "status":
        // The lines of two statuses in one output cannot be told apart.
        if (run.sure && inProject && command.indexOf(" status") === command.lastIndexOf(" status")) {
          const shown = applyStatus(scene, cwd === places.root ? cwd : null, dirtyAtFirst);
          dirtyAtFirst ??= shown;
        }
    }
    if (stamp.evidence === null || places.isScratch(cwd)) return;
    if (subcommand === "push") notePush(history, run, repository, output(), stamp.evidence);
    if (subcommand === "tag") noteTag(history, run, stamp.evidence);
    const name = inProject ? branchAfter(run, output) : undefined;
    if (name !== undefined) history.branch = { name, evidence: stamp.evidence };
  };
}

function projectOf({ ledger, places }: Scene): PathNode {
  const project = ledger.reach(places.root);
  seeFolder(project);
  return project;
}

function followReset(scene: GitScene, history: History): void {
  const options = optionsOf(scene.run.args);
  const [revision, path] = options.operands;
  const hard = options.has("--hard");
  const isRevision =
    hard || options.has("--soft", "--mixed", "--keep") || /^(?:HEAD[~^]|[0-9a-f]{7,40}$)/.test(revision ?? "");
  if (!revision || path || !isRevision || !scene.run.sure || scene.run.result === "failed") return;
  for (const node of dropCommits(history, scene.repository, revision).flatMap(({ files }) => files)) {
    node.committed = undefined;
    if (!options.has("--soft")) node.staged = undefined;
    if (!hard) scene.ledger.uncommitted.add(node);
    else if (node.exists) forget(node, scene.stamp.time);
    else node.change = undefined;
  }
}
