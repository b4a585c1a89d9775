import { chmodSync, readFileSync, rmSync, symlinkSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { packPacket, prunePackets, unpackPacket, verifyPacket } from "../../shared/index.ts";
import { fakeTokens, randomText } from "../redact/secrets/fakes.ts";
import { handoff, run } from "../support/cli.ts";
import { cloneOf, treeOf } from "../support/clones.ts";
import { packetIn } from "../support/receiving.ts";
import { git, repository, scratch, writeFiles } from "../support/scratch.ts";
import { addWorktree } from "../support/tasks.ts";

const [[, TOKEN]] = fakeTokens(3);

test("every kind of uncommitted work arrives by the printed command, and not before", async () => {
  const workspace = repository({ "src/send.ts": "old\n", "gone.ts": "x\n", "run.sh": "x\n", "to-link": "x\n" });
  const clone = cloneOf(workspace);
  for (const setting of ["diff.noprefix", "color.ui", "diff.mnemonicPrefix"]) git(workspace, "config", setting, "true");
  writeFiles(workspace, {
    "src/send.ts": "new, with no final newline",
    "staged.ts": "staged\r\n",
    "docs/ünï [1]*.md": "diff --git a/x b/x\n",
    "latin1.txt": Buffer.from("café\n", "latin1"),
    "logo.png": Buffer.from([0x89, 0, 1, 2, 255]),
    "empty.txt": "",
  });
  git(workspace, "add", "staged.ts");
  for (const name of ["gone.ts", "to-link"]) rmSync(join(workspace, name));
  symlinkSync("run.sh", join(workspace, "to-link"));
  chmodSync(join(workspace, "run.sh"), 0o755);
  await packetIn(workspace);
  const before = git(workspace, "status", "--porcelain");
  const packed = await handoff(["pack", "--changes"], { cwd: workspace });
  expect(packed.stderr).toContain("A patch of 9 files: docs/ünï [1]*.md, empty.txt, gone.ts, latin1.txt, logo.png");
  expect(git(workspace, "status", "--porcelain")).toBe(before);

  const { stdout } = await handoff(["unpack", packed.stdout.trim()], { cwd: clone });
  expect(git(clone, "status", "--porcelain")).toBe("");
  expect((await run("sh", ["-c", /^ {2}(git .+)$/m.exec(stdout)[1]])).code).toBe(0);
  expect(treeOf(clone)).toBe(treeOf(workspace));
});

test("with the patch applied, the teammate's clone has no drift", async () => {
  const workspace = repository({ "src/send.ts": "old\n", ".gitignore": "dist\n" });
  const clone = cloneOf(workspace);
  writeFiles(workspace, { "src/send.ts": "new\n" });
  const { packetId } = await packetIn(workspace);
  const { file, changes } = await packPacket({ changes: true }, { workspace });
  expect(changes.files).toEqual(["src/send.ts"]);
  git(clone, "apply", (await unpackPacket({ file }, { workspace: clone })).patch_file);
  expect((await verifyPacket({ packet: packetId }, { workspace: clone })).status).toBe("none");
});

test("a file with a secret is left out and named to both sides, and the rest applies", async () => {
  const workspace = repository({ "near.ts": `key = "${TOKEN}"\na\n`, "removed.ts": `${TOKEN}\n`, "fine.ts": "a\n" });
  const clone = cloneOf(workspace);
  writeFiles(workspace, {
    "near.ts": `key = "${TOKEN}"\nb\n`,
    "removed.ts": "",
    "added.ts": `key = "${TOKEN}"\n`,
    "wide.txt": Buffer.from(`key ${TOKEN}`, "utf16le"),
    ".env.local": "PLAIN=1\n",
    ".env.example": "PLAIN=\n",
    "fine.ts": "b\n",
  });
  await packetIn(workspace);
  const packed = await handoff(["pack", "--changes"], { cwd: workspace });
  const unpacked = await handoff(["unpack", packed.stdout.trim()], { cwd: clone });
  for (const report of [packed.stderr, unpacked.stdout]) {
    const named = [...report.matchAll(/^Warning: (\S+) is not in the patch/gm)].map(([, path]) => path);
    expect(named).toEqual([".env.local", "added.ts", "near.ts", "removed.ts", "wide.txt"]);
  }
  const { patch_file: patch } = await unpackPacket({ file: packed.stdout.trim() }, { workspace: clone });
  expect(`${readFileSync(patch)}${gunzipSync(readFileSync(packed.stdout.trim()))}`).not.toContain(TOKEN);
  git(clone, "apply", patch);
  expect(git(clone, "status", "--porcelain")).toBe("M fine.ts\n?? .env.example");

  const { changes } = await packPacket({ changes: true, allowSecrets: ["added.ts"] }, { workspace });
  expect(changes.files).toEqual([".env.example", "added.ts", "fine.ts"]);
});

test("--changes is refused outside git, and past 100 MB", async () => {
  const plain = await packetIn(scratch());
  await expect(packPacket({ changes: true }, plain)).rejects.toThrow("is not a git repository");
  const { workspace } = await packetIn();
  writeFiles(workspace, { "dump.bin": "" });
  truncateSync(join(workspace, "dump.bin"), 100_000_001);
  await expect(packPacket({ changes: true }, { workspace })).rejects.toThrow("is over 100 MB or 5,000 new files");
});

test("an archive is left out and named, whatever it is called, unless it is allowed", async () => {
  const workspace = repository();
  const inside = scratch({ ".env": `TOKEN=${TOKEN}\n` });
  await run("tar", ["-czf", join(workspace, "backup.dat"), "-C", inside, ".env"]);
  await packetIn(workspace);
  const pack = (...flags) => handoff(["pack", "--changes", ...flags], { cwd: workspace });
  expect((await pack()).stderr).toMatch(/backup\.dat.*it is an archive/);
  expect((await pack("--allow-secret", "backup.dat")).stderr).toContain("A patch of 1 file: backup.dat");
});

test("credential files are left out and named, and so is a file that repeats one of their values", async () => {
  const workspace = repository({ "a.ts": "a\n", ".gitignore": ".env\n" });
  const [key, ignored] = [randomText(5)(32), randomText(6)(20)];
  await packetIn(workspace);
  writeFiles(workspace, {
    ".env": `DB_PASSWORD=${ignored}\n`,
    ".env.example": "DB_PASSWORD=\n",
    "a.ts": `connect(${JSON.stringify(["app", ignored])});\n`,
    "b.log": `${key}\n`,
    "config/master.key": key,
    "secrets/db.txt": "postgres\n",
    "src/secrets/index.ts": "export {};\n",
  });
  const { changes } = await packPacket({ changes: true }, { workspace });
  expect(changes.files).toEqual([".env.example", "src/secrets/index.ts"]);
  expect(changes.left_out).toEqual([
    { path: "a.ts", reason: "it holds what looks like a secret" },
    { path: "b.log", reason: "it holds what looks like a secret" },
    { path: "config/master.key", reason: "files of this name hold credentials" },
    { path: "secrets/db.txt", reason: "files of this name hold credentials" },
  ]);
});

test("what a binary file held before it was changed or deleted is not sent", async () => {
  const secret = Buffer.from(`\0token=${TOKEN}\n`);
  const workspace = repository({ "changed.bin": secret, "deleted.bin": secret, "z.txt": "old\n" });
  const clone = cloneOf(workspace);
  writeFiles(workspace, { "changed.bin": Buffer.from([0, 1, 2]), "z.txt": "new\n" });
  rmSync(join(workspace, "deleted.bin"));
  await packetIn(workspace);
  const { file } = await packPacket({ changes: true, base: "HEAD" }, { workspace });
  const { patch_file } = await unpackPacket({ file, apply: true }, { workspace: clone });
  expect(treeOf(clone)).toBe(treeOf(workspace));
  expect(readFileSync(patch_file, "utf8").match(/^(?:literal|delta) \d+$/gm)).toEqual(["literal 3", "literal 0"]);
  // Pruning asks git whether it could undo the patch.
  expect((await prunePackets({ keep: 0 }, { workspace: clone })).removed).toHaveLength(1);
});

test("another worktree's packet is not packed with this one's work, unless its branch is here now", async () => {
  const workspace = repository();
  const side = addWorktree(workspace, "side");
  const { packetId } = await packetIn(side);
  writeFiles(workspace, { "private notes.md": "Not for this teammate.\n" });
  const pack = () => handoff(["pack", packetId, "--changes"], { cwd: workspace });
  expect(await pack()).toMatchObject({ code: 2, stderr: expect.stringContaining(`add --cwd ${side}`) });
  git(workspace, "worktree", "remove", "--force", side);
  expect((await pack()).stderr).toContain("which has been removed");
  git(workspace, "switch", "-q", "side");
  expect((await pack()).code).toBe(0);
});
