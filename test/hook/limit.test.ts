import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { handoffPlugin } from "../../shared/agents/opencode/plugin.ts";
import { CLI, handoff } from "../support/cli.ts";
import { packetsOf } from "../support/packets.ts";
import { jsonl, sessionFile } from "../support/pi-session.ts";
import { repository, scratch } from "../support/scratch.ts";

const HOUR = 3600;
const SAVING = { XDG_CONFIG_HOME: scratch({ "handoff/config.toml": "auto_export = true\n" }) };
const PATH = scratch({ claude: "", codex: "", gemini: "" });
for (const program of ["claude", "codex", "gemini"]) chmodSync(join(PATH, program), 0o755);

async function answer(agent, event, { cwd = repository(), env = {} } = {}) {
  const input = JSON.stringify({ session_id: "s1", cwd, ...event });
  const { code, stdout, stderr } = await handoff(["hook", agent], { cwd, input, env: { PATH, ...env } });
  expect([code, stderr]).toEqual([0, ""]);
  return stdout ? JSON.parse(stdout) : {};
}

function stopFailure(fields = {}) {
  const prompt = {
    type: "user",
    uuid: "u1",
    parentUuid: null,
    sessionId: "s1",
    message: { role: "user", content: "Build it." },
  };
  return { hook_event_name: "StopFailure", error: "rate_limit", transcript_path: sessionFile([prompt]), ...fields };
}

function codexPrompt({ used = 10, resetsIn = HOUR, error = undefined }) {
  const now = Math.floor(Date.now() / 1000);
  const payloads = [
    { type: "token_count", rate_limits: { primary: { used_percent: used, resets_at: now + resetsIn } } },
    { type: "task_complete", error },
    { type: "task_started" },
  ];
  const records = payloads.map((payload) => ({ timestamp: new Date().toJSON(), type: "event_msg", payload }));
  return { hook_event_name: "UserPromptSubmit", prompt: "Go on.", transcript_path: sessionFile(records) };
}

test("at a limit the user gets one command, for an agent that is installed, and nothing is saved unasked", async () => {
  const cwd = repository();
  const { systemMessage, terminalSequence } = await answer("claude", stopFailure(), { cwd });
  expect(systemMessage.split("\n")).toEqual([
    "Claude Code has hit a limit. To carry on in Codex (or gemini), quit and run:",
    `node ${CLI} continue --session s1 --in codex`,
  ]);
  expect(terminalSequence).toContain(`]9;${systemMessage.replace("\n", " ")}\x07`);
  expect(packetsOf(cwd)).toEqual([]);
  const alone = await answer("claude", stopFailure(), { env: { PATH: "" } });
  expect(alone.systemMessage).toContain(`${CLI} export --session s1`);
});

test("with auto_export the packet is saved in the session's project, wherever its shell is", async () => {
  const [project, elsewhere] = [repository(), repository()];
  const env = { ...SAVING, CLAUDE_PROJECT_DIR: project, PATH: `${PATH}:${process.env.PATH}` };
  const { systemMessage } = await answer("claude", stopFailure(), { cwd: elsewhere, env });
  expect(systemMessage).toContain(`Packet ${packetsOf(project)[0].source.packet_id} is saved.`);
  expect(packetsOf(elsewhere)).toEqual([]);
});

test("under run, in a subagent and for another error, the hook says nothing", async () => {
  expect(await answer("claude", stopFailure(), { env: { HANDOFF_RUN: "1" } })).toEqual({});
  expect(await answer("claude", stopFailure({ agent_id: "a1" }))).toEqual({});
  expect(await answer("claude", stopFailure({ error: "server_error" }))).toEqual({});
});

test("Codex's next prompt tells of a limit that is near or reached, until it has reset", async () => {
  const error = { message: "You've hit your usage limit.", codex_error_info: "usage_limit_exceeded" };
  const told = async (state) => (await answer("codex", codexPrompt(state))).systemMessage;
  expect(await told({ used: 100, error })).toMatch(/^Codex's last turn hit a limit, which resets .*--in claude$/s);
  expect(await told({ used: 93.5 })).toMatch(/^Codex has used 93% of its limit\./);
  for (const state of [
    {},
    { used: 95, resetsIn: -HOUR },
    { used: 100, resetsIn: -HOUR, error },
    { error: { message: "Bad gateway" } },
  ])
    expect(await told(state)).toBeUndefined();
});

test("Gemini CLI's error counts only while it is the last word", async () => {
  const error = { id: "2", type: "error", content: "[API Error: You have exhausted your daily quota on this model.]" };
  const after = (...records) =>
    answer("gemini", { hook_event_name: "AfterAgent", transcript_path: sessionFile(jsonl(records)) });
  expect((await after(error, { type: "info" })).systemMessage).toMatch(/^Gemini CLI has hit a limit.*--in claude\n$/s);
  expect(await after(error, { id: "3", type: "gemini", content: "Done." })).toEqual({});
});

test("while OpenCode retries, only a spent quota is told", async () => {
  const retrying = (message) => answer("opencode", { hook_event_name: "Retrying", status: { type: "retry", message } });
  expect(await retrying("Too Many Requests")).toEqual({});
  expect((await retrying("You exceeded your current quota")).systemMessage).toContain("--in claude");
});

test("OpenCode's plugin tells of a limit once while it retries, and again over the host's own error", async () => {
  const toasts = [];
  const client = {
    session: { get: async () => ({}) },
    tui: { showToast: async ({ body }) => toasts.push(body.message) },
  };
  const call = { command: [process.execPath, CLI, "hook", "opencode"], env: { PATH } };
  const { event } = await handoffPlugin(call)({ directory: repository(), client });
  const send = (type, fields) => event({ event: { type, properties: { sessionID: "s1", ...fields } } });
  const status = { type: "retry", message: "You exceeded your current quota" };

  await send("session.status", { status });
  await send("session.status", { status });
  // The hook does not know this error for a limit, so a second toast can only be the first one again.
  await send("session.error", { error: { name: "APIError" } });
  await vi.waitFor(() => expect(toasts).toHaveLength(2), { timeout: 30_000 });
  expect(toasts).toEqual([expect.stringContaining("--in claude"), toasts[0]]);
});
