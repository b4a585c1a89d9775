// The logic of `run`, around a stand-in for the first agent. test/real/relay.test.ts has the real ones.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { holdsKey } from "../../scripts/run/countdown.ts";
import { processTree } from "../../shared/base/process-tree.ts";
import { uuid } from "../support/agent-sessions.ts";
import { CLI, handoff, ROOT, run } from "../support/cli.ts";
import { repository, scratch, writeFiles } from "../support/scratch.ts";
import { HAS_TMUX, terminal } from "../support/terminal.ts";

const RULE = "Never touch the lockfile";
const RECEIVER = `#!/bin/sh
[ "$1" = --help ] && exit
printf '%s\\0' "$@" > "$HOME/codex-arguments"
echo "codex started, $(stty -a 2>/dev/null | grep -o -- '-*icanon')"
exit 7`;

function project(settings = "run_countdown_seconds = 1", codex = RECEIVER) {
  const claude = `#!/bin/sh\nexec "${process.execPath}" "${ROOT}/bench/inputs/stand-in-claude.mjs" "$@"`;
  const home = scratch({
    "bin/claude": claude,
    "bin/codex": codex,
    ".config/handoff/config.toml": `brief_with = "none"\n${settings}`,
  });
  for (const name of ["claude", "codex"]) chmodSync(join(home, "bin", name), 0o755);
  const PATH = `${home}/bin:${dirname(process.execPath)}:/usr/bin:/bin`;
  const options = { cwd: repository(), env: { HOME: home, PATH, TMPDIR: scratch() } };
  const text = (name) => (existsSync(join(home, name)) ? readFileSync(join(home, name), "utf8") : "");
  return {
    options,
    text,
    received: () => text("codex-arguments").split("\0").slice(0, -1),
    unattended: (task, ...more) => handoff(["run", "claude", "codex", "-p", task, ...more], options),
    async open(...args) {
      const line = ["sh", "-c", '"$@"; echo "ended with $?"; sleep 600', "sh", process.execPath, CLI, "run", ...args];
      const screen = terminal(line, options);
      await screen.shows("ready");
      return screen;
    },
  };
}

const commandByHand = (stderr) => /To carry on by hand, run: (.*)/.exec(stderr)[1];

test("the next agent gets the packet and only its own arguments, and its exit code is ours", async () => {
  const { unattended, received, text, options } = project(
    '[run_unattended_args]\nclaude = ["--allow-all"]\nCodex = ["--model", "a b"]\n[run_args]\ncodex = ["--other"]',
  );
  const { code, stderr } = await unattended(`${RULE}; limit; exit=1`, "--", "--once");
  expect([code, stderr]).toEqual([7, expect.stringContaining("Claude Code has reached its usage limit, which resets")]);
  expect(JSON.parse(text("claude-starts")).slice(2, -1)).toEqual(["--once", "--allow-all", "-p"]);
  expect(received()).toEqual(["exec", "--model", "a b", expect.stringContaining(RULE)]);
  expect(readdirSync(options.env.TMPDIR)).toEqual([]);
});

test.each([
  ["Work; retry; sleep=600; done", 0],
  ["Work; exit=3", 3],
])("after %j, no other agent starts", async (task, code) => {
  const { unattended, received } = project();
  expect([(await unattended(task)).code, received()]).toEqual([code, []]);
});

test("from a subfolder, both agents work in it, and the briefing names it", async () => {
  const { options, text, received } = project("", `${RECEIVER.replace("exit 7", "")}pwd > "$HOME/codex-folder"`);
  writeFiles(options.cwd, { "packages/api/a.ts": "" });
  const cwd = join(options.cwd, "packages/api");
  const { code } = await handoff(["run", "claude", "codex", "-p", `${RULE}; limit; exit=1`], { ...options, cwd });
  expect([code, text("codex-folder").trim()]).toEqual([0, cwd]);
  expect(received()[1]).toContain("`packages/api`");
  expect([existsSync(join(options.cwd, ".handoffs")), existsSync(join(cwd, ".handoffs"))]).toEqual([true, false]);
});

