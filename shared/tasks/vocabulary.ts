export const TASK_STATUSES = ["in_progress", "blocked", "review", "done"] as const;
export const BLOCKER_STATUSES = ["open", "resolved"] as const;
export const ACTION_STATUSES = ["pending", "done", "skipped"] as const;
/** In the order that lists use. */
export const FINDING_STATUSES = ["open", "deferred", "fixed", "wontfix"] as const;
export const SEVERITIES = ["high", "medium", "low"] as const;
export const REVIEW_MODES = ["branch", "release_audit", "planning"] as const;
export const VERDICTS = ["pass", "pass_with_findings", "fail", "conditional_pass"] as const;
export const SUBJECT_KINDS = ["task_plan", "epic", "branch", "adr", "roadmap", "other"] as const;
export const CHANGE_KINDS = ["edit", "add", "delete"] as const;
export const LANE_STATUSES = ["planned", "active", "blocked", "review", "merged", "closed"] as const;
export const REPORT_STATUSES = ["submitted", "acknowledged", "superseded"] as const;
export const MESSAGE_STATUSES = ["open", "acknowledged", "closed"] as const;
export const DIRECTIONS = ["orchestrator_to_worker", "worker_to_orchestrator"] as const;
export const RECORD_TYPES = ["decision", "finding", "blocker", "action", "verified_test"] as const;
export const ID_CATEGORIES = ["canonical", "legacy_slice", "malformed_slice", "freeform"] as const;

export type RecordType = (typeof RECORD_TYPES)[number];
export type IdCategory = (typeof ID_CATEGORIES)[number];

/** Holds the records that belong to no task. */
export const NO_TASK = "__repo__";
/** A writer that gave no name. Nobody else's is guessed. */
export const UNKNOWN_AGENT = "unknown";

/** In characters, unless the name says otherwise. */
export const LIMITS = {
  name: 200,
  path: 4096,
  text: 20_000,
  output: 5_000_000,
  listEntries: 1000,
  rationaleSoft: 1500,
  rationale: 3000,
  sliceRationale: 4000,
  attachments: 20,
  attachmentBytes: 1_000_000,
  exportBytes: 256_000_000,
} as const;
