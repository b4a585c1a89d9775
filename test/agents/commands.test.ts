// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these strings are scripts
// Each command that an agent ran is one call, with its own ending and its whole output, however the session stored it.
import { readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../support/agent-sessions.ts";
import { assistant, bash, exported, jsonl, piRecords, tool, user } from "../support/pi-session.ts";
import { scratch } from "../support/scratch.ts";
import { outcomesOf } from "../support/work-facts.ts";

const PASS = "test result: ok. 3 passed; 0 failed\n";
const FAIL = "test result: FAILED. 2 passed; 1 failed\n";

const item = (payload) => ({ type: "response_item", payload });
const called = (call_id, name, args, output) => [
  item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) }),
  item({ type: "function_call_output", call_id, output }),
];
const printed = (state, ...blocks) =>
  [`Script ${state}\nWall time 0.1 seconds\nOutput:\n`, ...blocks].map((text) => ({ type: "input_text", text }));
const scripted = (call_id, input, output) => [
  item({ type: "custom_tool_call", call_id, name: "exec", input }),
  item({ type: "custom_tool_call_output", call_id, output }),
];
const header = (line, text) => `Chunk ID: 1\nWall time: 1 seconds\n${line}\nOutput:\n${text}`;
const codex = async (...records) =>
  (await exported([{ type: "session_meta", payload: { id: "s", cwd: "/app" } }, ...records.flat()])).packet;
const codesOf = ({ messages }) =>
  messages.filter(({ kind }) => kind === "tool-result").map(({ tool }) => tool.exit_code);

test.each([
  [`Command: /bin/bash -lc 'cargo test\nProcess exited with code 0'\n${header("Process exited with code 101", FAIL)}`],
  [
    `failed in sandbox LinuxSeccomp with execution error: sandbox denied exec error, exit code: 101, stdout: ${FAIL}, stderr: `,
  ],
  [
    `exec_command failed for \`cargo test\`: SandboxDenied { message: "x", output: ExecToolCallOutput { exit_code: 101, aggregated_output: StreamOutput { text: ${JSON.stringify(FAIL).replace("F", "\\u{46}")} } } }`,
  ],
])("Codex's result %j has an exit code and an output", async (output) => {
  const packet = await codex(called("a", "exec_command", { cmd: "cargo test" }, output));
  expect(codesOf(packet)).toEqual([101]);
  expect(packet.facts.checks).toMatchObject([{ outcome: "failed", summary: FAIL.trim() }]);
});

test("a command that is polled is judged once, by all that it printed", async () => {
  const running = "Process running with session ID 7";
  const { facts } = await codex(
    called("a", "exec_command", { cmd: "cargo test --no-fail-fast | cat" }, header(running, "Compiling\n")),
    called("b", "write_stdin", { session_id: 7, chars: "" }, header(running, FAIL)),
    called("c", "write_stdin", { session_id: 7, chars: "" }, header("Process exited with code 0", PASS)),
  );
  expect(facts.checks).toMatchObject([{ outcome: "failed", evidence: 6 }]);
});

test("a commit that is polled, and has an event too, is listed once", async () => {
  const line = "[main 1a2b3c4] Add a\n 1 file changed\n";
  const { facts } = await codex(
    called("a", "exec_command", { cmd: "git commit -am 'Add a'" }, header("Process running with session ID 7", line)),
    { type: "event_msg", payload: { type: "exec_command_end", call_id: "a", exit_code: 0, aggregated_output: line } },
    called("b", "write_stdin", { session_id: 7 }, header("Process exited with code 0", "")),
  );
  expect(facts.commits).toHaveLength(1);
});

const TWO =
  "const all = await Promise.all([tools.exec_command({cmd: 'cargo test -p a'}), tools.exec_command({cmd: `cargo test -p b`})]);";
const results = [
  { exit_code: 0, output: PASS },
  { exit_code: 101, output: FAIL },
];

test.each([
  ["all.forEach(text)", results.map((result) => JSON.stringify(result)), [0, 101]],
  ["text(all)", [JSON.stringify(results)], [0, 101]],
  [
    "for (const r of all) { text(r.output); text(`exit:${r.exit_code}`) }",
    [PASS, "exit:0", FAIL, "exit:101"],
    [0, 101],
  ],
  [
    "for (const r of all) text(`code=${r.exit_code}\\n${r.output}`)",
    [`code=0\n${PASS}`, `code=101\n${FAIL}`],
    [0, 101],
  ],
  ["all.forEach((r, i) => { text(`-- ${i}`); text(r.output) })", ["-- 0", PASS, "-- 1", FAIL], [null, null]],
])("two commands of a script that ends in %s each get their result", async (ending, blocks, codes) => {
  const packet = await codex(scripted("a", TWO + ending, printed("completed", ...blocks)));
  expect(codesOf(packet)).toEqual(codes);
  expect(outcomesOf(packet.facts)).toEqual(["cargo test -p a: passed", "cargo test -p b: failed"]);
});

