import { page } from "../call/shape.ts";
import { type Condition, conditionOf, countRows, type Query } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import type { Store } from "../store/store.ts";
import { SEVERITIES } from "../vocabulary.ts";

const RECENT_RUNS = 5;

export interface Coverage {
  run_count: number;
  latest_review_run_id: string | null;
  latest_verdict: Row<"review_runs">["verdict"];
  recent_run_ids: string[];
  open_findings_by_severity: Record<string, number>;
  reopened_findings_count: number;
}

export function coverage(store: Store, task_ref: string | undefined, subject_path?: string): Coverage {
  const [{ total_matching }, runs] = page(store, "review_runs", {
    match: { task_ref, subject_path },
    limit: RECENT_RUNS,
  });
  const ofSubject: Condition | false = subject_path !== undefined &&
    task_ref === undefined && [
      "file_path = ? OR review_run_id IN (SELECT review_run_id FROM review_runs WHERE subject_path = ?)",
      subject_path,
      subject_path,
    ];
  return {
    run_count: total_matching,
    latest_review_run_id: runs[0]?.review_run_id ?? null,
    latest_verdict: runs[0]?.verdict ?? null,
    recent_run_ids: runs.map((run) => run.review_run_id),
    open_findings_by_severity: countFindings(
      store,
      { match: { task_ref, status: "open" }, where: [ofSubject] },
      "severity",
      SEVERITIES,
    ),
    reopened_findings_count: countRows(store, "review_findings", {
      match: { task_ref },
      where: [ofSubject, ["reopen_count > 0"]],
    }),
  };
}

export function countFindings(
  store: Store,
  query: Query<"review_findings">,
  column: "status" | "severity",
  values: readonly string[],
): Record<string, number> {
  const [where, ...bound] = conditionOf(query);
  const sql = `SELECT ${column} AS value, count(*) AS total FROM review_findings WHERE ${where} GROUP BY 1`;
  const groups = store.raw<{ value: string; total: number }>(sql, ...bound);
  return Object.fromEntries(values.map((value) => [value, groups.find((group) => group.value === value)?.total ?? 0]));
}
