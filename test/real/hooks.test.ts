// What `setup` wires, in the real agents: memory, the packet after a compaction, and the command at a limit.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { ROOT } from "../support/cli.ts";
import { packetsOf } from "../support/packets.ts";
import { writeFiles } from "../support/scratch.ts";
import { agentsOfRun, realProject } from "./support/project.ts";

const RULE = "Never touch the legacy folder.";
const PROMPT_NOTE = "Database migrations must be reversible.";
const PINNED = "Use pnpm here, never npm.";
const FILE_NOTE = "Prices are whole cents.";

const HOSTS = {
  claude: {},
  codex: {
    async open(project) {
      const screen = project.terminal(["codex", "--dangerously-bypass-approvals-and-sandbox"]);
      await screen.shows("Trust all and continue");
      await screen.enter("2");
      await screen.shows("Ask Codex");
      return screen;
    },
    ask: (project, ...words) => project.run(["codex", "exec", "--dangerously-bypass-hook-trust", "--yolo", ...words]),
    async atLimit(screen) {
      await screen.shows("hit your usage limit");
      await screen.enter("Try again.");
    },
  },
  gemini: {
    async atLimit(screen) {
      await screen.shows("Keep trying");
      screen.press("2");
    },
  },
  opencode: {},
  // Its own toast comes when it gives up, and ours has to outlast it.
  kilo: { atLimit: (screen) => screen.shows("check your plan and billing details.") },
  qwen: { showsNothing: true, losesPacketAtExit: true, sideInputTokens: 170_000 },
};
const WIRED = agentsOfRun(...Object.keys(HOSTS));

async function wired(name, script) {
  const project = realProject({ homeFiles: { ".config/handoff/config.toml": "auto_export = true\n" } });
  const agent = await project.add(name, script);
  expect((await project.handoff(["setup"])).code).toBe(0);
  return { project, agent };
}

test.each(WIRED)("%s is given memory, and its packet after a compaction", async (name) => {
  const script = [{ write: ["billing/tax.ts", "export {};\n"] }, { say: "Written." }];
  const { project, agent } = await wired(name, script);
  await project.handoff(["memory", "save", PROMPT_NOTE]);
  await project.handoff(["memory", "save", FILE_NOTE, "--scope", "billing"]);
  await project.handoff(["memory", "save", PINNED, "--pin"]);
  const { ask, losesPacketAtExit } = HOSTS[name];
  const again = (prompt) => (ask ? ask(project, "resume", "--last", prompt) : agent.askAgain(prompt));

  const first = `Add a database migration. ${RULE}`;
  await (ask ? ask(project, first) : agent.ask(first));
  const times = (text, { text: sent }) => sent.split(text).length - 1;
  expect(
    agent
      .turns()
      .slice(0, 2)
      .map((turn) => [times(PROMPT_NOTE, turn), times(FILE_NOTE, turn), times(PINNED, turn)]),
  ).toEqual([
    [1, 0, 1],
    [1, 1, 1],
  ]);

  agent.model.sideInputTokens = HOSTS[name].sideInputTokens ?? 1;
  // Qwen Code does not wait for the hook.
  agent.model.play([
    { run: "echo full", fillContext: true },
    { run: "node -e 'setTimeout(Date, 3000)'" },
    { write: ["cart.ts", "export {};\n"] },
  ]);
  await again("Go on.");
  const compacted = agent.turns().at(-1);
  expect(times("handoff-packet: ", compacted)).toBe(1);
  expect(compacted.text).toContain(PINNED);
  expect(compacted.text.slice(compacted.text.indexOf("handoff-packet: "))).toContain(RULE);

  await again("Add another database migration.");
  const last = agent.turns().at(-1);
  expect([times("handoff-packet: ", last), times(PROMPT_NOTE, last)]).toEqual([losesPacketAtExit ? 0 : 1, 1]);
  const packets = JSON.stringify(packetsOf(project.cwd));
  expect([packetsOf(project.cwd).length, packets.includes(PROMPT_NOTE), packets.includes(FILE_NOTE)]).toEqual([
    1,
    false,
    false,
  ]);
});

