import type { Timeline } from "../schema/timeline.ts";
import type { WorkFacts } from "../schema/work-facts.ts";

export async function deriveWorkFacts(_timeline: Timeline, _workspace: string): Promise<WorkFacts> {
  return {
    session_folder: null,
    files: [],
    checks: [],
    errors: [],
    commits: [],
    pushes: [],
    tags: [],
    published: [],
    branch: null,
    git: null,
    omitted: {},
  };
}