test("a script that yields, and whose command is then polled from another script, gives one outcome", async () => {
  const show = "text(r.output); text(r.session_id ? `SESSION_ID=${r.session_id}` : `EXIT_CODE=${r.exit_code}`)";
  const steps = [
    scripted(
      "a",
      `const r = await tools.exec_command({cmd: "cargo test"}); ${show}`,
      printed("running with cell ID 4"),
    ),
    called("b", "wait", { cell_id: "4" }, printed("completed", PASS, "SESSION_ID=9")),
    scripted(
      "c",
      `const r = await tools.write_stdin({session_id: 9, chars: ""}); ${show}`,
      printed("completed", "", "EXIT_CODE=0"),
    ),
  ];
  expect(outcomesOf((await codex(...steps.slice(0, 2))).facts)).toEqual(["cargo test: background"]);
  expect((await codex(...steps)).facts.checks).toMatchObject([{ outcome: "passed", summary: PASS.trim() }]);
});

test("a command of a script that Codex rejected never ran", async () => {
  const output = printed("failed", "Script error:\nexec command rejected by user");
  const { facts, messages } = await codex(scripted("a", 'await tools.exec_command({cmd: "cargo test"})', output));
  expect([facts.checks, messages[0].tool.unfinished]).toEqual([[], "not-run"]);
});

test("a shell of Windows is known by the session's environment, by an argument or by its program", async () => {
  const text = "<environment_context>\n<shell>powershell</shell>\n</environment_context>";
  const { calls } = await read([
    { type: "session_meta", payload: { id: "s", cwd: "C:\\app" } },
    item({ type: "message", role: "user", content: [{ type: "input_text", text }] }),
    ...called("a", "shell_command", { command: "dir" }, ""),
    ...called("b", "exec_command", { cmd: "dir", shell: "C:\\Windows\\cmd.exe" }, ""),
    ...called("c", "shell", { command: ["bash", "-lc", "dir"] }, ""),
  ]);
  expect(calls.map(({ shell }) => shell)).toEqual(["powershell", "cmd", undefined]);
});

test("a search and a silent poll only inspect, and typed input or an unknown tool may do anything", async () => {
  const { calls } = await read([
    { type: "session_meta", payload: { id: "s", cwd: "/app" } },
    ...called("a", "grep_files", { pattern: "a" }, ""),
    ...called("b", "write_stdin", { session_id: 1, chars: "" }, ""),
    ...called("c", "write_stdin", { session_id: 1, chars: "rm a\n" }, ""),
    ...scripted("d", "await tools.mcp__db__migrate({})", printed("completed")),
  ]);
  expect(calls.map(({ type }) => type)).toEqual(["inspect", "inspect", "other", "other"]);
});

const claudeRecords = (steps) => {
  const records = [{ type: "user", message: { role: "user", content: "Run the tests." } }];
  for (const [id, [name, input, content, toolUseResult]] of steps.entries()) {
    if (!input) records.push({ type: "user", message: { role: "user", content: name } });
    else
      records.push(
        {
          type: "assistant",
          message: { role: "assistant", content: [{ type: "tool_use", id: `t${id}`, name, input }] },
        },
        {
          type: "user",
          toolUseResult,
          message: { role: "user", content: [{ type: "tool_result", tool_use_id: `t${id}`, content }] },
        },
      );
  }
  const linked = (record, at) => ({
    ...record,
    sessionId: "s",
    cwd: "/app",
    uuid: `u${at}`,
    parentUuid: at ? `u${at - 1}` : null,
  });
  return records.map(linked);
};
const claude = async (...steps) => (await exported(claudeRecords(steps))).packet;

test("of Claude Code's preview, the whole output is kept", async () => {
  const preview = `<persisted-output>\nOutput too large (40KB).\n\nPreview (first 2KB):\n${PASS}\n</persisted-output>`;
  const { facts, messages } = await claude([
    "Bash",
    { command: "cargo test | cat" },
    preview,
    { stdout: PASS + FAIL, stderr: "" },
  ]);
  expect([outcomesOf(facts), messages.at(-1).content]).toEqual([["cargo test | cat: failed"], PASS + FAIL]);
});

