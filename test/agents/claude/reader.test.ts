import { join } from "node:path";
import { expect, test } from "vitest";
import { exportSession } from "../../../shared/export/export-session.ts";
import { randomText } from "../../redact/secrets/fakes.ts";
import { read } from "../../support/agent-sessions.ts";
import { exported, jsonl, readPacket } from "../../support/pi-session.ts";
import { scratch } from "../../support/scratch.ts";

const user = (content, fields) => ({ type: "user", message: { role: "user", content }, ...fields });
const assistant = (text, fields) => ({ type: "assistant", message: { content: [{ type: "text", text }] }, ...fields });
const attachment = (fields) => ({ type: "attachment", attachment: fields });
let calls = 0;
function tool(name, input, content = "done", { is_error, cwd = "/app", ...fields } = {}) {
  const id = `toolu_${++calls}`;
  return [
    { type: "assistant", cwd, message: { content: [{ type: "tool_use", id, name, input }] } },
    user([{ type: "tool_result", tool_use_id: id, content, is_error }], fields),
  ];
}
/** A chain `u1`, `u2`, …, in which a record may set its own parent. */
const chain = (items, shared) =>
  items.flat().map((item, at) => ({
    uuid: `u${at + 1}`,
    parentUuid: at === 0 ? null : `u${at}`,
    timestamp: `2026-06-01T09:00:${String(at).padStart(2, "0")}.000Z`,
    ...{ cwd: "/app", sessionId: "s1", version: "2.1.132", gitBranch: "topic" },
    ...shared,
    ...item,
  }));
const notification = (id, status, summary) =>
  `<task-notification>\n<task-id>${id}</task-id>\n<status>${status}</status>\n<summary>${summary}</summary>\n</task-notification>`;

test("only what the user typed is a prompt, wherever it was stored", async () => {
  const refusal =
    "The user doesn't want to proceed with this tool use. To tell you how to proceed, the user said:\nUse pnpm.";
  const { prompts, problems } = await read(
    chain([
      user("<local-command-caveat>Caveat</local-command-caveat>", { isMeta: true }),
      user("<command-name>/model</command-name>\n<command-args>opus</command-args>"),
      user("<local-command-stdout>Set model</local-command-stdout>"),
      user("<ide_opened_file>a.js</ide_opened_file>\nExplain <system-reminder>x</system-reminder> tags."),
      user(
        "<command-message>review</command-message>\n<command-name>/review</command-name>\n<command-args>the cart</command-args>",
      ),
      user("The skill's long text", { isMeta: true }),
      attachment({ type: "queued_command", prompt: "Also the tests.", commandMode: "prompt" }),
      attachment({ type: "queued_command", prompt: "From a teammate.", origin: { kind: "peer" } }),
      tool("Bash", { command: "npm i" }, refusal, { is_error: true }),
      tool(
        "Read",
        { file_path: "/app/a" },
        "a\n<system-reminder>\nThe user sent the following message:\nAnd docs.\n\nPlease address this message.\n</system-reminder>",
      ),
      user("[Request interrupted by user]"),
      user(notification("x", "completed", "done")),
      { type: "api-request-blob", message: { role: "user", content: "A copy of the request." } },
    ]),
  );
  expect(prompts).toEqual([
    "Explain <system-reminder>x</system-reminder> tags.",
    "/review the cart",
    "Also the tests.",
    "Use pnpm.",
    "And docs.",
  ]);
  expect(problems).toEqual([]);
});

test("a hook's notes stay out, and a resume text stays however it came", async () => {
  const resume = "handoff-packet: abc12345\n\nBriefing.";
  const { lines } = await read(
    chain([
      attachment({ type: "hook_additional_context", content: ["<project-notes>n</project-notes>", resume] }),
      attachment({ type: "hook_success", content: `${"Other output.\n".repeat(100)}${resume}` }),
      user(`<system-reminder>\n${resume}\n</system-reminder>\nGo.`),
    ]),
  );
  expect(lines).toEqual([...Array(3).fill(`context custom-message: ${resume}`), "user message: Go."]);
});

