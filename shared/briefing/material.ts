import type { Facts, ParentPacket } from "../schema/facts.ts";
import type { TaskSummary } from "../schema/task-summary.ts";
import type { Timeline } from "../schema/timeline.ts";

/** All that a briefing is made from. Every string in it is redacted already. */
export interface BriefingMaterial {
  timeline: Timeline;
  facts: Facts;
  parent: ParentPacket | null;
  task: TaskSummary | null;
  now: Date;
}
