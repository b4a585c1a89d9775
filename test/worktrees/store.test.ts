import { cpSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test } from "vitest";
import { userConfigFolder } from "../../shared/base/environment.ts";
import { repositoryStore } from "../../shared/base/workspace.ts";
import { closeTaskStores, listPackets, prunePackets, verifyPacket } from "../../shared/index.ts";
import { remove, save } from "../../shared/memory/edit.ts";
import { list } from "../../shared/memory/recall.ts";
import { handoff } from "../support/cli.ts";
import { stdioClient } from "../support/mcp.ts";
import { packetIn } from "../support/receiving.ts";
import { git, repository, scratch, writeFiles } from "../support/scratch.ts";
import { addWorktree, commitFiles, taskProject, tasksIn } from "../support/tasks.ts";
import { canSandbox, LAYOUTS, withReadOnly } from "../support/worktrees.ts";

const PRICES = "Prices are stored as integer cents.";
const byHand = (text) => ({ ".handoff/memory/note.json": JSON.stringify({ text }) });
const texts = async (workspace) => (await list(workspace)).memories.map(({ text }) => text);
const packetIds = async (workspace) => (await listPackets({}, { workspace })).map(({ id }) => id);
const removeWorktree = (from, worktree) => git(from, "worktree", "remove", "--force", worktree);

async function injected(cwd, prompt) {
  const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: crypto.randomUUID(), cwd, prompt });
  return (await handoff(["hook"], { cwd, input })).stdout;
}

function storedText(workspace) {
  const files = readdirSync(repositoryStore(workspace), { recursive: true, withFileTypes: true });
  return files.map((file) => (file.isFile() ? readFileSync(join(file.parentPath, file.name), "utf8") : "")).join();
}

describe.each(Object.keys(LAYOUTS))("in %s", (layout) => {
  test("a memory, a task and a packet are seen next door, and outlive their worktree", async () => {
    const [first, side] = LAYOUTS[layout]();
    await save(side, { text: PRICES });
    await taskProject({}, side);
    const { packetId, folder } = await packetIn(side);
    expect(folder).toBe(join(side, ".handoffs", basename(folder)));
    expect(await injected(first, "how are prices stored")).toContain(PRICES);

    removeWorktree(first, side);
    expect(await injected(first, "how are prices stored")).toContain(PRICES);
    expect((await tasksIn(first).ok.getHandoffState()).active.objective).toBe("Add login");
    const { stdout } = await handoff(["resume", packetId], { cwd: first });
    expect(stdout).toContain(`It was exported in another worktree, \`${side}\`, which has been removed.`);
    expect((await handoff(["show", packetId, "1"], { cwd: first })).stdout).toContain("Add retries");
    expect(git(first, "status", "--porcelain")).toBe("");
  });
});

test("a new worktree at a removed one's path neither loses its packets nor takes one as the default", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  const { packetId } = await packetIn(side);
  removeWorktree(first, side);
  git(first, "worktree", "add", "-q", side, "side");
  const own = await packetIn(side);
  rmSync(own.folder, { recursive: true });
  expect((await handoff(["resume"], { cwd: side })).stderr).toContain("opened by id only");
  const { stdout } = await handoff(["list"], { cwd: side });
  expect(stdout).toMatch(new RegExp(`${packetId}.*\\[removed worktree side\\]`));
  expect((await prunePackets({ keep: 0 }, { workspace: side })).removed).toEqual([]);
  await prunePackets({ keep: 0, removedWorktrees: true }, { workspace: side });
  expect(storedText(first)).not.toContain("Add retries");
});

test("a moved worktree keeps its packets as its own, and a pruned packet leaves no copy", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  await packetIn(side);
  const moved = join(scratch(), "moved");
  git(first, "worktree", "move", side, moved);
  expect(await listPackets({}, { workspace: first })).toMatchObject([{ worktree: moved }]);
  await prunePackets({ keep: 0 }, { workspace: moved });
  expect(storedText(first)).not.toContain("Add retries");
});

test("what a worktree held before is kept by any command, but not what git put there", async () => {
  const [own, shipped] = [await packetIn(), await packetIn()];
  const [first, side] = LAYOUTS["a clone"]();
  cpSync(shipped.folder, join(side, ".handoffs/shipped"), { recursive: true });
  writeFiles(side, { ".handoff/memory/shipped.json": '{"text":"From the branch."}' });
  git(side, "add", "-f", ".");
  git(side, "commit", "-qm", "Ship");
  cpSync(own.folder, join(side, ".handoffs/own"), { recursive: true });
  writeFiles(side, byHand(PRICES));
  expect(await texts(first)).toEqual([PRICES]);
  await handoff(["memory", "list"], { cwd: first });
  removeWorktree(first, side);
  expect(await packetIds(first)).toEqual([own.packetId]);
  expect((await list(first)).memories).toMatchObject([{ text: PRICES, trusted: false }]);
});

