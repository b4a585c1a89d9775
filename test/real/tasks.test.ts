import { expect, test } from "vitest";
import { ROOT } from "../support/cli.ts";
import { addWorktree } from "../support/tasks.ts";
import { latestPacket, typedIn } from "./support/packets.ts";
import { agentsOfRun, realProject } from "./support/project.ts";

const CODEX_TRUSTING_HOOKS = ["codex", "exec", "--dangerously-bypass-hook-trust", "--yolo", "Go on."];
const task = (input) => ({ call: ["handoff_task", input] });

test.each(agentsOfRun("claude", "codex", "gemini", "qwen", "opencode", "kilo"))(
  "%s is told of the live task by its hook",
  async (name) => {
    const project = realProject();
    const agent = await project.add(name);
    await project.handoff(["setup"]);
    await project.handoff(["task", "set", "SHOP-1", "--objective", "Add tax"]);
    await (name === "codex" ? project.run(CODEX_TRUSTING_HOOKS) : agent.ask("Go on."));
    expect(agent.turns()[0].text).toContain("The live task here is SHOP-1");
    expect(typedIn(await latestPacket(project))).toEqual(["Go on."]);
  },
);

test.each(agentsOfRun("pi"))("%s in two worktrees knows each one's task, and passes one on", async (name) => {
  const project = realProject();
  const [api, web] = ["api", "web"].map((branch) => addWorktree(project.cwd, branch));
  const pi = await project.add(name, [
    task({ op: "finding", severity: "high", file: "src/tax.ts:9", text: "Rounds twice" }),
    task({ op: "transfer", to: "pi@web", text: "Mind the cents" }),
    { say: "Passed on." },
  ]);
  const sender = await pi.open(["-e", ROOT], { cwd: api });
  await sender.enter("/handoff-task start SHOP-1 Add tax");
  await sender.shows("Started SHOP-1.");
  const receiver = await pi.open(["-e", ROOT], { cwd: web });
  await receiver.enter("/handoff-task start SHOP-2 Add a cart page");
  await receiver.shows("Started SHOP-2.");

  await pi.submit(sender, "Review this, then pass it on.");
  await sender.shows("Passed on.");
  expect(pi.turns()[0].text).toContain("The live task here is SHOP-1");
  expect(sender.screen()).toContain("The live task here is SHOP-1");

  pi.model.play([task({ op: "inbox" }), { say: "Taken over." }]);
  await pi.submit(receiver, "Anything for you?");
  await receiver.shows("Taken over.");
  for (const text of [
    "The live task here is SHOP-2",
    "unread is in your inbox",
    "F-1 (high) src/tax.ts:9: Rounds twice",
    "Mind the cents",
  ])
    expect(pi.turns().at(-1).text).toContain(text);
  const { briefing, text } = await latestPacket(project);
  expect(briefing.content.split("## Next Steps")[1]).toContain("Rounds twice");
  expect(briefing.content).not.toContain("may be incomplete");
  expect(text).not.toContain("not from the user");
});
