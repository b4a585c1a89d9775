import { AGENT_IDS } from "../../shared/schema/agents.ts";
import { headOf } from "../../shared/tasks/call/commits.ts";
import { hasTaskStore, taskConfig } from "../../shared/tasks/config.ts";
import { findLiveTask } from "../../shared/tasks/views/summary.ts";

/** The same task that an export of this session would include. */
export async function sessionTask(workspace: string): ReturnType<typeof findLiveTask> {
  if (!hasTaskStore({ workspace })) return { live: false, ref: undefined };
  const { branch } = await headOf(workspace);
  return findLiveTask(taskConfig({ workspace }), { workspace, branch, agent: AGENT_IDS.pi });
}
