import type { Timeline } from "../schema/timeline.ts";
import type { WorkFacts } from "../schema/work-facts.ts";

export async function deriveWorkFacts(_timeline: Timeline, _workspace: string): Promise<WorkFacts> {
  return { files: [], checks: [], errors: [], commits: [], git: null, omitted: {} };
}
