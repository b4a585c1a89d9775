import { join } from "node:path";
import { expect, test } from "vitest";
import { read } from "../../support/agent-sessions.ts";
import { jsonl } from "../../support/pi-session.ts";
import { scratch } from "../../support/scratch.ts";

const header = (id, fields) => ({ type: "session_start", id, title: "A session", cwd: "/app", ...fields });
const said = (role, content, fields) => ({ type: "message", message: { role, content, ...fields } });
const user = (text, fields) => said("user", [{ type: "text", text }], fields);
const typed = (text) => user(text, { interactionMode: "auto" });
const asked = (id, name, input) => said("assistant", [{ type: "tool_use", id, name, input }]);
const tool = (id, name, input, content, is_error) => [
  asked(id, name, input),
  said("user", [{ type: "tool_result", tool_use_id: id, content, is_error }]),
];
const at = (second, record) => ({ ...record, timestamp: `2026-06-01T09:00:0${second}.000Z` });
const summary = (summaryText, summaryKind) => ({ type: "compaction_state", summaryText, summaryKind });
const readIn = (files, name) =>
  read(
    join(
      scratch(Object.fromEntries(Object.entries(files).map(([id, records]) => [`${id}.jsonl`, jsonl(records)]))),
      `${name}.jsonl`,
    ),
  );

test("reminders, notices, hooks and thinking are not the user's words, and commands are", async () => {
  const { lines, problems } = await read([
    header("s"),
    said("user", [
      { type: "text", text: "<system-reminder>The date.</system-reminder>" },
      { type: "text", text: "Go." },
    ]),
    user("Continue where you left off.", { visibility: "llm_only" }),
    said("user", [], { visibility: "user_only", hookEventName: "Stop" }),
    typed(
      'Now\n\n<system-notification>\nA lead.\n<skill filePath="x">\n<name>deploy</name>\nSteps\n</skill>\n</system-notification>\n\nto staging',
    ),
    typed("<system-notification>\nReview the branch fix-1.\n</system-notification>"),
    user("Switched to another model.", { visibility: "both" }),
    user(JSON.stringify({ type: "bash_result", command: "make", stdout: "", stderr: "boom", exitCode: 2 }), {
      visibility: "both",
    }),
    summary("The whole conversation again", "provider_switch_serialization"),
    summary("So far.", "llm_summary"),
    said(
      "assistant",
      [
        { type: "thinking", thinking: "musing" },
        { type: "text", text: "Done." },
      ],
      { chatCompletionReasoningContent: "musing" },
    ),
    { type: "todo_state", todos: {} },
  ]);
  expect(lines).toEqual([
    "user message: Go.",
    "user message: Now /deploy to staging",
    "user message: Review the branch fix-1.",
    "context custom-message: Switched to another model.",
    "context bash-execution: $ make\nboom\n(exit code 2)",
    "context compaction-summary: So far.",
    "assistant message: Done.",
  ]);
  expect(problems).toEqual([]);
});

test.each([
  ["Error: Command failed (exit code: 3)\nboom\n\n\n[Process exited with code 3]", true, "boom", "error", 3],
  ["Error: Command failed (exit code: 1)\n\n[Process exited with code 1]", true, "", "error", 1],
  ["Error: Command failed (exit code: 2)\nboom", undefined, "boom", "error", 2],
  ["Command completed successfully\n\n[Process exited with code 0]", false, "", "ok", 0],
  ["Error: none found\n\n[Process exited with code 0]", undefined, "Error: none found", "ok", 0],
  ["Command timed out after 1 seconds.", false, undefined, "interrupted", null],
  ["Tool execution cancelled by user", true, undefined, "not-run", null],
  ["Error: Tool execution cancelled by user", true, undefined, "interrupted", null],
  ["Background process started (PID: 1)", false, undefined, "running", null],
])("the shell result %j is read", async (raw, isError, text, status, exitCode) => {
  const { calls, events } = await read([header("s"), ...tool("c", "Execute", { command: "make" }, raw, isError)]);
  expect([events.at(-1).content, calls]).toEqual([text ?? raw, [{ type: "shell", command: "make", status, exitCode }]]);
});

const STEPS = {
  steps: [
    { text: "A", status: "done" },
    { text: "B", status: "in_progress" },
  ],
};
const ITEMS = [
  { content: "A", status: "completed" },
  { content: "B", status: "in_progress" },
];

