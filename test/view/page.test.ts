import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { assistant, bash, edit, tool, user, write } from "../support/pi-session.ts";
import { launchBrowser } from "./browser.ts";
import { numbers, openPage, overflowOf, viewOf } from "./pages.ts";

const SESSION = [
  user("Add retries to the sender."),
  assistant("I will use **backoff**."),
  edit("src/send.ts", "keep\nold\nend", "keep\nnew\nmore\nend"),
  write("src/new.ts", "one\ntwo\n"),
  bash("npx tsc", "error TS2304: Needle (missing)", 2),
  bash("npm test | tail", "Tests 1 failed"),
  tool("read", { path: "README.md" }, "# Read me"),
];

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let file: string;
beforeAll(async () => {
  browser = await launchBrowser();
  ({ file } = await viewOf(SESSION, ({ briefing, facts }) => {
    briefing.content = "## Goal\n\nRetries [#1], read in [#12], not [#99].";
    facts.errors = [];
    facts.files = [{ path: "src/send.ts", status: "changed", evidence: 3 }];
    facts.checks = [
      { command: "npx tsc", kind: "types", outcome: "passed", evidence: 7, packet: "parent1", files_changed_since: 2 },
      { command: "npm test | tail", kind: "test", outcome: "failed", evidence: 10, files_changed_since: 0 },
    ];
  }));
});
afterAll(() => browser.close());

const inView = (page, selector) =>
  page.locator(selector).evaluate((node) => {
    const { x, y } = node.getBoundingClientRect();
    return node.contains(document.elementFromPoint(x + 20, y + 10));
  });

test.each([1280, 380])("At %i pixels a citation opens its evidence, through a filter that hid it", async (width) => {
  const { page, trouble } = await openPage(browser, file, { viewport: { width, height: 500 } });
  expect(await page.locator("#briefing a").allTextContents()).toEqual(["#1", "#12"]);
  await page.click("[data-filter=Edits]");
  await page.click("#briefing a >> text=#12");
  expect(await page.locator(".current .result pre").textContent()).toBe("# Read me");
  expect(await inView(page, ".current .result pre")).toBe(true);
  expect(await overflowOf(page)).toBe(0);
  expect(trouble).toEqual([]);
});

test("Checks and files are listed, and inherited evidence is named but not linked", async () => {
  const { page } = await openPage(browser, file);
  expect(await page.locator("#checks li").allTextContents()).toEqual([
    "passednpx tsc staleat least 2 files changed sinceparent1#7",
    "failednpm test | tail may be stalewhether the code changed since is not known#10",
  ]);
  expect(await page.locator("#checks a").allTextContents()).toEqual(["#10"]);
  await page.click("#files .path");
  expect(await page.locator(".current .number").allTextContents()).toEqual(["#1", "#3"]);
});

test("An edit is a diff with its unchanged lines as context, and a written file is all additions", async () => {
  const { page } = await openPage(browser, file);
  const lines = await page
    .locator(".diff > div")
    .evaluateAll((all) => all.map((n) => `${n.className} ${n.textContent}`));
  expect(lines).toEqual(["same  keep", "remove -old", "add +new", "add +more", "same  end", "add +one", "add +two"]);
  expect(await page.locator(".lines").allTextContents()).toEqual(["+2", "−1", "+2"]);
});

test("A call with no result says so", async () => {
  const { page } = await openPage(browser, (await viewOf([user("Publish it."), bash("npm publish")[0]])).file);
  expect(await page.locator(".row .badge").allTextContents()).toEqual(["no result recorded"]);
});

test("The timeline filters, searches and folds", async () => {
  const { page } = await openPage(browser, file);
  const filtered = {};
  for (const name of ["Prompts", "Conversation", "Edits", "Commands", "Errors", "All"]) {
    await page.click(`[data-filter=${name}]`);
    filtered[name] = (await numbers(page)).join("");
  }
  expect(filtered).toEqual({
    Prompts: "#1",
    Conversation: "#1#2",
    Edits: "#3#5",
    Commands: "#7#9",
    Errors: "#7#9",
    All: "#1#2#3#5#7#9#11",
  });
  await page.click("text=Fold all");
  expect(await page.locator(".row > [open]").count()).toBe(0);
  await page.click("text=Unfold all");
  expect(await page.locator(".row > [open]").count()).toBe(7);
  await page.fill("input", "needle (m");
  expect(await page.locator(".found mark").textContent()).toBe("Needle (m");
  expect(await numbers(page)).toEqual(["#7"]);
});

