import { expect, test } from "vitest";
import { briefed } from "../support/briefing.ts";
import { assistant, bash, edit, user, write } from "../support/pi-session.ts";

test("a prompt that steers the work does not hide the request that it interrupted", async () => {
  const { sections } = await briefed([
    user("Tidy the readme."),
    edit("README.md"),
    assistant("Tidied."),
    user("Port all three parsers."),
    edit("a.ts"),
    user("btw, keep the old ones around"),
    edit("b.ts"),
  ]);
  expect(sections.Goal).toContain("Under way when the user stepped in: “Port all three parsers.” [#5]");
  expect(sections["Next Steps"]).toContain("The request at [#5] was never reported as finished");
});

test("a prompt that failed and was followed by another request is not the next step", async () => {
  const { sections, facts } = await briefed([
    user("Fix the adder."),
    edit("add.ts"),
    assistant("Fixed the sign."),
    user("Now rewrite it in Rust"),
    assistant("", { stopReason: "error", errorMessage: "400" }),
    user("Wrap up"),
    assistant("Understood."),
  ]);
  expect(facts.open).toEqual([]);
  expect(sections["Current Status"]).toContain("“Now rewrite it in Rust” [#5] (no reply), “Wrap up” [#6]");
});

test("a short request that the agent met with a question is the current one", async () => {
  const start = [user("ログインを直して"), edit("a.ts"), assistant("直しました。")];
  const { sections } = await briefed([start, user("READMEも更新して"), assistant("どの節ですか？")]);
  expect(sections["Next Steps"]).toBe("- The agent's last question, not yet answered: “どの節ですか？” [#6]");
});

test("a pasted error with no reply is the next step", async () => {
  const log = "TypeError: x is undefined\n    at send (src/upload.ts:9:3)";
  const { sections } = await briefed([user("Add retries."), edit("a.ts"), assistant("Added them."), user(log)]);
  expect(sections["Next Steps"]).toBe("- Deal with the error that the user pasted [#5].");
});

test("a checklist that the agent keeps in a file is named", async () => {
  const { sections } = await briefed([user("Port the parsers."), write("docs/port.md", "- [x] CSV\n- [ ] YAML\n")]);
  expect(sections["Next Steps"]).toContain("The agent keeps a checklist in `docs/port.md` [#3].");
});

test("options keep their numbers, so that “yes, 2” can be understood", async () => {
  const { facts } = await briefed([
    user("Why is CI slow?"),
    assistant("It installs twice.\n\n1. Cache the store\n2. Merge the jobs\n\nWhich one?"),
    user("yes, 2"),
    edit("ci.yml"),
  ]);
  expect(facts.requests[1].answers.text).toBe("1. Cache the store 2. Merge the jobs — Which one?");
});

test("an earlier report keeps its lists, each under its own heading", async () => {
  const report = "The reader is in.\n\n## Added\n- Parser:\n  - quotes\n\n## Proposed\n- A streaming mode";
  const { sections } = await briefed([
    user("Build the importer."),
    edit("a.ts"),
    assistant(report),
    user("Now document it."),
    edit("README.md"),
  ]);
  expect(sections["Completed Work"]).toContain(
    "- Agent [#4]:\n  - The reader is in.\n  - Added:\n    - Parser:\n      - quotes\n  - Proposed:\n    - A streaming mode",
  );
});

test("a report keeps a one-character result", async () => {
  const { sections } = await briefed([user("Run the sum."), bash("python3 sum.py", "2"), assistant("Output:\n- 2")]);
  expect(sections["Current Status"]).toContain("  - Output:\n    - 2");
});

test("a long prompt is cut between sentences and keeps its end", async () => {
  const prompt = `${"The export has been slow for a while. ".repeat(25)}Move it to a queue.`;
  const turns = Array.from({ length: 30 }, (_, at) => [
    user(`Restyle widget ${at} to match the mock-up.`),
    edit(`w${at}.ts`),
    assistant("It follows the mock-up."),
  ]);
  const { content } = await briefed([turns, user(prompt), edit("q.ts"), assistant("Queued."), turns[0]]);
  expect(content).toMatch(/for a while\. … (?:The export has been slow for a while\. )*Move it to a queue\.”/);
});

test("a rule given as an objection is shown once, with its reason", async () => {
  const objection = "No, never keep state in memory. Deploys would lose it.";
  const { content } = await briefed([
    user("Add retries."),
    edit("a.ts"),
    assistant("They run on a timer."),
    user(objection),
    assistant("You're right."),
    edit("a.ts"),
    assistant("Moved to the database."),
    user("Now document it."),
    edit("README.md"),
  ]);
  expect(content.match(/.*Deploys would lose it.*/g)).toEqual([`- “${objection}” [#5]`]);
});

test("the empty wrapper of an attached image is no paste", async () => {
  const { facts } = await briefed([user('<file name="/tmp/a.png"></file>\nFix this layout')]);
  expect(facts.goal.text).toBe("Fix this layout");
});
