import { describe, expect, test } from "vitest";
import { checksToRerun } from "../../../shared/evidence/checks/standing.ts";
import { checkStatements, fileCaveats, gitStatements } from "../../../shared/evidence/statements.ts";
import { bash, edit, tool, write } from "../../support/pi-session.ts";
import { project, recordSession, TEST } from "../../support/real-session.ts";
import { factsOf, statesOf } from "../../support/work-facts.ts";

const PASS = "Tests  4 passed (4)";
const FAIL = "FAIL a.test.ts\nTests  1 failed | 3 passed (4)";
const passes = (command = "npx vitest run") => bash(command, PASS);
const fails = (command = "npx vitest run") => bash(command, FAIL, 1);
const texts = (statements) => statements.map(({ text }) => text);
const standing = ({ checks }) =>
  checks.map(({ outcome, current, since }) => `${outcome} ${current} ${since?.cause ?? ""}`.trim());

describe("from the log", () => {
  test.each([
    "git status && git diff --stat",
    "cat a.ts | grep -c x | sort | uniq -c",
    "sed -n 1,20p a.ts; find . -name '*.ts' -exec wc -l {} +",
    "ls $(git rev-parse --show-toplevel)",
    "git log > /tmp/log.txt",
    "gh pr view 3 && curl -s https://example.invalid",
    "npx tsc --noEmit && cargo clippy",
    "rm -rf dist coverage.out",
    "git checkout -b topic",
    "Get-Content a.ts | Select-Object -First 5",
  ])("a pass is current after %s", async (command) => {
    const facts = await factsOf([write("a.ts"), passes(), bash(command)]);
    expect([facts.checks[0].current, facts.opaque]).toEqual([true, []]);
  });

  test.each([
    ["python3 tools/rewrite.py"],
    ["npx prettier --write ."],
    ["npx eslint --fix ."],
    ["cargo fmt"],
    ["make lint"],
    ["npm run check", "\n> app@1.0.0 check\n> biome check --write .\n"],
    ["npx vitest run -u other.test.ts"],
    ["git merge other"],
    ["git pull"],
    ["git checkout other -- b.ts"],
    ["git stash pop"],
    ["git commit -am Work", "Formatting 3 files\n[main 1234567] Work\n 3 files changed"],
    ["sed -i s/a/b/ src/*.ts"],
    ['for f in $(ls); do echo >> "$f"; done'],
    ["echo $(node generate.js)"],
    ["ls | xargs rm"],
    ["awk '{ print > \"b.ts\" }' a.ts"],
    ["script/test"],
    ["tidy() { rm b.ts; }; tidy"],
    ["Get-ChildItem *.cs | ForEach-Object { (Get-Content $_) -replace 'a','b' | Set-Content $_ }"],
  ])("nobody can tell after %s, and the list of files says so", async (command, output) => {
    const facts = await factsOf([write("a.ts"), passes(), bash(command, output)]);
    expect(facts.checks[0]).toMatchObject({ current: null, since: { cause: "opaque", evidence: 7 } });
    expect(texts(fileCaveats(facts))).toEqual([expect.stringContaining("may be incomplete")]);
  });

  test("a script whose printed text only checks leaves a pass current", async () => {
    const lint = bash("npm run lint", "\n> app@1.0.0 lint\n> eslint . && tsc --noEmit\n");
    expect((await factsOf([passes(), lint])).checks[0].current).toBe(true);
  });

  test("a tool that we do not know, and an edit with no result, are opaque", async () => {
    expect(standing(await factsOf([passes(), tool("refactor", { symbol: "a" })]))).toEqual(["passed null opaque"]);
    const cut = await factsOf([passes(), edit("a.ts")[0]]);
    expect([standing(cut), cut.files]).toEqual([["passed null opaque"], []]);
  });

  test("an edit makes a pass stale, and the sentence names the file", async () => {
    const facts = await factsOf([passes(), edit("README.md")]);
    expect(texts(checkStatements(facts))).toEqual([
      "`npx vitest run` (tests): passed, `Tests 4 passed (4)` [#3]; at least 1 file changed since (`README.md`).",
    ]);
  });

  test("a loop over a pattern comes before the check that follows it in the line", async () => {
    const line = passes("for f in *.ts; do echo >> $f; done; npx vitest run");
    expect(standing(await factsOf([write("a.ts"), write("b.ts"), write("c.ts"), line]))).toEqual(["passed true"]);
  });

  test("a file that PowerShell may have moved is no longer listed", async () => {
    const facts = await factsOf([
      write("a.cs"),
      write("b.cs"),
      bash("if (Test-Path a.cs) { Move-Item a.cs old/a.cs }"),
    ]);
    expect(statesOf(facts)).toEqual({ "b.cs": "changed" });
  });

  test("no recognised check is not called no check", async () => {
    const facts = await factsOf([write("a.lua"), bash("./verify-all")]);
    expect(texts(checkStatements(facts))).toEqual([
      "No test run, lint, type check or build was recognised in this session.",
    ]);
  });
});

