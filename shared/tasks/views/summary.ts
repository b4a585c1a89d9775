import { AGENT_IDS } from "../../schema/agents.ts";
import type { TaskQuery, TaskSummary } from "../../schema/task-summary.ts";
import { oneLine } from "../../text/clip.ts";
import { realPath } from "../call/paths.ts";
import { liveTasks, type Task } from "../call/select-task.ts";
import { liveClaim, sameName } from "../claims/lease.ts";
import { type TaskConfig, variable } from "../config.ts";
import { explainFault } from "../store/faults.ts";
import { openStore } from "../store/open.ts";
import type { Store } from "../store/store.ts";
import { SECTIONS } from "./sections.ts";

const ITEMS = 20;
const DECISIONS = 5;
const ITEM_CHARACTERS = 400;

/** Whether any task is live, and which one belongs to the session. */
export async function findLiveTask(
  config: TaskConfig,
  query: TaskQuery,
): Promise<{ live: boolean; ref: string | undefined }> {
  const store = await openStore(config.database);
  return { live: liveTasks(store).length > 0, ref: matchingTask(store, query)?.task_ref };
}

export async function summarize(config: TaskConfig, query: TaskQuery): Promise<TaskSummary | null> {
  try {
    const store = await openStore(config.database);
    return store.read(() => {
      const task = matchingTask(store, query);
      return task ? summaryOf(store, task) : null;
    });
  } catch (error) {
    throw explainFault(error, config.database);
  }
}

/** Between equal matches there is no answer: the wrong task in a briefing is worse than none. */
function matchingTask(store: Store, { workspace, branch, agent }: TaskQuery): Task | undefined {
  const shortName = Object.entries(AGENT_IDS).find(([, id]) => id === agent)?.[0];
  const names = [agent, shortName, variable("DEFAULT_AGENT")];
  const ranked = liveTasks(store)
    .map((task) => {
      const claim = liveClaim(store, task.task_ref);
      const claimedHere = claim?.worktree === workspace;
      const mine =
        claim !== undefined &&
        (claimedHere || claim.worktree === null) &&
        names.some((name) => sameName(claim.agent, name));
      const inWorktree = task.target_worktree_path !== null && realPath(task.target_worktree_path) === workspace;
      const onBranch = branch !== null && task.target_branch === branch;
      const score = [mine, inWorktree, claimedHere, onBranch].reduce((sum, matches) => sum * 2 + Number(matches), 0);
      return { task, score, namesNone: !task.target_worktree_path && !task.target_branch && !claim?.worktree };
    })
    .sort((one, other) => other.score - one.score);
  const [best, next] = ranked;
  if (!best) return undefined;
  return best.score > (next?.score ?? 0) || (!next && best.namesNone) ? best.task : undefined;
}

function summaryOf(store: Store, { task_ref: ref, objective, status }: Task): TaskSummary {
  const { blockers_open, actions_pending, findings_open, decisions_recent } = SECTIONS;
  const item = (text: string): string => oneLine(text, ITEM_CHARACTERS);
  return {
    ref,
    objective,
    status,
    blockers: blockers_open.rows(store, ref, ITEMS).map((row) => item(row.description)),
    actions: actions_pending.rows(store, ref, ITEMS).map((row) => item(row.action)),
    findings: findings_open
      .rows(store, ref, ITEMS)
      .map((row) => item(`${row.finding_id} (${row.severity}) ${row.file_path}: ${row.description}`)),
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
