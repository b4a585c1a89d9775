import { expect, test } from "vitest";
import { bash } from "../../support/pi-session.ts";
import { git, repository, scratch } from "../../support/scratch.ts";
import { factsOf, ran, statesOf } from "../../support/work-facts.ts";

const FILES = {
  "a.ts": "a\n",
  "b.ts": "b\n",
  "src/é c.ts": "c\n",
  "run.sh": "mv src lib; rm b.ts; echo n > made.ts\n",
};
const CHANGE = "perl -pi -e s/a/z/ a.ts";

/** Runs the lines in a real repository that has a remote. The session is exported elsewhere. */
async function session(...commands) {
  const folder = repository(FILES);
  const remote = scratch();
  git(remote, "init", "-q", "--bare");
  git(folder, "remote", "add", "origin", remote);
  return { folder, facts: await factsOf(commands.map((command) => ran(folder, command))) };
}

test("commits, pushes, tags and the branch come from git's own output", async () => {
  const { folder, facts } = await session(
    `git checkout -b work && ${CHANGE} && git commit -am "Change a"`,
    "git tag v1 && git tag v2 && git push -u origin work v1",
    "echo x > x.ts && git add . && git commit -qm \"$(cat <<'EOF'\nAdd x\n\nBecause.\nEOF\n)\"",
    "git push --dry-run; git commit -m Nothing; echo y > y.ts",
  );
  const sha = git(folder, "rev-parse", "--short", "HEAD~1");
  expect(facts).toMatchObject({
    commits: [
      { sha, subject: "Change a", branch: "work", pushed: true, evidence: 3, files_changed_since: 2 },
      { sha: null, subject: "Add x", branch: "work", evidence: 7, files_changed_since: 1 },
    ],
    pushes: [{ remote: "origin", ref: "work", evidence: 5 }],
    branch: { name: "work" },
  });
  expect(facts.commits[1].pushed).toBeUndefined();
  expect(facts.tags).toEqual([
    { name: "v1", pushed: true, evidence: 5 },
    { name: "v2", evidence: 5 },
  ]);
});

test("an amended or reset commit is not listed, and neither is one that git only showed", async () => {
  const { facts } = await session(
    `${CHANGE} && git commit -am First`,
    "git commit --amend -m Better",
    "echo x > x.ts && git add . && git commit -m Wrong",
    "git reset --hard HEAD~1 && git log --summary",
  );
  expect(facts.commits.map(({ subject }) => subject)).toEqual(["Better"]);
  expect(statesOf(facts)).toEqual({ "a.ts": "changed" });
});

test("a push that failed pushed nothing", async () => {
  const { facts } = await session(`${CHANGE} && git commit -am First`, "git push nowhere main 2>&1 | tail -5");
  expect([facts.pushes, facts.commits[0].pushed]).toEqual([[], undefined]);
});

test("a detached HEAD is on no branch", async () => {
  expect((await session("git switch -c work", "git checkout --detach")).facts.branch).toBeNull();
});

test.each([
  [
    ["sh run.sh", "git add -A && git commit -m Run"],
    { "b.ts": "deleted", "made.ts": "changed", "src/é c.ts": "-> lib/é c.ts", "lib/é c.ts": "changed" },
  ],
  [["git status", "sh run.sh", "git status -s"], { "b.ts": "deleted", "src/é c.ts": "deleted" }],
  [["sh run.sh", "git status"], {}],
  [[CHANGE, "git rm --cached a.ts -f && git commit -m Untrack"], { "a.ts": "changed" }],
  [[CHANGE, "rm b.ts", "echo x > x.ts", "git checkout -- ."], { "x.ts": "changed" }],
  [[CHANGE, "git add a.ts", "rm a.ts", "git restore a.ts"], { "a.ts": "changed" }],
  [[CHANGE, "git restore --staged a.ts"], { "a.ts": "changed" }],
  [[CHANGE, "git commit -am A", "rm a.ts b.ts", "git reset --hard"], { "a.ts": "changed" }],
  [[CHANGE, "echo x > x.ts", "git stash -u"], {}],
  [[CHANGE, "git stash", "git stash pop"], { "a.ts": "changed" }],
  [["echo x > x.ts", "git clean -fd"], { "x.ts": "deleted" }],
])("the files follow git: %j", async (commands, expected) => {
  expect(statesOf((await session(...commands)).facts)).toEqual(expected);
});

