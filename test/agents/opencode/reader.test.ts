import { expect, test } from "vitest";
import { read } from "../../support/agent-sessions.ts";
import { exported, sessionFile } from "../../support/pi-session.ts";

const text = (words, fields) => ({ type: "text", text: words, ...fields });
const tool = (name, input, state) => ({
  type: "tool",
  tool: name,
  callID: name,
  state: { status: "completed", input, output: "out", ...state },
});
const message = (role, parts, info) => ({ info: { role, ...info }, parts });
const exportOf = (messages, info) => ({
  info: { id: "ses_1", directory: "/app", ...info },
  messages: messages.map((item, at) => ({ ...item, info: { id: `msg_${at + 1}`, ...item.info } })),
});

test("synthetic text is no prompt, a summary is a summary, and a `!` command is the user's", async () => {
  const document = exportOf([
    message("user", [text("Read @a.js"), text("The file's text", { synthetic: true }), text("x", { ignored: true })]),
    message("user", [{ type: "compaction" }]),
    message("assistant", [text("So far.")], { summary: true }),
    message("user", [text("The following tool was executed by the user", { synthetic: true })]),
    message("assistant", [tool("bash", { command: "ls" })]),
  ]);
  const { lines } = await read(sessionFile(`Exporting session: ses_1\n${JSON.stringify(document, null, 2)}`));
  expect(lines).toEqual([
    "user message: Read @a.js",
    "context compaction-summary: So far.",
    "context bash-execution: $ ls\nout",
  ]);
});

test.each([
  [{ metadata: { exit: 1 } }, "error", 1],
  [{ metadata: { exit: null } }, "interrupted", null],
  [{ metadata: {} }, "unrecorded", null],
  [{ status: "error", error: "Tool execution aborted" }, "interrupted", null],
  [{ status: "error", error: "The user rejected permission to use this specific tool call." }, "not-run", null],
])("a shell call with the state %j is %s", async (state, status, exitCode) => {
  const { calls } = await read([
    exportOf([message("assistant", [tool("bash", { command: "make", workdir: "/app/web" }, state)])]),
  ]);
  expect(calls).toEqual([{ type: "shell", command: "make", cwd: "/app/web", status, exitCode }]);
});

test("patches, plans, malformed calls and a subagent's files are in the shared vocabulary", async () => {
  const { calls, delegated } = await read([
    exportOf([
      message("assistant", [
        tool("apply_patch", { patchText: "*** Begin Patch\n*** Delete File: a.js\n*** End Patch" }),
        tool("todowrite", { todos: [{ content: "Test", status: "completed" }] }),
        tool("invalid", {}),
      ]),
      message("assistant", [tool("task", {}), { type: "patch", files: ["/app/kid.js"] }]),
    ]),
  ]);
  expect(calls).toMatchObject([
    { changes: [{ path: "a.js", change: "deleted" }] },
    { steps: [{ text: "Test", status: "done" }] },
    { status: "not-run" },
    { type: "subagent" },
  ]);
  expect(delegated).toMatchObject([{ changes: [{ path: "/app/kid.js" }] }]);
});

test("an undone turn's changes count even with a snapshot, which holds no ignored or outside file", async () => {
  const messages = [message("user", [text("one")]), message("user", [text("two")])];
  expect(await read([exportOf(messages, { revert: { messageID: "msg_2" } })])).toMatchObject({
    prompts: ["one"],
    rewound: ["two"],
  });
  expect(await read([exportOf(messages, { revert: { messageID: "msg_2", snapshot: "abc" } })])).toMatchObject({
    prompts: ["one"],
    rewound: ["two"],
  });
});

test.each([
  [{ error: { name: "APIError", data: { message: "Rate limited" } } }, { reason: "error", detail: "Rate limited" }],
  [{ error: { name: "MessageAbortedError" } }, { reason: "aborted", detail: null }],
  [{ finish: "length" }, { reason: "length", detail: null }],
])("a last turn that did not finish says why", async (info, cutOff) => {
  expect(
    (await read([exportOf([message("user", [text("go")]), message("assistant", [], info)])])).session.cutOff,
  ).toEqual(cutOff);
});

