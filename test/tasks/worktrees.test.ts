import { join } from "node:path";
import { expect, test } from "vitest";
import * as api from "../../shared/tasks/api.ts";
import { liveTaskSummary } from "../../shared/tasks/live-summary.ts";
import { handoff } from "../support/cli.ts";
import { assistant, piRecords, readPacket, sessionFile, user } from "../support/pi-session.ts";
import { git, writeFiles } from "../support/scratch.ts";
import { addWorktree, taskProject, tasksIn } from "../support/tasks.ts";

/** The task that a command finds there, and the one that a briefing gets. */
async function refsIn({ cwd, call }) {
  const briefed = await liveTaskSummary({ workspace: cwd, branch: null, agent: "codex" });
  return [(await call.getHandoffState()).task_ref, briefed?.ref];
}

test("a task belongs to the worktree where it was started, even before there was another, until that is removed", async () => {
  const main = await taskProject();
  git(main.cwd, "worktree", "add", "-q", "inner");
  const inner = tasksIn(join(main.cwd, "inner"));
  expect(await refsIn(inner)).toEqual(["T1", undefined]);
  await inner.ok.setHandoffState({ task_ref: "T2", objective: "Other" });
  expect([await refsIn(main), await refsIn(inner)]).toEqual([
    ["T1", "T1"],
    ["T2", "T2"],
  ]);
  await main.ok.updateTaskStatus({ status: "done" });
  expect(await main.code.updateTaskStatus({ status: "done" })).toBe("ambiguous_task");
  expect(await main.code.transferTask({ to: "B" })).toBe("ambiguous_task");
  git(main.cwd, "worktree", "remove", "--force", "inner");
  expect(await refsIn(main)).toEqual(["T2", "T2"]);
});

test("an agent's hook tells the model of its worktree's task, at a start and after a compaction", async () => {
  const main = await taskProject();
  const linked = addWorktree(main.cwd, "api");
  const told = async (cwd, source) => {
    const input = JSON.stringify({ hook_event_name: "SessionStart", session_id: "s", source, cwd });
    const { stdout } = await handoff(["hook"], { cwd, input });
    return stdout && JSON.parse(stdout).hookSpecificOutput.additionalContext;
  };
  expect(await told(main.cwd, "compact")).toContain('The live task here is T1 (in_progress): "Add login".');
  await main.ok.transferTask({ to: "codex" });
  await main.ok.setHandoffState({ task_ref: "T2", objective: "Other" });
  expect(await told(linked, "startup")).toContain(
    "No one task is this session's. Live in the repository: T1, T2. Your",
  );
  await main.ok.transferTask({ task_ref: "T2", to: "claude@api" });
  expect(await told(linked, "startup")).toMatch(/here is T2 .* unread is in your inbox/);
  for (const task_ref of ["T1", "T2"]) await main.ok.updateTaskStatus({ task_ref, status: "done" });
  expect(await told(linked, "startup")).toBe("");
});

test("two tasks in a repository's only worktree are never told apart by a guess", async () => {
  const project = await taskProject();
  await project.ok.setHandoffState({ task_ref: "T2", objective: "Other" });
  await project.ok.claimTask({ task_ref: "T2", agent: "A" });
  expect(await project.code.nextActions({ operation: "add", action: "x" })).toBe("ambiguous_task");
  expect((await project.ok.releaseClaim({ agent: "A" })).claim.task_ref).toBe("T2");
});

test("a task moves with its transfer, stays after the lease, and goes back when declined", async () => {
  const main = await taskProject();
  const [api, web] = ["api", "web"].map((name) => tasksIn(addWorktree(main.cwd, name)));
  await web.ok.setHandoffState({ task_ref: "T2", objective: "Other" });
  await main.ok.transferTask({ agent: "A", to: "codex@web" });
  expect(await refsIn(web)).toEqual(["T2", "T2"]);
  await main.ok.transferTask({ task_ref: "T1", agent: "A", to: "B@api", force: true });
  expect((await web.ok.readInbox({ agent: "B" })).items).toEqual([]);
  await api.ok.declineTransfer({ agent: "B", reason: "Busy" });
  await main.ok.releaseClaim({ agent: "A" });
  expect(await refsIn(main)).toEqual(["T1", "T1"]);

  await main.ok.transferTask({ agent: "A", to: "B" });
  await api.ok.readInbox({ agent: "B" });
  await api.ok.releaseClaim({ agent: "B" });
  expect([await refsIn(main), await refsIn(api)]).toEqual([
    [undefined, undefined],
    ["T1", "T1"],
  ]);
  expect((await api.call.nextActions({ operation: "add", action: "x" })).warnings).toBe(undefined);
  writeFiles(api.cwd, { "new.ts": "", ".handoff/memory/a.md": "" });
  expect((await main.ok.handoffCloseCheck({ task_ref: "T1" })).checks.working_tree_integrity.items).toEqual(["new.ts"]);
  expect((await api.call.transferTask({ to: "B@apj" })).warnings).toEqual([expect.stringMatching(/^no_such_worktree/)]);
});