test("a commit's paths are read from the repository's root, above the session's folder", async () => {
  const output = "[main 1a2b3c4] Add\n 1 file changed\n create mode 100644 app/made.ts";
  expect(statesOf(await factsOf([bash("git commit -m Add", output)]))).toEqual({ "made.ts": "changed" });
});

test("a commit in a throwaway repository is not the session's work", async () => {
  const facts = await factsOf([bash("cd /tmp/try && git commit -m Try", "[other 1a2b3c4] Try")]);
  expect([facts.commits, facts.branch]).toEqual([[], null]);
});

test("a pull request and a published package are named", async () => {
  const calls = [
    bash("gh pr create --fill", "https://example.com/o/r/pull/7"),
    bash("npm publish --dry-run", "+ app@0.9.0"),
    bash("npm publish", "+ app@1.0.0"),
  ];
  expect((await factsOf(calls)).published).toEqual([
    { kind: "pull request", name: "https://example.com/o/r/pull/7", evidence: 3 },
    { kind: "package", name: "app@1.0.0", evidence: 7 },
  ]);
});

const DIVERGED = `git checkout -q -b side && echo s > s.ts && git add . && git commit -m Side && git checkout -q - && ${CHANGE} && git commit -am Main`;

test("a merge commit is counted, and a fast-forward is not", async () => {
  const subjects = async (...lines) => (await session(DIVERGED, ...lines)).facts.commits.map(({ subject }) => subject);
  expect(await subjects("git merge --no-edit side")).toEqual(["Side", "Main", "Merge …"]);
  expect(await subjects("git merge -m Join side", "git checkout side && git merge -")).toEqual([
    "Side",
    "Main",
    "Join",
  ]);
  expect(await subjects("git merge --no-edit side", "git reset --hard HEAD~1")).toEqual(["Side", "Main"]);
  const { folder, facts } = await session(DIVERGED, "git merge --no-edit side", "git log --oneline -3");
  const sha = git(folder, "rev-parse", "--short", "HEAD");
  expect(facts.commits.at(-1)).toMatchObject({ sha, subject: "Merge branch 'side'" });
});

test("what was changed to resolve a rebase's conflict is not changed after its commit", async () => {
  const { facts } = await session(
    "git branch base && echo one > a.ts && git commit -am One",
    "git checkout -q -b work base && echo two > a.ts && git commit -am Two",
    "git rebase -",
    "echo both > a.ts",
    "git add -A && GIT_EDITOR=true git rebase --continue",
  );
  expect(facts.commits.at(-1)).toMatchObject({ subject: "Two", files_changed_since: 0 });
});

test("a conflict and a rebase are seen in git's other languages", async () => {
  const commit = bash("git commit -m A", "[work 1a2b3c4] A");
  const stopped = await factsOf([bash("git merge main", "KONFLIKT (Inhalt): Merge-Konflikt in a.ts", 1)]);
  expect(stopped.in_progress).toMatchObject({ operation: "merge" });
  const rebased = await factsOf([commit, bash("git rebase main", "成功变基并更新 refs/heads/work。")]);
  expect(rebased.commits).toMatchObject([{ sha: null, subject: "A" }]);
});

test.each([
  "The following paths are ignored by one of your .gitignore files:\ntasks",
  "Schwerwiegend: Pfadspezifikation",
])("a commit is not blamed for the failure of the add before it: %s", async (output) => {
  const { errors } = await factsOf([bash("git add tasks && git commit -m A", output, 1)]);
  expect(errors.map(({ command }) => command)).toEqual(["git add tasks && git commit -m A"]);
});
