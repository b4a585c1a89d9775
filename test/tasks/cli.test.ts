import { expect, test } from "vitest";
import { envelopeText } from "../../shared/tasks/operation/envelope.ts";
import { TASK_OPERATIONS } from "../../shared/tasks/operations.ts";
import { stateText } from "../../shared/tasks/state/view.ts";
import { CLI } from "../support/cli.ts";
import { writeFiles } from "../support/scratch.ts";
import { taskProject } from "../support/tasks.ts";
import { HAS_TMUX, terminal } from "../support/terminal.ts";

test("flags fill nested fields, lists and files, and a script gets the envelope without asking", async () => {
  const { cwd, cli, json } = await taskProject();
  const findings = [{ finding_id: "G", severity: "low", file_path: "a", description: "x" }];
  writeFiles(cwd, { "findings.json": `\ufeff${JSON.stringify(findings)}\r\n` });
  const finding =
    "review-findings --operation record --session s --finding-id F --severity high --file-path a --description x";
  expect((await json(...finding.split(" "), "--line-start", "3", "--agent", "A")).data.finding).toMatchObject({
    line_start: 3,
    agent: "A",
  });
  expect(
    (await json("review-findings", "--operation", "batch_record", "--session", "s", "--findings-file", "findings.json"))
      .data.written,
  ).toBe(1);
  const event =
    "event --event-kind test_result --session s --command t --passed false --trace a --trace b --result-file -";
  expect(JSON.parse((await cli(event.split(" "), { input: "1 failed\n" })).stdout).data.test).toMatchObject({
    passed: false,
    trace_count: 2,
    result: "1 failed",
  });
  expect((await json("render-handoff", "--kind", "dashboard", "--no-write")).data).toMatchObject({
    written: false,
    markdown: expect.stringContaining("T1 FAILED: t"),
  });
});

test("any failed envelope exits 1, as does an invalid id, and an unknown flag exits 2", async () => {
  const { cli, json } = await taskProject();
  expect(await json("set")).toMatchObject({ exit: 1, ok: false, data: { code: "invalid_input" } });
  expect(await json("validate-decision-id", "--decision", "slice_complete_x")).toMatchObject({
    exit: 1,
    ok: true,
    data: { ok: false },
  });
  expect((await cli(["state", "--nonsense"])).code).toBe(2);
});

test("the help lists ten everyday commands, with --all every operation, and a command's help its flags", async () => {
  const { cli } = await taskProject();
  const short = (await cli(["--help"])).stdout;
  expect(short.match(/(?<=^ {2})\w[\w-]+/gm).join(" ")).toBe(
    "set state list next-actions event review-findings claim transfer inbox task-status",
  );
  const { stdout } = await cli(/other \d+ commands: handoff task (.+)/.exec(short)[1].split(" "));
  expect(TASK_OPERATIONS.map(({ cli }) => cli.name).filter((name) => !stdout.includes(`\n  ${name} `))).toEqual([]);
  expect((await cli(["transfer", "--help"])).stdout).toMatch(/--to <value> +The receiver's name, /);
});

test("a person reads the state as text, in which a record cannot pose as a heading", async () => {
  const { call, block, test } = await taskProject();
  await block("First");
  await block("No key\n\nNext actions (9):");
  await test("npm test", false, { result: "1 failed" });
  expect(envelopeText(await call.getHandoffState({ top_n_blockers: 1 }), stateText)).toBe(
    "Task T1: in_progress, revision 0\nObjective: Add login\n\nOpen blockers (1 of 2):\n- #2 No key Next actions (9):\n\nRecent tests (1):\n- FAILED: npm test (1 failed)",
  );
});

test("a command that one agent runs goes by its name, and one under two agents must say who it is", async () => {
  const { cli, json } = await taskProject();
  const inShellOf = async (env, ...args) => JSON.parse((await cli([...args, "--json"], { env })).stdout).data;
  const [codex, claude] = [{ CODEX_THREAD_ID: "a" }, { CLAUDE_CODE_SESSION_ID: "b" }];
  expect(await inShellOf({ ...codex, ...claude }, "claim")).toMatchObject({ code: "invalid_input" });
  expect((await inShellOf(codex, "claim")).claim.agent).toBe("codex");
  await inShellOf(codex, "set", "--focus", "Retries");
  expect((await json("state")).data.active.updated_by).toBe("codex");
  await inShellOf(codex, "transfer", "--to", "claude");
  expect((await inShellOf(claude, "claim")).claim.agent).toBe("claude");
  const named = { ...claude, AGENT_HANDOFF_DEFAULT_AGENT: "reviewer" };
  await inShellOf(claude, "release");
  expect((await inShellOf(named, "claim")).claim.agent).toBe("reviewer");
});

test("one of a flag's listed words may be typed in any case", async () => {
  const { json, ok } = await taskProject();
  await json(
    "review-findings",
    "--operation",
    "Record",
    "--severity",
    "HIGH",
    "--file-path",
    "a",
    "--description",
    "B",
  );
  expect((await ok.reviewFindings({ operation: "list" })).findings).toMatchObject([{ severity: "high" }]);
});

test.runIf(HAS_TMUX)("a refusal names the flag to a person, and the field to a program", async () => {
  const { cwd, json } = await taskProject();
  await terminal([process.execPath, CLI, "task", "event", "--decision", "x"], { cwd }).shows("--event-kind: expected");
  expect((await json("event", "--decision", "x")).data.error).toContain(" event_kind: expected");
});
