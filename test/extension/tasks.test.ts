import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { describe, expect, test } from "vitest";
import { PI_LINES, piProject } from "../support/pi.ts";
import { addWorktree, commitFiles, tasksIn } from "../support/tasks.ts";

const TOOL_TOKENS = 200;
const taskTool = (request) => request.tools.find((tool) => tool.function.name === "handoff_task");
const noticesIn = ({ messages }) =>
  messages
    .flatMap(({ content }) => content ?? [])
    .flatMap((part) => /^From the task store, not from the user: (.*)/.exec(part.text ?? part)?.[1] ?? []);

describe.each(PI_LINES)("$name", (line) => {
  test("the model has the task tool only while a task is live, and the command shows what it wrote", async () => {
    const calls = [
      { op: "blocker", text: "No key" },
      { op: "test", text: "npm test", passed: false },
      { op: "complete", id: 9 },
    ];
    const project = await piProject(line, (_, number) =>
      number === 2 ? { calls: calls.map((call) => ({ name: "handoff_task", arguments: call })) } : "Done",
    );
    const pi = project.rpc();
    await pi.prompt("Hello");
    expect(await pi.command("/handoff-task")).toEqual([
      "No task is live. Start one with: /handoff-task start REF OBJECTIVE",
    ]);
    expect(existsSync(join(project.cwd, ".task-state", "tasks.db"))).toBe(false);

    expect(await pi.command("/handoff-task start T1 Add the login form")).toEqual(["Started T1."]);
    await pi.prompt("Work");
    expect(project.requests[2].messages.filter(({ role }) => role === "tool").map(({ content }) => content)).toEqual([
      "Added blocker #1 to T1.",
      "Recorded the failed test in T1.",
      "Task T1 has no action 9. Read the task to see its ids.",
    ]);
    expect(await pi.command("/handoff-task")).toEqual([
      "Task T1: in_progress, revision 0\nObjective: Add the login form\n\nOpen blockers (1):\n- #1 No key\n\nRecent tests (1):\n- FAILED: npm test",
    ]);
    expect(await pi.command("/handoff-task done")).toEqual(["T1 is done."]);
    await pi.prompt("Anything else?");
    await tasksIn(project.cwd).ok.setHandoffState({ task_ref: "T2", objective: "From another agent" });
    await pi.prompt("And now?");

    expect(project.requests.map((request) => taskTool(request) !== undefined)).toEqual([
      false,
      true,
      true,
      false,
      true,
    ]);
    expect(JSON.stringify(taskTool(project.requests[1])).length / 4).toBeLessThan(TOOL_TOKENS);
  });

  test("a task that is started in one of several worktrees belongs to that one", async () => {
    const project = await piProject(line, () => "Done");
    const other = addWorktree(project.cwd, "other");
    await tasksIn(other).ok.setHandoffState({ task_ref: "T2", objective: "Elsewhere", target_worktree_path: other });
    const pi = project.rpc();
    await pi.command("/handoff-task start T1 Add the login form");
    expect(await pi.command("/handoff-task")).toEqual([expect.stringMatching(/^Task T1: /)]);
    expect((await tasksIn(other).ok.getHandoffState()).active.task_ref).toBe("T2");
  });

  test("the model is told of its task once, and again when it changes", async () => {
    const project = await piProject(line, () => "Done");
    const pi = project.rpc();
    await pi.command("/handoff-task start T1 Add the login form");
    await pi.prompt("One");
    await pi.prompt("Two");
    await tasksIn(project.cwd).find("F");
    await pi.prompt("Three");
    await pi.command("/handoff-task done");
    await pi.prompt("Four");
    await pi.prompt("Five");
    expect(project.requests.map((request) => noticesIn(request).length)).toEqual([1, 1, 2, 3, 3]);
    expect(noticesIn(project.requests[4])).toEqual([
      'The live task here is T1 (in_progress): "Add the login form". See handoff_task.',
      'The live task here is T1 (in_progress): "Add the login form". It has 1 open finding. See handoff_task.',
      "No task is live any more.",
    ]);
  });

  test("one Pi records a finding and transfers its task, and the Pi next door reads it and fixes it", async () => {
    const calling =
      (...calls) =>
      (_, number) =>
        number === 1 ? { calls: calls.map((call) => ({ name: "handoff_task", arguments: call })) } : "Done";
    const results = ({ requests }) =>
      requests[1].messages.filter(({ role }) => role === "tool").map(({ content }) => content);
    const sender = await piProject(
      line,
      calling({ op: "finding", file: "src/a.ts:3", severity: "high", text: "Leaks" }),
    );
    const other = addWorktree(sender.cwd, "api");
    const receiver = await piProject(line, calling({ op: "inbox" }), { cwd: other });
    const [here, there] = [sender.rpc(), receiver.rpc()];
    await here.command("/handoff-task start T1 Add the login form");
    expect(await here.command("/handoff-task claim")).toEqual([expect.stringMatching(/^pi holds T1 until /)]);
    await here.prompt("Review");
    expect(results(sender)).toEqual(["Finding F-1 (high) of T1 is open."]);
    expect(await here.command("/handoff-task transfer pi")).toEqual([
      "pi is your own name. Say which worktree's: pi@api.",
    ]);
    await here.command(`/handoff-task transfer pi@${basename(other)} Mind the leak`);
    expect(await here.command("/handoff-task inbox")).toEqual(["Nothing awaits pi."]);

    await there.prompt("What is there to do?");
    expect(noticesIn(receiver.requests[0])).toEqual([expect.stringMatching(/is T1 .* unread is in your inbox/)]);
    expect(results(receiver)[0]).toMatch(/- F-1 \(high\) src\/a.ts:3: Leaks\n\nNote:\n.*\nMind the leak/);
    commitFiles(other, { "src/a.ts": "" });
    expect(await there.command("/handoff-task fixed F-1 Closed the handle")).toEqual([
      "Finding F-1 (high) of T1 is fixed.",
    ]);
    expect(await there.command("/handoff-task finding README.md Out of date")).toEqual([
      "Finding F-2 (medium) of T1 is open.",
    ]);
  });
});