test("a resume text loses the quotes that `opencode run` put around it", async () => {
  const { prompts } = await read([exportOf([message("user", [text('"handoff-packet: abc12345\nText"\n')])])]);
  expect(prompts).toEqual(["handoff-packet: abc12345\nText"]);
});

test.each([
  ['"Rename it to \\"total\\""', 'Rename it to "total"'],
  ['"Explain this"\n"piped" text', 'Explain this\n"piped" text'],
  ['"old name" becomes "new name"', '"old name" becomes "new name"'],
  ['"never closed', '"never closed'],
])("the prompt %j loses its quotes only where `opencode run` put them", async (stored, typed) => {
  const messages = [message("user", [text(stored)])];
  const permission = [{ permission: "question", pattern: "*", action: "deny" }];
  expect((await read([exportOf(messages, { permission })])).prompts).toEqual([typed]);
  expect((await read([exportOf(messages)])).prompts).toEqual([stored]);
});

test("searches only inspect, and a tool that we do not know may do anything", async () => {
  const names = ["glob", "grep", "list", "webfetch", "todoread", "db_migrate"];
  const { calls } = await read([
    exportOf([
      message(
        "assistant",
        names.map((name) => tool(name, {})),
      ),
    ]),
  ]);
  expect(calls.map(({ type }) => type)).toEqual(["inspect", "inspect", "inspect", "inspect", "inspect", "other"]);
});

test("a pending call never ran, and a running one may have", async () => {
  const parts = ["pending", "running"].map((status) => ({
    ...tool("bash", { command: "a" }, { status }),
    callID: status,
  }));
  const { events } = await read([exportOf([message("assistant", parts)])]);
  expect(events.map(({ kind, tool }) => [kind, tool.outcome?.status])).toEqual([
    ["tool-call", "not-run"],
    ["tool-call", undefined],
  ]);
});

const packetOf = async (...messages) => (await exported([exportOf(messages)])).packet;

test("a file is created only where OpenCode says that it was not there", async () => {
  const write = (filePath, exists) => ({ ...tool("write", { filePath }, { metadata: { exists } }), callID: filePath });
  const { briefing } = await packetOf(message("assistant", [write("/app/a.js", false), write("/app/b.js", true)]));
  expect(briefing.content).toMatch(/Created `a\.js`\n.*Wrote `b\.js`/);
});

test("the files that a command changed are listed, unless they are gone or git brought them", async () => {
  const step = (command, ...files) =>
    message("assistant", [
      { ...tool("bash", { command }, { metadata: { exit: 0 } }), callID: command },
      { type: "patch", files: files.map((file) => `/app/${file}`) },
    ]);
  const diffs = Object.entries({ "package.json": "modified", "old.lock": "deleted", "theirs.js": "added" });
  const { facts } = await packetOf(
    message("user", [text("Add it.")], { summary: { diffs: diffs.map(([file, status]) => ({ file, status })) } }),
    step("git pull", "theirs.js"),
    step("bun add left-pad", "package.json", "old.lock"),
  );
  expect(facts.files.map(({ path }) => path)).toEqual(["package.json"]);
});

test("an output whose end was cut proves no pass, and OpenCode's advice on it is not passed on", async () => {
  const output = `test result: ok. 2 passed; 0 failed\n\n...900 bytes truncated...\n\nFull output saved to: /x
Use the Task tool to have explore agent process this file.`;
  const run = tool("bash", { command: "cargo test 2>&1 | cat" }, { output, metadata: { exit: 0 } });
  const { facts, briefing } = await packetOf(message("assistant", [run]));
  expect(facts.checks).toMatchObject([{ outcome: "unknown" }]);
  expect(briefing.content).toContain("saved to: /x`");
});