test("a memory is changed and deleted from next door where it lies, so its branch still merges", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  const { id } = await save(side, { text: PRICES });
  commitFiles(side, {});
  expect(await save(first, { text: PRICES })).toMatchObject({ status: "duplicate_exact", existing_id: id });
  await save(first, { text: "Prices are pence.", merge_into: id });
  expect(await texts(side)).toEqual(["Prices are pence."]);
  git(first, "merge", "-q", "side");
  expect(await texts(first)).toEqual(["Prices are pence."]);
  await remove(first, id);
  expect([await texts(first), await texts(side)]).toEqual([[], []]);
  expect(storedText(first)).not.toContain("pence");
});

test("a change to a committed memory reaches a worktree that is added later", async () => {
  const first = repository(byHand("Prices are floats."));
  await save(first, { text: PRICES, merge_into: "note" });
  expect(await texts(addWorktree(first, "side"))).toEqual([PRICES]);
});

test("a memory that git took away does not come back from a stale or a removed worktree", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  await save(side, { text: PRICES });
  commitFiles(side, {});
  git(first, "merge", "-q", "side");
  addWorktree(first, "stale");
  removeWorktree(first, side);
  await handoff(["list"], { cwd: first });
  git(first, "rm", "-rq", ".handoff");
  expect(await texts(first)).toEqual([]);
});

test("a memory or a setting is never drift", async () => {
  const { workspace } = await packetIn(repository({ "src/send.ts": "x\n", ...byHand("Old") }));
  await save(workspace, { text: PRICES });
  await remove(workspace, "note");
  await handoff(["config", "memory_query_limit", "3"], { cwd: workspace });
  expect(await verifyPacket({}, { workspace })).toMatchObject({ status: "none", files: [] });
  commitFiles(workspace, {});
  expect((await verifyPacket({}, { workspace })).files).toEqual([]);
});

test("the stores that a bare clone's worktrees had are merged, and both tasks of one name stay", async () => {
  const worktrees = LAYOUTS["a bare clone"]();
  for (const worktree of worktrees) {
    const { cwd, ok, block } = await taskProject({ objective: `Work in ${basename(worktree)}` });
    await block(`Stuck in ${basename(worktree)}`);
    await ok.reviewRuns({ operation: "record", session: "s", review_run_id: "R1", subject_path: "README.md" });
    await closeTaskStores();
    cpSync(join(cwd, ".task-state"), join(worktree, ".task-state"), { recursive: true });
  }
  const withoutGit = await handoff(["task", "state"], { cwd: worktrees[0], env: { PATH: "/nowhere" } });
  expect(withoutGit.stdout).toContain("are not merged yet. Git is not on PATH.");
  const [trunk, side] = worktrees.map(tasksIn);
  expect(await trunk.ok.getHandoffState()).toMatchObject({ active: { task_ref: "T1", objective: "Work in trunk" } });
  expect(existsSync(join(side.cwd, ".task-state/tasks.db"))).toBe(true);
  const moved = { active: { task_ref: "T1-side" }, blockers_open: [{ description: "Stuck in side" }] };
  expect(await side.ok.getHandoffState()).toMatchObject(moved);
  removeWorktree(trunk.cwd, side.cwd);
  expect(await trunk.ok.getHandoffState({ task_ref: "T1-side" })).toMatchObject(moved);
  await trunk.ok.updateTaskStatus({ task_ref: "T1", status: "done" });
  const last = await trunk.call.updateTaskStatus({ status: "done" });
  expect([last.ok, last.task_ref, last.warnings]).toEqual([true, "T1-side", undefined]);
});

test.runIf(canSandbox)("a sandbox reads the store and writes in its own worktree, and that is kept later", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  await save(first, { text: "Migrations must be reversible." });
  await handoff(["task", "set", "--task-ref", "T1", "--objective", "Add login"], { cwd: first });
  for (const suffix of ["-wal", "-shm"]) rmSync(join(first, `.task-state/tasks.db${suffix}`), { force: true });
  const inside = (...args) => withReadOnly(first, args, side);
  expect((await inside("memory", "query", "reversible migrations")).stdout).toContain("Migrations must");
  expect((await inside("task", "state")).stdout).toContain("Add login");
  expect((await inside("task", "set", "--task-ref", "T2", "--objective", "No")).stdout).toContain("storage_denied");
  expect((await inside("memory", "save", PRICES)).code).toBe(0);
  expect((await inside("export", join(import.meta.dirname, "../../fixtures/demo-session.jsonl"))).code).toBe(0);

  await handoff(["list"], { cwd: first });
  removeWorktree(first, side);
  expect(await texts(first)).toContain(PRICES);
  expect(await packetIds(first)).toHaveLength(1);
});

