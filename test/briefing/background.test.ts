// Work that goes on after its call has returned, and records that end before their turn does.
import { expect, test } from "vitest";
import { briefed } from "../support/briefing.ts";
import { assistant, bash, edit, exported, tool, user, write } from "../support/pi-session.ts";

const said = (type, content, fields, message) => ({ type, message: { role: type, content, ...message }, ...fields });
const reply = (text, message) => said("assistant", [{ type: "text", text }], {}, message);
const called = (id, name, input, content, toolUseResult) => [
  said("assistant", [{ type: "tool_use", id, name, input }]),
  said("user", [{ type: "tool_result", tool_use_id: id, content }], { toolUseResult }),
];
const launch = (agentId) =>
  called(`t${agentId}`, "Agent", { description: `Part ${agentId}`, prompt: "Do it." }, "Launched.", {
    isAsync: true,
    agentId,
  });
const resume = (id) => called(`r${id}`, "SendMessage", { to: id }, JSON.stringify({ resumedAgentId: id }));
const notice = (id, status, summary) =>
  said(
    "user",
    `<task-notification>\n<task-id>${id}</task-id>\n<status>${status}</status>\n<summary>${summary}</summary>\n</task-notification>`,
  );
const failure = (id) => notice(id, "failed", `Agent ${id} failed: ${"The server is overloaded. ".repeat(10)}`);

async function claude(...items) {
  const records = [said("user", "Do the work."), ...items.flat()].map((record, at) => ({
    ...record,
    ...{ sessionId: "s", cwd: "/app", uuid: `u${at}`, parentUuid: at === 0 ? null : `u${at - 1}` },
  }));
  return (await exported(records)).packet;
}

const codex = async (...payloads) => {
  const prompt = { type: "message", role: "user", content: [{ type: "input_text", text: "Do the work." }] };
  const items = [prompt, ...payloads.flat()].map((payload) => ({ type: "response_item", payload }));
  return (await exported([{ type: "session_meta", payload: { id: "s", cwd: "/app" } }, ...items])).packet;
};

test("a subagent is shown as it last stood, and each failure under its own name", async () => {
  const { briefing } = await claude(
    launch("a"),
    launch("b"),
    failure("a"),
    failure("b"),
    resume("a"),
    reply("Waiting."),
  );
  expect(briefing.content).toContain('[#2] Subagent ("Part a") (resumed in [#9], and left running): Do it.');
  expect(briefing.content).toContain('[#4] Subagent ("Part b") (in the background, ended by [#7]; failed)');
  expect(briefing.content).toMatch(/\[#6\] Notice: Agent a failed.*\n- \[#7\] Notice: Agent b failed/);
  expect(briefing.content).toContain("[#8] Resumed the subagent of [#2]");
  expect(briefing.content).toContain("No end was recognised for 1 subagent [#2],");
});

test("a subagent that was resumed and then finished is neither failed nor running", async () => {
  const { briefing } = await claude(launch("a"), failure("a"), resume("a"), notice("a", "completed", "All ported."));
  expect(briefing.content).toContain('Subagent ("Part a") (in the background, ended by [#7]): All ported.');
  expect(briefing.content).not.toContain("No end was recognised");
});

test("the host's markup around a background command is not quoted, nor are its log's line numbers", async () => {
  const started = "Command running in background with ID: b1. Output is being written to: /tmp/b1.output";
  const { briefing, facts } = await claude(
    called("t1", "Bash", { command: "dotnet test" }, started),
    notice("b1", "failed", "Background command failed with exit code 1"),
    called("t2", "Read", { file_path: "/tmp/b1.output" }, "1\tCom falha A.Adds [1 ms]\n2\t\n3\tAté logo\n4\t"),
    called("t3", "TaskOutput", { task_id: "b2" }, "<retrieval_status>ok</retrieval_status>\n<output>\nhi\n</output>"),
  );
  expect(briefing.content).not.toMatch(/<[a-z]|&lt;|Output is being written/);
  expect(briefing.content).toContain("Output of `dotnet test` [#2] (exit 1): `Com falha A.Adds [1 ms] ⏎ Até logo`");
  expect(facts.errors[0].lines).toEqual(["Com falha A.Adds [1 ms]"]);
});

test("a polled line is one run, whose commands keep their order", async () => {
  const call = (call_id, name, input, output) => [
    { type: "function_call", call_id, name, arguments: JSON.stringify(input) },
    { type: "function_call_output", call_id, output: `Chunk ID: 1\nWall time: 1 seconds\n${output}` },
  ];
  const { briefing, facts } = await codex(
    call("a", "exec_command", { cmd: "cargo fmt && cargo test" }, "Process running with session ID 7\nOutput:\n"),
    call("b", "write_stdin", { session_id: 7 }, "Process exited with code 0\nOutput:\ntest result: ok. 3 passed"),
  );
  expect(facts.checks).toMatchObject([{ outcome: "passed", current: true }]);
  expect(briefing.content).toContain("[#4] Output of `cargo fmt && cargo test` [#2]:");
  expect(briefing.content).not.toContain("left running");
});

test("words that the agent marked as leading in to more are no closing report", async () => {
  const remark = (phase) => ({
    type: "message",
    role: "assistant",
    phase,
    content: [{ type: "output_text", text: "Now." }],
  });
  const packets = [
    await codex(remark("commentary")),
    await claude(reply("Now.", { stop_reason: "tool_use" })),
    await codex(remark("commentary"), remark("final_answer")),
    await claude(reply("Now.", { stop_reason: "end_turn" })),
  ];
  expect(packets.map(({ facts }) => facts.cut_off?.reason)).toEqual(["mid-work", "mid-work", undefined, undefined]);
});

test("a check to run again names its folder, and a test that was thrown away is not one", async () => {
  const run = bash("cd src && go test -run Tmp .", "ok  \tex/a\t0.1s");
  const next = async (after) =>
    (await briefed([user("Fix it."), write("src/tmp_test.go"), run, after])).sections["Next Steps"];
  expect(await next(edit("src/a.go"))).toContain("Checks to run again: `go test -run Tmp .` in `src`");
  expect(await next(bash("rm src/tmp_test.go"))).not.toContain("Checks to run again");
});

test("a file that a prompt pointed to is not quoted as current once it was changed", async () => {
  const read = tool("read", { path: "PLAN.md" }, "First the parser, then the printer. ".repeat(20));
  const goal = async (path) =>
    (await briefed([user("Follow PLAN.md"), read, edit(path), assistant("Done.")])).sections.Goal;
  expect(await goal("PLAN.md")).toContain("in [#1], before that file was changed:");
  expect(await goal("a.ts")).toContain("`PLAN.md` in [#1]:");
});

test("a patch that deletes or moves a file says so", async () => {
  const input = "*** Begin Patch\n*** Delete File: a.rs\n*** Update File: b.rs\n*** Move to: c.rs\n*** End Patch";
  const { briefing } = await codex(
    { type: "custom_tool_call", call_id: "p", name: "apply_patch", input },
    { type: "custom_tool_call_output", call_id: "p", output: "Success. Updated the following files:\nD a.rs\nM c.rs" },
  );
  expect(briefing.content).toContain("Edited `a.rs` (deleting it), `b.rs` (moving it to `c.rs`)");
});
