import { oneLine } from "../../text/clip.ts";
import { count } from "../../text/plural.ts";
import type { Call } from "../call/call.ts";
import { changedSince } from "../call/commits.ts";
import { pick, SUMMARY_CHARACTERS, shortened } from "../call/shape.ts";
import { missingSections } from "../decision-id.ts";
import { countRows, select } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { SECTIONS, type SectionName } from "../views/sections.ts";
import { UNKNOWN_AGENT } from "../vocabulary.ts";

export const ITEMS_SHOWN = 20;
const AUTHORED = ["blockers", "next_actions", "decisions", "verified_tests", "review_findings"] as const;

export interface Check {
  /** What is wrong, and how to mend it. */
  failure: string | undefined;
  details: Record<string, unknown>;
}

export function check(failure: string | false, details: Check["details"]): Check {
  return { failure: failure || undefined, details };
}

export function openWork(store: Store, taskRef: string): Record<string, Check> {
  const none = (name: SectionName, noun: string, remedy: string): Check => {
    const { total, rows, essentials } = SECTIONS[name];
    const amount = total(store, taskRef);
    const listed: object[] = rows(store, taskRef, ITEMS_SHOWN);
    const items = listed.map((row) => shortened(pick(row, essentials), SUMMARY_CHARACTERS));
    return check(amount > 0 && `It has ${count(amount, noun)} to ${remedy}.`, { count: amount, items });
  };
  return {
    open_blockers: none("blockers_open", "open blocker", "resolve"),
    pending_actions: none("actions_pending", "pending action", "complete or skip"),
    open_review_findings: none("findings_open", "open finding", "fix, defer or mark wontfix"),
  };
}

/** Only the latest run of each command counts, so an earlier pass never hides a later failure. */
export function testChecks(
  store: Store,
  task_ref: string,
  commit_sha: string | null,
  required: boolean,
): Record<string, Check> {
  const runs = select(store, "verified_tests", { match: { task_ref, commit_sha } });
  const latest = [...new Map(runs.toReversed().map((run) => [run.command, run])).values()];
  const failing = latest
    .filter(({ passed, exit_code }) => !passed || exit_code)
    .map(({ command }) => oneLine(command, 100));
  const passing = latest.length - failing.length;
  const items = failing.slice(0, ITEMS_SHOWN);
  const stale = required && (passing === 0 || failing.length > 0);
  return {
    failing_tests: check(
      failing.length > 0 && `The latest run on this commit failed: ${items.join("; ")}. Record a passing run.`,
      { count: failing.length, items },
    ),
    fresh_tests: check(stale && `The tests have not ${passing > 0 ? "all " : ""}passed on ${commit_sha}.`, {
      required,
      count: passing,
      current_commit_sha: commit_sha,
    }),
  };
}

export function sliceOnCommit(store: Store, task_ref: string, commit_sha: string | undefined): Check {
  if (commit_sha === undefined) return check(false, { required: false });
  const slices = select(store, "decisions", {
    match: { task_ref, commit_sha },
    where: [["instr(decision, 'slice_complete_')"]],
  });
  const complete = slices.filter(({ rationale }) => missingSections(rationale ?? "").length === 0).length;
  return check(complete === 0 && `Commit ${commit_sha} has no slice decision. Record one with close_slice.`, {
    required: true,
    count: complete,
  });
}

export async function reviewIntegrity(store: Store, task_ref: string, worktree: string): Promise<Check> {
  const open = SECTIONS.findings_open.rows(store, task_ref, ITEMS_SHOWN);
  const commits = [...new Set(open.flatMap(({ commit_sha }) => commit_sha ?? []))];
  const changed = new Map(
    await Promise.all(commits.map(async (commit) => [commit, await changedSince(worktree, commit)] as const)),
  );
  const stale = open
    .filter(({ commit_sha, file_path }) => changed.get(commit_sha ?? "")?.includes(file_path))
    .map(({ finding_id }) => finding_id);
  const unexplained = select(store, "review_findings", {
    match: { task_ref },
    where: [["reopen_count > 0 AND (last_reopen_reason IS NULL OR last_reopened_at IS NULL)"]],
    limit: ITEMS_SHOWN,
  }).map(({ finding_id }) => finding_id);
  const problems = [
    stale.length > 0 && `The files of open findings ${stale.join(", ")} have changed. Review them again.`,
    unexplained.length > 0 &&
      `Findings ${unexplained.join(", ")} were reopened with no reason. Reopen them with one, then resolve them.`,
  ];
  return check(problems.filter(Boolean).join(" "), {
    stale_open_findings: stale,
    reopened_without_reason: unexplained,
  });
}

/** A row cannot be signed later, so a writer that gave no name is reported and holds nothing up. */
export function provenance({ store, warnings }: Call, task_ref: string): Check {
  const rows = (match: { agent?: string | null; branch?: null }): number =>
    AUTHORED.reduce((sum, table) => sum + countRows(store, table, { match: { task_ref, ...match } }), 0);
  const [missing, unknown] = [rows({ agent: null }), rows({ agent: UNKNOWN_AGENT })];
  if (unknown > 0)
    warnings.push(
      `unknown_writer: ${count(unknown, "record")} came with no agent name. Set AGENT_HANDOFF_DEFAULT_AGENT.`,
    );
  const failure =
    missing > 0 &&
    `It has ${count(missing, "imported record")} with no agent. Fill that in, and import with replace_task.`;
  return check(failure, { missing_agent: missing, unknown_agent: unknown, missing_branch: rows({ branch: null }) });
}
