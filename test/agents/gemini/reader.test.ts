import { createHash } from "node:crypto";
import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../../support/agent-sessions.ts";
import { exported, jsonl } from "../../support/pi-session.ts";
import { scratch } from "../../support/scratch.ts";

const HEADER = { sessionId: "s1", projectHash: createHash("sha256").update("/app").digest("hex") };
const user = (id, ...texts) => ({ id, type: "user", content: texts.map((text) => ({ text })) });
const gemini = (id, content) => ({ id, type: "gemini", content });
const tool = (id, name, args, output, fields) => ({
  ...gemini(id, ""),
  toolCalls: [
    { id, name, args, status: "success", result: [{ functionResponse: { id, response: { output } } }], ...fields },
  ],
});
const results = (id) => ({
  id,
  type: "user",
  content: [{ functionResponse: { id: "c", response: { output: "copy" } } }],
});
const WORK = [user("p", "Fix it."), tool("c", "write_file", { file_path: "/app/src/a.js" }, "Wrote."), results("r")];
const WORK_LINES = [
  "user message: Fix it.",
  "assistant tool-call: write_file\nfile_path: /app/src/a.js",
  "context tool-result: Wrote.",
];

test("context, attached files, nudges and thoughts are no part of the conversation", async () => {
  const { lines } = await read([
    HEADER,
    user("1", "<session_context>x</session_context>"),
    user("2", "Read @a.js", "\n--- Content from referenced files ---", "The file's text"),
    user("3", "Please continue."),
    { ...user("4", "A command's long expansion"), displayContent: [{ text: "/review" }] },
    user("5", "I ran the following shell command:\n```sh\nls\n```\n\nThis produced the following result:\n```\na\n```"),
    gemini("6", [{ text: "musing", thought: true }, { text: "Done." }]),
  ]);
  expect(lines).toEqual([
    "user message: Read @a.js",
    "user message: /review",
    "context bash-execution: $ ls\na",
    "assistant message: Done.",
  ]);
});

test.each([
  [
    "Command: make\nDirectory: (root)\nOutput: boom\nError: (none)\nExit Code: 101\nSignal: 0\nBackground PIDs: (none)\nProcess Group PGID: 1",
    "boom",
    "error",
    101,
  ],
  [
    "<untrusted_context>\nOutput: a\nError: b\nExit Code: 2\nProcess Group PGID: 1\n</untrusted_context>",
    "a\nError: b",
    "error",
    2,
  ],
  ["Output: Exit Code: 1\nfine\nProcess Group PGID: 1", "Exit Code: 1\nfine", "ok", null],
  ["Output: boom\nExit Code: 1\n", "boom", "error", 1],
  ["Output: boom\nExit Code: 1\n\n<hook_context>lint</hook_context>", "boom", "error", 1],
  ["Output: boom\nExit Code: 1\nProcess Group PGID: 1\nA note.", "boom\nA note.", "error", 1],
  ["Output: (empty)\nSignal: 9\nProcess Group PGID: 1", "", "interrupted", null],
  ["Command moved to background (PID: 1).", "Command moved to background (PID: 1).", "running", null],
])("the successful shell call %j is read", async (raw, text, status, exitCode) => {
  const { calls, events } = await read([
    HEADER,
    tool("c", "run_shell_command", { command: "make", dir_path: "web" }, raw),
  ]);
  expect(calls).toEqual([{ type: "shell", command: "make", cwd: "web", status, exitCode }]);
  expect(events[1].content).toBe(text);
});

test("a message keeps its first place and its last content, and the folder is found by its hash", async () => {
  const { lines, session } = await read([HEADER, gemini("g", "Half"), ...WORK, gemini("g", "Whole")]);
  expect([lines, session.cwd]).toEqual([["assistant message: Whole", ...WORK_LINES], "/app"]);
});

test("a new list replaces the old, and a rewind to an unknown message loses nothing", async () => {
  const replaced = await read([
    HEADER,
    user("1", "one"),
    gemini("2", "1"),
    user("3", "two"),
    gemini("4", "2"),
    { $set: { messages: [user("1", "one"), gemini("2", "1")] } },
    { $rewindTo: "9" },
  ]);
  expect(replaced).toMatchObject({
    prompts: ["one"],
    rewound: ["two", "2"],
    problems: [expect.stringContaining("A rewind")],
  });
});

test("a compression keeps the earlier evidence, with no copy of it and no scratchpad", async () => {
  const summary = user("s", "<scratchpad>musing</scratchpad><state_snapshot>So far.</state_snapshot>");
  const copies = [user("p2", "Fix it."), gemini("c2", [{ functionCall: {} }]), results("r2")];
  const patch = { $patch: { removeIds: ["p", "c", "r"] } };
  const { lines } = await read([
    HEADER,
    ...WORK,
    summary,
    gemini("k", "Got it. Thanks for the additional context!"),
    ...copies,
    patch,
  ]);
  expect(lines).toEqual([...WORK_LINES, "context compaction-summary: <state_snapshot>So far.</state_snapshot>"]);
  const rewritten = [HEADER, ...WORK, ...copies, patch];
  expect((await read(rewritten)).lines).toEqual(WORK_LINES);
  expect((await read([...rewritten, gemini("g", "Done."), { $rewindTo: "p2" }])).lines).toEqual([]);
});

