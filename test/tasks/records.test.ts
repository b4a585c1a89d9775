import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commitFiles, fakeToken, SLICE, taskProject } from "../support/tasks.ts";

test("actions are added, changed and paged by priority, within their own task", async () => {
  const { ok, call, code } = await taskProject();
  for (const [action, priority] of [["c"], ["a", 1], ["b", 2]])
    await ok.nextActions({ operation: "add", action, priority });
  await ok.nextActions({ operation: "complete", action_id: 2 });
  await ok.nextActions({ operation: "update", action_id: 1, priority: 0 });
  expect(await ok.nextActions({ operation: "list", limit: 2, fields: "action,status" })).toEqual({
    total_matching: 3,
    returned: 2,
    has_more: true,
    actions: ["c", "b"].map((action) => ({ action, status: "pending" })),
  });
  expect((await ok.nextActions({ operation: "skip", action_id: 3 })).action.status).toBe("skipped");
  expect(await code.nextActions({ operation: "update", action_id: 1 })).toBe("invalid_input");
  await ok.setHandoffState({ task_ref: "T2", objective: "x" });
  expect((await call.nextActions({ operation: "skip", action_id: 1, task_ref: "T2" })).data.error).toBe(
    "Task T2 has no action 1. It belongs to task T1: give that as task_ref.",
  );
});

test("a test's result becomes one line, and its output is kept as a trace", async () => {
  const { ok, test, decide, cwd } = await taskProject();
  const output = "RUN\r\n\u001b[31m2 failed\u001b[0m, 5 passed\r\nDuration 3s\0";
  expect((await test("never", false, { result: output, traces: ["stack"], exit_code: 1 })).test).toMatchObject({
    result: "2 failed, 5 passed",
    trace_count: 2,
    passed: false,
  });
  const commit = commitFiles(cwd, { "a.ts": "" });
  await decide("d", { changed_files: ["src\\a.ts"] });
  await test("flaky", false);
  await test("flaky", true, { result: "ok" });
  const commands = async (filter) => (await ok.getVerifiedTests(filter)).tests.map(({ command }) => command);
  expect(await commands({ exclude_never_passed: true })).toEqual(["flaky", "flaky"]);
  expect(await commands({ correlated_file: "src/a.ts" })).toEqual(["flaky", "flaky"]);
  expect(await commands({ correlated_file: "src/b.ts" })).toEqual([]);
  expect(await commands({ commit_sha: commit.slice(0, 8), passed: true })).toEqual(["flaky"]);
  expect((await ok.getVerifiedTests({ include_traces: true, offset: 2 })).tests[0].traces).toEqual(["stack", output]);
});

test.each(["/etc/hosts", "../a.ts", "a/../../b", "C:\\a.ts", "..\\a.ts"])(
  "the path %s is not taken as a file of the repository",
  async (path) => {
    const { code } = await taskProject();
    expect(await code.recordFileTouch({ file_path: path, change_kind: "edit" })).toBe("invalid_input");
    expect(await code.recordEvent({ event_kind: "decision", session: "s", decision: "d", changed_files: [path] })).toBe(
      "invalid_input",
    );
  },
);

test.each([
  ["cdx_slice_complete_plan0004_contract_pinning_and_docs", true, "canonical"],
  ["gpt5_slice_complete_E12-3_Fix", true, "canonical"],
  ["cdx_review_plan4_notes", true, "canonical"],
  ["Use SQLite", true, "freeform"],
  ["slice_complete_old", false, "legacy_slice"],
  [
    "cdx_slice_complete_p4_contract-pinning_docs",
    false,
    "malformed_slice",
    "cdx_slice_complete_p4_contract_pinning_docs",
  ],
])("the validator, a write and the audit agree on %s", async (decision, valid, category, suggested) => {
  const { ok, code } = await taskProject();
  const verdict = await ok.validateDecisionId({ decision });
  expect([verdict.ok, verdict.category, verdict.suggested]).toEqual([valid, category, suggested]);
  expect(await code.recordEvent({ event_kind: "decision", session: "s", decision, rationale: SLICE })).toBe(
    valid ? undefined : "invalid_decision_id",
  );
  const audit = await ok.auditDecisionIds();
  expect([audit.healthy, audit.counts[category], audit.violations.length]).toEqual([
    true,
    Number(valid),
    Number(category === "freeform"),
  ]);
});

