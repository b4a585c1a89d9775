import { chmodSync, readFileSync, rmSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { exportSession, showEvidence, suggestMemories } from "../../shared/index.ts";
import { offerAfterExport } from "../../shared/memory/filling/offer.ts";
import { SECTIONS } from "../../shared/schema/limits.ts";
import { CLI, handoff } from "../support/cli.ts";
import { stdioClient } from "../support/mcp.ts";
import { memoryProject } from "../support/memory.ts";
import { PI_LINES, piProject } from "../support/pi.ts";
import { jsonl, sessionFile, user } from "../support/pi-session.ts";
import { scratch, writeFiles } from "../support/scratch.ts";
import { HAS_TMUX, terminal } from "../support/terminal.ts";

const MAIN = "Never push to main.";
const PNPM = "We use pnpm here.";

/** A repository, and Pi sessions in it. Each session's prompts have times of its own, unless it is a fork. */
async function project() {
  const memory = await memoryProject();
  const { workspace } = memory;
  const records = (day, prompts, id = `session-${day}`) => [
    { type: "session", version: 3, id, cwd: workspace, timestamp: `2026-01-0${day}T09:00:00Z` },
    ...prompts.map((text, n) => ({
      type: "message",
      id: `e${n}`,
      parentId: n ? `e${n - 1}` : null,
      timestamp: `2026-01-0${day}T09:0${n}:00Z`,
      message: user(text),
    })),
  ];
  const file = (...session) => sessionFile(jsonl(records(...session)));
  const exported = (...session) => exportSession({ file: file(...session), workspace });
  const folder = `.pi/agent/sessions/--${workspace.slice(1).replaceAll("/", "-")}--`;
  return {
    ...memory,
    file,
    exported,
    storedFile: (day) => join(process.env.HOME, folder, `2026_session-${day}.jsonl`),
    unexported: (day, prompts) =>
      writeFiles(process.env.HOME, { [`${folder}/2026_session-${day}.jsonl`]: jsonl(records(day, prompts)) }),
    offered: async (...session) =>
      (await offerAfterExport(await exported(...session)))?.suggestions.map(({ text }) => text) ?? [],
    kept: async () => (await memory.list()).map(({ text, pinned }) => (pinned ? `pinned: ${text}` : text)),
  };
}

test.each([
  ["Don't push to main!", MAIN],
  ["Fix the login. we use pnpm here", PNPM],
  ["Prices are stored as integer cents", "All prices are stored in integer cents."],
  ["Bitte niemals direkt auf main pushen.", "Niemals auf main pushen."],
  ["不要修改生成的文件。", "请不要修改生成的文件。"],
])("after %j in another session, %j is offered, and what was said once is not", async (earlier, now) => {
  const { offered, kept } = await project();
  expect(await offered(1, ["Add a cart page.", earlier])).toEqual([]);
  expect(await offered(2, ["Add coupons. Always write the test first.", now])).toEqual([now]);
  expect(await kept()).toEqual([]);
});

test("errands, questions and filler that were repeated are listed by suggest, and never offered", async () => {
  const { offered, workspace } = await project();
  const repeated = ["commit and push", "Run the vitest suite in packages/shop.", "Is the deploy green?", "keep going"];
  await offered(1, ["Add a cart page.", ...repeated]);
  expect(await offered(2, ["Add coupons.", ...repeated])).toEqual([]);
  expect((await suggestMemories({}, { workspace })).suggestions.map(({ text }) => text)).toEqual(repeated);
});

test.each([
  "tidy the checkout reducer and its selectors",
  'File "/srv/shop/checkout/basket.py", line 12, in total',
  "It is still broken on the staging checkout.",
  "ブランチを整理してからリベースして",
])("%j says nothing that lasts, and is not offered", async (text) => {
  const { offered } = await project();
  await offered(1, ["Add a cart page.", text, MAIN]);
  expect(await offered(2, ["Add coupons.", text, MAIN])).toEqual([MAIN]);
});

test("a session counts once, however often it is exported or forked", async () => {
  const { offered } = await project();
  const prompts = ["Add a cart page.", MAIN, PNPM, MAIN];
  for (const id of [undefined, undefined, "a-fork"]) expect(await offered(1, prompts, id)).toEqual([]);
});

test("a session that was never exported counts, as does what was said after an export", async () => {
  const { offered, unexported, exported } = await project();
  unexported(1, ["Add a cart page.", MAIN]);
  expect(await offered(2, ["Add coupons.", MAIN, PNPM])).toEqual([MAIN]);
  const { workspace, head } = await exported(3, ["Add a search box."]);
  const later = new Date(Date.parse(head.source.generated_at) + 1000).toISOString();
  const path = `.pi/agent/sessions/--${workspace.slice(1).replaceAll("/", "-")}--/2026_session-3.jsonl`;
  const rule = "Always sort the imports.";
  const header = { type: "session", version: 3, id: "session-3", cwd: workspace };
  const said = { type: "message", id: "e0", parentId: null, timestamp: later, message: user(rule) };
  writeFiles(process.env.HOME, { [path]: jsonl([header, said]) });
  // A session is never newer than its file, whose clock can lag the export's by a tick.
  utimesSync(join(process.env.HOME, path), new Date(later), new Date(later));
  expect(await offered(4, ["Add a footer.", rule])).toEqual([rule]);
});

test("what is remembered of other sessions holds no words, and follows their files and packets", async () => {
  const { offered, unexported, exported, storedFile, workspace } = await project();
  const imports = "Always sort the imports.";
  unexported(1, ["Add a cart page.", MAIN]);
  const { folder } = await exported(2, ["Add a search box.", imports]);
  const again = () => offered(3, ["Add coupons.", MAIN, PNPM, imports]);
  expect([await again(), await again()]).toEqual([
    [MAIN, imports],
    [MAIN, imports],
  ]);
  const remembered = join(workspace, ".task-state/memory/heard-1");
  expect(readFileSync(remembered, "utf8")).not.toMatch(/cart|push|imports/i);
  unexported(1, ["Add a cart page.", MAIN, PNPM]);
  expect(await again()).toEqual([MAIN, imports, PNPM]);
  rmSync(storedFile(1));
  expect(await again()).toEqual([imports]);
  writeFileSync(remembered, '{"sessions":[["x",{}]]}');
  expect(await again()).toEqual([imports]);
  rmSync(folder, { recursive: true });
  expect(await again()).toEqual([]);
});

test.each([
  [0, true],
  [3, false],
])("after continue, whose agent ends with %i, an offer follows: %s", async (code, follows) => {
  const { exported, file, workspace } = await project();
  await exported(1, [MAIN]);
  const bin = scratch({ codex: `#!/bin/sh\necho agent ended >&2\nexit ${code}` });
  chmodSync(join(bin, "codex"), 0o755);
  const args = ["continue", file(2, ["Add coupons.", MAIN]), "--in", "codex", "--brief-with", "none"];
  const { stderr } = await handoff(args, { cwd: workspace, env: { PATH: `${bin}:${process.env.PATH}` } });
  expect(stderr.split("agent ended").map((part) => part.includes(`1. ${MAIN}`))).toEqual([false, follows]);
});

test("nothing is offered that a memory says already, or while memory is off", async () => {
  const { offered, save, workspace } = await project();
  await offered(1, [MAIN, PNPM]);
  await save("Do not push straight to main.");
  expect(await offered(2, ["Add coupons.", MAIN, PNPM])).toEqual([PNPM]);
  writeFiles(workspace, { ".handoff/config.toml": "[settings]\nmemory_enabled = false\n" });
  expect(await offered(3, ["Add a footer.", PNPM])).toEqual([]);
});

test("a model's decisions are offered where their citations hold, and are saved with one that opens", async () => {
  const { file, workspace, list } = await project();
  const evidence = ["Carts use Map<Id, Cart>, as lists were slow [#1]", "It has no citation", "It is made up [#99]"];
  const linesOf = (section) => (section === "Important Evidence" ? evidence : ["Something else [#1]"]);
  const reply = SECTIONS.map((section) => `## ${section}\n- ${linesOf(section).join("\n- ")}`).join("\n");
  const model = { id: "test/model", ask: async () => reply };
  const result = await exportSession({ file: file(1, ["Make the carts fast."]), workspace, model });
  const { suggestions } = await offerAfterExport(result);
  await suggestMemories({ save: suggestions.map(({ number }) => number) }, { workspace });
  const citation = `${result.packetId}#1`;
  expect(await list()).toMatchObject([{ text: `Carts use Map<Id, Cart>, as lists were slow [${citation}]` }]);
  expect(JSON.stringify(await showEvidence({ messages: citation }, { workspace }))).toContain("Make the carts fast.");
});

test("a rule that was inherited is cited in the packet where it was said", async () => {
  const { exported, cli } = await project();
  const { packetId } = await exported(1, ["Add a cart page.", "Go on.", MAIN]);
  await exported(2, [`${(await cli("resume")).stdout}\nCarry on.`]);
  const { stdout } = await cli("memory", "suggest");
  expect(stdout).toContain(`1. ${MAIN} [${packetId}#3]\n`);
  expect((await cli(.../ (show \w+ \d+)/.exec(stdout)[1].split(" "))).stdout).toContain(MAIN);
});

test("without a terminal, the printed command keeps just what was offered", async () => {
  const { exported, file, cli, kept } = await project();
  await exported(1, [PNPM, MAIN]);
  const second = file(2, ["Add coupons. Always write the test first.", MAIN, PNPM]);
  expect((await cli("export", second, "--json")).stderr).toBe("");
  const { stdout, stderr } = await cli("export", second);
  expect([stdout.trim().split("\n").length, await kept()]).toEqual([2, []]);
  await cli(.../memory suggest .*/.exec(stderr)[0].split(" "), "--pin");
  expect(await kept()).toEqual([`pinned: ${MAIN}`, `pinned: ${PNPM}`]);
  expect((await cli("export", second)).stderr).not.toContain("Worth keeping");
});

test("an MCP client is given the offer to pass on", async () => {
  const { unexported, workspace, kept } = await project();
  for (const day of [1, 2]) unexported(day, [`Add page ${day}.`, MAIN]);
  const client = await stdioClient(workspace, { args: ["--tools", "packets"] });
  const { content } = await client.callTool({ name: "handoff_export", arguments: { session: "session-2" } });
  expect(content[0].text).toMatch(/unless they ask[\s\S]*1\. Never push to main[\s\S]*memory suggest \w+ --save 1$/);
  expect(await kept()).toEqual([]);
});

describe.runIf(HAS_TMUX)("on a terminal", () => {
  async function exporting(wrapper = []) {
    const made = await project();
    await made.exported(1, [PNPM, MAIN]);
    const second = made.file(2, ["Add coupons.", MAIN, PNPM]);
    const command = [...wrapper, process.execPath, CLI, "export", second];
    return { ...made, second, screen: terminal(command, { cwd: made.workspace, env: { CI: "" } }) };
  }

  test.each([
    ["y", "Saved m-", [MAIN, PNPM], false],
    ["p", "It is pinned", [`pinned: ${MAIN}`, `pinned: ${PNPM}`], false],
    ["n", "not be offered again", [], false],
    ["Enter", "memory suggest", [], true],
    ["Escape", "memory suggest", [], true],
  ])("the key %s answers", async (key, shown, memories, offeredAgain) => {
    const { screen, kept, cli, second } = await exporting();
    await screen.shows("Press a key");
    screen.press(key);
    await screen.shows(shown);
    expect(await kept()).toEqual(memories);
    expect((await cli("export", second)).stderr.includes("Worth keeping")).toBe(offeredAgain);
  });

  test("the key c keeps the chosen, and declines the rest", async () => {
    const { screen, kept, cli, second } = await exporting();
    await screen.shows("Press a key");
    screen.press("c");
    await screen.shows("Keep which?");
    for (const key of ["Down", "Space", "Enter"]) screen.press(key);
    await screen.shows("Saved m-");
    expect([await kept(), (await cli("export", second)).stderr.includes("Worth keeping")]).toEqual([[PNPM], false]);
  });

  test("a script is not held up by a question", async () => {
    const { screen } = await exporting(["sh", "-c", '"$@"; echo script went on', "sh"]);
    await screen.shows("script went on");
    expect(screen.screen()).toMatch(/memory suggest/);
    expect(screen.screen()).not.toContain("Press a key");
  });
});

test.each(PI_LINES)("$name asks after an export, and saves only on an answer", async (line) => {
  const { exported, workspace, kept } = await project();
  await exported(1, [PNPM, MAIN]);
  const answers = [undefined, "Choose which to keep", "2. ", "Done"];
  const answer = ({ options }) => {
    const start = answers.shift();
    return start ? { value: options.find((option) => option.startsWith(start)) } : { cancelled: true };
  };
  const session = (await piProject(line, () => "Done.", { cwd: workspace })).rpc({ answer });
  await session.prompt(`${MAIN} ${PNPM}`);
  expect((await session.command("/handoff-export"))[0]).toMatch(/^Handoff written[\s\S]*--save 1 --save 2$/);
  expect(await kept()).toEqual([]);
  await session.command("/handoff-export");
  expect([await kept(), answers]).toEqual([[PNPM], []]);
});
