import { afterAll, beforeAll, expect, test } from "vitest";
import { assistant, bash, edit, tool, user, write } from "../support/pi-session.ts";
import { launchBrowser } from "./browser.ts";
import { isSeen, numbers, openPage, overflowOf, viewOf } from "./pages.ts";

const PATCH = ["src/a.ts", "lib/src/a.ts"].map((name) => `*** Update File: ${name}\n@@\n-in ${name}\n+IN ${name}\n`);
const SESSION = [
  user("Add retries to the sender, with a limit."),
  assistant("First the sender."),
  edit("~/app/src/a.ts", "const limit = 1;", "const limit = 3;"),
  bash("cd src && sed -i 's/new/newer/' a.ts"),
  edit("lib/src/a.ts", "old", "import 'src/a.ts'"),
  bash("cat src/a.ts", "newer"),
  bash("npm test", "Tests 1 failed", 1),
  assistant("Retries are in, with `limit`. Shall I rename the flag too?"),
  user("yes"),
  tool("apply_patch", { input: `*** Begin Patch\n${PATCH.join("")}*** End Patch` }),
  { ...edit("src/a.ts", "never", "ran")[0], stopReason: "error" },
  user("Write it anew, and commit that."),
  write("/home/dev/app/src/a.ts", "anew\n"),
  bash("git commit -am 'Add retries'", "[main 1a2b3c4] Add retries\n 2 files changed"),
  assistant("Committed."),
];

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let file: string;
beforeAll(async () => {
  browser = await launchBrowser();
  ({ file } = await viewOf(SESSION));
});
afterAll(() => browser.close());

const texts = (page, selector) => page.locator(selector).allTextContents();

test("A session of several turns opens at its outline, which says what each asked, did and came to", async () => {
  const { page, trouble } = await openPage(browser, file);
  expect(await texts(page, ".tab")).toEqual(["Outline 3", "Changes 2", "Timeline 15"]);
  expect(await numbers(page)).toEqual(["#1", "#14", "#18"]);
  expect(await texts(page, ".answered")).toEqual([
    "Retries are in, with limit. Shall I rename the flag too?",
    "Committed.",
  ]);
  const work = await page
    .locator(".work")
    .evaluateAll((all) => all.map((line) => Array.from(line.querySelectorAll(":scope > span"), (n) => n.textContent)));
  expect(work).toEqual([
    ["2 files +2−2", "3 commands", "1 failed"],
    ["2 files +2−2", "no closing reply"],
    ["1 file +1", "1 command", "1 commit"],
  ]);
  await page.click("text=Unfold all");
  await expect
    .poll(() => texts(page, ".turn .earlier"))
    .toEqual([
      expect.stringMatching(/^In answer to #13 .*Shall I rename the flag too\?$/),
      "After #1 Add retries to the sender, with a limit.",
    ]);
  expect(await texts(page, ".turn:last-child .item")).toEqual(["src/a.ts+1", "1a2b3c4 Add retries#22"]);
  expect(trouble).toEqual([]);
});

test.each([1280, 390])("At %i pixels a turn leads to its messages and its files, and Back returns", async (width) => {
  const { page } = await openPage(browser, file, { viewport: { width, height: 600 }, hash: "#/outline" });
  await page.click(".turn:last-child .asked");
  await page.click("text=Read this turn");
  expect(await isSeen(page.locator(".current.prompt", { hasText: "Write it anew" }).locator(".typed"))).toBe(true);
  await page.click("#back");
  await page.click(".turn .path");
  expect(await isSeen(page.locator(".current.file .subject"))).toBe(true);
  expect(new URL(page.url()).hash).toBe("#/changes?file=src/a.ts");
  expect(await overflowOf(page)).toBe(0);
});

test("A search from the outline covers the whole session", async () => {
  const { page } = await openPage(browser, file);
  await page.fill("input", "Tests 1 failed");
  await expect.poll(() => numbers(page)).toEqual(["#11"]);
});

test("A file has its changes in order, however they spelt it, each under its request, and nothing else", async () => {
  const { page } = await openPage(browser, file, { hash: "#/changes?file=src/a.ts" });
  expect(await texts(page, ".file > details > summary")).toEqual([
    "lib/src/a.ts+2−22 changes",
    "src/a.ts+3−24 changes",
  ]);
  expect(await texts(page, ".current :is(.request .typed, .caption .number, .remark, .diff > div, pre)")).toEqual([
    "Add retries to the sender, with a limit.",
    ...["#3", "First the sender.", "-const limit = 1;", "+const limit = 3;"],
    ...["#5", "$ cd src && sed -i 's/new/newer/' a.ts"],
    "yes",
    ...["#15", "-in src/a.ts", "+IN src/a.ts"],
    "Write it anew, and commit that.",
    ...["#19", "+anew"],
  ]);
  expect(await texts(page, ".current .differs")).toEqual(["1", "3", "in", "IN"]);
});

test("The changes say what they may leave out", async () => {
  const view = await viewOf([user("Fix it."), edit("a.ts")], ({ facts }) => {
    Object.assign(facts, { unconfirmed_edits: true, omitted: { files: 2 } });
  });
  const { page } = await openPage(browser, view.file);
  await page.click(".figure >> text=files changed");
  expect(await texts(page, "[aria-current=true]")).toEqual(["Changes 3"]);
  expect(await page.locator(".scope").textContent()).toMatch(/whether its edits succeeded.*leaves out 2 more files/);
});

test("The changes are searched by their lines and by a file's name", async () => {
  const { page } = await openPage(browser, file, { hash: "#/changes" });
  await page.fill("input", "limit = 3");
  await page.press("input", "Enter");
  expect(await page.getByRole("status").textContent()).toBe("1 of 1 match in 1 file");
  expect(await isSeen(page.locator(".active").first())).toBe(true);
  await page.fill("input", "lib/");
  await page.press("input", "Enter");
  expect(await page.locator(".own-path .active").isVisible()).toBe(true);
});

test("A moved file leads to its earlier name, and an edit that was undone is shown but not counted", async () => {
  const name = "new #1 & 100%?.ts";
  const view = await viewOf([
    user("Tidy up."),
    edit("old.ts"),
    bash(`mv old.ts '${name}'`),
    edit("tried.ts"),
    bash("git checkout -- tried.ts"),
  ]);
  const { page } = await openPage(browser, view.file);
  await page.click(`#files .path >> text=${name}`);
  expect(await texts(page, ".current .subject, .current .note")).toEqual([
    name,
    "Its earlier changes are under old.ts",
  ]);
  expect(await texts(page, ".file .badge")).toEqual(["moved", "may be undone"]);
  expect(await texts(page, "[aria-current=true]")).toEqual(["Changes 2"]);
});

test.each([1280, 390])("At %i pixels the first screen says where the work stopped and what is next", async (width) => {
  const { page } = await openPage(browser, file, { viewport: { width, height: 600 } });
  expect(await page.title()).toBe("Stopped after answering “Write it anew, and commit that.”");
  for (const part of ["h1", ".next .step", "#stopped dd"]) expect(await isSeen(page.locator(part).first())).toBe(true);
});