test("what was said in two sessions is offered as a memory once the last agent has ended", async () => {
  const { unattended } = project("", RECEIVER.replace("exit 7", "echo codex ended >&2"));
  await unattended(`Add a cart; ${RULE}; done`);
  const { stderr } = await unattended(`Add coupons; ${RULE}; limit; exit=1`);
  expect(stderr).toMatch(/codex ended\s+Worth keeping.*\n1\. Never touch the lockfile[\s\S]*suggest \w+ --save 1/);
});

test("a later run skips an agent that is still limited, unless it is told to forget", async () => {
  const { unattended, received, text, options } = project();
  await unattended("Work; limit; exit=1");
  expect((await unattended("- a new task", "--", "--once")).stderr).toContain("Skipping Claude Code");
  expect(received()).toEqual(["exec", " - a new task"]);
  const alone = await handoff(["run", "claude", "-p", "Work"], options);
  expect([alone.code, alone.stderr]).toEqual([1, expect.stringMatching(/Claude Code resets first, .* --wait/)]);
  expect(text("claude-starts").trim().split("\n")).toHaveLength(1);
  expect((await unattended("Work; done", "--forget")).code).toBe(0);
});

test("an agent that is limited is not asked for the briefing", async () => {
  const { unattended, text } = project();
  const { code, stderr } = await unattended("Work; limit; exit=1", "--brief-with", "claude");
  expect([code, stderr]).toEqual([7, expect.stringContaining("Claude Code is limited, so the briefing is written")]);
  expect(text("claude-starts").trim().split("\n")).toHaveLength(1);
});

test.each([
  ["damaged", "resets.json"],
  ["a folder", "resets.json/file"],
])("a record of resets that is %s does not stop the switch", async (_, path) => {
  const { unattended, options } = project();
  writeFiles(options.env.HOME, { [`.local/state/handoff/${path}`]: "{" });
  expect((await unattended("Work; limit; exit=1")).code).toBe(7);
});

test("--wait starts the agent on the packet once it has reset", async () => {
  const { text, options } = project();
  const { code } = await handoff(["run", "claude", "--wait", "-p", `${RULE}; limit=2; exit=1`], options);
  const [, second] = text("claude-starts").trim().split("\n");
  expect([code, second]).toEqual([0, expect.stringMatching(/handoff-packet.*Never touch/)]);
  expect(Date.now()).toBeGreaterThan(Date.parse(JSON.parse(text(".local/state/handoff/resets.json")).claude));
});

test("of two runs in one folder, only the one whose agent is limited switches", async () => {
  const { unattended, received } = project();
  const other = unattended("The other work; sleep=2500; exit=3");
  const limited = await unattended(`${RULE}; sleep=500; limit; exit=1`);
  expect([limited.code, (await other).code]).toEqual([7, 3]);
  expect([received()[1].includes(RULE), received()[1].includes("The other work")]).toEqual([true, false]);
});

test.each([
  ["export", (cwd) => writeFiles(cwd, { ".handoffs": "" }), RECEIVER, "rm .handoffs"],
  ["start", () => {}, "#!/no/such/shell\n", "true"],
])("a failed %s prints a command that carries the work on", async (_, spoil, codex, mend) => {
  const { unattended, received, options } = project("", codex);
  spoil(options.cwd);
  const { code, stderr } = await unattended(`${RULE}; limit; exit=1`);
  writeFiles(options.env.HOME, { "bin/codex": RECEIVER });
  await run("sh", ["-c", `${mend}; ${commandByHand(stderr)}`], options);
  expect([code, received()]).toEqual([1, [expect.stringContaining(RULE)]]);
});

test.each([
  ["SIGTERM", 143],
  ["SIGINT", 130],
])("%s ends the agent and all that it started, and starts no other", async (signal, exitCode) => {
  const { text, received, options } = project();
  const child = spawn(
    process.execPath,
    [CLI, "run", "claude", "codex", "-p", "Work; limit; child; sleep=60000"],
    options,
  );
  await vi.waitFor(() => expect(text("child-pid")).not.toBe(""), { timeout: 30_000 });
  child.kill(signal);
  expect([(await once(child, "exit"))[0], received()]).toEqual([exitCode, []]);
  await vi.waitFor(async () => expect(await processTree(Number(text("child-pid")))).toEqual([]));
});

