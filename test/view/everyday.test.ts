import { afterAll, beforeAll, expect, test } from "vitest";
import { assistant, bash, user } from "../support/pi-session.ts";
import { launchBrowser } from "./browser.ts";
import { isSeen, numbers, openPage, viewOf } from "./pages.ts";

const RUNS = 100;
const HEBREW = "תקן את send.ts בבקשה";
const SESSION = [
  user("Wrap `send()` in a <Retry> element, with a limit."),
  assistant(`## The plan\n\nCall \`send()\` **twice**.${" More words.".repeat(400)}`),
  Array.from({ length: RUNS }, (_, run) => bash(`echo run ${run}`, "line\n".repeat(40))),
  assistant("Done."),
  user(HEBREW),
  assistant(HEBREW),
];

let browser: Awaited<ReturnType<typeof launchBrowser>>;
let file: string;
beforeAll(async () => {
  browser = await launchBrowser({ dark: true });
  ({ file } = await viewOf(SESSION));
});
afterAll(() => browser.close());

const statusOf = (page) => page.getByRole("status").textContent();

test("The briefing shows a tag as the user typed it", async () => {
  const { page } = await openPage(browser, file);
  expect(await page.locator("#briefing").textContent()).toContain("in a <Retry> element");
});

test("Search finds the words of a folded reply, and of a prompt as the briefing shows it", async () => {
  const { page } = await openPage(browser, file);
  expect(await page.locator(".reply .subject").first().textContent()).toMatch(/^The plan: Call send\(\) twice\. More/);
  for (const typed of ["Call send() twice", "Wrap send() in", "Wrap `send()` in"]) {
    await page.fill("input", typed);
    await page.press("input", "Enter");
    expect(await statusOf(page)).toBe("1 of 1 match in 1 row");
  }
});

test("A reload keeps the filter and the search, also of an earlier place", async () => {
  const { page, trouble } = await openPage(browser, file);
  const choice = async () => [await page.inputValue("input"), await statusOf(page)];
  await page.click("[data-filter=Commands]");
  await page.fill("input", "run 7");
  await expect.poll(choice).toEqual(["run 7", "11 matches in 11 rows"]);
  await page.reload();
  expect(await page.locator("[aria-pressed=true]").textContent()).toBe("Commands11");
  await page.locator('#briefing a[href="#/m1"]').first().click();
  await page.reload();
  expect(await isSeen(page.locator(".current.prompt .typed"))).toBe(true);
  await page.evaluate(() => history.back());
  await expect.poll(choice).toEqual(["run 7", "11 matches in 11 rows"]);
  expect(trouble).toEqual([]);
});

test("Where the clipboard is refused, the text is offered selected, and Esc only closes it", async () => {
  const { page } = await openPage(browser, file);
  await page.evaluate(() => {
    navigator.clipboard.writeText = () => Promise.reject(new DOMException("Denied", "NotAllowedError"));
  });
  await page.click('.row > a[href="#/m3"]');
  await page.click(".current [data-copy]");
  const selected = await page
    .getByLabel("Text to copy")
    .evaluate(
      (field) => field === document.activeElement && field.value.slice(field.selectionStart, field.selectionEnd),
    );
  expect(selected).toBe("echo run 0");
  await page.keyboard.press("Escape");
  await page.locator("dialog").waitFor({ state: "detached" });
  expect(await page.evaluate(() => [location.hash, document.activeElement.textContent])).toEqual(["#/m3", "Copy"]);
});

test("Words that run from right to left keep their order around a Latin name", async () => {
  const { page } = await openPage(browser, file, { hash: "#m204" });
  for (const place of ["h1 bdi >> nth=0", "#stopped dd p >> nth=0", ".current .typed"]) {
    const [first, last] = await page.locator(place).evaluate(({ firstChild: text }) =>
      [0, text.length - 1].map((at) => {
        const letter = new Range();
        letter.setStart(text, at);
        letter.setEnd(text, at + 1);
        return letter.getBoundingClientRect().x;
      }),
    );
    expect(first, place).toBeGreaterThan(last);
  }
});

test("Printing draws every row, and then puts the screen back", async () => {
  const { page } = await openPage(browser, file, { hash: "#m201" });
  const place = async () => [await numbers(page), await page.locator(".scroller").evaluate((pane) => pane.scrollTop)];
  const before = await place();
  await page.evaluate(() => dispatchEvent(new Event("beforeprint")));
  expect((await numbers(page)).length).toBe(RUNS + 5);
  expect(await page.locator(".command > [open]").count()).toBe(1);
  await page.evaluate(() => dispatchEvent(new Event("afterprint")));
  expect(await place()).toEqual(before);
});

// Firefox cannot be made to show its print styles over WebDriver BiDi.
test.skipIf(process.env.PAGE_BROWSER === "firefox")("A printout is dark on white, and cuts no box", async () => {
  const { page } = await openPage(browser, file, { hash: "#m3" });
  await page.click("#theme");
  await page.emulateMedia({ media: "print" });
  expect(await page.evaluate(() => getComputedStyle(document.body).color)).toBe("rgb(27, 32, 40)");
  expect(await page.locator(".current [data-scrolls]").evaluate((box) => box.scrollHeight - box.clientHeight)).toBe(0);
  expect(await page.locator(".control:not(.more):visible").count()).toBe(0);
});
