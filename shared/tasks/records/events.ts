// One tool records decisions, test results and blockers. Test results have a list of their own too.

import * as z from "zod";
import { clip } from "../../text/clip.ts";
import { grouped } from "../../text/plural.ts";
import { stripColours } from "../../text/terminal.ts";
import { repositoryPath } from "../git.ts";
import { type Call, requireFields, requireRow } from "../operation/call.ts";
import { resolveRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import type { Outcome } from "../operation/envelope.ts";
import * as field from "../operation/fields.ts";
import { trimRows } from "../operation/free-text.ts";
import { write } from "../operation/write.ts";
import { type Condition, type Fields, insert, loadField, now, selectPage, update } from "../store/records.ts";
import type { Row } from "../store/tables.ts";
import { LIMITS, PAGE } from "../vocabulary.ts";
import { checkDecision } from "./decision-ids.ts";
import { decisionFields, decisionId } from "./decisions.ts";

const RESULT_CHARACTERS = 280;
const VERDICT = /\b(pass(ed|es|ing)?|fail(ed|s|ing|ures?)?|errors?|warnings?|clean|ready|ok)\b/i;
const USUAL_CORRELATION_MINUTES = 120;

const tokenCount = field.wholeNumber.optional();
const traceList = field
  .listOf(z.string())
  .refine(
    (traces) => traces.reduce((sum, trace) => sum + trace.length, 0) <= LIMITS.output,
    `are over the limit of ${grouped(LIMITS.output)} characters in all`,
  );
const passedFlag = field.withHelp(z.boolean().optional(), "Whether the test passed");

const eventInput = z.object({
  event_kind: z.enum(["decision", "test_result", "blocker"]),
  session: field.optionalSession,
  decision: decisionId.optional().describe("A short id"),
  rationale: field.clearableText(`Why; at most ${grouped(LIMITS.rationale)} characters`),
  changed_files: field.changedFiles,
  input_tokens: field.withHelp(tokenCount, "Tokens read for this decision"),
  output_tokens: field.withHelp(tokenCount, "Tokens written for this decision"),
  total_tokens: field.withHelp(tokenCount, "Tokens used for this decision"),
  command: field.optionalText("The test's command line"),
  passed: passedFlag,
  result: field.output().describe("The test's output"),
  exit_code: field.optionalInteger("The test's exit code"),
  traces: field.withHelp(traceList.optional(), "More output to keep"),
  operation: z.enum(["add", "resolve", "reopen"]).optional(),
  description: field.optionalText("What is wrong"),
  blocker_id: field.optionalInteger("The blocker to resolve or reopen"),
  ...field.taskAndWriter,
});

type Event = z.output<typeof eventInput>;

/** Holds the row of the event's own kind. */
interface EventData {
  decision?: Row<"decisions">;
  test?: Row<"verified_tests">;
  operation?: Event["operation"];
  blocker?: Row<"blockers">;
}

export const recordEvent = defineTask({
  name: "record_event",
  heading: "Records",
  description:
    "Record a decision, test result or blocker. decision needs decision; test_result needs command, passed; blocker needs operation, and description or blocker_id.",
  class: "action",
  input: eventInput,
  nestedUnder: "event",
  cli: {
    name: "event",
    fields: {
      traces: { flag: "--trace" },
      result: { fileFlag: "--result-file" },
      rationale: { fileFlag: "--rationale-file" },
    },
  },
  run(call, event) {
    const recorders = { decision: recordDecision, test_result: recordTest, blocker: recordBlocker };
    return recorders[event.event_kind](call, event);
  },
  text: eventText,
});

export const getVerifiedTests = defineTask({
  name: "get_verified_tests",
  heading: "Records",
  description: "List a task's test results, newest first.",
  class: "query",
  input: z.object({
    ...field.task,
    lane_id: field.optionalLaneId,
    branch: field.branch,
    commit_sha: field.commit,
    passed: passedFlag,
    include_traces: field.offByDefault("Give each test's whole output"),
    correlated_file: field.optionalPath().describe("Keep tests on the commit of a decision that lists this file"),
    correlation_window_minutes: field.withHelp(
      z.int().nonnegative().default(USUAL_CORRELATION_MINUTES),
      "How near in time counts, where a commit is missing",
    ),
    exclude_never_passed: field.offByDefault("Leave out commands that never passed"),
    ...field.paging(PAGE.long),
    ...field.trimming,
  }),
  cli: { name: "get-verified-tests" },
  run(call, input) {
    const { lane_id, branch, passed, commit_sha, correlated_file, limit, offset } = input;
    const task_ref = resolveRef(call, input.task_ref);
    const where: Condition[] = [];
    if (commit_sha) where.push(["instr(lower(commit_sha), lower(?)) = 1", commit_sha]);
    if (correlated_file)
      where.push(correlated(task_ref, repositoryPath(correlated_file), input.correlation_window_minutes));
    if (input.exclude_never_passed) {
      where.push(["command IN (SELECT command FROM verified_tests WHERE task_ref = ? AND passed)", task_ref]);
    }
    const match = { task_ref, lane_id, branch, passed };
    const [page, rows] = selectPage(call.store, "verified_tests", { match, where, limit, offset });
    const tests = rows.map((row): Row<"verified_tests"> & { traces?: string[] } =>
      input.include_traces ? { ...row, traces: loadField(call.store, "verified_tests", row.id, "traces") } : row,
    );
    return { taskRef: task_ref, data: { ...page, tests: trimRows(tests, input) } };
  },
});

function recordDecision(call: Call, event: Event): Promise<Outcome<EventData>> {
  requireFields(event, "record a decision", "decision");
  call.warnings.push(...checkDecision(event.decision, event.rationale ?? "", false));
  const { input_tokens, output_tokens, total_tokens } = event;
  const fields = { ...decisionFields(event), input_tokens, output_tokens, total_tokens };
  return write(call, event, (store, by) => {
    const decision = insert(store, "decisions", { ...by, ...fields });
    return { data: { decision }, entity: "decision", operation: "insert", ids: [decision.id] };
  });
}

function recordTest(call: Call, event: Event): Promise<Outcome<EventData>> {
  requireFields(event, "record a test result", "command", "passed");
  const { session, command, passed, exit_code, result = "", traces: given = [] } = event;
  const summary = verdictLine(result);
  // Whatever the one line leaves out is kept as a trace.
  const traces = result.trim() === summary || given.includes(result) ? given : [...given, result];
  const fields = { session, command, passed, exit_code, result: summary || null, traces, trace_count: traces.length };
  return write(call, event, (store, by) => {
    const test = insert(store, "verified_tests", { ...by, ...fields });
    return { data: { test }, entity: "verified_test", operation: "insert", ids: [test.id] };
  });
}

function recordBlocker(call: Call, event: Event): Promise<Outcome<EventData>> {
  requireFields(event, "record a blocker", "operation");
  const { operation, description, blocker_id = 0 } = event;
  requireFields(event, `${operation} a blocker`, operation === "add" ? "description" : "blocker_id");
  const state: Fields<"blockers"> =
    operation === "resolve" ? { status: "resolved", resolved_at: now() } : { status: "open", resolved_at: null };
  return write(call, event, (store, by) => {
    const blocker =
      operation === "add"
        ? insert(store, "blockers", { ...by, description, ...state })
        : update(store, "blockers", requireRow(store, "blockers", "blocker", blocker_id, by.task_ref), state);
    return { data: { operation, blocker }, entity: "blocker", operation, ids: [blocker.id] };
  });
}

function eventText({ decision, test, blocker, operation }: EventData): string | undefined {
  if (decision) return `Recorded the decision in ${decision.task_ref}.`;
  if (test) return `Recorded the ${test.passed ? "passed" : "failed"} test in ${test.task_ref}.`;
  if (!blocker) return undefined;
  const { id, task_ref, status } = blocker;
  return operation === "add" ? `Added blocker #${id} to ${task_ref}.` : `Blocker #${id} of ${task_ref} is ${status}.`;
}

function verdictLine(output: string): string {
  const lines = stripColours(output)
    .split(/[\r\n]+/)
    .flatMap((line) => line.trim() || []);
  return clip(lines.findLast((line) => VERDICT.test(line)) ?? lines.at(-1) ?? "", RESULT_CHARACTERS);
}

/** Tests on the commit of a decision that lists the file, or near it in time where either has no commit. */
function correlated(taskRef: string, file: string, minutes: number): Condition {
  return [
    `EXISTS (
      WITH listing AS MATERIALIZED (
        SELECT commit_sha AS sha, unixepoch(created_at) AS at FROM decisions
        WHERE task_ref = ? AND EXISTS (SELECT 1 FROM json_each(changed_files_json) WHERE value = ?))
      SELECT 1 FROM listing WHERE ifnull(sha = commit_sha, abs(at - unixepoch(created_at)) <= ?))`,
    taskRef,
    file,
    minutes * 60,
  ];
}