test.each([
  ["TodoWrite", { todos: "1. [completed] A\n2. [in_progress] B" }, "Saved.", STEPS],
  ["TodoWrite", { todos: ITEMS }, "Saved.", STEPS],
  ["TodoWrite", { todos: JSON.stringify(ITEMS) }, "Saved.", STEPS],
  [
    "ExitSpecMode",
    { plan: "A plan" },
    "Plan not approved - remaining in Spec Mode.",
    { text: "A plan", status: "not-run" },
  ],
  [
    "ApplyPatch",
    { input: "*** Add File: a.js\n+a" },
    '{"success":true}',
    { changes: [{ path: "a.js" }], status: "ok" },
  ],
  [
    "MultiEdit",
    { file_path: "a.js", changes: [] },
    '{"success":false}',
    { changes: [{ path: "a.js" }], status: "error" },
  ],
  ["Read", { file_path: "a.json" }, '{"success":false}', { type: "read", status: "ok" }],
])("%s with %j has its action", async (name, input, result, action) => {
  expect((await read([header("s"), ...tool("c", name, input, result)])).calls).toMatchObject([action]);
});

test("each answer goes with its question", async () => {
  const answers = "1. [question] Which?\n[answer] B\n\n2. [question] When?\n[answer] Now";
  expect((await read([header("s"), ...tool("c", "AskUser", {}, answers)])).events[1].content).toBe(
    '"Which?"="B", "When?"="Now"',
  );
});

const notice = (text) => user(text, { visibility: "user_only" });
const outcome = (reason) => ({ type: "agent_turn_outcome", reason });

test.each([
  [
    [notice("Out of credits."), outcome("model_usage_exhausted")],
    { reason: "error", detail: "Out of credits.", limit: "quota" },
  ],
  [[outcome("model_provider_unreachable")], { reason: "error", detail: "model provider unreachable" }],
  [[notice("Error: 500 from the provider")], { reason: "error", detail: "Error: 500 from the provider" }],
  [[user("Request interrupted by user")], { reason: "aborted", detail: null }],
  [[outcome("cancelled"), typed("Again.")], null],
  [[notice("Saved the spec."), outcome("completed")], null],
])("how the session stands after %j", async (records, cutOff) => {
  expect((await read([header("s"), typed("Go."), ...records])).session.cutOff).toEqual(cutOff);
});

test("a compacted session has the history of the files before it, up to each summary", async () => {
  const files = {
    a: [header("a", { parent: "c" }), at(1, typed("One.")), at(3, typed("Typed in the old session later."))],
    b: [header("b", { parent: "a" }), at(2, summary("First.")), at(4, typed("Two."))],
    c: [header("c", { parent: "b" }), at(5, summary("Second.")), at(6, typed("Three."))],
  };
  const { events, session } = await readIn(files, "c");
  expect([session.id, events.map(({ content }) => content)]).toEqual([
    "c",
    ["One.", "First.", "Two.", "Second.", "Three."],
  ]);
  expect((await readIn({ c: files.c }, "c")).problems).toEqual([expect.stringContaining("only its summary is here")]);
});

test("a subagent's calls come from its own file, whether it reported at once, later or never", async () => {
  const child = (id, callingToolUseId) => [
    header(id, { callingSessionId: "s", callingToolUseId }),
    typed("Its task"),
    ...tool("w", "Create", { file_path: id }, "{}"),
  ];
  const report =
    'Background task completed.\ntask_id: y\noutput: Report.\n\nBackground task "y" (y) just completed. Tell the user.';
  const s = [
    header("s"),
    ...tool("a", "Task", {}, "session_id: x\nReport."),
    ...tool("b", "Task", {}, "Task launched in background.\ntask_id: y"),
    { ...user(report, { visibility: "llm_only" }), id: "task-completion:1" },
    asked("c", "Task", {}),
  ];
  const { events, prompts } = await readIn({ s, x: child("x"), y: child("y"), z: child("z", "c") }, "s");
  const reports = events
    .filter(({ tool }) => tool?.delegated)
    .map(({ content, tool }) => [content.split("\n").at(-1), tool.delegated.map(({ action }) => action.path)]);
  expect([prompts, reports]).toEqual([
    [],
    [
      ["Report.", ["x"]],
      ["output: Report.", ["y"]],
      ["write z", ["z"]],
    ],
  ]);
});

test("the calls that rewinds left in earlier sessions are undone, and later work there is not", async () => {
  const turn = (name, second) =>
    [typed(name), ...tool(name, "Create", { file_path: `/app/${name}.js`, content: "x" }, `Made ${name}`)].map(
      (record, place) => ({ ...at(second, record), id: `${name}${place}` }),
    );
  const { prompts, rewound } = await readIn(
    {
      first: [header("first"), ...turn("a", 1), ...turn("b", 2), ...turn("late", 8)],
      second: [header("second", { parent: "first", forkedAtMessageId: "a2" }), ...turn("a", 1), ...turn("c", 3)],
      third: [header("third", { parent: "second", forkedAtMessageId: null }), ...turn("d", 4)],
    },
    "third",
  );
  expect(prompts).toEqual(["d"]);
  expect(rewound.filter((text) => text.startsWith("Made"))).toEqual(["Made a", "Made b", "Made c"]);
});