test("a slice is stored with its revision bump or not at all, and a retry adds nothing", async () => {
  const { ok, call, code } = await taskProject({ status: "review" });
  const slice = {
    session: "s",
    author_tag: "cdx",
    work_ref: "p1",
    slug: "forms",
    rationale: SLICE.replaceAll("\n", "\r\n"),
    focus: "Next",
  };
  expect(await code.closeSlice({ ...slice, expected_revision: 4 })).toBe("revision_conflict");
  expect(await code.closeSlice({ ...slice, expected_revision: 0, decision: "cdx_slice_complete_p1_other" })).toBe(
    "invalid_input",
  );
  expect((await call.closeSlice({ ...slice, rationale: SLICE.replace("- b\n", "") })).data.missing_sections).toEqual([
    "## Verification",
  ]);
  expect((await ok.getHandoffState()).totals.decisions_recent).toBe(0);
  expect(await ok.closeSlice({ ...slice, expected_revision: 0 })).toMatchObject({
    decision: { decision: "cdx_slice_complete_p1_forms", author_tag: "cdx", work_ref: "p1", slug: "forms" },
    task_revision: 1,
    decision_recorded: true,
  });
  expect((await ok.closeSlice({ ...slice, expected_revision: 1 })).decision_recorded).toBe(false);
  expect(await ok.getHandoffState()).toMatchObject({
    active: { status: "in_progress", focus: "Next" },
    totals: { decisions_recent: 1 },
  });
});

test("input past a stated limit is refused, and input at it is stored", async () => {
  const { call, code } = await taskProject();
  const decision = (length) => ({ event_kind: "decision", session: "s", decision: "d", rationale: "x".repeat(length) });
  expect((await call.recordEvent(decision(3000))).warnings).toEqual([expect.stringMatching(/^long_rationale: /)]);
  expect(await code.recordEvent(decision(3001))).toBe("rationale_too_long");
  const artifact = (content, metadata) => ({
    operation: "record",
    source_kind: "log",
    source_label: "big",
    content,
    metadata,
  });
  expect((await call.artifacts(artifact("x".repeat(5e6)))).data.chunk_count).toBe(313);
  const deep = JSON.parse(`${'{"a":'.repeat(300)}1${"}".repeat(300)}`);
  const refusals = await Promise.all([
    call.artifacts(artifact("x".repeat(5e6 + 1))),
    call.artifacts(artifact("x", deep)),
    call.nextActions({ operation: "add", action: "x".repeat(20_001) }),
    call.setHandoffState({ task_ref: "x".repeat(201), objective: "x" }),
    call.setHandoffState({ task_ref: "a\nb", objective: "x" }),
    call.recordEvent({ ...decision(1), changed_files: Array(1001).fill("a") }),
    call.searchHandoff({ queries: Array(21).fill("a") }),
  ]);
  expect(refusals.map(({ data }) => data.error)).toEqual([
    "Invalid input. content: is over the limit of 5,000,000 characters.",
    "The data is nested over 200 levels deep. Flatten it.",
    "Invalid input. action: is over the limit of 20,000 characters.",
    "Invalid input. task_ref: is over the limit of 200 characters.",
    "Invalid input. task_ref: must be one line, with no control characters.",
    "Invalid input. changed_files: is over the limit of 1,000 entries.",
    "Invalid input. queries: is over the limit of 20 entries.",
  ]);
});