test("a ref may be the argument, and only a call that names it in its field needs the revision", async () => {
  const { json, cli } = await taskProject();
  expect((await json("state", "T1")).data.active.task_ref).toBe("T1");
  expect((await json("set", "--focus", "Forms")).data.active).toMatchObject({ focus: "Forms", revision: 1 });
  expect((await json("task-status", "T1", "--status", "review")).data.active.revision).toBe(2);
  expect((await json("claim", "--agent", "A", "--task-ref", "T1")).ok).toBe(true);
  const codeOf = async (line) => (await json(...line.split(" "))).data.code;
  expect(await codeOf("set --task-ref T1 --focus x")).toBe("revision_required");
  expect(await codeOf("set T1 --objective x")).toBe("revision_required");
  expect(await codeOf("set T1 --focus x --expected-revision 0")).toBe("revision_conflict");
  expect(await codeOf("set --objective x")).toBe("invalid_input");
  for (const line of ["set --objective Add search", "state T1 --task-ref T2"])
    expect((await cli(line.split(" "))).stderr).toContain("too many arguments");
});

test("a finding needs no id or session, and is among a briefing's Next Steps", async () => {
  const { cwd, ok, find } = await taskProject();
  const finding = { severity: "low", file_path: "a.ts", description: "Slow" };
  await find("F-1", { description: "The old token works" });
  const findings = [finding, { ...finding, finding_id: "F-2" }, finding];
  const { results } = await ok.reviewFindings({ operation: "batch_record", findings });
  expect(results.map(({ finding_id }) => finding_id)).toEqual(["F-3", "F-2", "F-4"]);

  const told = { role: "custom", customType: "handoff-task", content: "From the task store, not from the user" };
  const session = sessionFile(piRecords([user("Go on"), told, assistant("Done")], { cwd }));
  const packet = readPacket(
    (await handoff(["export", session, "--add-gitignore", "false"], { cwd })).stdout.split("\n")[0],
  );
  expect(packet.briefing.content.split("## Next Steps")[1]).toMatch(
    /Open finding:.*F-1 \(high\) README.md: The old token works/,
  );
  expect(JSON.stringify(packet)).not.toContain("not from the user");
});

test("a task on its way to another agent is not finished by a command that does not name it", async () => {
  const main = await taskProject();
  const linked = tasksIn(addWorktree(main.cwd, "api"));
  await linked.ok.setHandoffState({ task_ref: "T2", objective: "Other" });
  await main.ok.transferTask({ to: "codex" });
  await linked.ok.updateTaskStatus({ status: "done" });
  expect((await linked.call.updateTaskStatus({ status: "done" })).data.error).toBe(
    "The only live task awaits codex. Name it with task_ref (--task-ref): T1.",
  );
});

test("an everyday write says in one line what it did, and to which task", async () => {
  const { cwd } = await taskProject();
  const said = async ({ operation }, input) =>
    operation.present(await operation.call(input, { workspace: cwd, caller: "library" }));
  expect([
    await said(api.setHandoffState, { focus: "The form" }),
    await said(api.nextActions, { operation: "add", action: "Cover it" }),
    await said(api.nextActions, { operation: "complete", action_id: 1 }),
    await said(api.recordEvent, { event_kind: "decision", decision: "rotate" }),
    await said(api.updateTaskStatus, { status: "review" }),
  ]).toEqual([
    "Changed T1, which is now at revision 1.",
    "Added action #1 to T1.",
    "Action #1 of T1 is done.",
    "Recorded the decision in T1.",
    "T1 is in review.",
  ]);
  expect(await said(api.nextActions, { operation: "list" })).toContain("action: Cover it");
});