test("a later prompt or command on the same message is a rewind, and a stale command is not", async () => {
  const start = [
    user("one"),
    assistant("1"),
    { type: "system", subtype: "turn_duration" },
    user("two"),
    assistant("2"),
  ];
  const command = user("<command-name>/model</command-name>", { parentUuid: "u2" });
  const promptsOf = async (rest, shared) => (await read(chain([...start, ...rest], shared))).prompts;
  expect(await promptsOf([user("other", { parentUuid: "u2" })])).toEqual(["one", "other"]);
  expect(await promptsOf([command, user("other")])).toEqual(["one", "other"]);
  expect(await promptsOf([command])).toEqual(["one", "two"]);
  expect(await promptsOf([command, user("three")], { version: "1.0.55" })).toEqual(["one", "two", "three"]);
  expect(await promptsOf([user("other", { parentUuid: "u3" }), user("back", { parentUuid: "u5" })])).toEqual([
    "one",
    "two",
    "back",
  ]);
});

test("history before a compaction stays, even when the boundary's parent is missing, and the analysis goes", async () => {
  const { lines, problems } = await read(
    chain([
      user("one"),
      { type: "system", subtype: "compact_boundary", parentUuid: null, logicalParentUuid: "gone" },
      user("So far:\n<analysis>musing</analysis>\nSummary: one.", { isCompactSummary: true }),
      user("two"),
    ]),
  );
  expect(lines).toEqual([
    "user message: one",
    "context compaction-summary: So far:\nSummary: one.",
    "user message: two",
  ]);
  expect(problems).toEqual([expect.stringMatching(/parent was never written.*line 2/)]);
});

test("a parent that was written after its child comes first, and a retracted reply is left out", async () => {
  const [prompt, reply, ...rest] = chain([
    user("one"),
    assistant("1"),
    assistant("bad"),
    assistant("good", { supersedesUuids: ["u3"] }),
  ]);
  expect((await read([reply, prompt, ...rest])).events.map(({ content }) => content)).toEqual(["one", "1", "good"]);
});

test.each([
  ["Exit code 2\nboom", "2.1.132", "error", 2],
  ["boom", "1.0.51", "error", null],
  ["A hook says no", "2.1.132", "not-run", null],
  ["This command requires approval", "2.0.5", "not-run", null],
  ["<tool_use_error>Sibling tool call errored</tool_use_error>", "2.0.5", "not-run", null],
  ["Exit code 143\nCommand timed out after 2m", "2.1.132", "interrupted", 143],
])("the shell error %j of version %s is %s", async (output, version, status, exitCode) => {
  const { calls } = await read(chain([tool("Bash", { command: "make" }, output, { is_error: true })], { version }));
  expect(calls).toEqual([{ type: "shell", command: "make", status, exitCode }]);
});

test.each([
  [{ toolDenialBeforeRun: true }, "not-run"],
  [{ toolCallEnded: "stopped_during_run" }, "interrupted"],
  [{ toolDenialAfterRun: true }, "unrecorded"],
])("a call that is worded as refused, and marked %j, is %s", async (marks, status) => {
  const refused = tool("Bash", { command: "make" }, "The user doesn't want to proceed.", { is_error: true });
  const { calls } = await read(chain([refused], { toolDenialKind: "user-rejected", ...marks }));
  expect(calls).toMatchObject([{ status }]);
});

test("a command has its shell's folder, and a success has no exit code", async () => {
  const { calls, session } = await read(chain([user("go"), tool("Bash", { command: "ls" }, "a", { cwd: "/app/web" })]));
  expect(calls).toEqual([{ type: "shell", command: "ls", cwd: "/app/web", status: "ok", exitCode: null }]);
  expect(session).toEqual({
    agent: "claude-code",
    id: "s1",
    cwd: "/app",
    branch: "topic",
    cutOff: null,
    shellKeepsFolder: true,
    scratchFolders: expect.arrayContaining([".claude/plans"]),
  });
});

test("a background command ends with its poll or its notification, whichever is first", async () => {
  const started = (command, id) => tool("Bash", { command }, "Running", { toolUseResult: { backgroundTaskId: id } });
  const { calls } = await read(
    chain([
      started("npm test", "b1"),
      started("tsc", "b2"),
      tool("TaskOutput", { task_id: "b1" }, "<status>completed</status>\n<exit_code>0</exit_code>"),
      user(notification("b1", "completed", "completed (exit code 0)")),
      user(notification("b2", "failed", "failed with exit code 2")),
    ]),
  );
  expect(calls.map(({ command, status, exitCode }) => `${command} ${status} ${exitCode}`)).toEqual([
    "npm test running null",
    "tsc running null",
    "npm test ok 0",
    "tsc error 2",
  ]);
});

