// Follows every git command of a session, and believes git's own lines wherever else they turn up.
import { contains } from "../calls/places.ts";
import { doubtDeletionsBelow } from "../files/ledger.ts";
import { nodeNamed, pathNamed, type Scene } from "../files/operands.ts";
import type { PathNode } from "../files/tree.ts";
import { optionsOf } from "../shell/options.ts";
import { branchShown, followBranch, noteBranch, noteSwitch, switchOf } from "./branches.ts";
import { believeCommit, compareWithLog, followCommit, followMerge, forgetIds, learnIds } from "./commits.ts";
import { commitsHere, followPush, type History, notePush, noteTag } from "./history.ts";
import { followIndexAndTree } from "./index-and-tree.ts";
import { type GitRun, gitRun } from "./invocation.ts";
import { newMoves } from "./moves.ts";
import { followOperation, followRebase, followReset, noteOperationShown } from "./operations.ts";
import { applyMergeSummary, applyStatus, rootOf, summaryChanges } from "./printed-files.ts";
import { type PrintedLines, printedLines } from "./printed-lines.ts";
import type { GitScene } from "./staging.ts";

const TELLS_NOTHING = /^(?:diff|blame|grep|ls-files|fetch|remote|config)$/;

export interface GitFollower {
  /** `command` is the whole line that the run is part of. */
  follow(scene: Scene, command: string): void;
  /** Takes the lines of this call's output that no followed command explains. `scene.run` may have printed them. */
  believeRest(scene: Scene): void;
}

