import { expect, test } from "vitest";
import { git, repository, writeFiles } from "../support/scratch.ts";
import { addWorktree, commitFiles, SLICE, taskProject, tasksIn } from "../support/tasks.ts";

const DONE = { task_ref: "T1", status: "done" };

async function violations(project, input) {
  const { checks, ready_to_close } = await project.ok.handoffCloseCheck(input);
  const names = Object.keys(checks).filter((name) => checks[name].is_violation);
  expect(ready_to_close).toBe(names.length === 0);
  return names;
}

test("open work holds a task back, and a done task is found without its ref", async () => {
  const project = await taskProject();
  await Promise.all([
    project.block("x"),
    project.find("F", { severity: "low" }),
    project.ok.nextActions({ operation: "add", action: "x" }),
  ]);
  const commit = commitFiles(project.cwd, { "README.md": "Changed" });
  expect(await violations(project)).toEqual([
    "active_task",
    "open_blockers",
    "pending_actions",
    "open_review_findings",
    "review_integrity",
  ]);
  expect(await project.json("handoff-close-check")).toMatchObject({ exit: 0, ok: true });
  expect(await project.json("handoff-close-check", "--enforce")).toMatchObject({
    exit: 1,
    ok: false,
    data: { code: "not_ready_to_close", ready_to_close: false },
  });
  await project.ok.updateTaskStatus(DONE);
  expect(await violations(project, { allow_no_active_task: true })).toHaveLength(4);
  await project.ok.recordEvent({ event_kind: "blocker", operation: "resolve", blocker_id: 1, task_ref: "T1" });
  await project.ok.nextActions({ operation: "skip", action_id: 1, task_ref: "T1" });
  await project.ok.reviewFindings({
    operation: "update",
    finding_id: "F",
    status: "fixed",
    resolution_notes: "x",
    verified_commit_sha: commit,
  });
  expect(await violations(project, { enforce: true })).toEqual([]);
});

test("a failing test never satisfies the check, whatever passed before or beside it", async () => {
  const project = await taskProject();
  await project.test("npm test", true);
  const commit = commitFiles(project.cwd, { "a.ts": "" });
  const fresh = { require_fresh_tests: true, current_commit_sha: commit.slice(0, 8) };
  const record = (command, passed, fields) => project.test(command, passed, { task_ref: "T1", ...fields });
  await project.ok.updateTaskStatus(DONE);
  expect(await violations(project, fresh)).toEqual(["fresh_tests", "current_commit_handoff"]);
  await project.decide("cdx_slice_complete_p1_all", { task_ref: "T1", rationale: SLICE });
  for (const [command, passed, fields] of [
    ["npm test", false],
    ["npm run lint", true],
    ["npm test", true, { exit_code: 1 }],
  ]) {
    await record(command, passed, fields);
    expect(await violations(project, fresh)).toEqual(["failing_tests", "fresh_tests"]);
  }
  await record("npm test", true);
  expect(await violations(project, fresh)).toEqual([]);
  await record("npm test", false);
  expect(await violations(project)).toEqual(["failing_tests"]);
  await record("npm test", true);
  commitFiles(project.cwd, { "b.ts": "" });
  expect(await violations(project, fresh)).toEqual(["current_commit"]);
  expect(await project.code.handoffCloseCheck({ require_fresh_tests: true })).toBe("invalid_input");
});

test("the task's own worktree is inspected, untracked files too, but for the allowlist", async () => {
  const cwd = repository();
  const worktree = addWorktree(cwd, "feature");
  const project = await taskProject({ status: "done", target_worktree_path: worktree }, cwd);
  writeFiles(cwd, { "elsewhere.ts": "" });
  writeFiles(worktree, { "new dir/é.ts": "", "README.md": "Changed" });
  expect((await project.ok.handoffCloseCheck()).checks.working_tree_integrity).toEqual({
    is_violation: true,
    worktree,
    count: 2,
    items: ["README.md", "new dir/é.ts"],
  });
  writeFiles(cwd, { ".task-state/dirty-allowlist": "\ufeffnew dir/\r\n\r\n# notes\r\n ./README.md \r\n" });
  expect(await violations(project)).toEqual([]);
  expect(git(worktree, "status", "--porcelain")).not.toBe("");
});

test("with no task the check fails, unless it is told to skip", async () => {
  const { ok, code } = tasksIn(repository());
  expect(await code.handoffCloseCheck()).toBe("no_active_task");
  expect(await ok.handoffCloseCheck({ allow_no_active_task: true })).toMatchObject({
    ready_to_close: true,
    skipped: true,
  });
});

test("a pass in a lane's worktree is on the lane's commit, and says nothing of the task's", async () => {
  const cwd = repository();
  const { ok } = await taskProject({ target_worktree_path: cwd }, cwd);
  const worktree_path = addWorktree(cwd, "api");
  const commit_sha = commitFiles(worktree_path, { "a.ts": "" });
  await ok.upsertWorktreeLane({ lane_id: "api", worktree_path, branch: "api" });
  expect((await tasksIn(worktree_path).test("npm test", true)).test).toMatchObject({ branch: "api", commit_sha });
  const current_commit_sha = git(cwd, "rev-parse", "HEAD");
  const { checks } = await ok.handoffCloseCheck({ require_fresh_tests: true, current_commit_sha });
  expect(checks.fresh_tests).toMatchObject({ is_violation: true, count: 0 });
});
