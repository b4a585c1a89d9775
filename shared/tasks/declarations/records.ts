import * as z from "zod";
import { ACTION_STATUSES, CHANGE_KINDS, ID_CATEGORIES, LIMITS, RECORD_TYPES } from "../vocabulary.ts";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

const decisionId = field.upTo(500).trim().min(1, "must not be empty");
const tokens = z
  .int()
  .refine((amount) => amount >= 0, "must not be negative")
  .optional();

export const eventInput = z.object({
  event_kind: z.enum(["decision", "test_result", "blocker"]),
  session: field.optionalName,
  decision: decisionId.optional().describe("A short id"),
  rationale: field.looseText,
  changed_files: field.paths,
  input_tokens: tokens,
  output_tokens: tokens,
  total_tokens: tokens,
  command: field.optionalText,
  passed: z.boolean().optional(),
  result: field.output.optional().describe("The test's output"),
  exit_code: field.optionalInteger,
  traces: field
    .listOf(z.string())
    .refine(
      (traces) => traces.reduce((sum, trace) => sum + trace.length, 0) <= LIMITS.output,
      "are over the limit of 5,000,000 characters in all",
    )
    .optional(),
  operation: z.enum(["add", "resolve", "reopen"]).optional(),
  description: field.optionalText,
  blocker_id: field.optionalInteger,
  ...field.taskAndWriter,
});

export const event = declareTaskOperation({
  name: "record_event",
  description:
    "Record a decision, test result or blocker. decision needs session, decision; test_result needs session, command, passed; blocker needs operation, and description or blocker_id.",
  class: "action",
  input: eventInput,
  nestedUnder: "event",
  cli: { name: "event", flags: { traces: "trace" }, fileFlags: { result: "result-file", rationale: "rationale-file" } },
  handler: async () => (await import("../handlers/events.ts")).recordEvent,
});

export const actionsInput = z.object({
  operation: z.enum(["add", "update", "complete", "skip", "list"]),
  action: field.optionalText,
  action_id: field.optionalInteger,
  priority: field.optionalInteger.describe("Lower first; 100 by default"),
  status: z.enum([...ACTION_STATUSES, "all"]).optional(),
  lane_id: field.optionalName,
  ...field.pageFields(100, 500),
  ...field.shape,
  ...field.taskAndWriter,
});

export const actions = declareTaskOperation({
  name: "next_actions",
  description: "Add, change or list next actions. add needs action; update, complete and skip need action_id.",
  class: "action",
  input: actionsInput,
  nestedUnder: "action",
  cli: { name: "next-actions", flags: { action: "text" } },
  handler: async () => (await import("../handlers/actions.ts")).nextActions,
});

export const validateIdInput = z.object({ decision: decisionId, decision_kind: field.optionalName });

export const validateId = declareTaskOperation({
  name: "validate_decision_id",
  description: "Check a decision id without writing it.",
  class: "query",
  input: validateIdInput,
  cli: { name: "validate-decision-id" },
  handler: async () => (await import("../handlers/decisions.ts")).validateId,
  refuses: (data) => !data.ok,
});

export const closeSliceInput = z.object({
  session: field.name,
  decision: decisionId.optional().describe("<author_tag>_slice_complete_<work_ref>_<slug>; or give the three parts"),
  author_tag: field.optionalName,
  work_ref: field.optionalName,
  slug: field.optionalName,
  rationale: field.looseText.describe(
    "Needs the headings ## Changes, ## Verification, ## Schema / Contract Changes, ## Open Threads",
  ),
  expected_revision: field.optionalInteger,
  focus: field.looseText,
  changed_files: field.paths,
  ...field.taskAndWriter,
});

export const closeSlice = declareTaskOperation({
  name: "close_slice",
  description: "Record a finished slice of work and set the next focus. The task stays in progress.",
  class: "action",
  input: closeSliceInput,
  cli: { name: "close-slice", fileFlags: { rationale: "rationale-file" } },
  handler: async () => (await import("../handlers/decisions.ts")).closeSlice,
});

export const auditIdsInput = z.object({
  ...field.task,
  limit: field.rowCap(50, 500),
  include_categories: z.array(z.enum(ID_CATEGORIES)).default(["malformed_slice", "freeform"]),
});

export const auditIds = declareTaskOperation({
  name: "audit_decision_ids",
  description: "Check the ids of a task's latest decisions.",
  class: "query",
  input: auditIdsInput,
  cli: { name: "audit-decisions" },
  handler: async () => (await import("../handlers/decisions.ts")).auditIds,
});

export const searchInput = z.object({
  queries: field.listOf(field.upTo(500), 20).min(1).describe("Each is one phrase; any may match"),
  record_types: z.array(z.enum(RECORD_TYPES)).optional(),
  ...field.task,
  lane_id: field.optionalName,
  limit: field.rowCap(20, 200),
  ...field.shape,
});

export const search = declareTaskOperation({
  name: "search_handoff",
  description: "Search a task's decisions, findings, blockers, actions and tests.",
  class: "generator",
  readOnly: true,
  input: searchInput,
  cli: { name: "handoff-search", flags: { queries: "query" } },
  handler: async () => (await import("../handlers/search.ts")).searchRecords,
});

export const testsInput = z.object({
  ...field.task,
  lane_id: field.optionalName,
  branch: field.optionalName,
  commit_sha: field.optionalName,
  passed: z.boolean().optional(),
  include_traces: field.off,
  correlated_file: field.optionalPath.describe("Keep tests on the commit of a decision that lists this file"),
  correlation_window_minutes: z.int().nonnegative().default(120),
  exclude_never_passed: field.off,
  ...field.pageFields(100, 200),
  ...field.shape,
});

export const tests = declareTaskOperation({
  name: "get_verified_tests",
  description: "List a task's test results, newest first.",
  class: "query",
  input: testsInput,
  cli: { name: "get-verified-tests" },
  handler: async () => (await import("../handlers/tests.ts")).listTests,
});

export const touchInput = z.object({
  file_path: field.path,
  change_kind: z.enum(CHANGE_KINDS),
  session: field.optionalName,
  commit_sha: field.optionalName,
  ...field.taskAndWriter,
});

export const touch = declareTaskOperation({
  name: "record_file_touch",
  description: "Record that a file was changed.",
  class: "action",
  input: touchInput,
  cli: { name: "record-file-touch" },
  handler: async () => (await import("../handlers/touches.ts")).recordTouch,
});

export const touchesInput = z.object({ ...field.task, ...field.pageFields(20, 200) });

export const touches = declareTaskOperation({
  name: "get_touched_files",
  description: "List a task's changed files, newest first.",
  class: "query",
  input: touchesInput,
  cli: { name: "get-touched-files" },
  handler: async () => (await import("../handlers/touches.ts")).listTouches,
});