test("task calls replay into the whole plan, and a failed one changes nothing", async () => {
  const { calls } = await read(
    chain([
      tool("TaskCreate", { subject: "Write" }, "Task #7 created"),
      tool("TaskCreate", { subject: "Test" }, "Task #8 created"),
      tool("TaskUpdate", { taskId: "8", status: "deleted" }, "No", { is_error: true }),
      tool("TaskUpdate", { taskId: "7", status: "completed" }),
    ]),
  );
  expect(calls.at(-1).steps).toEqual([
    { text: "Write", status: "done" },
    { text: "Test", status: "pending" },
  ]);
});

test("subagents' changes count in all three layouts, also where no report came, and their text does not", async () => {
  const child = (path) =>
    chain([assistant("CHILD"), tool("Write", { file_path: path })], {
      isSidechain: true,
      timestamp: "2026-06-01T09:00:00.000Z",
    });
  const [inlineCall, inlineResult] = tool("Task", { prompt: "a" }, "report a");
  const inline = child("/app/a").map(({ uuid, ...record }) => ({ ...record, uuid: `side-${uuid}` }));
  const reported = (agentId) => tool("Agent", { prompt: agentId }, `report ${agentId}`, { toolUseResult: { agentId } });
  const main = chain([user("go"), inlineCall, inlineResult, reported("b"), reported("c"), reported("../e")]);
  const folder = scratch({
    "s1.jsonl": jsonl(main.toSpliced(2, 0, ...inline)),
    "agent-b.jsonl": jsonl(child("/app/b")),
    "s1/subagents/agent-c.jsonl": jsonl(child("/app/c")),
    "s1/subagents/agent-d.jsonl": jsonl(child("/app/d")),
    "s1/subagents/agent-acompact-1.jsonl": jsonl(child("/app/never")),
  });
  const { delegated, lines, events } = await read(join(folder, "s1.jsonl"));
  expect(delegated.map(({ path }) => path)).toEqual(["/app/a", "/app/b", "/app/c", "/app/d"]);
  expect(lines.join()).not.toContain("CHILD");
  expect(events.flatMap(({ tool }) => tool?.delegated ?? []).map(({ said }) => said)).toEqual(Array(4).fill("CHILD"));
  expect((await read(join(folder, "agent-b.jsonl"))).lines[0]).toBe("assistant message: CHILD");
});

test("a command that the user ran is evidence", async () => {
  const { lines } = await read(
    chain([user("<bash-input>ls</bash-input>"), user("<bash-stdout>a</bash-stdout><bash-stderr>b</bash-stderr>")]),
  );
  expect(lines).toEqual(["context bash-execution: $ ls\na\nb"]);
});

test.each([
  [
    assistant("You've hit your limit", { isApiErrorMessage: true }),
    { reason: "error", detail: "You've hit your limit" },
  ],
  [
    { type: "system", subtype: "api_error", error: { status: 529 } },
    { reason: "error", detail: "HTTP 529", retrying: true },
  ],
  [user("[Request interrupted by user for tool use]"), { reason: "aborted", detail: null }],
])("a last turn that did not finish says why, until a later one does", async (last, cutOff) => {
  const exit = user("<command-name>/exit</command-name>");
  expect((await read(chain([user("go"), last, exit]))).session.cutOff).toEqual(cutOff);
  expect((await read(chain([user("go"), last, user("again"), assistant("ok")]))).session.cutOff).toBeNull();
});

test("harness text is cut from each block, and only a queued prompt is a prompt", async () => {
  const blocks = (...texts) => texts.map((text) => ({ type: "text", text }));
  const { lines } = await read(
    chain([
      user(blocks("[Request interrupted by user]", "Do B instead.")),
      attachment({ type: "queued_command", prompt: "ls", commandMode: "bash" }),
      attachment({ type: "queued_command", prompt: "Build done.", origin: "task-notification" }),
      tool("Glob", {}, blocks("a.js\n<system-reminder>Careful.</system-reminder>", "b.js")),
    ]),
  );
  expect(lines).toEqual([
    "user message: Do B instead.",
    "context custom-message: Build done.",
    "assistant tool-call: Glob",
    "context tool-result: a.js\nb.js",
  ]);
});