test.each([
  [["run", "claude", "gemini", "-p", "x"], "", 1, "npm install -g @google/gemini-cli"],
  [["run", "claude", "vim", "-p", "x"], "", 2, 'no agent "vim"'],
  [["run", "claude", "-p", " "], "", 2, "-p is empty"],
  [["run", "claude", "-p", "x", "--brief-with", "vim"], "", 2, "to write the briefing"],
  [["run", "claude"], "", 1, "There is no terminal"],
  [["run", "claude", "-p", "x"], "run_unattended_args.clod = []", 1, 'config.toml: There is no agent "clod"'],
])("%j is refused before an agent starts", async (args, settings, code, hint) => {
  const { options, text } = project(settings);
  expect(await handoff(args, options)).toMatchObject({ code, stderr: expect.stringContaining(hint) });
  expect(text("claude-starts")).toBe("");
});

test("config sets, shows and resets one agent's arguments", async () => {
  const { options } = project("");
  const config = async (...args) => (await handoff(["config", ...args], options)).stdout.trim();
  await config("run_args.pi", '["--thinking"]');
  expect(await config("run-args.Claude-Code", "--", "--model", "a b")).toBe('run_args.claude = ["--model","a b"]');
  await config("run_args.pi", "--reset");
  expect(await config("run_args")).toBe('{"claude":["--model","a b"]}');
});

test.runIf(HAS_TMUX)("in a terminal, it follows a new session, and leaves the terminal as it was", async () => {
  const { open, received, text } = project();
  const screen = await open("claude", "codex");
  await screen.enter(`Older work; done; sleep=500; session=${uuid("b")}; ${RULE}; child; limit`);
  await screen.shows("ended with 7");
  expect([received()[0].includes(RULE), received()[0].includes("Older work")]).toEqual([true, false]);
  expect(screen.screen()).toContain("codex started, icanon");
  expect(screen.screen()).not.toContain("ready");
  expect(await processTree(Number(text("child-pid")))).toEqual([]);
});

test.runIf(HAS_TMUX)(
  "a key declines the switch and does not reach the agent, and the next limit asks again",
  async () => {
    const { open, received } = project("run_countdown_seconds = 600");
    const screen = await open("claude", "codex");
    for (const prompt of ["First", "Second"]) {
      await screen.enter(`${prompt}; limit`);
      await screen.shows("Codex takes over in");
      screen.press("x");
      await vi.waitFor(() => expect(screen.screen()).not.toContain("takes over"), { timeout: 30_000 });
    }
    await screen.enter("exit=0");
    await screen.shows("ended with 0");
    expect([received(), screen.screen()]).toEqual([
      [],
      expect.stringMatching(/by hand, run: .* continue .* --in codex/),
    ]);
  },
);

test.runIf(HAS_TMUX)(
  "neither a retry, nor a call under way, nor a resumed session's old limit ends the agent",
  async () => {
    const { open, received, options } = project("run_countdown_seconds = 0");
    await handoff(["run", "claude", "-p", `session=${uuid("a")}; Old; limit; exit=1`], options);
    await sleep(1500);
    const screen = await open("claude", "codex", "--forget");
    await screen.enter(`Go; retry; sleep=1200; call; limit; sleep=1200; session=${uuid("a")}; sleep=1200; exit=3`);
    await screen.shows("ended with");
    expect([received(), screen.screen()]).toEqual([[], expect.stringContaining("ended with 3")]);
  },
);

test.runIf(HAS_TMUX)("with no agent free, the user is told which resets first, and stays", async () => {
  const screen = await project("run_countdown_seconds = 600").open("claude");
  await screen.enter("Work; limit");
  await screen.shows("No agent is free. Claude Code resets first");
  screen.press("x");
  await sleep(500);
  await screen.enter("exit=4");
  await screen.shows("ended with 4");
});

test.each([
  ["x", true],
  ["\x1b", true],
  ["\x03", true],
  ["\x1b[A", true],
  ["\x1b[27u", true],
  ["\x1b[<35;10;5Mq", true],
  ["\x1b[<35;10;5M\x1b[<35;11;5M", false],
  ["\x1b[I", false],
  ["\x1b[13;1:3u", false],
  ["\x1b[12;40R\x1b[?62;4c\x1b[?997;1n", false],
  ["\x1b]11;rgb:0000/0000/0000\x1b\\", false],
])("%j is a key that was pressed: %s", (input, expected) => {
  expect(holdsKey(input)).toBe(expected);
});
