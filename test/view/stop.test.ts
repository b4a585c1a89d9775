import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { assistant, bash, edit, tool, user } from "../support/pi-session.ts";
import { viewOf } from "./pages.ts";

const ASKED = user("Add retries to the sender.");
const QUOTED = "“Add retries to the sender.”";

async function firstScreen(items, change = undefined) {
  const html = readFileSync((await viewOf(items, change)).file, "utf8");
  const text = (pattern) => pattern.exec(html)?.[1].replace(/<[^>]+>/g, "");
  return [text(/<h1>(.*?)<\/h1>/), text(/<b>Next<\/b>(.*?)<\/div>/)];
}

test.each([
  [
    [edit("a.ts"), assistant("Done.")],
    `Stopped after answering ${QUOTED}`,
    "Review the agent's last message #4 and the 1 changed file.",
  ],
  [
    [assistant("I can. Shall I use backoff?")],
    `Stopped after answering ${QUOTED}`,
    "Answer the agent: “Shall I use backoff?” #2",
  ],
  [
    [bash("npm test", "Tests 1 failed", 1), assistant("One fails.")],
    `Stopped after answering ${QUOTED}`,
    "Fix what fails in npm test. #3",
  ],
  [
    [edit("a.ts"), assistant("Retries are in."), user("ok"), assistant("👍")],
    `Stopped after answering “ok”, which followed ${QUOTED}`,
    "Review the agent's report on its work #4 and the 1 changed file.",
  ],
  [[], `Stopped before answering ${QUOTED}`, "Take up the last request. #1"],
  [[bash("ls")], `Stopped in the middle of ${QUOTED}`, "Finish the last request. #1"],
  [
    [bash("ls"), assistant("", { stopReason: "error", errorMessage: "429 quota" })],
    `Cut off by an error during ${QUOTED}`,
    "Finish the last request. #1",
  ],
  [
    [assistant("I will", { stopReason: "aborted" })],
    `Interrupted by the user during ${QUOTED}`,
    "Decide how to go on: the user may want another course. #1",
  ],
  [
    [bash("ls"), assistant("Done."), user("Now hand this over to Codex."), tool("handoff_export", {})[0]],
    `Stopped after answering ${QUOTED}`,
    "Review the agent's last message #4.",
  ],
  [
    [assistant("Half done."), user("go on")],
    `Stopped before answering “go on”, which followed ${QUOTED}`,
    "Take up the last request. #3",
  ],
  [
    [assistant("Done."), user("送信処理に再試行を追加して")],
    "Stopped before answering “送信処理に再試行を追加して”",
    "Take up the last request. #3",
  ],
])("The headline and the next step follow how the session ended: %#", async (items, headline, next) => {
  expect(await firstScreen([ASKED, items])).toEqual([headline, next]);
});

test("A model's next steps lead, where it wrote the briefing", async () => {
  const [, next] = await firstScreen([ASKED, assistant("Done.")], ({ briefing }) => {
    briefing.generated_by = "model";
    briefing.content = "## Goal\n\nRetries.\n\n## Next Steps\n\n1. Add **jitter** [#2].\n2. Push.";
  });
  expect(next).toBe("Add jitter #2.");
});

test("A goal given at export is what is next, as it was typed", async () => {
  const [, next] = await firstScreen([ASKED, assistant("Done.")], ({ facts }) => {
    facts.goal = { text: "Move *.py out of __init__ and *.c too", evidence: null };
  });
  expect(next).toBe("Work towards the goal given at export: “Move *.py out of __init__ and *.c too”");
});

test("A packet that came without its messages still says where the work stopped", async () => {
  const screen = await firstScreen([ASKED, bash("ls")], (packet) => {
    packet.messages = [];
    packet.stats.messages_written = 0;
  });
  expect(screen).toEqual([`Stopped in the middle of ${QUOTED}`, "Finish the last request. #1"]);
});