test.each(WIRED.filter((name) => !HOSTS[name].showsNothing))(
  "at a limit, %s shows a command that carries the work on, and a packet is saved",
  async (name) => {
    const { project, agent } = await wired(name, [{ say: "Noted." }, { limit: "quota" }]);
    await project.add("pi");
    const screen = await (HOSTS[name].open?.(project) ?? agent.open());
    await agent.submit(screen, RULE);
    await screen.shows("Noted.");
    await agent.submit(screen, "Build the cart page.");
    await HOSTS[name].atLimit?.(screen);
    await screen.shows("carry on in");
    const [packet, ...others] = packetsOf(project.cwd);
    expect([packet.briefing.content.includes(RULE), others.length]).toEqual([true, 0]);
    // A toast wraps its lines.
    for (const words of ["continue", "--session", packet.source.session_id, "--in"]) await screen.shows(words);
    const { stdout } = await project.handoff([
      "continue",
      "--session",
      packet.source.session_id,
      "--in",
      "pi",
      "--print",
    ]);
    expect(stdout).toContain(RULE);
  },
);

test.each(agentsOfRun("codex", "qwen"))("%s saves a packet at a limit that it does not let us show", async (name) => {
  const { project, agent } = await wired(name, [{ limit: "quota" }]);
  // Codex saves at its exit. Qwen Code has the event only in its own interface.
  await (HOSTS[name].ask?.(project, RULE) ?? agent.submit(await agent.open(), RULE));
  const saved = () => packetsOf(project.cwd).map(({ briefing }) => briefing.content);
  await vi.waitFor(() => expect(saved()).toEqual([expect.stringContaining(RULE)]), { timeout: 60_000 });
});

test.each(WIRED)("%s is given a file's note when it reads the file, and shows what it was given", async (name) => {
  const { project, agent } = await wired(name, [{ read: "billing/tax.ts" }, { say: "Looked at." }]);
  writeFiles(project.cwd, { "billing/tax.ts": "export {};\n" });
  await project.handoff(["memory", "save", PROMPT_NOTE]);
  await project.handoff(["memory", "save", FILE_NOTE, "--scope", "billing"]);
  const screen = await (HOSTS[name].open?.(project) ?? agent.open());
  await agent.submit(screen, "Plan a migration.");
  await screen.shows("Looked at.");
  if (!HOSTS[name].showsNothing) expect(screen.screen()).toContain(`Project memory: ${FILE_NOTE}`);
  expect(agent.turns().map(({ text }) => text.includes(FILE_NOTE))).toEqual([false, true]);
  const { code, stdout } = await project.handoff(["export", "--latest"]);
  expect([code, stdout.includes(FILE_NOTE)]).toEqual([0, false]);
  expect(JSON.stringify(packetsOf(project.cwd))).not.toMatch(/whole cents|reversible/);
});

test.each(agentsOfRun("pi"))("%s shows a file's note before the file is changed", async (name) => {
  const note = "Leave rates.ts alone: finance generates it.";
  const { project, agent } = await wired(name, [
    { read: "billing/tax.ts" },
    { write: ["rates.ts", "new"] },
    { say: "I left it." },
  ]);
  writeFiles(project.cwd, { "rates.ts": "old", "billing/tax.ts": "export {};\n" });
  await project.handoff(["memory", "save", note]);
  await project.handoff(["memory", "save", PROMPT_NOTE]);
  await project.handoff(["memory", "save", FILE_NOTE, "--scope", "billing"]);
  const screen = await agent.open(["--extension", ROOT]);
  await agent.submit(screen, "Plan a migration.");
  await screen.shows("I left it.");
  for (const words of [PROMPT_NOTE, FILE_NOTE, note]) expect(screen.screen()).toContain(words);
  expect([agent.turns().at(-1).text.includes(note), readFileSync(join(project.cwd, "rates.ts"), "utf8")]).toEqual([
    true,
    "old",
  ]);
});
