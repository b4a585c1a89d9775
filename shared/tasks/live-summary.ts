import type { TaskQuery, TaskSummary } from "../schema/task-summary.ts";

export async function liveTaskSummary(_query: TaskQuery): Promise<TaskSummary | null> {
  return null;
}
