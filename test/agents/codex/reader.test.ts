import { join } from "node:path";
import { expect, test } from "vitest";
import { read, uuid } from "../../support/agent-sessions.ts";
import { jsonl } from "../../support/pi-session.ts";
import { scratch } from "../../support/scratch.ts";

const item = (payload) => ({ type: "response_item", payload });
const event = (payload) => ({ type: "event_msg", payload });
const said = (role, ...texts) =>
  item({ type: "message", role, content: texts.map((text) => ({ type: "input_text", text })) });
const prompt = (text) => [said("user", text), event({ type: "user_message", message: text })];
const call = (call_id, name, args) => item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) });
const output = (call_id, text) => item({ type: "function_call_output", call_id, output: text });
const tool = (id, name, args, text) => [call(id, name, args), output(id, text)];
const exited = (code, text = "") => `Wall time: 1 seconds\nProcess exited with code ${code}\nOutput:\n${text}`;
const RUNNING = "Wall time: 1 seconds\nProcess running with session ID 77\nOutput:\n";
const patch = (...lines) => ["*** Begin Patch", ...lines, "*** End Patch"].join("\n");
const rollout = (records, meta = {}) =>
  [
    { type: "session_meta", payload: { id: "t1", cwd: "/app", git: { branch: "topic" }, ...meta } },
    ...records.flat(),
  ].map((record, ordinal) => ({
    timestamp: `2026-06-01T09:00:${String(ordinal).padStart(2, "0")}.000Z`,
    ordinal,
    ...record,
  }));
const pathOf = (id) => `sessions/2026/06/01/rollout-2026-06-01T09-00-00-${id}.jsonl`;

test("injected blocks are no prompts, and a prompt that looks like one is known by its event", async () => {
  const { prompts } = await read(
    rollout([
      said("developer", "Rules."),
      said("user", "# AGENTS.md instructions for /app\n\nx", "<environment_context>x</environment_context>"),
      said("user", "<some_new_wrapper>x</some_new_wrapper>", "<turn_aborted>x</turn_aborted>"),
      prompt("<my_spec>typed</my_spec>"),
      prompt("# Context from my IDE setup:\n\n## Open tabs:\n- a\n\n## My request for Codex:\nFix it."),
      prompt("Once.").reverse(),
    ]),
  );
  expect(prompts).toEqual(["<my_spec>typed</my_spec>", "Fix it.", "Once."]);
});

test("rollbacks add up, and injected messages are no turns", async () => {
  const back = (num_turns) => event({ type: "thread_rolled_back", num_turns });
  const records = [
    prompt("1"),
    prompt("2"),
    prompt("3"),
    said("user", "<skill>x</skill>"),
    back(1),
    prompt("4"),
    back(2),
    prompt("5"),
  ];
  expect((await read(rollout(records))).prompts).toEqual(["1", "5"]);
});

test("a compaction gives its summary once, and its replacement history is not replayed", async () => {
  const { lines } = await read(
    rollout([
      prompt("one"),
      { ...said("assistant", "Summary."), metadata: { compaction_output: true } },
      { type: "compacted", payload: { message: "Summary.", replacement_history: [said("user", "one").payload] } },
    ]),
  );
  expect(lines).toEqual(["user message: one", "context compaction-summary: Summary."]);
});

test.each([
  ["Exit code: 1\nWall time: 0.1 seconds\nOutput:\nboom", "boom", "error", 1],
  [exited(0, "Exit code: 9"), "Exit code: 9", "ok", 0],
  ['{"output":"command timed out","metadata":{"exit_code":124}}', "command timed out", "interrupted", 124],
  ["exec command rejected by user", "exec command rejected by user", "not-run", null],
  ["aborted by user after 2s", "aborted by user after 2s", "interrupted", null],
  ["no header", "no header", "unrecorded", null],
])("the shell output %j is read", async (raw, text, status, exitCode) => {
  const { calls, events } = await read(
    rollout([tool("c", "shell", { command: ["bash", "-lc", "make"], workdir: "web" }, raw)]),
  );
  expect(calls).toEqual([{ type: "shell", command: "make", cwd: "/app/web", status, exitCode }]);
  expect(events[1].content).toBe(text);
});

test("a patch names its files, as a tool or by heredoc, and a failed one is an error", async () => {
  const moving = patch("*** Update File: a.js", "*** Move to: b.js", "*** Delete File: c.js");
  const { calls } = await read(
    rollout([
      tool("1", "apply_patch", { input: moving }, "apply_patch verification failed: no a.js"),
      tool(
        "2",
        "exec_command",
        { cmd: `cd web && apply_patch <<'EOF'\n${patch("*** Add File: d.js")}\nEOF` },
        exited(0),
      ),
    ]),
  );
  expect(calls.map(({ changes, status }) => [status, ...changes])).toEqual([
    [
      "error",
      { path: "a.js", change: "deleted", movedTo: "b.js" },
      { path: "b.js", change: "changed" },
      { path: "c.js", change: "deleted" },
    ],
    ["ok", { path: "/app/web/d.js", change: "written" }],
  ]);
});

test("a command that outlives its call ends with its poll, or with its event", async () => {
  const started = tool("c", "exec_command", { cmd: "npm test" }, RUNNING);
  const end = event({
    type: "item_completed",
    item: { type: "CommandExecution", id: "c", exit_code: 1, aggregated_output: "1 failed" },
  });
  const [poll, polled] = tool("p", "write_stdin", { session_id: 77 }, exited(1, "1 failed"));
  for (const ending of [[poll, polled], [end], [poll, end, polled]]) {
    const { calls, events } = await read(rollout([started, ending]));
    expect(calls.map(({ command, status }) => `${command} ${status}`)).toEqual(["npm test running", "npm test error"]);
    expect(events.at(-1).content).toBe("1 failed");
  }
});

