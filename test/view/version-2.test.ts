import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { viewPacket } from "../../shared/view/write.ts";
import { handoff } from "../support/cli.ts";
import { VERSION_2 } from "../support/receiving.ts";
import { repository } from "../support/scratch.ts";
import { launchBrowser } from "./browser.ts";
import { numbers, openPage } from "./pages.ts";

const call = (name, args) => `[tool_call]\nname: ${name}\narguments: ${JSON.stringify(args)}`;
const result = (name, output, failed = false) =>
  `[tool_result]\n${name && `tool: ${name}\n`}tool_call_id: c\nis_error: ${failed}\noutput:\n${output}`;
const KINDS = { toolResult: "tool-result", bashExecution: "bash-execution" };

/** Version 2 wrote the calls of a reply into that reply. */
const PI = [
  ["user", `Round the totals. It said:\n\n${call("bash", { command: "quoted" })}`],
  ["assistant", call("bash", { command: "never answered" })],
  [
    "assistant",
    `Two things.\n\n${call("edit", { path: "src/sum.ts", edits: [{ oldText: "floor(x)", newText: "round(x)" }] })}\n\n${call("bash", { command: "npx tsc | tail" })}`,
  ],
  ["toolResult", result("edit", "Edited")],
  ["toolResult", result("bash", "src/sum.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.")],
  ["bashExecution", "[bash_execution]\ncommand: make\nexit_code: 2\ncancelled: false\noutput:\nNo rule"],
];

function packetOf(agent, entries) {
  const packet = JSON.parse(readFileSync(VERSION_2, "utf8"));
  packet.source.agent = agent;
  packet.stats.messages_written = entries.length;
  packet.messages = entries.map(([role, content], at) => ({
    ...packet.messages[0],
    ...{
      index: at + 1,
      role: KINDS[role] ? "other" : role,
      source_role: role,
      kind: KINDS[role] ?? "message",
      content,
    },
  }));
  return repository({ "old.json": JSON.stringify(packet, null, 2) });
}

let browser: Awaited<ReturnType<typeof launchBrowser>>;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser.close());

async function filtered(file) {
  const { page, trouble } = await openPage(browser, file);
  const rows = {};
  for (const name of ["Prompts", "Edits", "Commands", "Errors"]) {
    await page.click(`[data-filter=${name}]`);
    rows[name] = (await numbers(page)).join("");
  }
  await page.click(".tab >> text=Changes");
  return { ...rows, changes: await page.locator(".subject, .diff > div").allTextContents(), trouble };
}

test("The stored version 2 packet shows its edit, its command and its error", async () => {
  const view = await viewPacket(repository(), VERSION_2);
  expect(await filtered(view.file)).toEqual({
    ...{ Prompts: "#1", Edits: "#2", Commands: "#4", Errors: "#4" },
    ...{ changes: ["src/invoice.ts"], trouble: [] },
  });
});

test("Calls within a reply are joined to their results, also after the packet came in a pack", async () => {
  const expected = {
    ...{ Prompts: "#1", Edits: "#3", Commands: "#2#3#6", Errors: "#3#6" },
    ...{ changes: ["src/sum.ts", "-floor(x)", "+round(x)"], trouble: [] },
  };
  const [cwd, elsewhere] = [packetOf("pi-agent", PI), repository()];
  const view = await viewPacket(cwd, join(cwd, "old.json"));
  expect(view).toMatchObject({ messages: 6, messages_omitted: 0 });
  expect(await filtered(view.file)).toEqual(expected);
  await handoff(["pack", "old.json", "--out", "old.handoff.gz"], { cwd });
  await handoff(["unpack", join(cwd, "old.handoff.gz")], { cwd: elsewhere });
  expect(await filtered((await viewPacket(elsewhere, view.packet_id)).file)).toEqual(expected);
});

test("Calls in messages of their own get their nameless results in order, and none is taken for a prompt", async () => {
  const cwd = packetOf("claude-code", [
    ["user", "Round the totals."],
    ["assistant", call("Edit", { file_path: "/home/dev/billing/a.ts", old_string: "a", new_string: "b" })],
    ["assistant", call("Bash", { command: "npm test" })],
    ["user", result("", "Updated")],
    ["user", result("", "1 failed", true)],
  ]);
  expect(await filtered((await viewPacket(cwd, join(cwd, "old.json"))).file)).toEqual({
    ...{ Prompts: "#1", Edits: "#2", Commands: "#3", Errors: "#3" },
    ...{ changes: ["a.ts", "-a", "+b"], trouble: [] },
  });
});
