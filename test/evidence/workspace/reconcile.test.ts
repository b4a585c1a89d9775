import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { appendFileSync, chmodSync, rmSync, symlinkSync, truncateSync, utimesSync } from "node:fs";
import { delimiter, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test, vi } from "vitest";
import { readGitState } from "../../../shared/evidence/workspace/git-state.ts";
import { MAX_HASHED_FILE_BYTES } from "../../../shared/evidence/workspace/inspect-file.ts";
import { handoff } from "../../support/cli.ts";
import { bash, edit, exported, piRecords, readPacket, sessionFile, user, write } from "../../support/pi-session.ts";
import { git, repository, scratch, writeFiles } from "../../support/scratch.ts";
import { factsOf, ran } from "../../support/work-facts.ts";

const sha256 = (text) => createHash("sha256").update(text).digest("hex");
const inOwn = (workspace, calls, folder = ".") => factsOf(calls, { workspace, cwd: join(workspace, folder) });

test("the disk has the last word, and git adds what no call shows", async () => {
  const root = repository({ ".gitignore": "dist\n", "a.ts": "a", "back.ts": "b", "script.ts": "s", "before.ts": "x" });
  writeFiles(root, { "a.ts": "new", "script.ts": "formatted", "before.ts": "dirty" });
  utimesSync(join(root, "before.ts"), 0, 0);
  git(root, "add", "a.ts");
  const facts = await inOwn(root, [edit("a.ts"), write("gone.ts"), bash("rm back.ts")]);
  expect(facts.files).toEqual([
    { path: "a.ts", status: "changed", evidence: 3, sha256: sha256("new") },
    { path: "gone.ts", status: "deleted", evidence: null },
    { path: "script.ts", status: "changed", evidence: null, sha256: sha256("formatted") },
  ]);
  const head = git(root, "rev-parse", "HEAD");
  expect(facts.git).toEqual({
    branch: "main",
    head,
    checksums: ["a.ts", "before.ts", "script.ts"].map((path) => ({
      path,
      sha256: expect.stringMatching(/^[\da-f]{64}$/),
    })),
    staged: ["a.ts"],
    unstaged: ["before.ts", "script.ts"],
    untracked: [],
  });
});

test("a file that an undo removed is no change, unless git had it", async () => {
  const root = repository({ "old.ts": "a" });
  rmSync(join(root, "old.ts"));
  const retry = { type: "message", parentId: "e1", message: user("Try another way.") };
  const { files } = await inOwn(root, [write("new.ts"), write("old.ts"), retry]);
  expect(files).toEqual([{ path: "old.ts", status: "deleted", evidence: null }]);
});

test("names from git are redacted, and a redacted name is neither deleted nor drift", async () => {
  const env = { XDG_CONFIG_HOME: scratch({ "handoff/config.toml": "redact_patterns = ['ACME-\\d+']" }) };
  const root = repository({ "ACME-1.ts": "a" });
  git(root, "switch", "-c", "ACME-2");
  writeFiles(root, { "ACME-1.ts": "b", "ACME-3.md": "c" });
  const session = sessionFile(piRecords([user("Go."), edit("ACME-1.ts")], { cwd: root }));
  const packet = readPacket((await handoff(["export", session], { cwd: root, env })).stdout.split("\n")[0]);
  expect(JSON.stringify(packet)).not.toContain("ACME");
  expect(packet.facts.files.map(({ status, evidence }) => [status, evidence])).toEqual([
    ["changed", null],
    ["changed", 3],
  ]);
  const drift = JSON.parse((await handoff(["verify", "--json"], { cwd: root, env })).stdout);
  expect(drift).toMatchObject({ status: "unknown", branch: null, files: [] });
});

test("another folder's session gets no git state and no hashes", async () => {
  const facts = await factsOf([edit("README.md")], { workspace: repository() });
  expect([facts.git, facts.session_folder, facts.files]).toEqual([
    null,
    null,
    [{ path: "README.md", status: "changed", evidence: 3 }],
  ]);
});

test("a session in a subfolder records the way to it", async () => {
  const facts = await inOwn(repository({ "web/a.ts": "a", "top.md": "t" }), [edit("a.ts"), edit("../top.md")], "web");
  expect(facts.session_folder).toBe("web");
  expect(facts.files.map((file) => [file.path, file.sha256])).toEqual([
    ["../top.md", sha256("t")],
    ["a.ts", sha256("a")],
  ]);
});

test.skipIf(process.platform === "win32")(
  "a pipe, a link out of the workspace and a huge file are not read",
  async () => {
    const root = scratch({ huge: "" });
    truncateSync(join(root, "huge"), MAX_HASHED_FILE_BYTES + 1);
    execFileSync("mkfifo", [join(root, "pipe")]);
    symlinkSync(join(scratch({ secret: "x" }), "secret"), join(root, "link"));
    expect((await inOwn(root, [write("huge"), write("link"), write("pipe")])).files).toEqual([
      { path: "huge", status: "changed", evidence: 3 },
      { path: "link", status: "changed", evidence: 5 },
      { path: "pipe", status: "changed", evidence: 7 },
    ]);
  },
);

test("a .gitignore is ours only while our line is its only change", async () => {
  const root = repository({ ".gitignore": "dist\r\n", "gone.ts": "x" });
  writeFiles(root, { ".gitignore": "dist\r\n.handoffs/\r\n", ".task-state/tasks.db": "", "new folder/a.ts": "" });
  rmSync(join(root, "gone.ts"));
  expect(await readGitState(root)).toMatchObject({ unstaged: ["gone.ts"], untracked: ["new folder/"] });
  appendFileSync(join(root, ".gitignore"), "logs\r\n");
  expect((await readGitState(root)).unstaged).toEqual([".gitignore", "gone.ts"]);
});

test.skipIf(process.platform === "win32")(
  "a git that hangs leaves the git state out, and the packet is written",
  async () => {
    const root = repository();
    const bin = scratch({ git: "#!/bin/sh\nexec sleep 60\n" });
    chmodSync(join(bin, "git"), 0o755);
    vi.stubEnv("PATH", bin + delimiter + process.env.PATH);
    onTestFinished(() => vi.unstubAllEnvs());
    const facts = await inOwn(root, [edit("README.md")]);
    expect([facts.git, facts.files[0].sha256]).toEqual([null, sha256("# Demo\n")]);
  },
  30_000,
);

test("the reflog names a merge commit, also one that was made in silence", async () => {
  const root = repository();
  ran(root, "git checkout -b side && git commit --allow-empty -m Side && git checkout main");
  // The reflog has whole seconds, and must reach back to before the session.
  await setTimeout(1100);
  const start = Date.now();
  await setTimeout(1000);
  const merge = ran(root, "git merge --no-ff --no-edit side");
  for (const calls of [merge, bash("git merge -q --no-ff --no-edit side")]) {
    const records = piRecords([user("Merge it."), calls], { cwd: root, start, stepMs: 0 });
    records.at(-1).timestamp = new Date().toISOString();
    const { commits } = (await exported(records, { workspace: root })).packet.facts;
    expect(commits).toMatchObject([{ sha: git(root, "rev-parse", "--short", "HEAD"), subject: "Merge branch 'side'" }]);
  }
});
