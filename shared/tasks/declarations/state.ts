import * as z from "zod";
import { LIMITS, TASK_STATUSES } from "../vocabulary.ts";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

const topN = z.int().min(1).optional();
const sections = field.upTo(LIMITS.path).optional();
const status = z.enum(TASK_STATUSES);

export const getStateInput = z.object({
  ...field.task,
  sections: sections.describe(
    "Comma list of blockers_open, actions_pending, decisions_recent, tests_recent, findings_open, current_lane, worktree_lanes, worker_reports_recent, lane_messages_open; or identity",
  ),
  ...field.shape,
  verbose: field.off.describe("Lift the row caps"),
  top_n_blockers: topN,
  top_n_actions: topN,
  top_n_decisions: topN,
  top_n_tests: topN,
  top_n_findings: topN,
});

export const getState = declareTaskOperation({
  name: "get_handoff_state",
  description:
    "Read a task: objective, revision, blockers, actions, decisions, tests and findings. Without task_ref, every task tool uses the current task.",
  class: "query",
  input: getStateInput,
  cli: { name: "state" },
  handler: async () => (await import("../handlers/read-state.ts")).readState,
  text: async () => (await import("../views/state-text.ts")).stateText,
});

export const setStateInput = z.object({
  task_ref: field.name,
  objective: field.optionalText.describe("Needed to create"),
  focus: field.looseText,
  status: status.optional(),
  expected_revision: field.optionalInteger.describe("Needed to update"),
  target_branch: field.upTo(LIMITS.name).trim().optional(),
  target_worktree_path: field.upTo(LIMITS.path).optional(),
  task_plan_path: field.upTo(LIMITS.path).optional(),
  ...field.writer,
});

export const setState = declareTaskOperation({
  name: "set_handoff_state",
  description: "Create or update a task. Omitted fields keep their value; an empty string clears one.",
  class: "action",
  input: setStateInput,
  cli: { name: "set" },
  handler: async () => (await import("../handlers/set-state.ts")).setState,
});

export const taskStatusInput = z.object({
  task_ref: field.name,
  status,
  expected_revision: field.optionalInteger.describe("Needed unless the status is done"),
  ...field.writer,
});

export const taskStatus = declareTaskOperation({
  name: "update_task_status",
  description: "Change a task's status.",
  class: "action",
  input: taskStatusInput,
  cli: { name: "task-status" },
  handler: async () => (await import("../handlers/set-state.ts")).setStatus,
});

export const loadSessionInput = z.object({
  ...field.task,
  sections,
  detail: field.detail,
  top_n_touched_files: field.rowCap(20, 200),
});

export const loadSession = declareTaskOperation({
  name: "load_session",
  description: "Start work on a task: its state, open findings and touched files in one read.",
  class: "query",
  input: loadSessionInput,
  cli: { name: "load-session" },
  handler: async () => (await import("../handlers/read-state.ts")).loadSession,
});

export const listTasksInput = z.object({ status: field.orAll(TASK_STATUSES), ...field.pageFields(20, 200) });

export const listTasks = declareTaskOperation({
  name: "list_tasks",
  description: "List the tasks that are not archived, with their holders and open work.",
  class: "query",
  input: listTasksInput,
  cli: { name: "list" },
  handler: async () => (await import("../handlers/overview.ts")).listTasks,
  text: async () => (await import("../views/state-text.ts")).taskListText,
});

export const closeCheckInput = z.object({
  ...field.task,
  allow_no_active_task: field.off,
  enforce: field.off.describe("Fail the call unless the task is ready"),
  require_fresh_tests: field.off.describe("Demand passing tests on current_commit_sha"),
  current_commit_sha: field.optionalName,
});

export const closeCheck = declareTaskOperation({
  name: "handoff_close_check",
  description: "Check that a task is ready to close: done, nothing open, no failing test, a clean work tree.",
  class: "generator",
  readOnly: true,
  input: closeCheckInput,
  cli: { name: "handoff-close-check" },
  handler: async () => (await import("../handlers/close-check.ts")).closeCheck,
  text: async () => (await import("../views/state-text.ts")).closeCheckText,
});

export const renderInput = z.object({
  kind: z.enum(["current_task", "dashboard"]),
  ...field.task,
  write_file: field.on,
});

export const render = declareTaskOperation({
  name: "render_handoff",
  description: "Write CURRENT_TASK.json or the dashboard, or return its content.",
  class: "generator",
  input: renderInput,
  cli: { name: "render-handoff", flags: { write_file: "write" } },
  handler: async () => (await import("../handlers/render.ts")).render,
  text: async () => (data) => data.markdown ?? data.current_task_json ?? `Wrote ${data.path}`,
});

export const metricsInput = z.object({ ...field.task, format: z.enum(["json", "markdown"]).default("json") });

export const metrics = declareTaskOperation({
  name: "get_metrics_summary",
  description: "A snapshot of a task's process health, tokens, lanes and stored memory.",
  class: "query",
  input: metricsInput,
  cli: { name: "metrics" },
  handler: async () => (await import("../handlers/metrics.ts")).metrics,
  text: async () => (await import("../handlers/metrics.ts")).metricsMarkdown,
});
