import { chmodSync, cpSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { marked } from "marked";
import { expect, test } from "vitest";
import { CLI, handoff, ROOT, run } from "../support/cli.ts";
import { git, repository, scratch } from "../support/scratch.ts";

const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);

function tokensOf(page, type) {
  const found = [];
  marked.walkTokens(
    marked.lexer(readFileSync(join(ROOT, page), "utf8")),
    (token) => token.type === type && found.push(token),
  );
  return found;
}

/** A block that starts with npm works on the checkout itself, and is what runs this test. */
const scriptOf = (page) =>
  tokensOf(page, "code")
    .filter(({ lang, text }) => lang === "sh" && !text.startsWith("npm "))
    .map(({ text }) => text)
    .join("\n");

test.each(PAGES.filter(scriptOf))("the commands in %s run as written", async (page) => {
  const cwd = repository();
  cpSync(join(ROOT, "fixtures"), join(cwd, "fixtures"), { recursive: true });
  git(cwd, "add", "-A");
  git(cwd, "commit", "-q", "-m", "Add fixtures");
  const home = scratch({ ".gitconfig": "[user]\nname = test\nemail = test@example.invalid\n" });
  chmodSync(CLI, 0o755);
  symlinkSync(CLI, join(home, "handoff"));
  const { code, stderr } = await run("bash", ["-exc", scriptOf(page)], {
    cwd,
    env: { HOME: home, PATH: `${home}:${process.env.PATH}` },
  });
  expect(code, stderr).toBe(0);
});

test.each(PAGES)("the links in %s lead to files and headings that exist", (page) => {
  const anchor = ({ text }) =>
    text
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
  const broken = [...tokensOf(page, "link"), ...tokensOf(page, "image")]
    .map(({ href }) => href)
    .filter((href) => !/^[a-z]+:/.test(href))
    .filter((href) => {
      const [path, heading] = href.split("#");
      const target = path ? join(dirname(page), path) : page;
      return !existsSync(join(ROOT, target)) || (heading && !tokensOf(target, "heading").map(anchor).includes(heading));
    });
  expect(broken).toEqual([]);
});

test("the README links to every page", () => {
  const linked = tokensOf("README.md", "link").map(({ href }) => href);
  expect(PAGES.slice(1).filter((page) => !linked.includes(page))).toEqual([]);
});

test("the README's briefing is the one that the demo gives", async () => {
  const { stdout } = await handoff(["export", join(ROOT, "fixtures", "demo-session.jsonl"), "--json"], {
    cwd: scratch(),
  });
  expect(tokensOf("README.md", "code").find(({ text }) => text.startsWith("## Goal")).text).toBe(
    JSON.parse(stdout).briefing.content,
  );
});