export function gitFollower(history: History): GitFollower {
  const untracked = new Set<PathNode>();
  /** Worktrees and clones that the session made inside the project. */
  const nested: string[] = [];
  const movesElsewhere = newMoves();
  let dirtyAtFirst: Set<PathNode> | null = null;
  let printed: { call: number; lines: PrintedLines } | undefined;

  const linesOf = ({ run, output }: Scene): PrintedLines => {
    const call = Math.floor(run.time);
    if (printed?.call !== call) printed = { call, lines: printedLines(output() ?? "") };
    return printed.lines;
  };

  const sceneIn = ({ ledger, places, stamp, output }: Scene, run: Scene["run"], folder: string): GitScene => {
    const inner = nested.find((root) => contains(root, folder));
    const inRoot = inner === undefined && contains(places.root, folder);
    const inProject = inRoot || (inner === undefined && (contains(folder, places.root) || places.inProject(folder)));
    const repository = ledger.reach(inner ?? (inRoot ? places.root : folder));
    repository.children ??= new Map();
    const moves = inProject ? history.moves : movesElsewhere;
    return { ledger, places, run, stamp, output, repository, folder, inProject, moves, untracked };
  };

  const followStatus = (scene: GitScene, command: string): void => {
    // The lines of two statuses in one output cannot be told apart.
    if (!scene.run.sure || command.indexOf(" status") !== command.lastIndexOf(" status")) return;
    const status = applyStatus(scene, scene.folder === scene.places.root ? scene.folder : null, dirtyAtFirst);
    const { evidence, time } = scene.stamp;
    if (!status || evidence === null) return;
    dirtyAtFirst ??= status.shown;
    history.status = status.paths && { paths: status.paths, evidence, time };
    const output = scene.output() ?? "";
    if (/^Your branch is up to date with /m.test(output))
      for (const { fact } of commitsHere(history, scene.repository)) fact.pushed = true;
    noteOperationShown(history, output, evidence);
  };

  return {
    follow(outer, command) {
      const run = gitRun(outer.run, outer.places);
      const { cwd, subcommand } = run;
      if (cwd === null || TELLS_NOTHING.test(subcommand)) return;
      const scene = sceneIn(outer, run, cwd);
      const lines = (): PrintedLines => linesOf(scene);
      const isSwitch = subcommand === "checkout" || subcommand === "switch";
      const switched = isSwitch ? switchOf(scene, run, lines()) : null;
      if (switched && scene.inProject) noteSwitch(scene, history, switched, switched.goesBack);
      followIndexAndTree(scene, subcommand);
      if (mayDiscard(run, switched !== null)) scene.moves.doubts.push({ ...scene.stamp, command: run.text });
      switch (subcommand) {
        case "commit":
        case "cherry-pick":
        case "revert":
          followCommit(scene, history, run, lines());
          break;
        case "log":
        case "show":
          if (run.sure) learnIds(history, scene);
          if (subcommand === "log" && scene.inProject && command.split("git log").length === 2)
            compareWithLog(history, scene);
          break;
        case "push":
          followPush(scene, history, run, lines());
          break;
        case "tag":
          if (scene.stamp.evidence !== null && !scene.places.isScratch(cwd))
            noteTag(history, run, scene.stamp.evidence);
          break;
        case "reset":
          followReset(scene, history);
          break;
        case "filter-repo":
        case "filter-branch":
          if (run.sure && run.result !== "failed" && !run.args.includes("--analyze")) forgetIds(history, scene);
          break;
        case "worktree":
        case "clone":
        case "init": {
          const folder = newRepository(scene, run);
          if (folder && folder !== scene.places.root && contains(scene.places.root, folder)) nested.push(folder);
          if (subcommand !== "worktree") doubtDeletionsBelow(nodeNamed(scene, run.args.at(-1) ?? ""));
          break;
        }
        case "merge":
        case "pull": {
          followMerge(scene, history, run, lines());
          const changes = summaryChanges(scene.output() ?? "");
          const root = rootOf(scene, cwd, changes);
          if (root !== null) applyMergeSummary(scene, root, changes, /git (?:log|show|diff|commit)/.test(command));
          break;
        }
        case "status":
          if (scene.inProject) followStatus(scene, command);
      }
      if (subcommand === "rebase" || subcommand === "pull") followRebase(scene, history, lines());
      if (!scene.inProject) return;
      followOperation(scene, history, run);
      if (subcommand === "branch") followBranch(scene, history, run);
      const shown = branchShown(run, () => scene.output() ?? "", lines, command.startsWith(run.text));
      if (shown !== undefined) noteBranch(scene, history, shown);
    },

    believeRest(outer) {
      const lines = linesOf(outer);
      // A script that starts a repository is at work in one of its own, as a test is.
      if (lines.commits.some(({ isRoot }) => isRoot) && history.commits.length + Number(history.branch !== null) > 0)
        return;
      const { run, places } = outer;
      const scene = sceneIn(outer, run, (run.name === "git" ? gitRun(run, places) : run).cwd ?? places.root);
      const switches = scene.inProject ? lines.switches.splice(0) : [];
      // A script that switches before it commits names the branch in the commit's line too.
      const before = switches.findIndex(({ branch }) => branch === lines.commits[0]?.branch);
      for (const report of switches.splice(0, before + 1)) noteSwitch(scene, history, report);
      followRebase(scene, history, lines);
      for (const report of lines.commits.splice(0)) believeCommit(scene, history, report);
      for (const update of lines.updates.splice(0)) if (update.remote) notePush(scene, history, update, null);
      for (const report of switches) noteSwitch(scene, history, report);
    },
  };
}

/** These put back files that were changed in ways that we may not know, or by the user. */
function mayDiscard({ subcommand, args, result }: GitRun, isSwitch: boolean): boolean {
  if (result === "failed") return false;
  const { has } = optionsOf(args);
  if (subcommand === "checkout" || subcommand === "switch")
    return !isSwitch || has("-f", "--force", "-m", "--discard-changes");
  if (subcommand === "restore") return !has("-S", "--staged") || has("-W", "--worktree");
  if (subcommand === "clean") return !has("-n", "--dry-run");
  return subcommand === "reset" && has("--hard", "--keep", "--merge");
}

function newRepository(scene: GitScene, { subcommand, args }: GitRun): string | null {
  const { operands } = optionsOf(args, ["-b", "-B", "--branch", "--depth"]);
  const isMade = subcommand === "clone" || (subcommand === "worktree" && operands[0] === "add");
  return isMade && scene.run.result !== "failed" ? pathNamed(scene, operands[1] ?? "") : null;
}