test("code mode's calls come from their events, or else from the script", async () => {
  const input = 'text(await tools.exec_command({cmd: "npm \\"test\\"", workdir: "/app"}))';
  const [script, result] = [
    item({ type: "custom_tool_call", call_id: "x", name: "exec", input }),
    output("x", '{"exit_code":1}'),
  ];
  const ran = event({
    type: "item_completed",
    item: { type: "CommandExecution", id: "n", command: ["sh", "-c", 'npm "test"'], cwd: "file:///app", exit_code: 1 },
  });
  const expected = { type: "shell", command: 'npm "test"', status: "error", exitCode: 1 };
  expect(await read(rollout([script, ran, result]))).toMatchObject({
    calls: [expected, { type: "inspect" }],
    delegated: [],
  });
  expect(await read(rollout([script, result]))).toMatchObject({ calls: [expected], delegated: [] });
});

test("a fork's base and a subagent's changes are read from their own rollouts", async () => {
  const [base, fork, child] = ["a", "b", "c"].map(uuid);
  const history_base = { thread_id: base, end_ordinal_exclusive: 3 };
  const own = rollout(
    [
      prompt("forked"),
      tool("s", "spawn_agent", { message: `gAAAAA${"x".repeat(90)}` }, `{"agent_id":"${child}"}`),
      tool("w", "wait_agent", {}, "report"),
    ],
    { id: fork, history_base },
  );
  const home = scratch({
    [pathOf(base)]: jsonl(rollout([prompt("kept"), prompt("after the fork")], { id: base })),
    [pathOf(fork)]: jsonl(own),
    [pathOf(child)]: jsonl(
      rollout([tool("e", "apply_patch", { input: patch("*** Add File: kid.js") }, "Success.")], { id: child }),
    ),
  });
  const { prompts, session, delegated, lines } = await read(join(home, pathOf(fork)));
  expect([prompts, session.id, session.branch]).toEqual([["kept", "forked"], fork, "topic"]);
  expect(delegated).toMatchObject([{ changes: [{ path: "kid.js" }], status: "ok" }]);
  expect(lines[2]).toBe("assistant tool-call: spawn_agent\nmessage: [encrypted]");
  expect((await read(own)).problems).toEqual([expect.stringContaining("its start is missing")]);
});

test("a Zstandard file is read, and a damaged one is refused", async () => {
  const text = Buffer.from(jsonl(rollout([prompt("cold")])));
  const frame = Buffer.from([0x28, 0xb5, 0x2f, 0xfd, 0, 0x50, 0, 0, 0]);
  frame.writeUIntLE((text.length << 3) | 1, 6, 3);
  const folder = scratch({ "a.jsonl.zst": Buffer.concat([frame, text]), "b.jsonl.zst": text });
  expect((await read(join(folder, "a.jsonl.zst"))).prompts).toEqual(["cold"]);
  await expect(read(join(folder, "b.jsonl.zst"))).rejects.toThrow("The .zst file is damaged");
});

test("a user's command, the answers to a question and a hook's resume text are kept", async () => {
  const { lines } = await read(
    rollout([
      said(
        "user",
        "<user_shell_command>\n<command>\nls\n</command>\n<result>\nExit code: 2\nDuration: 1 seconds\nOutput:\nno\n</result>\n</user_shell_command>",
      ),
      tool("q", "request_user_input", {}, '{"answers":{"store":{"answers":["SQLite"]}}}'),
      said("developer", "handoff-packet: abc12345\nBriefing."),
    ]),
  );
  expect(lines.toSpliced(1, 1)).toEqual([
    "context bash-execution: $ ls\nno\n(exit code 2)",
    "context tool-result: store: SQLite",
    "context custom-message: handoff-packet: abc12345\nBriefing.",
  ]);
});

test.each([
  [
    { type: "turn_aborted", reason: "interrupted" },
    { reason: "aborted", detail: null },
  ],
  [
    { type: "task_complete", error: { message: "Usage limit" } },
    { reason: "error", detail: "Usage limit" },
  ],
  [
    { type: "error", message: "Usage limit" },
    { reason: "error", detail: "Usage limit" },
  ],
])("a last turn that did not finish says why, until a later one does", async (last, cutOff) => {
  expect((await read(rollout([prompt("go"), event(last)]))).session.cutOff).toEqual(cutOff);
  expect((await read(rollout([prompt("go"), event(last), prompt("again")]))).session.cutOff).toBeNull();
});

test.each([
  '{"metadata":{"exit_code":3},"output":"boom"}',
  '{ "output": "boom", "metadata": { "exit_code": 3 } }',
  "Exit code: 3\nboom",
])("the exit code is found in %j", async (raw) => {
  const { calls, events } = await read(rollout([tool("c", "shell_command", { command: "make" }, raw)]));
  expect([calls[0].exitCode, events[1].content]).toEqual([3, "boom"]);
});

test("a script's patch counts once, whether or not Codex kept an event of it", async () => {
  const input = `await tools.apply_patch(${JSON.stringify(patch("*** Add File: a.js", "+x"))}); notify("ok");`;
  const script = item({ type: "custom_tool_call", call_id: "c", name: "exec", input });
  const done = output("c", "Script completed\nOutput:\n");
  expect((await read(rollout([script, done]))).delegated).toMatchObject([
    { changes: [{ path: "a.js" }], status: "ok" },
  ]);
  const applied = event({ type: "patch_apply_end", call_id: "p", success: true, changes: { "a.js": { type: "add" } } });
  expect((await read(rollout([script, applied, done]))).delegated).toEqual([]);
});
