import { join } from "node:path";
import { afterEach, expect, test, vi } from "vitest";
import { listSessions } from "../../../shared/agents/discovery/list-sessions.ts";
import { exportSession } from "../../../shared/export/export-session.ts";
import { read } from "../../support/agent-sessions.ts";
import { readPacket } from "../../support/pi-session.ts";
import { scratch, writeFiles } from "../../support/scratch.ts";

afterEach(() => vi.unstubAllEnvs());

const text = (role, words, metadata = undefined) => ({ role, content: [{ type: "text", text: words }], metadata });
const typed = (words, metadata) => text("user", `<user_input mode="act">${words}</user_input>`, metadata);
const used = (name, input, content, fields = {}) => [
  { role: "assistant", content: [{ type: "tool_use", id: JSON.stringify(input), name, input }] },
  { role: "user", content: [{ type: "tool_result", tool_use_id: JSON.stringify(input), name, content, ...fields }] },
];
const failed = (error) => ({ query: "q", result: "", error, success: false });
const passed = (result = "out") => ({ query: "q", result, success: true });

function document(sessionId, messages, start = 1000) {
  const timed = messages.flat().map((message, position) => ({ ...message, ts: start + position }));
  return JSON.stringify(
    { version: 1, updated_at: "", sessionId, messages: timed, system_prompt: "x".repeat(20_000) },
    null,
    2,
  );
}
const session = (messages, files = {}) =>
  read(join(scratch({ "s.messages.json": document("s", messages), ...files }), "s.messages.json"));

test("what was typed is told from Cline's notices, also in mid-turn", async () => {
  const { lines, problems } = await session([
    typed("<mode_notice>The user switched.</mode_notice>\nKeep <b>this</b>."),
    text("user", "Call a tool now.", { userRunSpan: 0 }),
    text("user", "[SYSTEM] This run is not complete."),
    text("user", "<hook_context>Note.</hook_context>", { displayRole: "system" }),
    typed("Stop that.", { userRunSpan: 0 }),
    typed("The user approved switching to act mode. Continue with the approved plan now."),
    typed('<user_command slash="team">split it</user_command>'),
    { role: "user", content: "From a program." },
    used("submit_and_exit", { summary: "All done." }, "Recorded."),
  ]);
  expect(lines).toEqual([
    "user message: Keep <b>this</b>.",
    "user message: Stop that.",
    "user message: /team split it",
    "user message: From a program.",
    "assistant message: All done.",
  ]);
  expect(problems).toEqual([]);
});

test("each command of a call has its own end", async () => {
  const commands = ["a", "b", "c", { command: "echo", args: ["it's here"] }];
  const { calls } = await session([
    typed("Go."),
    used("run_commands", { commands }, [
      failed("Command exited with code 3"),
      passed("[Command exited with code 9]"),
      failed("Command failed: Command timed out after 5ms"),
      passed("[Command is still running. Output will continue in log]"),
    ]),
    used("run_commands", { commands: '["d"]' }, '{"error":"This tool call was rejected by the user"}', {
      is_error: true,
    }),
    used("run_commands", { commands: ["e", "f"] }, [passed()]),
  ]);
  expect(calls).toMatchObject([
    { command: "a", status: "error", exitCode: 3 },
    { command: "b", status: "ok", exitCode: null },
    { command: "c", status: "interrupted" },
    { command: "echo 'it'\\''s here'", status: "running" },
    { command: "d", status: "not-run" },
    { command: "e", status: "unrecorded" },
    { command: "f", status: "unrecorded" },
  ]);
});

