/** The live task that goes into a briefing. Each list is most important first. */
export interface TaskSummary {
  ref: string;
  objective: string;
  status: string;
  blockers: string[];
  actions: string[];
  findings: string[];
  decisions: string[];
  /** How many are open in all. The lists above stop at 20. */
  totals?: Record<"blockers" | "actions" | "findings", number>;
}

/** What an export knows of its session when it asks the host for the matching task. */
export interface TaskQuery {
  workspace: string;
  agent: string;
  branch: string | null;
  /** The subfolder that the session ran in, where the paths of its briefing start. */
  folder?: string | null;
}
