// Every change to the store goes through here, as one transaction that says who made it and from where.

import { switchedOn, variable } from "../../base/environment.ts";
import { parseInput } from "../../base/errors.ts";
import { isWithin } from "../../base/workspace.ts";
import { renewOnWrite } from "../claims/lease.ts";
import { refreshViews } from "../dashboard/render.ts";
import { fullCommit, headOf, realPath, worktreeOf } from "../git.ts";
import { currentLane } from "../state/sections.ts";
import { createStore } from "../store/open.ts";
import { find, noteActivity } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../store/tables.ts";
import { UNKNOWN_AGENT } from "../vocabulary.ts";
import { type Call, defaultName } from "./call.ts";
import { resolveAnyRef, resolveRef } from "./choose-task.ts";
import { BranchMismatchError, type Outcome } from "./envelope.ts";
import type { Actor } from "./fields.ts";
import * as field from "./fields.ts";

const NEVER_ENFORCED = ["main", "master"];

/** What every row says of its origin. */
export interface Provenance {
  task_ref: string;
  lane_id: string | null;
  agent: string;
  branch: string | null;
  commit_sha: string | null;
}

interface Writer {
  by: Provenance;
  /** The name under which it would hold a claim. */
  name: string | undefined;
  /** The branch that is checked out where the caller works, and the one that it says it is on. */
  branches: string[];
}

/** A write's answer, and what its envelope says was changed. */
export interface Change<Data> {
  data: Data;
  entity: string;
  operation: string;
  ids: (number | string)[];
  keys?: string[];
}

type Work<Data> = (store: Store, by: Provenance) => Change<Data>;

interface Target {
  task_ref?: string;
  actor?: Actor;
}

/** Writes to the task that the input names, or to the current one. */
export async function write<Data>(call: Call, input: Target, work: Work<Data>): Promise<Outcome<Data>> {
  return writeAs(call, await writerOf(call, resolveRef(call, input.task_ref), input.actor), work);
}

/** Like `write`, but the task need not have been started. */
export async function writeBeforeStart<Data>(call: Call, input: Target, work: Work<Data>): Promise<Outcome<Data>> {
  return writeAs(call, await writerOf(call, resolveAnyRef(call, input.task_ref), input.actor), work);
}

/** For a write that has more to learn from git before it takes the lock. */
export function writeAs<Data>(call: Call, writer: Writer, work: Work<Data>): Promise<Outcome<Data>> {
  const { by } = writer;
  return transact(call, by.task_ref, (store) => {
    const task = find(store, "tasks", { task_ref: by.task_ref });
    if (task) checkDrift(call, task, writer);
    renewOnWrite(call, by.task_ref, writer.name);
    return work(store, by);
  });
}

/** A write that no branch rule applies to. */
export async function transact<Data>(
  call: Call,
  taskRef: string,
  work: (store: Store) => Change<Data>,
): Promise<Outcome<Data>> {
  const store = await createStore(call.config.database);
  call.store = store;
  const outcome = store.write(() => {
    noteActivity(store, taskRef);
    const { data, entity, operation, ids, keys } = work(store);
    const task_revision = find(store, "tasks", { task_ref: taskRef })?.revision ?? null;
    const mutation = { entity, operation, affected_ids: ids, ...(keys && { affected_keys: keys }), task_revision };
    return { taskRef, data, mutation };
  });
  return { ...outcome, ...(await refreshViews(call, taskRef)) };
}

/** An `actor` to pass with each write, checked once. */
export function buildWriteActor(fields: Actor = {}): Actor {
  return parseInput(field.actor, { agent: variable("DEFAULT_AGENT"), ...fields });
}

/** Branch and commit are the caller's word, else those of its lane, of the task's worktree, or of its own. */
export async function writerOf(call: Call, taskRef: string, actor: Actor = {}): Promise<Writer> {
  const { config, store } = call;
  const own = await headOf(config.worktree);
  const lane = currentLane(call, taskRef);
  const task = lane ? undefined : find(store, "tasks", { task_ref: taskRef });
  const worktree = worktreeOf(config, task) ?? config.worktree;
  const head = worktree === config.worktree ? own : await headOf(worktree);
  const branch = actor.branch ?? variable("DEFAULT_BRANCH");
  const commit = actor.commit_sha ?? variable("DEFAULT_COMMIT_SHA");
  return {
    by: {
      task_ref: taskRef,
      lane_id: actor.lane_id ?? lane?.lane_id ?? null,
      agent: agentOf(call, actor),
      branch: branch ?? head.branch,
      commit_sha: commit === undefined || commit === head.commit ? head.commit : await fullCommit(worktree, commit),
    },
    name: actor.agent ?? defaultName(call),
    branches: [own.branch, branch].filter((name) => typeof name === "string"),
  };
}

function agentOf(call: Call, { agent, model_label, reasoning_level }: Actor): string {
  const label = model_label && [model_label, reasoning_level].filter(Boolean).join(" ");
  return agent ?? label ?? defaultName(call) ?? UNKNOWN_AGENT;
}

/** Warns of a writer in the wrong place, and under enforcement stops one on the wrong branch. */
function checkDrift(call: Call, task: Task, { branches }: Writer): void {
  const { config, warnings } = call;
  const { task_ref, target_branch, target_worktree_path } = task;
  // A lane's worker belongs on the lane's own branch, in its own worktree.
  const lane = currentLane(call, task_ref);
  const otherBranch = branches.find((branch) => branch !== target_branch && branch !== lane?.branch);
  if (target_branch && otherBranch) {
    const enforced = switchedOn("ENFORCE_BRANCH") && !switchedOn("SKIP_BRANCH_ENFORCEMENT");
    if (enforced && !NEVER_ENFORCED.includes(target_branch))
      throw new BranchMismatchError(task_ref, target_branch, otherBranch);
    warnings.push(
      `context_drift: task ${task_ref} belongs on branch ${target_branch}, but this write came from ${otherBranch}.`,
    );
  }

  if (!target_worktree_path || lane) return;
  const target = realPath(target_worktree_path);
  const inPlainFolder = !worktreeOf(config, task) && isWithin(target, process.cwd());
  if (target === config.worktree || inPlainFolder) return;
  warnings.push(`context_drift: task ${task_ref} belongs in ${target}, but this write came from ${config.worktree}.`);
}
