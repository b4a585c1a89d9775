import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import { worktreeOf } from "../call/paths.ts";
import type { Task } from "../call/select-task.ts";
import type { TaskConfig } from "../config.ts";

export interface ActiveTask extends Omit<Task, "id" | "created_at"> {
  task_plan_abs_path: string | null;
  task_plan_exists: boolean;
  task_plan_resolution: "worktree" | "workspace" | "absolute" | "unresolved" | null;
}

/** The task's row as callers see it, with its plan located. */
export function activeView(config: TaskConfig, task: Task): ActiveTask {
  const { id: _, created_at: __, ...fields } = task;
  const [task_plan_resolution, task_plan_abs_path] = locatePlan(config, task);
  const task_plan_exists = task_plan_abs_path !== null && existsSync(task_plan_abs_path);
  return { ...fields, task_plan_abs_path, task_plan_exists, task_plan_resolution };
}

function locatePlan(config: TaskConfig, task: Task): [ActiveTask["task_plan_resolution"], string | null] {
  const plan = task.task_plan_path;
  if (!plan) return [null, null];
  if (isAbsolute(plan)) return ["absolute", plan];
  const worktree = worktreeOf(config, task);
  if (worktree) return ["worktree", resolve(worktree, plan)];
  const inWorkspace = resolve(config.workspace, plan);
  return task.target_worktree_path && !existsSync(inWorkspace) ? ["unresolved", null] : ["workspace", inWorkspace];
}
