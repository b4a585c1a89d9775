import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { CLI, handoff, run } from "../support/cli.ts";
import { bash, exported, piRecords, readPacket, sessionFile, user } from "../support/pi-session.ts";
import { git, repository, scratch } from "../support/scratch.ts";

const SMALL = piRecords([user("Go")]);
const large = () =>
  sessionFile(piRecords([user("Go"), ...Array.from({ length: 1500 }, () => bash("cat log", "line\n".repeat(1500)))]));
const packetsIn = (workspace) => readdirSync(join(workspace, ".handoffs"));

test("a packet is owner-only and hidden from git in a project with no .gitignore", async () => {
  const workspace = repository();
  const { folder } = await exported(SMALL, { workspace });
  expect(folder).toMatch(/\/\.handoffs\/\d{4}-\d\d-\d\d-\d{4}-pi-agent$/);
  expect(statSync(folder).mode & 0o777).toBe(0o700);
  expect(readdirSync(folder).map((name) => [name, statSync(join(folder, name)).mode & 0o777])).toEqual(
    [".gitignore", "briefing.md", "handoff.json", "handoff.md"].map((name) => [name, 0o600]),
  );
  expect(git(workspace, "status", "--porcelain", "--untracked-files=all")).toBe("");
});

test("exports at the same moment each get a folder of their own", async () => {
  const cwd = scratch();
  const file = sessionFile(SMALL);
  const runs = await Promise.all(
    Array.from({ length: 8 }, (_, n) => handoff(["export", file, "--goal", `goal ${n}`], { cwd })),
  );
  for (const [n, { stdout }] of runs.entries()) {
    const [jsonFile] = stdout.split("\n");
    const packet = readPacket(jsonFile);
    expect(packet.facts.goal.text).toBe(`goal ${n}`);
    expect(join(cwd, packet.output.json_file)).toBe(jsonFile);
  }
  expect(packetsIn(cwd)).toHaveLength(8);
});

test("--out takes a new folder, an empty one or an earlier packet", async () => {
  const workspace = scratch();
  mkdirSync(join(workspace, "empty"));
  for (const out of ["new/deep", "empty", "empty"]) {
    const { packetId } = await exported(SMALL, { workspace, out });
    expect(readPacket(join(workspace, out, "handoff.json")).source.packet_id).toBe(packetId);
  }
  expect(readdirSync(workspace)).toEqual(["empty", "new"]);
});

test.each([
  ["../elsewhere", "outside the workspace"],
  ["link/packet", "outside the workspace"],
  ["dangling", "outside the workspace"],
  [".", "cannot take the place"],
  [".git/packet", "cannot take the place"],
  ["src", "holds a.js"],
  ["notes", "holds handoff.md"],
  ["src/a.js", "is a file"],
  ["src/a.js/packet", "a part of that path is a file"],
])("--out %s is refused, and nothing changes", async (out, cause) => {
  const outside = scratch();
  const workspace = scratch({ "src/a.js": "code", "notes/handoff.md": "mine" });
  symlinkSync(outside, join(workspace, "link"));
  symlinkSync(join(outside, "missing"), join(workspace, "dangling"));
  await expect(exported(SMALL, { workspace, out })).rejects.toThrow(cause);
  expect(readdirSync(outside)).toEqual([]);
  expect(readFileSync(join(workspace, "notes/handoff.md"), "utf8")).toBe("mine");
});

test("a .handoffs that links out of the workspace is refused", async () => {
  const workspace = scratch();
  symlinkSync(scratch(), join(workspace, ".handoffs"));
  await expect(exported(SMALL, { workspace })).rejects.toThrow("is a link that leads out of the workspace");
});

test("kill -9 at any moment leaves whole packets only, and the next export sweeps the rest", async () => {
  const cwd = repository();
  const file = large();
  const staging = () => existsSync(join(cwd, ".handoffs")) && packetsIn(cwd).filter((name) => name.startsWith("."));
  let interrupted = 0;
  for (const delay of [0, 5, 15, 30, 60, 120]) {
    const child = spawn(process.execPath, [CLI, "export", file], { cwd, stdio: "ignore" });
    const closed = once(child, "close");
    const writing = () =>
      (staging() || []).some(
        (name) => name.includes(`-${child.pid}-`) && existsSync(join(cwd, ".handoffs", name, "packet")),
      );
    await vi.waitUntil(() => writing() || child.exitCode !== null, { interval: 1, timeout: 60_000 });
    await setTimeout(delay);
    child.kill("SIGKILL");
    await closed;
    if (staging().length > 0) interrupted++;
    expect(git(cwd, "status", "--porcelain", "--untracked-files=all")).toBe("");
  }
  expect(interrupted).toBeGreaterThan(0);
  await handoff(["export", file], { cwd });
  expect(staging()).toEqual([]);
  for (const name of packetsIn(cwd))
    expect(readPacket(join(cwd, ".handoffs", name, "handoff.json")).messages).toHaveLength(3001);
});

test("when writes fail midway, the cause is named and an earlier packet at --out is untouched", async () => {
  const cwd = scratch();
  const { packetId } = await exported(SMALL, { workspace: cwd, out: ".handoffs/mine" });
  const file = large();
  // A block is 512 or 1,024 bytes, by the shell.
  for (const blocks of [1, 2000, 10_000]) {
    const limited = [
      "-c",
      `ulimit -f ${blocks}; exec "$@"`,
      "sh",
      process.execPath,
      CLI,
      "export",
      file,
      "--out",
      ".handoffs/mine",
    ];
    const { code, stderr } = await run("sh", limited, { cwd });
    expect([code, stderr]).toEqual([1, expect.stringMatching(/Cannot write the packet in .*size limit/)]);
    expect(packetsIn(cwd)).toEqual(["mine"]);
    expect(readPacket(join(cwd, ".handoffs/mine/handoff.json")).source.packet_id).toBe(packetId);
  }
});

test("an export whose --out was taken while the model wrote moves aside, and both packets stay", async () => {
  const options = { workspace: scratch(), out: "packet" };
  let other = {};
  const ask = async () => {
    other = await exported(SMALL, options);
    throw new Error("no reply");
  };
  const slow = await exported(SMALL, { ...options, model: { id: "mock/m1", ask } });
  expect([slow, other].map(({ jsonFile }) => readPacket(jsonFile).source.packet_id)).toEqual([
    slow.packetId,
    other.packetId,
  ]);
});