test.each([
  ["Here it is:\n<scratchpad>musing</scratchpad><state_snapshot>So far.", "<state_snapshot>So far."],
  ["<scratchpad>musing</scratchpad>\nSo far, in plain words.", "So far, in plain words."],
])("a summary in another form, such as %j, is known by the reply that follows it", async (written, kept) => {
  const compression = [user("s", written), gemini("k", "Got it. Thanks for the additional context!")];
  for (const records of [
    [...compression, { $patch: { removeIds: ["p", "c", "r"] } }],
    [{ $set: { messages: compression } }],
  ]) {
    expect((await read([HEADER, ...WORK, ...records])).lines).toEqual([
      ...WORK_LINES,
      `context compaction-summary: ${kept}`,
    ]);
  }
});

test("a turn that Gemini took back after a cancel or an error stays, as the reason why the session stopped", async () => {
  const notice = { id: "n", type: "info", content: "Request cancelled." };
  for (const ending of [
    [notice, { $rewindTo: "p" }],
    [{ $rewindTo: "p" }, notice],
  ]) {
    const cancelled = await read([HEADER, user("0", "Hello."), ...WORK, ...ending]);
    expect([cancelled.prompts, cancelled.session.cutOff.reason]).toEqual([["Hello.", "Fix it."], "aborted"]);
  }
  const headless = await read([HEADER, ...WORK, { $rewindTo: "p" }]);
  expect([headless.lines, headless.session.cutOff.reason]).toEqual([WORK_LINES, "error"]);
  const failed = [
    HEADER,
    user("p", "Fix it."),
    { $rewindTo: "p" },
    { id: "e", type: "error", content: "[API Error: quota]" },
  ];
  expect(await read(failed)).toMatchObject({
    prompts: ["Fix it."],
    session: { cutOff: { reason: "error", detail: "[API Error: quota]" } },
  });
  expect((await read([...failed, user("q", "Try again.")])).prompts).toEqual(["Try again."]);
});

test("plans and a subagent's changes are in the shared vocabulary", async () => {
  const main = [
    HEADER,
    tool("1", "write_todos", { todos: [{ description: "Test", status: "in_progress" }] }, "ok"),
    tool("2", "tracker_create_task", { title: "Ship" }, "Created task a1: Ship"),
    tool("3", "tracker_update_task", { id: "a1", status: "closed" }, "Updated task a1."),
    tool("4", "invoke_agent", {}, "report", { agentId: "kid" }),
  ];
  const { calls, delegated } = await read(
    join(scratch({ "main.jsonl": jsonl(main), "s1/kid.jsonl": jsonl([HEADER, ...WORK]) }), "main.jsonl"),
  );
  expect([calls[0].steps, calls[2].steps]).toEqual([
    [{ text: "Test", status: "in_progress" }],
    [{ text: "Ship", status: "done" }],
  ]);
  expect(delegated).toMatchObject([{ type: "write", path: "/app/src/a.js", status: "ok" }]);
});

test.each([1, 2, 3])("a turn that the user rewound after %i of its messages is gone", async (length) => {
  const rewound = [HEADER, user("1", "one"), gemini("2", "1"), ...WORK.slice(0, length), { $rewindTo: "p" }];
  const last = await read(rewound);
  expect([last.lines, last.session.cutOff]).toEqual([["user message: one", "assistant message: 1"], null]);
  expect(last.rewound.includes("Wrote.")).toBe(length > 1);
  expect((await read([...rewound, user("3", "two")])).prompts).toEqual(["one", "two"]);
});

test("searches only inspect, and a tool that we do not know may do anything", async () => {
  const names = ["glob", "grep_search", "list_directory", "read_many_files", "web_fetch", "db_migrate"];
  const { calls } = await read([HEADER, ...names.map((name) => tool(name, name, {}, "out"))]);
  expect(calls.map(({ type }) => type)).toEqual(["inspect", "inspect", "inspect", "inspect", "inspect", "other"]);
});

test.each([
  ["validating", "not-run"],
  ["scheduled", "not-run"],
  ["awaiting_approval", "not-run"],
  ["executing", undefined],
])("a call that was left %s is marked %s", async (status, mark) => {
  const { events } = await read([
    HEADER,
    tool("c", "run_shell_command", { command: "a" }, "", { status, result: null }),
  ]);
  expect(events.map(({ kind, tool }) => [kind, tool.outcome?.status])).toEqual([["tool-call", mark]]);
});

test("a subagent's last call is its closing report, and a file is created where Gemini says so", async () => {
  const { packet } = await exported([
    HEADER,
    user("p", "Where is it?"),
    tool("w", "write_file", { file_path: "a.md" }, "Successfully created and wrote to new file: /app/a.md."),
    tool("c", "complete_task", { report: { answer: "In a.md.\nSee there." } }, "Output submitted and task completed."),
  ]);
  expect(packet.facts.cut_off).toBeNull();
  expect(packet.briefing.content).toMatch(/Created `a\.md`\n.*Agent: In a\.md\.\n {2}See there\./);
});
