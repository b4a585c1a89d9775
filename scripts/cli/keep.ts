import { keepAllMemories } from "../../shared/memory/neighbours.ts";
import { keepAllPackets } from "../../shared/packet/store/keep.ts";
import { earlierStores, taskConfig } from "../../shared/tasks/config.ts";

/** Puts in the repository's store what lies only in a worktree, so that git can remove that worktree. */
export async function keepStoredWork(workspace: string): Promise<void> {
  try {
    keepAllMemories(workspace);
    await keepAllPackets(workspace);
    const config = taskConfig({ workspace });
    if (earlierStores(config).length === 0) return;
    const { openTasks } = await import("../../shared/tasks/open-tasks.ts");
    await openTasks(config);
  } catch {
    // A command that needs what could not be kept says so itself.
  }
}
