import { expect, test } from "vitest";
import { git, repository } from "../support/scratch.ts";
import { commitFiles, taskProject, tasksIn } from "../support/tasks.ts";

const update = (status, fields) => ({ operation: "update", finding_id: "F", status, ...fields });

test("a finding that is recorded again reopens and keeps its notes, and twice reopened it needs evidence", async () => {
  const { ok, call, code, find } = await taskProject();
  await find("F", { details: { line_start: 3, fix: "Check it" } });
  expect(await code.reviewFindings(update("wontfix"))).toBe("invalid_input");
  await ok.reviewFindings(update("wontfix", { resolution_notes: "By design" }));
  expect(await find("F", { severity: "low" })).toMatchObject({
    reopened: true,
    finding: {
      id: 1,
      status: "open",
      severity: "low",
      reopen_count: 1,
      resolution_notes: "By design",
      line_start: 3,
      fix: "Check it",
    },
  });
  await ok.reviewFindings(update("fixed"));
  expect(await code.reviewFindings(update("open"))).toBe("invalid_input");
  await ok.reviewFindings(update("open", { reopen_reason: "Still wrong" }));
  expect((await call.reviewFindings(update("fixed"))).data).toMatchObject({
    code: "false_fix_guard",
    false_fix_guard: { reopen_count: 2 },
  });
  expect((await ok.reviewFindings(update("fixed", { verification_evidence: "12 passed" }))).finding.status).toBe(
    "fixed",
  );
});

test("a fix on an older commit is refused, and one on a later or rebased commit must be verified there", async () => {
  const { cwd, call, find } = await taskProject();
  const older = git(cwd, "rev-parse", "HEAD");
  commitFiles(cwd, { "a.ts": "bug" });
  await Promise.all([find("F"), find("G")]);
  const later = commitFiles(cwd, { "a.ts": "fix" });
  const attempt = async (fields) => {
    const { ok, data } = await call.reviewFindings(update("fixed", { resolution_notes: "Fixed", ...fields }));
    return [ok, data.commit_guard.relation];
  };
  expect(await attempt({ actor: { commit_sha: older }, verified_commit_sha: older })).toEqual([false, "ancestor"]);
  expect(await attempt({})).toEqual([false, "descendant"]);
  expect(await attempt({ verified_commit_sha: older })).toEqual([false, "descendant"]);
  expect(await attempt({ verified_commit_sha: later.slice(0, 9) })).toEqual([true, "descendant"]);
  git(cwd, "reset", "-q", "--soft", older);
  const squashed = commitFiles(cwd, {});
  expect(await attempt({ finding_id: "G", verified_commit_sha: squashed })).toEqual([true, "diverged"]);
});

test("one bad item rejects a whole batch, and lists come in order with their counts", async () => {
  const { ok, call, code } = await taskProject();
  const item = (finding_id, severity) => ({ finding_id, severity, file_path: "a.ts", description: "x", details: null });
  const batch = (findings) => ({ operation: "batch_record", session: "s", findings, review_run_id: "R1" });
  expect((await call.reviewFindings(batch([item("A", "low"), item("B", "urgent")]))).data.error).toContain(
    "findings.1.severity",
  );
  expect(await code.reviewFindings(batch(Array.from({ length: 101 }, (_, n) => item(`N${n}`, "low"))))).toBe(
    "invalid_input",
  );
  expect(
    (await ok.reviewFindings(batch([item("A", "low"), item("F", "high"), item("C", "medium"), item("D", "high")])))
      .written,
  ).toBe(4);
  await ok.reviewFindings(update("deferred", { resolution_notes: "Later" }));
  const list = await ok.listReviewFindings({ review_mode: "branch", review_run_id: "R1" });
  expect(list.findings.map((row) => row.finding_id)).toEqual(["D", "C", "A", "F"]);
  expect(list.counts).toEqual({
    status: { open: 3, deferred: 1, fixed: 0, wontfix: 0 },
    severity: { high: 2, medium: 1, low: 1 },
  });
  expect((await ok.listReviewFindings({ review_mode: "planning" })).total_matching).toBe(0);
});

