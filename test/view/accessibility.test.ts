import axe from "axe-core";
import { expect, onTestFinished, test } from "vitest";
import { assistant, bash, edit, tool, user, write } from "../support/pi-session.ts";
import { launchBrowser } from "./browser.ts";
import { openPage, viewOf } from "./pages.ts";

const LONG = "a line of a needle's log\n".repeat(70);
const SESSION = [
  user("Add retries to the sender, with a limit."),
  assistant("## Plan\n\n| File | Why |\n| --- | --- |\n| `send.ts` | the needle |\n\n- **One** step\n\n> Quoted"),
  edit("src/send.ts", `${"same\n".repeat(12)}const needle = 1;`, `${"same\n".repeat(12)}const needle = 3;`),
  write("src/log.txt", LONG),
  tool("read", { path: "log" }, LONG),
  bash("git commit -am 'Add retries'", "[main 1a2b3c4] Add retries\n 2 files changed"),
  assistant("Done. Shall I test it?"),
  user("yes"),
  bash("rm old.ts"),
  bash("npm test", "needle\nTests 1 failed", 1),
  { ...edit("src/send.ts")[0], stopReason: "error" },
  user("Why did that fail, do you think?"),
];
/** Every rule that axe runs unasked, and the one of WCAG 2.2 that it does not. */
const OPTIONS = { rules: { "target-size": { enabled: true } }, resultTypes: ["violations"] };

test.each(["light", "dark"])("axe finds nothing in the %s page, in any view, opened or searched", async (theme) => {
  const { file } = await viewOf(SESSION);
  const browser = await launchBrowser({ dark: theme === "dark" });
  onTestFinished(() => browser.close());
  const found: string[] = [];
  for (const width of [1280, 390]) {
    const { page } = await openPage(browser, file, { colorScheme: theme, viewport: { width, height: 800 } });
    await page.evaluate(axe.source);
    const check = async (state: string, within = "html") => {
      const { violations } = await page.evaluate(([part, options]) => window.axe.run(part, options), [within, OPTIONS]);
      for (const { id, nodes } of violations)
        found.push(...nodes.map((node) => `${width} ${state}: ${id} ${node.html} ${node.failureSummary}`));
    };
    expect(await page.locator("#theme").textContent()).toBe(theme === "dark" ? "Light" : "Dark");
    await check("cold");
    for (const view of ["Outline", "Changes", "Timeline"]) {
      await page.click(`.tab >> text=${view}`);
      if (await page.getByText("Fold all", { exact: true }).isVisible()) await page.click("text=Fold all");
      await page.click("text=Unfold all");
      await expect.poll(() => page.locator(".row:not(:has(.body))").count()).toBe(0);
      await check(view, "#session");
    }
    await page.fill("input", "needle");
    await page.press("input", "Enter");
    await page.locator("mark.active").waitFor();
    await check("searched");
  }
  expect(found).toEqual([]);
});