test("failing tests count as run, even where no exit code is named", async () => {
  const { calls } = await read(chain([tool("Bash", { command: "npm test" }, "Tests: 1 failed", { is_error: true })]));
  expect(calls).toEqual([{ type: "shell", command: "npm test", status: "error", exitCode: null }]);
});

test("the compaction worker's own file gives its summary, and not its analysis", async () => {
  const worker = { isSidechain: true, agentId: "acompact-1" };
  const { lines } = await read(chain([assistant("<analysis>Musing.</analysis>\n<summary>So far.</summary>")], worker));
  expect(lines).toEqual(["context compaction-summary: <summary>So far.</summary>"]);
});

const queued = (operation, content) => ({ type: "queue-operation", operation, content, uuid: undefined });
const KEEP = "and keep the vendor folder";

test.each([
  ["given in mid-turn", [queued("enqueue", KEEP), queued("remove")], [KEEP]],
  ["still waiting at the end", [queued("enqueue", KEEP)], [KEEP]],
  [
    "attached too",
    [queued("enqueue", KEEP), queued("remove", KEEP), attachment({ type: "queued_command", prompt: KEEP })],
    [KEEP],
  ],
  ["made a turn of", [queued("enqueue", KEEP), queued("dequeue"), user(KEEP)], [KEEP]],
  ["taken back", [queued("enqueue", KEEP), queued("popAll", KEEP)], []],
  [
    "a command or a notice",
    [queued("enqueue", "/compact"), queued("enqueue", notification("b1", "completed", "x"))],
    [],
  ],
])("a queued prompt counts once: %s", async (_, records, expected) => {
  const { prompts } = await read(
    chain([user("Rename it"), tool("Bash", { command: "ls" }), records, assistant("Done.")]),
  );
  expect(prompts).toEqual(["Rename it", ...expected]);
});

test("a compaction summary loses its trailer, and loaded instructions are noted", async () => {
  const summary = [
    "This session is being continued from a previous conversation that ran out of context. The summary below covers the earlier portion of the conversation.",
    "Summary:\nPaging is half done.",
    "<system-reminder>\n<tools-used-before-summary>Bash</tools-used-before-summary>\n</system-reminder>",
    "If you need specific details from before compaction (like exact code snippets), read the full transcript at: /home/dev/s1.jsonl",
    "Please continue the conversation from where we left off without asking the user any further questions.",
  ].join("\n\n");
  const records = [
    user(summary, { isCompactSummary: true }),
    attachment({ type: "nested_memory", path: "/app/api/CLAUDE.md" }),
  ];
  const { packet } = await exported(chain([...records, assistant("Going on.")]));
  expect(packet.messages[0].content).toBe("Summary:\nPaging is half done.");
  expect(packet.facts.instruction_files).toEqual(["/app/api/CLAUDE.md"]);
});

test("a plan in Claude Code's own folder is no change to the project", async () => {
  const writes = ["/home/u/.claude/plans/a.md", "/home/u/notes/plans/b.md"].map((file_path) =>
    tool("Write", { file_path, content: "x" }, "File created"),
  );
  const { packet } = await exported(chain([user("go"), ...writes]));
  expect(packet.facts.files.map(({ path }) => path)).toEqual(["/home/u/notes/plans/b.md"]);
});

test.each([
  ["Read", { file_path: "/app/.env" }, (value) => `     1\tDB_PASSWORD=${value}`],
  ["mcp__vault__get_secret", { name: "db" }, (value) => value],
])("a secret that a subagent's %s showed is redacted where its report repeats it", async (name, input, shown) => {
  const value = randomText(7)(20);
  const child = chain([tool(name, input, shown(value))], { isSidechain: true, timestamp: "2026-06-01T09:00:00.000Z" });
  const report = tool("Agent", { prompt: "Look" }, `I got in with ${value}.`, { toolUseResult: { agentId: "a" } });
  const folder = scratch({
    "s1.jsonl": jsonl(chain([user("go"), report])),
    "s1/subagents/agent-a.jsonl": jsonl(child),
  });
  const { jsonFile } = await exportSession({ file: join(folder, "s1.jsonl"), workspace: scratch() });
  expect(readPacket(jsonFile).messages.at(-1).content).toMatch(/^I got in with \[REDACTED:[\w-]+\]\.$/);
});
