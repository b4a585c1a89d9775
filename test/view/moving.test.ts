import { afterAll, beforeAll, expect, test } from "vitest";
import { assistant, bash, tool, user } from "../support/pi-session.ts";
import { launchBrowser } from "./browser.ts";
import { isSeen, openPage, viewOf } from "./pages.ts";

const FILLER = "filler\n".repeat(300);
const COMMAND = "cat > a.yml <<'EOF'\nname: a\nEOF";
const SESSION = [
  user("Add retries to the sender, with a limit."),
  Array.from({ length: 60 }, (_, run) => bash(`echo run ${run}`, "ok")),
  bash("cat log", `${FILLER}needle one\n${FILLER}needle two`),
  assistant("Call `send()` **twice** for a needle."),
  user("Now describe the retries in the manual."),
  tool("bash", { command: COMMAND, timeout: 5 }),
];

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let view: Awaited<ReturnType<typeof viewOf>>;
let briefing: string;
beforeAll(async () => {
  browser = await launchBrowser();
  view = await viewOf(SESSION, (packet) => {
    briefing = packet.briefing.content;
  });
});
afterAll(() => browser.close());

const statusOf = (page) => page.getByRole("status").textContent();
const atWidth = (width) => openPage(browser, view.file, { viewport: { width, height: 700 } });
async function search(page, text) {
  await page.fill("input", text);
  await page.locator("[role=status]", { hasText: "match" }).waitFor();
}

test.each([1280, 390])("At %i pixels Back returns to the same place, filter, search and focus", async (width) => {
  const { page, trouble } = await atWidth(width);
  await page.click("[data-filter=Commands]");
  await search(page, "echo");
  await page.locator(".row").nth(40).scrollIntoViewIfNeeded();
  await page.locator('#briefing a[href="#/m1"]').first().focus();
  const place = () =>
    page.evaluate(() => [
      ...["html", ".overview", ".scroller"].map((pane) => document.querySelector(pane).scrollTop),
      document.querySelector("[aria-pressed=true]").textContent,
      document.querySelector("input").value,
      document.querySelectorAll(".row").length,
      document.activeElement.outerHTML,
    ]);
  const before = await place();
  await page.keyboard.press("Enter");
  expect(await isSeen(page.locator(".current.prompt .typed"))).toBe(true);
  await page.goBack();
  await expect.poll(place).toEqual(before);
  await page.goForward();
  await page.locator(".current.prompt").waitFor();
  await page.keyboard.press("Escape");
  await expect.poll(place).toEqual(before);
  expect(trouble).toEqual([]);
});

test.each([1280, 390])("At %i pixels each match is counted, marked and brought into view", async (width) => {
  const { page } = await atWidth(width);
  await search(page, "needle");
  expect(await statusOf(page)).toBe("3 matches in 2 rows");
  expect(await page.locator(".chip .tally").allTextContents()).toEqual(["2", "0", "1", "0", "1", "0"]);
  expect(await page.getByText("Unfold all").count()).toBe(1);
  await page.click(".command .subject");
  const active = async () => [
    await page.locator(".active").getAttribute("data-hit"),
    await isSeen(page.locator(".active")),
  ];
  expect(await active()).toEqual(["0", true]);
  await page.press("input", "Enter");
  expect([await statusOf(page), await active()]).toEqual(["2 of 3 matches in 2 rows", ["1", true]]);
  await page.getByLabel("Next match").click();
  expect(await page.locator(".reply .active").count()).toBe(1);
  await page.press("input", "Shift+Enter");
  expect(await active()).toEqual(["1", true]);
  await page.fill("input", "");
  await expect.poll(() => statusOf(page)).toBe("65 rows");
  expect(await isSeen(page.locator(".subject", { hasText: "cat log" }))).toBe(true);
});

test("The keyboard reaches the session and the search, which finds words across inline code", async () => {
  const { page } = await atWidth(1280);
  await page.keyboard.press("Tab");
  expect(await isSeen(page.getByText("Skip to the session"))).toBe(true);
  await page.keyboard.press("Enter");
  expect(await page.evaluate(() => document.activeElement.id)).toBe("session");
  await page.keyboard.type("/call send() twice\n");
  expect((await page.locator(".active").allTextContents()).join("")).toBe("Call send() twice");
});

test("Copy gives the briefing as Markdown with the packet's id, and a command bare", async () => {
  const { page } = await openPage(browser, view.file, {
    permissions: ["clipboard-read", "clipboard-write"],
    hash: "#m126",
  });
  const copy = async (place) => {
    await page.click(`${place} [data-copy]`);
    await page.locator(place).getByText("Copied", { exact: true }).waitFor();
    return page.evaluate(() => navigator.clipboard.readText());
  };
  expect(await copy("#briefing")).toBe(`# Handoff packet ${view.packet_id}\n\n${briefing}`);
  expect(await copy(".current")).toBe(COMMAND);
});

test("A time has its date and the reader's zone", async () => {
  const { page } = await openPage(browser, view.file, { timezoneId: "Asia/Tokyo" });
  expect(await page.locator("time").first().textContent()).toBe("Jun 1, 18:00 GMT+9");
});