test("an edit that failed says so only inside its answer", async () => {
  const { calls } = await session([
    typed("Go."),
    used("editor", { path: "a.js", old_text: "x", new_text: "y" }, JSON.stringify(failed("Text not found."))),
    used("apply_patch", { input: "*** Delete File: b.js" }, JSON.stringify(passed())),
    used("read_files", { files: [{ path: "c.js" }, "d.js"] }, [passed(), failed("ENOENT")]),
  ]);
  expect(calls).toMatchObject([
    { type: "edit", status: "error" },
    { changes: [{ path: "b.js", change: "deleted" }], status: "ok" },
    { path: "c.js", status: "ok" },
    { path: "d.js", status: "error" },
  ]);
});

test("the folder, the branch, the summary and the subagents' calls come from the files beside it", async () => {
  const summary = { role: "user", metadata: { kind: "compaction_summary", summary: "So far." } };
  const wrote = (path) => used("editor", { path, new_text: "" }, JSON.stringify(passed()));
  const result = await session([typed("Go."), used("spawn_agent", {}, '{"text":"Did it."}'), typed("More.")], {
    "s.json": JSON.stringify({ cwd: "/app", metadata: { git: { branch: "fix" } } }),
    "s.compaction.json": JSON.stringify({ source_message_count: 3, messages: [summary] }),
    "agent_1.messages.json": document("s__agent_1", wrote("kid.js")),
    "other.messages.json": document("other", wrote("stranger.js")),
  });
  expect(result.session).toMatchObject({ cwd: "/app", branch: "fix" });
  expect(result.lines.slice(2)).toEqual([
    "context tool-result: Did it.",
    "context compaction-summary: So far.",
    "user message: More.",
  ]);
  expect(result.delegated).toMatchObject([{ type: "write", path: "kid.js" }]);
});

const limit = text("assistant", "Quota spent.", { displayOnly: true, displayRole: "error" });
test.each([
  [[limit], { reason: "error", detail: "Quota spent." }],
  [[limit, typed("Again.")], null],
  [used("run_commands", "a", [failed("Command failed: Command was aborted")]), { reason: "aborted", detail: null }],
])("the last turn's end is known: %#", async (ending, cutOff) => {
  expect((await session([typed("Go."), ending])).session.cutOff).toEqual(cutOff);
});

test("sessions are found under CLINE_DATA_DIR, by their last message and not by the file's date", async () => {
  const [data, workspace] = [scratch(), scratch()];
  vi.stubEnv("CLINE_DATA_DIR", data);
  for (const [id, cwd, start] of [
    ["new", workspace, 9000],
    ["old", workspace, 5000],
    ["far", "/else", 1000],
  ]) {
    writeFiles(join(data, "sessions", id), {
      [`${id}.json`]: JSON.stringify({ cwd }),
      [`${id}.messages.json`]: document(id, [typed(`The ${id} one.`)], start),
    });
  }
  expect(await listSessions({ workspace })).toMatchObject([
    { agent: "cline", prompt: "The new one.", modified: new Date(9000).toISOString() },
    { prompt: "The old one." },
  ]);
});

test("the files of a turn that an undo left in the session before are marked", async () => {
  const turn = (name) =>
    [typed(name), ...used("editor", { path: `/app/${name}.js`, new_text: "x" }, passed())].map((message, place) => ({
      ...message,
      id: `${name}${place}`,
    }));
  const manifest = { cwd: "/app", started_at: new Date(1005).toJSON(), metadata: { restoredFromSessionId: "old" } };
  const folder = scratch({
    "old/old.messages.json": document("old", [turn("a"), turn("b"), turn("late")]),
    "s/s.messages.json": document("s", [turn("a"), turn("c")]),
    "s/s.json": JSON.stringify(manifest),
  });
  const { jsonFile } = await exportSession({ file: join(folder, "s/s.messages.json"), workspace: scratch() });
  const { facts, messages } = readPacket(jsonFile);
  expect(facts.files.map(({ path, rewound }) => [path, rewound])).toEqual([
    ["a.js", undefined],
    ["b.js", true],
    ["c.js", undefined],
  ]);
  expect(JSON.stringify(messages)).not.toContain("b.js");
});