test("The theme follows the system, and the button overrides it for good", async () => {
  const dark = await launchBrowser({ dark: true });
  onTestFinished(() => dark.close());
  const { page } = await openPage(dark, file, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  expect(await background()).toBe("rgb(14, 17, 22)");
  await page.click("#theme");
  expect(await background()).toBe("rgb(245, 246, 248)");
  await page.reload();
  expect(await background()).toBe("rgb(245, 246, 248)");
});

test("Without JavaScript the briefing and the facts are still there", async () => {
  const { page } = await openPage(browser, file, { javaScriptEnabled: false });
  expect(await page.locator("#briefing h3, #files .path").allTextContents()).toEqual(["Goal", "src/send.ts"]);
});

const MARKUP = [
  "</script><script>alert(1)</script><!--<script>",
  '"><img src=pixel.png onerror=alert(2)></title></style>',
  "[link](javascript:alert(3)) ![image](pixel.png) <other.html> www.example.invalid",
  "<iframe src=other.html></iframe><meta http-equiv=refresh content=0>",
];

test.each([false, true])("Session text stays text, with the page's policy bypassed: %s", async (bypassCSP) => {
  const text = MARKUP.join("\n\n");
  const view = await viewOf(
    [user(text), assistant(text), edit(text, text, "x"), tool(text, { text }, text)],
    (packet) => {
      packet.briefing = { ...packet.briefing, content: text, model: text, fallback_reason: text };
      packet.warnings = [text];
      packet.source.agent = text;
      packet.facts.goal = { text, evidence: 1 };
      packet.facts.files = [{ path: text, status: "changed", evidence: 4 }];
    },
  );
  const { page, trouble } = await openPage(browser, view.file, { bypassCSP, hash: "#m6" });
  expect(await page.locator("body :is(img, iframe, meta, style, [onerror], a:not([href^='#']))").count()).toBe(0);
  expect(await page.locator("script").count()).toBe(1);
  for (const place of ["#briefing .prose", ".prompt .body", ".reply .body", ".current .result", "#files .path"]) {
    const shown = await page.locator(place).textContent();
    expect(MARKUP.filter((line) => !shown.includes(line))).toEqual([]);
  }
  for (const link of [".tab >> text=Outline", "#files .path"]) {
    await page.click(link);
    if (await page.getByText("Unfold all").isVisible()) await page.click("text=Unfold all");
    const shown = await page.locator(".request .typed").textContent();
    expect(MARKUP.filter((line) => !shown.includes(line))).toEqual([]);
    expect(await page.locator("body :is(img, iframe, meta, [onerror], a:not([href^='#']))").count()).toBe(0);
  }
  expect(trouble).toEqual([]);
});

test("The policy refuses to parse HTML, and to apply a style that is not the page's own", async () => {
  const { page } = await openPage(browser, file);
  await expect(page.evaluate(() => document.body.insertAdjacentHTML("beforeend", "<b>"))).rejects.toThrow(
    /TrustedHTML|Sink type mismatch/,
  );
  const display = await page.evaluate(() => {
    document.head.appendChild(document.createElement("style")).append("h1 { display: none }");
    return getComputedStyle(document.querySelector("h1")).display;
  });
  expect(display).toBe("block");
});

test("At 10,000 messages the document stays small, and every message can be reached", async () => {
  const session = Array.from({ length: 2500 }, (_, turn) => [
    user(`Turn ${turn}.`),
    assistant("Yes."),
    bash("ls", "a"),
  ]);
  const { page, trouble } = await openPage(browser, (await viewOf(session)).file, { hash: "#m5001" });
  expect(await page.locator(".current .body").textContent()).toBe("Turn 1250.");
  expect(await inView(page, ".current")).toBe(true);
  expect(await page.locator(".row").count()).toBe(80);
  await page.click(".more >> text=earlier");
  expect(await page.locator(".row").count()).toBe(160);
  await page.locator(".row").last().scrollIntoViewIfNeeded();
  await page.locator(".row").nth(239).waitFor();
  await page.click("button >> text=Latest");
  expect((await numbers(page)).at(-1)).toBe("#9999");
  await page.fill("input", "turn 777.");
  await page.locator("mark").waitFor();
  expect(await numbers(page)).toEqual(["#3109"]);
  expect(trouble).toEqual([]);
});

test("A message that was too long shows both ends and the command that opens it", async () => {
  const view = await viewOf([user("Read it."), bash("cat log", `start${"x ".repeat(100_000)}end`)]);
  const { page } = await openPage(browser, view.file, { hash: "#m3" });
  const [start, end] = await page.locator(".result pre").allTextContents();
  expect([start.slice(0, 5), end.slice(-3)]).toEqual(["start", "end"]);
  expect(await page.locator(".result .note").textContent()).toBe(
    `100,008 characters left out: handoff show ${view.packet_id} 3`,
  );
});

test("A patch is shown as a diff, under the name of its file", async () => {
  const input = "*** Begin Patch\n*** Update File: a.ts\n@@\n same\n-old\n+new\n*** End Patch";
  const { page } = await openPage(browser, (await viewOf([user("Fix it."), tool("apply_patch", { input })])).file);
  expect(await page.locator(".edit :is(.subject, .diff .remove, .diff .add)").allTextContents()).toEqual([
    "a.ts",
    "-old",
    "+new",
  ]);
});

const pageOf = async (items, options = {}, change = undefined) =>
  (await openPage(browser, (await viewOf([user("Fix it."), items], change)).file, options)).page;

test("An edit that never ran is marked, folded, and counts no lines", async () => {
  const page = await pageOf([edit("a.ts"), { ...edit("a.ts", "x", "y")[0], stopReason: "error" }]);
  await page.click("[data-filter=Edits]");
  expect(await page.locator(".row .badge").allTextContents()).toEqual(["never ran"]);
  expect(await page.locator(".lines").allTextContents()).toEqual(["+1", "−1"]);
  expect(await page.locator(".row > [open]").count()).toBe(1);
});

test("Errors lists a build that failed behind a pipe, though it passed later", async () => {
  const error = "src/a.ts(1,7): error TS2322: Type 'string' is not assignable to type 'number'.";
  const page = await pageOf([bash("npx tsc 2>&1 | tail -5", error), bash("cat old.log", error), bash("npx tsc")]);
  expect(await page.locator("#checks .badge").first().textContent()).toBe("passed");
  await page.click("[data-filter=Errors]");
  expect(await numbers(page)).toEqual(["#2"]);
  expect(await page.locator(".scope").textContent()).toContain("Where a pipe hid the exit code");
});

test("A patch names each of its files, and long context is folded so that the change is in view", async () => {
  const names = ["a.ts", "b.ts", "c.ts", "d.ts"];
  const input = `*** Begin Patch\n${names.map((name) => `*** Update File: ${name}\n@@\n-old\n+new\n`).join("")}*** End Patch`;
  const context = Array.from({ length: 100 }, (_, line) => `line ${line}\n`).join("");
  const page = await pageOf([tool("apply_patch", { input }), edit("e.ts", `${context}old`, `${context}new`)], {
    hash: "#m4",
  });
  expect(await page.locator(".edit .subject").allTextContents()).toEqual([names.join(", "), "e.ts"]);
  expect(await page.locator(".diff > .file").allTextContents()).toEqual(names.map((n) => `*** Update File: ${n}`));
  expect(await page.locator(".current .diff summary").textContent()).toBe("@@ 97 unchanged lines");
  expect(await inView(page, ".current .diff .add")).toBe(true);
});

test("A copied diff has its signs", async () => {
  const { page } = await openPage(browser, file, { permissions: ["clipboard-read"] });
  await page.locator(".diff").first().selectText();
  await page.keyboard.press("Control+C");
  expect((await page.evaluate(() => navigator.clipboard.readText())).trimEnd()).toBe(" keep\n-old\n+new\n+more\n end");
});

test.each([
  [{ current: true }, "1of 1 check failing"],
  [{ current: false }, "1check"],
  [{ current: undefined, files_changed_since: 2 }, "1check"],
  [{ outcome: "passed", current: true }, "1check passing"],
])("A failed run counts as failing unless it is stale: %j", async (freshness, figure) => {
  const page = await pageOf(bash("npm test", "Tests 1 failed", 1), {}, ({ facts }) => {
    Object.assign(facts.checks[0], freshness);
  });
  expect(await page.locator(".figure").first().textContent()).toBe(figure);
});

test("On a phone a file's name is whole, and so is an opened command", async () => {
  const path = "packages/coding-agent/src/modes/interactive/components/tool-execution.ts";
  const page = await pageOf([edit(path), bash("git log --oneline --graph --all")], {
    viewport: { width: 390, height: 700 },
    hash: "#m4",
  });
  const subject = page.locator(".edit .subject");
  expect(await subject.textContent()).toMatch(/\/tool-execution\.ts$/);
  expect(await subject.evaluate((node) => node.scrollWidth - node.clientWidth)).toBe(0);
  expect(await page.locator(".current pre").first().textContent()).toBe("$ git log --oneline --graph --all");
  expect(await overflowOf(page)).toBe(0);
});
