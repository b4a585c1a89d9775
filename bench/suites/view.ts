import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import type { Page } from "playwright-core";
import { assistant, bash, edit, jsonl, piRecords, user } from "../../test/support/pi-session.ts";
import { launchBrowser } from "../../test/view/browser.ts";
import { CLI, compare, emptyNode, node, ROOT, type Suite, scratchFolder } from "../harness.ts";

const JOBS: Record<string, (page: Page) => Promise<void>> = {
  async "finds a phrase"(page) {
    await page.fill("input", "case 5 in");
    await page.press("input", "Enter");
    await page.locator("mark.active").first().waitFor();
  },
  async "lists the edits"(page) {
    await page.click(".tab >> text=Timeline");
    await page.click("[data-filter=Edits]");
  },
};

const suite: Suite = async function* () {
  const code = readFileSync(join(ROOT, "scripts/build.mjs"), "utf8");
  const turn = (number: number): unknown[] => [
    user(`Fix case ${number}.`),
    assistant(`Looking at **case ${number}** in \`build.mjs\`.`),
    bash("cat build.mjs", code),
    edit("build.mjs", code.slice(0, 400), code.slice(100, 500)),
    bash("npm test", "Tests 3 passed"),
  ];
  const pages: string[] = [];
  for (const messages of [48, 10_000]) {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "s.jsonl"), jsonl(piRecords(Array.from({ length: messages / 8 }, (_, at) => turn(at)))));
    node([CLI, "export", "s.jsonl"], { cwd });
    const view = (): string => node([CLI, "view"], { cwd }).trim();
    pages.push(pathToFileURL(view()).href);
    yield await compare(`view, ${messages} messages / node -e 0`, { ours: view, baseline: emptyNode }, { runs: 7 });
  }

  const [small = "", large = ""] = pages;
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const load = (url: string) => () => page.goto(url);
    const name = "the page opens in Chromium, 10,000 messages / 48";
    yield await compare(name, { ours: load(large), baseline: load(small) }, { runs: 5 });
    for (const [job, act] of Object.entries(JOBS)) {
      const after = (url: string) => async () => {
        await page.goto(url);
        await act(page);
      };
      yield await compare(
        `it opens and ${job}, 10,000 messages / 48`,
        { ours: after(large), baseline: after(small) },
        { runs: 5 },
      );
    }
  } finally {
    await browser.close();
  }
};

export default suite;
