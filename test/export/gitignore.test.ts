import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff } from "../support/cli.ts";
import { piRecords, sessionFile, user } from "../support/pi-session.ts";
import { repository, writeFiles } from "../support/scratch.ts";

async function exportWith(files, ...flags) {
  const cwd = repository();
  writeFiles(cwd, files);
  const result = await handoff(["export", sessionFile(piRecords([user("Go")])), ...flags], { cwd });
  const file = join(cwd, ".gitignore");
  return { ...result, cwd, rules: existsSync(file) ? readFileSync(file, "utf8") : null };
}

test.each([
  ["dist\n", "dist\n.handoffs/\n"],
  ["dist", "dist\n.handoffs/\n"],
  ["\ufeffdist\r\n# é", "\ufeffdist\r\n# é\r\n.handoffs/\r\n"],
  ["", ".handoffs/\n"],
  ["\ufeff/.handoffs\r\n", "\ufeff/.handoffs\r\n"],
  [".*\n", ".*\n"],
  [".handoffs/*\n", ".handoffs/*\n"],
])("the rules %j become %j", async (before, after) => {
  expect((await exportWith({ ".gitignore": before })).rules).toBe(after);
});

test("a rule in .git/info/exclude is enough", async () => {
  expect((await exportWith({ ".gitignore": "dist\n", ".git/info/exclude": ".handoffs/\n" })).rules).toBe("dist\n");
});

test("only --add-gitignore=true creates the file, and false leaves one alone", async () => {
  expect(await exportWith({})).toMatchObject({ code: 0, rules: null });
  expect(await exportWith({}, "--add-gitignore=true")).toMatchObject({ code: 0, rules: ".handoffs/\n" });
  expect(await exportWith({ ".gitignore": "dist\n" }, "--add-gitignore=false")).toMatchObject({
    code: 0,
    rules: "dist\n",
  });
});

test("ask fails with no terminal, before anything is written", async () => {
  const { code, stderr, rules, cwd } = await exportWith({}, "--add-gitignore", "ask");
  expect([code, rules, existsSync(join(cwd, ".handoffs"))]).toEqual([1, null, false]);
  expect(stderr).toContain("needs a terminal");
});
