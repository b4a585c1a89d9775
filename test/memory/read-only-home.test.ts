import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI, handoff, run } from "../support/cli.ts";
import { memoryProject, PRICES } from "../support/memory.ts";
import { scratch } from "../support/scratch.ts";

const canMount = spawnSync("unshare", ["-rm", "true"]).status === 0;
const READ_ONLY_HOME = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"';

async function sandboxedProject() {
  const project = await memoryProject();
  const options = { cwd: project.workspace, env: { HOME: scratch(), XDG_CONFIG_HOME: "" } };
  const inside = (...args) =>
    run("unshare", ["-rm", "sh", "-c", READ_ONLY_HOME, "sh", process.execPath, CLI, ...args], options);
  const outside = (...args) => handoff(args, options);
  const trusted = async (cli) =>
    JSON.parse((await cli("memory", "list", "--json")).stdout).memories.map(({ trusted }) => trusted);
  return { ...project, inside, outside, trusted };
}

test.runIf(canMount)(
  "with a read-only HOME a memory is saved, and the answer says how to have it injected",
  async () => {
    const { inside, outside, trusted } = await sandboxedProject();
    expect(await inside("memory", "save", PRICES)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/not injected yet: .*handoff is read-only, as HOME is.*save the same text again/),
    });
    expect((await inside("memory", "query", "prices")).stdout).toContain(PRICES);
    expect(await inside("memory", "trust")).toMatchObject({ code: 1, stderr: expect.stringContaining("read-only") });
    expect(await trusted(outside)).toEqual([false]);
    await outside("memory", "save", PRICES);
    expect(await trusted(outside)).toEqual([true]);
  },
);

test.runIf(canMount)("with a read-only HOME an edit by hand still counts, and doctor finds nothing wrong", async () => {
  const { inside, outside, trusted, fileOf } = await sandboxedProject();
  const { id } = JSON.parse((await outside("memory", "save", PRICES, "--json")).stdout);
  writeFileSync(fileOf(id), readFileSync(fileOf(id), "utf8").replace("cents", "pence"));
  expect(await trusted(inside)).toEqual([true]);
  expect(await inside("doctor")).toMatchObject({ code: 0, stdout: expect.stringContaining("ok    memory: 1 memory") });
});

test.runIf(canMount)("in a trusted repository, what was saved with a read-only HOME is the user's own", async () => {
  const { inside, outside, trusted } = await sandboxedProject();
  await outside("memory", "save", "Webhooks arrive twice.");
  await outside("memory", "trust");
  await inside("memory", "save", PRICES);
  expect(await trusted(outside)).toEqual([true, true]);
});
