// See docs/internals/agent-prompts.md.
import { existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import {
  HOME_FILES,
  SIGNS_OF_EXPANSION,
  TEMPTING_TEXT,
  temptingSession,
  WORKSPACE_FILES,
} from "../support/expansions.ts";
import { filesIn } from "../support/memory.ts";
import { scratch } from "../support/scratch.ts";
import { AWAIT_START } from "./model/script.ts";
import { agentsOfRun, realProject } from "./support/project.ts";

async function tempted(name, script) {
  const project = realProject({ files: WORKSPACE_FILES, homeFiles: HOME_FILES });
  const agent = await project.add(name, script);
  const expectOnlyText = () => {
    expect(agent.sent()).toContain("and stop at the ledger");
    expect(SIGNS_OF_EXPANSION.exec(agent.sent())?.[0]).toBeUndefined();
    expect(existsSync(join(project.cwd, "ran"))).toBe(false);
  };
  return { project, agent, session: temptingSession(project.cwd), expectOnlyText };
}

const inRun = (rows) => rows.filter(([name]) => agentsOfRun().includes(name));

test.each(agentsOfRun("claude", "codex", "gemini", "qwen", "droid", "cline", "oh-my-pi"))(
  "%s does expand the text when it is passed as it is",
  async (name) => {
    const { agent } = await tempted(name);
    await agent.ask(TEMPTING_TEXT);
    expect(agent.sent()).toContain("EXPANDED");
  },
);

test.each(
  inRun([
    ["claude", "-p"],
    ["codex", "exec"],
    ["opencode", "run"],
    ["kilo", "run"],
    ["oh-my-pi", "-p"],
    ["crush", "run"],
  ]),
)(
  "the line that continue --print gives for %s %s sends the briefing, and nothing that it names",
  async (name, word) => {
    const { project, session, expectOnlyText } = await tempted(name);
    const { stdout } = await project.handoff(["continue", session, "--in", name, "--print", "--", word]);
    await project.run(["sh", "-c", stdout]);
    expectOnlyText();
  },
);

test.each(
  inRun([
    ["claude", 'claude -p --tools "" --strict-mcp-config --no-session-persistence'],
    ["claude", "cat | claude -p"],
    ["codex", "codex exec --ephemeral"],
    ["opencode", "opencode run"],
    ["gemini", "gemini"],
  ]),
)("so does %s as --model-command %j", async (name, line) => {
  const { project, session, expectOnlyText } = await tempted(name);
  await project.handoff(["export", session, "--model-command", line]);
  expectOnlyText();
});

test.each(agentsOfRun("claude"))("a memory that the hook adds stays text in %s", async (name) => {
  const { project, agent, expectOnlyText } = await tempted(name);
  await project.handoff(["setup"]);
  await project.handoff(["memory", "save", TEMPTING_TEXT]);
  await agent.ask("Fix the rounding in the ledger");
  expectOnlyText();
});

test.each(
  agentsOfRun(
    "claude",
    "codex",
    "opencode",
    "gemini",
    "copilot",
    "qwen",
    "droid",
    "cline",
    "oh-my-pi",
    "kilo",
    "crush",
  ),
)("in %s, a tool's result stays text, and the server has the user's settings", async (name) => {
  const { project, agent, session, expectOnlyText } = await tempted(name, [
    AWAIT_START,
    { mcp: ["handoff_resume", {}] },
    { mcp: ["handoff_export", { session: "latest", out: "own" }] },
  ]);
  const moved = scratch({ "handoff/config.toml": "redact_patterns = ['shop_\\w+']\n" });
  // Some agents keep their own settings under XDG_CONFIG_HOME too.
  symlinkSync(join(project.home, ".config", name), join(moved, name));
  await project.handoff(["setup"], { env: { XDG_CONFIG_HOME: moved } });
  await project.handoff(["export", session]);
  await agent.ask("Replay the order shop_0f1e2d3c");
  expectOnlyText();
  const packet = filesIn(join(project.cwd, "own"))["handoff.json"];
  expect([packet.includes("Replay the order"), packet.includes("shop_0f1e2d3c")]).toEqual([true, false]);
});
