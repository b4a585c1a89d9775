import { clip } from "../../text/clip.ts";
import { stripColours } from "../../text/terminal.ts";
import type { Call } from "../call/call.ts";
import { repositoryPath } from "../call/paths.ts";
import { resolveRef } from "../call/select-task.ts";
import { type Page, page, shaped } from "../call/shape.ts";
import type { Input } from "../declarations/fields.ts";
import type { testsInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { type Condition, type Fields, loadField } from "../store/records.ts";
import type { Row } from "../store/rows.ts";

const RESULT_CHARACTERS = 280;
const VERDICT = /\b(pass(ed|es|ing)?|fail(ed|s|ing|ures?)?|errors?|warnings?|clean|ready|ok)\b/i;

export interface TestsData extends Page {
  tests: Partial<Row<"verified_tests"> & { traces: string[] }>[];
}

interface TestResult {
  session: string;
  command: string;
  passed: boolean;
  result?: string;
  exit_code?: number;
  traces?: string[];
}

/** The result becomes one line. Whatever that leaves out is kept as a trace. */
export function testFields({
  session,
  command,
  passed,
  exit_code,
  result = "",
  traces = [],
}: TestResult): Fields<"verified_tests"> {
  const lines = stripColours(result)
    .split(/[\r\n]+/)
    .flatMap((line) => line.trim() || []);
  const summary = clip(lines.findLast((line) => VERDICT.test(line)) ?? lines.at(-1) ?? "", RESULT_CHARACTERS);
  const kept = result.trim() === summary || traces.includes(result) ? traces : [...traces, result];
  return { session, command, passed, exit_code, result: summary || null, traces: kept, trace_count: kept.length };
}

export function listTests(call: Call, input: Input<typeof testsInput>): Outcome<TestsData> {
  const { lane_id, branch, passed, commit_sha, correlated_file, limit, offset } = input;
  const task_ref = resolveRef(call, input.task_ref);
  const where: (Condition | false)[] = [
    commit_sha !== undefined && ["instr(lower(commit_sha), lower(?)) = 1", commit_sha],
    input.exclude_never_passed && [
      "command IN (SELECT command FROM verified_tests WHERE task_ref = ? AND passed)",
      task_ref,
    ],
    correlated_file !== undefined &&
      correlated(task_ref, repositoryPath(correlated_file), input.correlation_window_minutes),
  ];
  const [counts, rows] = page(call.store, "verified_tests", {
    match: { task_ref, lane_id, branch, passed },
    where,
    limit,
    offset,
  });
  const tests = rows.map((row) =>
    input.include_traces ? { ...row, traces: loadField(call.store, "verified_tests", row.id, "traces") } : row,
  );
  return { taskRef: task_ref, data: { ...counts, tests: shaped(tests, input) } };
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
