// Our server, as each agent that `setup` wires uses it.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { formatNamed, sessionText } from "../../bench/inputs/agent-sessions.ts";
import { SESSION_PATHS } from "../../bench/inputs/agents/homes.ts";
import { agentNamed } from "../../shared/agents/list.ts";
import { CLI } from "../support/cli.ts";
import { git, writeFiles } from "../support/scratch.ts";
import { addWorktree } from "../support/tasks.ts";
import { AWAIT_START } from "./model/script.ts";
import { latestPacket, typedIn } from "./support/packets.ts";
import { agentsOfRun, realProject } from "./support/project.ts";

const MOST_ADDED_CHARACTERS = 10_000;
const PROMPT = "Say hello";
const WIRED = agentsOfRun().filter((name) => agentNamed(name).wiring?.().server);

describe.each(WIRED)("%s", (name) => {
  test("setup --tasks adds at most 10,000 characters to a request, and its tools take empty arguments", async (context) => {
    const project = realProject();
    const agent = await project.add(name);
    await agent.ask(PROMPT);
    expect(await project.handoff(["setup", "--tasks"])).toMatchObject({ code: 0 });
    agent.model.play([
      AWAIT_START,
      { mcp: ["set_handoff_state", { task_ref: "SHOP-1", objective: "Round the totals" }] },
      { mcp: ["get_handoff_state", { task_ref: "" }] },
    ]);
    await agent.ask(PROMPT);

    const [before, after, , created, read] = agent.turns();
    const added = after.raw.length - before.raw.length;
    await context.annotate(`${added} characters added`);
    expect(added).toBeLessThanOrEqual(MOST_ADDED_CHARACTERS);
    const mentions = ({ text }) => text.split("Round the totals").length;
    expect(mentions(read)).toBeGreaterThan(mentions(created));
    expect((await project.handoff(["task", "state"])).stdout).toContain("Round the totals");
    // What our hooks, skill and server add to the session is nobody's prompt.
    expect(typedIn(await latestPacket(project))).toEqual([PROMPT]);
  });
});

test.each(agentsOfRun("claude", "codex"))("%s exports its own session, though another is newer", async (name) => {
  const project = realProject();
  const agent = await project.add(name, [
    AWAIT_START,
    { run: `node ${CLI} export --out by-command` },
    () => {
      const other = { id: "other", cwd: project.cwd };
      const turns = [{ prompt: "Another's work", reply: "Done.", time: Date.now() }];
      writeFiles(project.home, { [SESSION_PATHS.Pi(other)]: sessionText(formatNamed("Pi"), turns, other) });
      return { mcp: ["handoff_export", { session: "", out: "by-tool" }] };
    },
  ]);
  await project.handoff(["setup"]);
  await agent.ask("My own work");
  for (const folder of ["by-command", "by-tool"]) {
    const packet = JSON.parse(readFileSync(join(project.cwd, folder, "handoff.json"), "utf8"));
    expect(typedIn(packet)).toEqual(["My own work"]);
  }
});

test.each(agentsOfRun("codex"))("in %s's sandbox, a tool writes unasked, and memory and doctor work", async (name) => {
  const project = realProject();
  const agent = await project.add(name, [
    { mcp: ["handoff_export", {}] },
    { run: `node ${CLI} memory save "Discounts apply before tax"; echo "save ended with $?"` },
    { run: `node ${CLI} doctor; echo "doctor ended with $?"` },
  ]);
  await project.handoff(["setup"]);
  await project.run(["codex", "exec", "--sandbox", "workspace-write", PROMPT]);
  const { text } = agent.turns().at(-1);
  for (const words of ["Exported codex session", "save ended with 0", "read-only", "doctor ended with 0"]) {
    expect(text.slice(text.indexOf(PROMPT))).toContain(words);
  }
});

test.each(agentsOfRun("codex"))("what %s's sandbox wrote outlives a worktree that is removed at once", async (name) => {
  const project = realProject();
  const side = addWorktree(project.cwd, "side");
  const agent = await project.add(name, [
    { run: `node ${CLI} memory save "Discounts apply before tax"; touch ${project.cwd}/x || echo "is" "sandboxed"` },
  ]);
  await project.handoff(["setup"]);
  // The sandbox may write in the temporary folder, where this repository lies.
  const narrow = ["exclude_slash_tmp", "exclude_tmpdir_env_var"].flatMap((key) => [
    "-c",
    `sandbox_workspace_write.${key}=true`,
  ]);
  await project.run(["codex", "exec", "--sandbox", "workspace-write", ...narrow, PROMPT], { cwd: side });
  expect(agent.turns().at(-1).text).toContain("is sandboxed");
  git(project.cwd, "worktree", "remove", "--force", side);
  expect((await project.handoff(["memory", "list"])).stdout).toContain("Discounts apply before tax");
});