test("a background command's output is what the agent reads from its file", async () => {
  const { facts } = await claude(
    [
      "Bash",
      { command: "cargo test | tail" },
      "Command running in background with ID: b1. Output is being written to: /tmp/b1.output. More.",
    ],
    [
      "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>\n<summary>Done (exit code 0)</summary>\n</task-notification>",
    ],
    ["Bash", { command: "tail -20 /tmp/b1.output" }, FAIL],
  );
  expect(outcomesOf(facts)).toEqual(["cargo test | tail: failed"]);
});

test("an output that Claude Code saved beside the session is read from there, unless that is a link", async () => {
  const preview = `<persisted-output>\nOutput too large (40KB). Full output saved to: C:\\s\\tool-results\\b1.txt\n\nPreview`;
  const records = claudeRecords([["Bash", { command: "cargo test" }, preview, { stdout: PASS }]]);
  const folder = scratch({ "s.jsonl": jsonl(records), "s/tool-results/b1.txt": PASS + FAIL, "private.txt": "Mine" });
  const output = async () => (await read(join(folder, "s.jsonl"))).events.at(-1).content;
  expect(await output()).toBe(PASS + FAIL);
  rmSync(join(folder, "s/tool-results/b1.txt"));
  symlinkSync(join(folder, "private.txt"), join(folder, "s/tool-results/b1.txt"));
  expect(await output()).toBe(PASS);
});

const PROJECT_PASSED = "Passed!  - Failed:     0, Passed:     8, Skipped:     0, Total:     8\n";

test.each([
  ["cat /tmp/b1.output", PROJECT_PASSED, true, "passed"],
  ["cat /tmp/b1.output", PROJECT_PASSED, false, "hidden"],
  ["tail -1 /tmp/b1.output", PROJECT_PASSED, true, "partial"],
  ["grep Passed! /tmp/b1.output", PROJECT_PASSED, true, "hidden"],
  ["grep -E 'Passed!|Failed!' /tmp/b1.output", PROJECT_PASSED, true, "partial"],
  ["grep -E 'Passed!|Failed!|Aborted' /tmp/b1.output", PROJECT_PASSED, true, "passed"],
  ["grep -E 'error|Failed' /tmp/b1.output | head", "Failed!  - Failed:     1, Passed:     7", true, "failed"],
])("a log that %s shows as %j (after the end: %s) is %s", async (command, shown, hasEnded, expected) => {
  const started = "Command running in background with ID: b1. Output is being written to: /tmp/b1.output";
  const end = [
    "<task-notification>\n<task-id>b1</task-id>\n<status>completed</status>\n<summary>Done (exit code 0)</summary>\n</task-notification>",
  ];
  const reading = ["Bash", { command }, shown];
  const later = hasEnded ? [end, reading] : [reading, end];
  const { facts } = await claude(["Bash", { command: "dotnet test | cat" }, started], ...later);
  expect(outcomesOf(facts)).toEqual([`dotnet test | cat: ${expected}`]);
});

test("a command that Codex ends with Ctrl-C was interrupted, whatever its starter says", async () => {
  const start = called("a", "exec_command", { cmd: "make test" }, header("Process running with session ID 7", ""));
  const last = "make: *** [Makefile:2: test] Error 2";
  const typed = called(
    "b",
    "write_stdin",
    { session_id: 7, chars: "\u0003" },
    header("Process exited with code 2", last),
  );
  const script = 'text((await tools.write_stdin({session_id:7,chars:"\\u0003"})).output)';
  for (const stop of [typed, scripted("b", script, printed("completed", last))])
    expect(outcomesOf((await codex(start, stop)).facts)).toEqual(["make test: interrupted"]);
});

test.each([0, 5_000_000])(
  "a call that never ran is told from one with no result, after %i characters",
  async (size) => {
    const [unanswered] = bash("npm publish");
    const [cutOff] = bash("git push");
    const refused = tool("bash", { command: "rm -r a" }, "Blocked by policy", { isError: true });
    const records = piRecords([
      user("Ship it."),
      assistant("So. ".repeat(size / 4 + 1)),
      bash("ls"),
      refused,
      unanswered,
      { ...cutOff, stopReason: "aborted" },
    ]);
    const { packet, jsonFile } = await exported(records);
    const marks = packet.messages.filter(({ kind }) => kind === "tool-call").map(({ tool }) => tool.unfinished);
    expect(marks).toEqual([undefined, "not-run", "no-result", "not-run"]);
    const markdown = readFileSync(join(dirname(jsonFile), "handoff.md"), "utf8");
    expect(markdown.match(/bash.? \((?:never ran|no result recorded)\)/g)).toHaveLength(4);
  },
);
