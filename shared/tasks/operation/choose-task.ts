import { HandoffError } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import { allWorktrees, isWithin } from "../../base/workspace.ts";
import { isAwaited, liveClaim } from "../claims/lease.ts";
import type { TaskConfig } from "../config.ts";
import { realPath } from "../git.ts";
import { type Condition, find, select } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../store/tables.ts";
import { NO_TASK } from "../vocabulary.ts";
import type { Call } from "./call.ts";
import { homeOf } from "./home.ts";

const CANDIDATES_SHOWN = 20;
export const LATEST_TASK_FIRST = "updated_at DESC, id DESC";

export function liveTasks(store: Store): Task[] {
  const live: Condition = ["status IN ('in_progress', 'blocked', 'review')"];
  return select(store, "tasks", { where: [live], order: LATEST_TASK_FIRST });
}

/** The task that the caller named, which may be archived, or else the current one. */
export function resolveRef(call: Call, ref: string | undefined): string {
  if (ref !== undefined) {
    if (isKnown(call.store, ref)) return ref;
    throw noSuchTask(call.store, ref);
  }
  const task = currentTask(call);
  if (task) return task.task_ref;
  throw new HandoffError(`No task is live. Name one with task_ref (--task-ref). ${howToStart()}`, "no_active_task");
}

/** For a call that changes, ends or passes on a task. Another worktree's must be named, even if no other is live. */
export function resolveOwnRef(call: Call, ref: string | undefined): string {
  const resolved = resolveRef(call, ref);
  if (ref !== undefined) return resolved;
  const task = requireTask(call.store, resolved);
  const claim = liveClaim(call.store, resolved);
  // Until its receiver reads the inbox, a transferred task has no home.
  const isOnItsWay = claim && isAwaited(claim) && claim.worktree !== call.config.worktree;
  if (isOnItsWay && tasksHere(call, [task]).length === 0 && allWorktrees(call.config.workspace).length > 1)
    throw ambiguousTask(`The only live task awaits ${claim.agent}. Name it`, [task]);
  const place = task.target_worktree_path ?? homeOf(call.store, task, call.config.workspace);
  if (!place || tasksHere(call, [task]).length > 0 || isClaimedHere(call, task)) return resolved;
  throw ambiguousTask(`The only live task belongs in ${place}. Name it`, [task]);
}

/** For reviews and artifacts, which may come before their task is started: a plan is reviewed first. */
export function resolveAnyRef(call: Call, ref: string | undefined): string {
  const { store, warnings } = call;
  if (ref === undefined || isKnown(store, ref)) return resolveRef(call, ref);
  const refs = store.all<{ task_ref: string }>("SELECT task_ref FROM task_scopes");
  const meant = refs.find(({ task_ref }) => spelling(task_ref) === spelling(ref))?.task_ref;
  if (meant) throw new HandoffError(`There is no task ${ref}. Did you mean ${meant}?`, "task_not_found");
  warnings.push(`task_not_started: nothing was stored under ${ref} before.`);
  return ref;
}

/** A task that is not archived. */
export function requireTask(store: Store, ref: string): Task {
  const task = find(store, "tasks", { task_ref: ref });
  if (task) return task;
  if (!find(store, "archives", { task_ref: ref })) throw noSuchTask(store, ref);
  throw new HandoffError(
    `Task ${ref} is archived. Read it with get_archived_task, or start it again with set_handoff_state.`,
    "task_archived",
    { task_ref: ref },
  );
}

/** The only live task, or the one whose worktree the caller is in. */
export function currentTask(call: Call): Task | undefined {
  const live = liveTasks(call.store);
  if (live.length <= 1) return live[0];
  const here = tasksHere(call, live);
  if (here.length === 1) return here[0];
  const candidates = here.length > 1 ? here : live;
  // Where all agents share one worktree, a claim from it does not say that it is the caller's.
  const claimed =
    allWorktrees(call.config.workspace).length > 1 ? candidates.filter((task) => isClaimedHere(call, task)) : [];
  if (claimed.length === 1) return claimed[0];
  throw ambiguousTask(`${live.length} tasks are live. Name one`, candidates);
}

function isClaimedHere({ store, config }: Call, task: Task): boolean {
  const claim = liveClaim(store, task.task_ref);
  return claim?.worktree === config.worktree && !isAwaited(claim);
}

export function ambiguousTask(request: string, tasks: Task[]): HandoffError {
  const candidates = tasks
    .slice(0, CANDIDATES_SHOWN)
    .map(({ task_ref, status, target_worktree_path }) => ({ task_ref, status, target_worktree_path }));
  const refs = candidates.map((task) => task.task_ref).join(", ");
  return new HandoffError(`${request} with task_ref (--task-ref): ${refs}.`, "ambiguous_task", { candidates });
}

/** The tasks that target the caller's folder, else those at home in its worktree, else those of a folder around that. */
export function tasksHere({ store, config }: Call, tasks: Task[]): Task[] {
  const targeted = tasksTargetingCaller(config, tasks);
  if (targeted.some((task) => isWithin(config.worktree, realPath(task.target_worktree_path ?? "")))) return targeted;
  const atHome = tasks.filter((task) => homeOf(store, task, config.workspace) === config.worktree);
  return atHome.length > 0 ? atHome : targeted;
}

/** The deepest folder wins. */
function tasksTargetingCaller({ worktree, workspace }: TaskConfig, tasks: Task[]): Task[] {
  const targets = tasks.flatMap((task) =>
    task.target_worktree_path ? [{ task, path: realPath(task.target_worktree_path) }] : [],
  );
  const cwd = realPath(process.cwd());
  for (const place of [isWithin(worktree, cwd) ? cwd : worktree, workspace]) {
    const around = targets.filter(({ path }) => isWithin(path, place));
    const deepest = Math.max(...around.map(({ path }) => path.length));
    if (around.length > 0) return around.filter(({ path }) => path.length === deepest).map(({ task }) => task);
  }
  return [];
}

export function howToStart(): string {
  return `Start one with set_handoff_state, or run: ${cliCommand("task", "set", "REF", "--objective", "TEXT")}`;
}

/** Whether nothing was ever stored. */
export function isEmpty(store: Store): boolean {
  return store.number("SELECT EXISTS (SELECT 1 FROM task_scopes)") === 0;
}

function spelling(ref: string): string {
  return ref.toLowerCase().replace(/[\s_-]+/g, "");
}

function isKnown(store: Store, ref: string): boolean {
  return ref === NO_TASK || store.number("SELECT id FROM task_scopes WHERE task_ref = ?", ref) > 0;
}

function noSuchTask(store: Store, ref: string): HandoffError {
  const known = select(store, "tasks", { order: LATEST_TASK_FIRST, limit: CANDIDATES_SHOWN });
  const candidates = known.map(({ task_ref, status }) => ({ task_ref, status }));
  const others = known.length > 0 ? ` Tasks here: ${known.map((task) => task.task_ref).join(", ")}.` : "";
  return new HandoffError(`There is no task ${ref}.${others} ${howToStart()}`, "task_not_found", {
    active: null,
    candidates,
  });
}