test("no secret reaches the state folder, even across the cut of a result", async () => {
  const secret = fakeToken();
  const { cwd, ok, call, test, decide, block, find } = await taskProject({ focus: secret });
  await test(`TOKEN=${secret} npm test`, false, { result: `${"x ".repeat(130)}${secret} failed`, traces: [secret] });
  await Promise.all([decide("d", { rationale: secret }), block(secret), find("F", { details: { fix: secret } })]);
  const artifact = {
    operation: "record",
    source_kind: "log",
    source_label: "env",
    content: `key ${secret}`,
    summary: secret,
    metadata: { secret },
  };
  expect((await call.artifacts(artifact)).warnings).toEqual(["secrets_redacted: 3 secrets replaced before storing."]);
  await ok.exportHandoffState();
  const files = readdirSync(join(cwd, ".task-state"), { recursive: true, withFileTypes: true }).filter((entry) =>
    entry.isFile(),
  );
  const stored = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1").toLowerCase()).join();
  expect(stored).toContain("[redacted:");
  expect(stored).not.toContain(secret.slice(4, 14).toLowerCase());
});

test("lanes carry reports, messages and their workers' records, and the metrics count them", async () => {
  const { cwd, ok, code, test, decide, find } = await taskProject();
  const lane = { lane_id: "api", session: "s" };
  expect(await code.recordWorkerReport({ ...lane, summary: "x" })).toBe("lane_not_found");
  expect(await code.upsertWorktreeLane({ lane_id: "api" })).toBe("invalid_input");
  await ok.upsertWorktreeLane({ lane_id: "api", worktree_path: cwd, branch: "api", model: "m" });
  expect((await ok.upsertWorktreeLane({ lane_id: "api", status: "active" })).lane).toMatchObject({
    model: "m",
    branch: "api",
    status: "active",
  });
  await Promise.all([
    test("a", true),
    test("b", false),
    decide("cdx_note_p1_x", { input_tokens: 5, output_tokens: 2 }),
    find("F"),
  ]);
  await ok.recordWorkerReport({ ...lane, summary: "Done", changed_files: ["a.ts"], merge_ready: true });
  await ok.recordLaneBrief({ ...lane, reason: "scope", summary: "Add tests", required_actions: ["test"] });
  await ok.recordLaneMessage({ ...lane, direction: "worker_to_orchestrator", message: "Which?" });
  await ok.updateLaneMessage({ message_id: 2, status: "closed" });
  await ok.updateWorkerReport({ report_id: 1, status: "acknowledged" });
  expect((await ok.listLaneMessages({ status: "open" })).messages).toMatchObject([
    { subject: "brief:scope", direction: "orchestrator_to_worker", payload: { required_actions: ["test"] } },
  ]);
  expect((await ok.listWorkerReports()).reports).toMatchObject([{ status: "acknowledged", changed_files: ["a.ts"] }]);
  expect((await ok.getHandoffState()).current_lane.lane_id).toBe("api");
  expect((await ok.getLaneActivity({ lane_id: "api" })).decisions).toMatchObject([{ decision: "cdx_note_p1_x" }]);
  expect(await ok.getLaneActivity({ lane_id: "api", format: "archival" })).toMatchObject({
    counts: { decisions: 1, tests: 2, blockers: 0, actions: 0, findings: 1, reports: 1, messages: 2 },
    latest_merge_ready: true,
    test_pass_rate: 0.5,
  });
  await ok.closeWorktreeLane({ lane_id: "api", status: "merged" });
  expect((await ok.listWorktreeLanes({ status: "merged" })).total_matching).toBe(1);
  expect(await ok.getMetricsSummary({ format: "markdown" })).toMatchObject({
    process_health: {
      reopened_finding_rate: 0,
      median_hours_to_resolve: null,
      structured_decision_rate: 1,
      test_pass_rate: 0.5,
    },
    token_burn: { input_tokens: 5, output_tokens: 2, total_tokens: 7 },
    lane_health: { total_lanes: 1, open_lanes: 0, open_messages: 1 },
    markdown: expect.stringContaining("- total_findings: 1"),
  });
});