describe.runIf(canSandbox)("what a sandbox wrote or deleted is kept with no command", () => {
  async function sandboxedWork(first, side) {
    const { id } = await save(side, { text: "Deleted in the sandbox." });
    await withReadOnly(first, ["memory", "delete", id], side);
    await withReadOnly(first, ["memory", "save", PRICES], side);
    await withReadOnly(first, ["export", join(import.meta.dirname, "../../fixtures/demo-session.jsonl")], side);
  }

  async function expectKept(first, side) {
    removeWorktree(first, side);
    expect(await texts(first)).toEqual([PRICES]);
    expect(await packetIds(first)).toHaveLength(1);
  }

  test("by the agent's next hook", async () => {
    const [first, side] = LAYOUTS["a clone"]();
    await sandboxedWork(first, side);
    expect(git(side, "status", "--porcelain")).toBe("?? .handoff/");
    await handoff(["hook", "codex"], { input: JSON.stringify({ hook_event_name: "SessionEnd", cwd: side }) });
    await expectKept(first, side);
  });

  test("by the agent's MCP server, before the command ends", async () => {
    const [first, side] = LAYOUTS["a clone"]();
    await stdioClient(side);
    await sandboxedWork(first, side);
    await expectKept(first, side);
  });
});

test("a large store's remembered listing follows saves, deletions and checkouts next door", async () => {
  const [first, side] = LAYOUTS["a clone"]();
  const notes = Array.from({ length: 120 }, (_, n) => [
    `.handoff/memory/n${n}.json`,
    `{"text":"Keep topic${n} apart."}`,
  ]);
  writeFiles(first, Object.fromEntries(notes));
  await handoff(["memory", "trust", "--always"], { cwd: first });
  const listing = join(side, ".task-state/memory/listing");
  const settled = async (prompt) => {
    await sleep(100);
    await injected(side, prompt);
    expect(existsSync(listing)).toBe(true);
    return injected(side, prompt);
  };
  expect(await settled("topic7")).toContain("Keep topic7");
  await save(first, { text: PRICES, merge_into: "n77" });
  await remove(first, "n88");
  expect(await injected(side, "topic77 topic88")).not.toMatch(/topic77|topic88/);
  expect(await settled("cents")).toContain(PRICES);
  const third = addWorktree(first, "third");
  writeFiles(third, byHand("Webhooks arrive twice."));
  expect(await settled("webhooks")).toContain("Webhooks arrive");
  git(third, "add", ".");
  expect(await injected(side, "webhooks")).toBe("");
  writeFileSync(listing, '{"listing":');
  expect(await injected(side, "topic9")).toContain("Keep topic9");
});

test("a memory that release 0.1.0 recorded for one worktree of a bare clone stays trusted once that is removed", async () => {
  const [trunk, side] = LAYOUTS["a bare clone"]();
  await save(side, { text: PRICES });
  const trustFile = (folder) => join(userConfigFolder(), "trust", `${encodeURIComponent(folder)}.txt`);
  renameSync(trustFile(join(repositoryStore(side), "..")), trustFile(side));
  writeFileSync(trustFile(side), "\nalways", { flag: "a" });
  removeWorktree(trunk, side);
  writeFiles(trunk, byHand("Webhooks arrive twice."));
  expect(await injected(trunk, "how are prices stored")).toContain(PRICES);
  expect(await injected(trunk, "webhooks")).toBe("");
});

test("a command in a bare clone's own folder shares the worktrees' memories, and lists their packets", async () => {
  const [trunk] = LAYOUTS["a bare clone"]();
  const bare = join(repositoryStore(trunk), "..");
  await save(trunk, { text: PRICES });
  const { packetId } = await packetIn(trunk);
  expect((await handoff(["memory", "list"], { cwd: bare })).stdout).toContain(PRICES);
  expect((await handoff(["list"], { cwd: bare })).stdout).toContain(packetId);
  await handoff(["memory", "save", "Webhooks arrive twice."], { cwd: bare });
  expect(await injected(trunk, "webhooks")).toContain("Webhooks arrive twice.");
  expect((await handoff(["verify"], { cwd: trunk })).stdout).not.toContain(bare);
});

test("the folder around a bare clone, whose .git file leads to it, is not taken for a removed worktree", async () => {
  const around = scratch({ ".git": "gitdir: ./.bare\n" });
  git(repository(), "clone", "-q", "--bare", ".", join(around, ".bare"));
  git(around, "worktree", "add", "-q", "trunk");
  const trunk = join(around, "trunk");
  const { packetId } = await packetIn(around);
  const { id } = await save(around, { text: PRICES });
  expect((await handoff(["list"], { cwd: trunk })).stdout).toContain(`[worktree ${basename(around)}]`);
  expect((await handoff(["resume", packetId], { cwd: trunk })).stdout).not.toContain("removed");
  await remove(trunk, id);
  expect(await texts(around)).toEqual([]);
});
