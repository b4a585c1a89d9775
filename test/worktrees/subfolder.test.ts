import { join } from "node:path";
import { expect, test } from "vitest";
import { save } from "../../shared/memory/edit.ts";
import { list } from "../../shared/memory/recall.ts";
import { handoff } from "../support/cli.ts";
import { PI_LINES, piProject } from "../support/pi.ts";
import { assistant, piRecords, readPacket, sessionFile, user } from "../support/pi-session.ts";
import { repository } from "../support/scratch.ts";
import { taskProject } from "../support/tasks.ts";

const NOTE = "Prices are stored as integer cents.";

function monorepo() {
  const own = ["src/a.ts", "docs/a.md", "docs/only here.md"].map((path) => `packages/api/${path}`);
  const root = repository(Object.fromEntries([...own, "docs/a.md"].map((path) => [path, ""])));
  return { root, cwd: join(root, "packages/api") };
}

test("a scope that is typed in a subfolder starts there, unless the root has it too", async () => {
  const { root, cwd } = monorepo();
  const meant = {
    ".": "packages/api",
    "src/*.ts": "packages/api/src/*.ts",
    "../web": "packages/web",
    docs: "docs",
    "./docs": "packages/api/docs",
    "docs/only here.md": "packages/api/docs/only here.md",
    "packages/api/src": "packages/api/src",
    "*.sql": "*.sql",
  };
  await handoff(["memory", "save", NOTE, ...Object.keys(meant).flatMap((scope) => ["--scope", scope])], { cwd });
  expect((await list(root)).memories[0].scope_paths).toEqual(Object.values(meant));
});

test("a scope that leads out of the project, where no file could match it, is refused", async () => {
  const { root, cwd } = monorepo();
  const { code, stderr } = await handoff(["memory", "save", NOTE, "--scope", "../../../other"], { cwd });
  expect([code, stderr]).toEqual([2, expect.stringContaining("The scope ../other leads out of")]);
  expect((await list(root)).memories).toEqual([]);
});

test("a file that a query or a prompt names from a subfolder brings the notes of its scope", async () => {
  const { root, cwd } = monorepo();
  await save(root, { text: NOTE, scope_paths: ["packages/api/src"] });
  const promptIn = async (folder) => {
    const input = JSON.stringify({ hook_event_name: "UserPromptSubmit", cwd: folder, prompt: "tidy src/a.ts" });
    return (await handoff(["hook"], { input })).stdout;
  };
  expect((await handoff(["memory", "query", "--file", "src/a.ts"], { cwd })).stdout).toContain(NOTE);
  expect(await promptIn(cwd)).toContain(NOTE);
  expect(await promptIn(root)).toBe("");
});

test("a finding's file is stored from the root, wherever it was typed", async () => {
  const { root, cwd } = monorepo();
  const { cli, ok } = await taskProject({}, root);
  const finding = ["--severity", "high", "--file-path", "src/a.ts", "--description", "Wrong"];
  await cli(["review-findings", "--operation", "record", ...finding], { cwd });
  const pi = (await piProject(PI_LINES[0], () => "Done", { cwd })).rpc();
  await pi.command("/handoff-task finding low docs/a.md:3 Out of date");
  const { findings } = await ok.reviewFindings({ operation: "list" });
  expect(findings.map(({ file_path }) => file_path)).toEqual(["packages/api/src/a.ts", "packages/api/docs/a.md"]);
});

test("in the briefing of a subfolder's session, a finding's file starts there like every other path", async () => {
  const { root, cwd } = monorepo();
  const { ok } = await taskProject({}, root);
  for (const file_path of ["packages/api/src/a.ts", "docs/a.md"]) {
    await ok.reviewFindings({ operation: "record", severity: "high", file_path, description: "Wrong" });
  }
  const session = sessionFile(piRecords([user("Go on"), assistant("Done")], { cwd }));
  const { stdout } = await handoff(["export", session], { cwd });
  const { content } = readPacket(stdout.split("\n")[0]).briefing;
  for (const path of ["src/a.ts", "../../docs/a.md"]) expect(content).toContain(`(high) ${path}: Wrong`);
});