describe("which run stands", () => {
  test.each([
    [
      "dotnet test",
      "dotnet test -c Release -m:1",
      "Failed!  - Failed: 1, Passed: 3, Total: 4",
      "Passed!  - Failed: 0, Passed: 4, Skipped: 0, Total: 4",
    ],
    ["npm run lint:fix", "npm run lint", "1 problem (1 error, 0 warnings)", ""],
    ["npm test", "cd web && npm test", "Error: no config found", PASS],
    ["npm test", "TZ=UTC npm test", FAIL, PASS],
  ])("after %s failed and %s passed, both are shown and no rerun is ordered", async (first, second, failure, pass) => {
    const facts = await factsOf([bash(first, failure, 1), bash(second, pass)]);
    expect(facts.checks.map(({ outcome, followed_by }) => [outcome, followed_by?.evidence])).toEqual([
      ["failed", 5],
      ["passed", undefined],
    ]);
    expect([facts.errors, checksToRerun(facts)]).toEqual([[], []]);
  });

  test("a failed try with a variable set leaves the plain command as the check", async () => {
    const facts = await factsOf([fails("npm test"), fails("TZ=UTC npm test")]);
    expect(checksToRerun(facts).map(({ command }) => command)).toEqual(["npm test"]);
    expect(facts.errors.map(({ command }) => command)).toEqual(["npm test"]);
  });

  test("a run that tells nothing does not hide the failure before it", async () => {
    const facts = await factsOf([fails("npm test"), bash("npm test > /dev/null 2>&1; echo done", "done")]);
    expect(facts.checks.map(({ outcome }) => outcome)).toEqual(["failed", "unknown"]);
  });
});

describe("in a real repository", () => {
  const GOOD = { write: "a.js", text: "exports.a = 1; // kept\n" };
  const BAD = { write: "a.js", text: "exports.a = 2;\n" };

  test.each([
    [[GOOD, TEST, "git status", "git commit -am Work"], ["passed true"], ["passed true"]],
    [[GOOD, TEST, "bash tools/report.sh"], ["passed null opaque"], ["passed true"]],
    [[GOOD, TEST, "bash tools/rewrite.sh"], ["passed null opaque"], ["passed false changes"]],
    [[TEST, "git merge other"], ["passed null opaque"], ["passed false changes"]],
    [[GOOD, TEST, { byHand: "echo >> b.js" }], ["passed true"], ["passed false changes"]],
    [[GOOD, TEST, { byHand: "git rm -q b.js && git commit -qm Gone" }], ["passed true"], ["passed null touched"]],
    [["bash tools/create.sh", TEST, "sh -c 'ls lib/m* | xargs rm'"], ["passed null opaque"], ["passed null touched"]],
    [[GOOD, `${TEST} && bash tools/rewrite.sh`], ["passed null opaque"], ["passed null touched"]],
    [
      [BAD, TEST, "git stash", TEST, "git stash pop"],
      ["failed true", "passed false stash"],
      ["failed null touched", "passed false stash"],
    ],
    [[BAD, TEST, "git stash", TEST], ["passed true"], ["passed true"]],
    [
      ["git switch -c topic", BAD, "git commit -am Bad", TEST, "git checkout main", TEST, "git checkout -"],
      ["failed true", "passed false branch"],
      ["failed null touched", "passed false branch"],
    ],
  ])("after %j", async (steps, fromLog, inWorkspace) => {
    const session = await recordSession(project(), steps);
    expect(standing((await session.fromLog()).facts)).toEqual(fromLog);
    expect(standing((await session.inWorkspace()).facts)).toEqual(inWorkspace);
  });

  test("our own line in .gitignore and an earlier packet leave a pass current", async () => {
    const session = await recordSession(project({ ".gitignore": "dist\n" }), [GOOD, TEST]);
    await session.inWorkspace();
    expect(standing((await session.inWorkspace()).facts)).toEqual(["passed true"]);
  });

  test.each([
    [[BAD, "git stash"], /stash/],
    [[BAD, "git commit -am Bad", "git reset --hard HEAD~1"], /^(?!.*commit seen)/],
    [["git switch -c topic", BAD, "git commit -am Bad", "git switch main"], /1 commit seen, `\w+` on `topic`/],
  ])("after %j the change does not stand", async (steps, said) => {
    const session = await recordSession(project(), steps);
    for (const { facts } of [await session.fromLog(), await session.inWorkspace()]) {
      expect(facts.files).toEqual([]);
      expect(texts(gitStatements(facts)).join(" ")).toMatch(said);
    }
  });

  test("the workspace drops a change that a script undid, and adds one that a script committed", async () => {
    const root = project({ "tools/undo.sh": "git checkout -q a.js\n" });
    const session = await recordSession(root, [
      BAD,
      "bash tools/undo.sh",
      "sleep 1",
      "bash tools/rewrite.sh",
      "bash tools/save.sh",
    ]);
    const { facts } = await session.inWorkspace();
    expect(facts.files).toMatchObject([{ path: "b.js", evidence: null }]);
    expect(facts.commits).toMatchObject([{ subject: expect.stringMatching(/^Saved/), evidence: 11 }]);
  });
});
