// The task that goes into a session's briefing.

import { isAbsolute, posix } from "node:path";
import { AGENTS } from "../../agents/list.ts";
import { variable } from "../../base/environment.ts";
import type { TaskQuery, TaskSummary } from "../../schema/task-summary.ts";
import { oneLine } from "../../text/clip.ts";
import { type Claim, holds, isAwaited, liveClaim } from "../claims/lease.ts";
import type { TaskConfig } from "../config.ts";
import { realPath } from "../git.ts";
import { openTasks } from "../open-tasks.ts";
import { liveTasks } from "../operation/choose-task.ts";
import { homeOf } from "../operation/home.ts";
import { explainFault } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../store/tables.ts";
import { SECTIONS } from "./sections.ts";

const ITEMS = 20;
const DECISIONS = 5;
const ITEM_CHARACTERS = 400;

/** What ties a task to a session. Each tie outweighs all those below it. */
const TIE = {
  claimedByThisAgent: 32,
  targetsThisWorktree: 16,
  claimedInThisWorktree: 8,
  targetsThisBranch: 4,
  atHomeHere: 2,
  // An agent that has not heard of a transfer is still at work on its own task.
  awaitsThisAgent: 1,
};

export async function summarize(config: TaskConfig, query: TaskQuery): Promise<TaskSummary | null> {
  try {
    const store = await openTasks(config);
    return store.read(() => {
      const task = matchingTask(store, query);
      return task ? summaryOf(store, task, query.folder) : null;
    });
  } catch (error) {
    throw explainFault(error, config.database);
  }
}

/** Between equal matches there is no answer: the wrong task in a briefing is worse than none. */
export function matchingTask(store: Store, query: TaskQuery): Task | undefined {
  const ranked = liveTasks(store).map((task) => {
    const claim = liveClaim(store, task.task_ref);
    const home = homeOf(store, task, query.workspace);
    return { task, claim, home, score: tieScore(task, claim, query) + (home === query.workspace ? TIE.atHomeHere : 0) };
  });
  const [best, next] = ranked.sort((one, other) => other.score - one.score);
  if (!best) return undefined;
  if (best.score > (next?.score ?? 0)) return best.task;
  const belongsElsewhere =
    best.task.target_worktree_path || best.task.target_branch || best.claim?.worktree || best.home;
  return next || belongsElsewhere ? undefined : best.task;
}

function tieScore(task: Task, claim: Claim | undefined, { workspace, branch, agent }: TaskQuery): number {
  const shortName = AGENTS.find(({ packetName }) => packetName === agent)?.name;
  const names = [agent, shortName, variable("DEFAULT_AGENT")];
  let score = 0;
  if (claim && names.some((name) => holds(claim, name, workspace)))
    score += isAwaited(claim) ? TIE.awaitsThisAgent : TIE.claimedByThisAgent;
  if (task.target_worktree_path && realPath(task.target_worktree_path) === workspace) score += TIE.targetsThisWorktree;
  if (claim?.worktree === workspace && !isAwaited(claim)) score += TIE.claimedInThisWorktree;
  if (branch !== null && task.target_branch === branch) score += TIE.targetsThisBranch;
  return score;
}

/** A finding's path is stored from the root. With `folder`, it is given from there. */
export function summaryOf(
  store: Store,
  { task_ref: ref, objective, status }: Task,
  folder?: string | null,
): TaskSummary {
  const { blockers_open, actions_pending, findings_open, decisions_recent } = SECTIONS;
  const item = (text: string): string => oneLine(text, ITEM_CHARACTERS);
  const placeOf = (path: string, line: number | null): string => {
    const file = folder && !isAbsolute(path) ? posix.relative(`/${folder}`, `/${path}`) || "." : path;
    return line ? `${file}:${line}` : file;
  };
  return {
    ref,
    objective,
    status,
    blockers: blockers_open.rows(store, ref, ITEMS).map((row) => item(row.description)),
    actions: actions_pending.rows(store, ref, ITEMS).map((row) => item(row.action)),
    findings: findings_open
      .rows(store, ref, ITEMS)
      .map((row) =>
        item(`${row.finding_id} (${row.severity}) ${placeOf(row.file_path, row.line_start)}: ${row.description}`),
      ),
    decisions: decisions_recent
      .rows(store, ref, DECISIONS)
      .map((row) => item(row.rationale ? `${row.decision}: ${row.rationale}` : row.decision)),
    totals: {
      blockers: blockers_open.total(store, ref),
      actions: actions_pending.total(store, ref),
      findings: findings_open.total(store, ref),
    },
  };
}