test("a finding needs no task, and an id that two tasks share needs its task_ref", async () => {
  const project = tasksIn(repository());
  await project.find("F", { task_ref: "__repo__" });
  expect((await project.call.listReviewFindings({ finding_id: "F" })).task_ref).toBe("__repo__");
  await (await taskProject({}, project.cwd)).find("F");
  expect((await project.call.reviewFindings(update("fixed"))).data).toMatchObject({
    code: "ambiguous_finding",
    candidates: ["T1", "__repo__"],
  });
});

test("review runs are unique, listed across tasks and summed up as coverage", async () => {
  const { ok, call, code, find } = await taskProject();
  const run = (review_run_id, verdict) => ({
    operation: "record",
    session: "s",
    subject_path: "plan.md",
    review_run_id,
    verdict,
  });
  expect((await call.reviewRuns(run("R1", "fail"))).mutation.affected_keys).toEqual(["R1"]);
  expect(await code.reviewRuns(run("R1"))).toBe("duplicate_review_run");
  await ok.reviewRuns(run("R2", "pass_with_findings"));
  await find("F", { review_run_id: "R2" });
  await find("Unrelated", { severity: "low" });
  expect((await ok.reviewRuns({ operation: "list", verdict: "fail" })).runs).toMatchObject([
    { review_run_id: "R1", review_mode: "planning" },
  ]);
  expect(await ok.reviewRuns({ operation: "coverage", subject_path: "plan.md" })).toEqual({
    run_count: 2,
    latest_review_run_id: "R2",
    latest_verdict: "pass_with_findings",
    recent_run_ids: ["R2", "R1"],
    open_findings_by_severity: { high: 1, medium: 0, low: 0 },
    reopened_findings_count: 0,
  });
});

test("reviews and artifacts may come before their task, but not under a misspelt ref", async () => {
  const { call, ok, code, find } = tasksIn(repository());
  const run = { operation: "record", session: "s", subject_path: "plan.md" };
  expect((await ok.reviewRuns({ ...run, review_run_id: "r0" })).review_run.task_ref).toBe("__repo__");
  expect(await call.reviewRuns({ operation: "coverage", task_ref: "AUTH-1" })).toMatchObject({
    data: { run_count: 0 },
    warnings: [expect.stringMatching(/^task_not_started: /)],
  });
  await ok.reviewRuns({ ...run, review_run_id: "r1", task_ref: "AUTH-1" });
  await find("F", { task_ref: "AUTH-2" });
  const artifact = { operation: "record", source_kind: "log", source_label: "build", content: "ok" };
  await ok.artifacts({ ...artifact, task_ref: "AUTH-3" });
  expect(await code.artifacts({ ...artifact, task_ref: "auth_3" })).toBe("task_not_found");
  expect(await code.claimTask({ task_ref: "AUTH-2", agent: "a" })).toBe("task_not_found");
  await ok.setHandoffState({ task_ref: "AUTH-2", objective: "x" });
  expect((await ok.getHandoffState({})).findings_open).toMatchObject([{ finding_id: "F" }]);
});

test("a batch sent as JSON text is read, and each finding keeps its own run", async () => {
  const { ok } = await taskProject();
  const finding = { severity: "low", file_path: "a.ts", description: "Wrong" };
  const findings = [
    { ...finding, finding_id: "A", review_run_id: "own" },
    { ...finding, finding_id: "B" },
  ];
  const review = JSON.stringify({ operation: "batch_record", session: "s", review_run_id: "shared", findings });
  await ok.reviewFindings({ review });
  expect((await ok.listReviewFindings({ fields: "finding_id,review_run_id" })).findings).toEqual([
    { finding_id: "B", review_run_id: "shared" },
    { finding_id: "A", review_run_id: "own" },
  ]);
  expect((await ok.nextActions({ operation: "add", action: '{"a":1}' })).action.action).toBe('{"a":1}');
});
