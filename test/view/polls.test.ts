import { afterAll, beforeAll, expect, test } from "vitest";
import { viewPacket } from "../../shared/view/write.ts";
import { exported } from "../support/pi-session.ts";
import { scratch } from "../support/scratch.ts";
import { launchBrowser } from "./browser.ts";
import { numbers, openPage } from "./pages.ts";

const item = (payload) => ({ type: "response_item", payload });
const said = (role, type, text) => item({ type: "message", role, content: [{ type, text }] });
const called = (call_id, name, args, state, printed) => [
  item({ type: "function_call", call_id, name, arguments: JSON.stringify(args) }),
  item({
    type: "function_call_output",
    call_id,
    output: `Chunk ID: 1\nWall time: 1 seconds\nProcess ${state}\nOutput:\n${printed}`,
  }),
];
const polledRun = (id, printed) => [
  called(`run${id}`, "exec_command", { cmd: "cargo test | cat" }, `running with session ID ${id}`, "Compiling\n"),
  called(`early${id}`, "write_stdin", { session_id: id, chars: "" }, `running with session ID ${id}`, printed),
  called(`poll${id}`, "write_stdin", { session_id: id, chars: "" }, "exited with code 0", ""),
];
const CODEX = [
  { type: "session_meta", payload: { id: "s", cwd: "/app" } },
  said("user", "input_text", "Make the tests pass."),
  polledRun(7, "test result: FAILED. 2 passed; 1 failed\n"),
  polledRun(8, "test result: ok. 3 passed; 0 failed\n"),
  said("assistant", "output_text", 'They pass.\n\n::git-push{cwd="/app" branch="main"}'),
].flat(2);

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let file: string;
let messages: Awaited<ReturnType<typeof exported>>["packet"]["messages"];
beforeAll(async () => {
  browser = await launchBrowser();
  const workspace = scratch();
  const { packet, jsonFile } = await exported(CODEX, { workspace });
  ({ messages } = packet);
  ({ file } = await viewPacket(workspace, jsonFile));
});
afterAll(() => browser.close());

test("A poll's result names the call that started its command", () => {
  const links = messages.filter(({ tool }) => tool?.continues).map(({ index, tool }) => [index, tool.continues]);
  expect(links).toEqual([
    [5, 2],
    [7, 2],
    [11, 8],
    [13, 8],
  ]);
});

test("A failure that only a poll showed is among the errors, under its command's name", async () => {
  const { page } = await openPage(browser, file);
  await page.click("[data-filter=Errors]");
  expect(await numbers(page)).toEqual(["#6"]);
  expect(await page.locator(".subject").textContent()).toBe("output of cargo test | cat");
  expect(await page.locator(".earlier a").allTextContents()).toEqual(["#2", "#5"]);
  await page.click(".earlier a >> text=#5");
  expect(await page.locator(".current .result").textContent()).toContain("1 failed");
});

test("A host's directive is no part of the quoted last message", async () => {
  const { page } = await openPage(browser, file);
  expect(await page.locator("#stopped dd").first().textContent()).toBe("They pass.");
  expect(await page.locator(".overview").textContent()).not.toContain("::git");
});
