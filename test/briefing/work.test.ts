import { expect, test } from "vitest";
import { briefed } from "../support/briefing.ts";
import { assistant, bash, edit, exported, piRecords, tool, user, write } from "../support/pi-session.ts";

const sentences = (length, about) =>
  Array.from({ length }, (_, at) => `The ${about} has a part number ${at}.`).join(" ");

test("work that was cut off shows the last edit as a diff, the last result, and the words between", async () => {
  const { sections, facts } = await briefed([
    user("Fix the rounding."),
    edit("src/sum.ts", "const a = 1;\nreturn floor(a);", "const a = 1;\nreturn round(a);"),
    assistant("Now the tests."),
    bash(
      "make check",
      `${sentences(300, "log").replaceAll(". ", "\n")}\nerror: 3 is not 4\n${sentences(300, "tail").replaceAll(". ", "\n")}`,
      2,
    ),
  ]);
  const status = sections["Current Status"];
  expect(status).toContain("Edited `src/sum.ts`:\n  ```diff\n  -return floor(a);\n  +return round(a);\n  ```");
  expect(status).toMatch(/Now the tests\.\n.*`make check` \(exit 2\): .*\[…\] error: 3 is not 4/);
  expect(facts.cut_off.reason).toBe("mid-work");
  expect(facts.open).toEqual([{ kind: "request", text: "Fix the rounding.", evidence: 1 }]);
});

test("an edit that failed or has no result is never shown as made", async () => {
  const failed = tool("edit", { path: "a.ts", edits: [{ oldText: "x", newText: "y" }] }, "No match", { isError: true });
  const { content } = await briefed([user("Rename it."), failed, edit("b.ts")[0]]);
  expect(content).toContain("Tried to edit `a.ts` (failed)");
  expect(content).toMatch(/Tried to edit `b\.ts` \(.*(?:never ran|may not have run)\)/);
  expect(content).not.toContain("Edited");
});

test.each(["A is done. B is not implemented.", "A ist fertig. Noch offen: B."])(
  "a closing report is quoted whole, and nothing says that no work is left: %s",
  async (report) => {
    const { content } = await briefed([user("Build A and B."), write("a.py"), assistant(report)]);
    expect(content).toContain(report);
    expect(content).not.toMatch(/nothing|\bnone\b/i);
  },
);

test("a long report keeps its diagnosis, marks its cuts, and leaves no room unused", async () => {
  const report = `${sentences(400, "reader")} The cause is a stale cache. ${sentences(200, "writer")} Shall I go on?`;
  const { content } = await briefed([user("Why is it slow?"), bash("ls"), assistant(report)]);
  expect(content).toMatch(/\[…\] .*The cause is a stale cache\..*Shall I go on\?/s);
  expect(content.length).toBeGreaterThan(7850);
});

test("a short session is not cut", async () => {
  const report = sentences(120, "reader");
  const { content } = await briefed([user("Describe it."), assistant(report), user("Go on."), write("a.md")]);
  expect(content.replaceAll("\n  ", " ")).toContain(report);
});

test("markup goes, and what it held stays", async () => {
  const report =
    '## Done\nRun **this**:\n```sh\nmake serve\n```\nSee [app.ts](/very/long/path/app.ts:3).\n<oai-mem-citation>\nnotes\n</oai-mem-citation>\n::git-push{cwd="/app"}';
  const { sections } = await briefed([user("Serve it."), assistant(report)]);
  expect(sections["Current Status"]).toMatch(/Done:\n {2}Run this:\n {2}`make serve`\n {2}See app\.ts\.$/);
});

test("a theory is never shown without the end of its turn", async () => {
  const turn = (at) => [
    user(`Look into fault ${at}.`),
    assistant(`Theory ${at}: it fails because of the cache. ${sentences(8, `cache ${at}`)}`),
    bash("ls"),
    assistant(`Outcome ${at}: it was the clock.`),
  ];
  const { content } = await briefed(Array.from({ length: 60 }, (_, at) => turn(at)));
  const theories = [...content.matchAll(/Theory (\d+)/g)].map(([, at]) => at);
  expect(theories.length).toBeGreaterThan(2);
  expect(theories.length).toBeLessThan(60);
  for (const at of theories) expect(content).toContain(`Outcome ${at}:`);
});

test("a plan comes with its age and with what followed it", async () => {
  const { sections } = await briefed([
    user("Ship it."),
    assistant("- [x] Write\n- [ ] Commit"),
    write("a.ts"),
    bash("git commit -am x", "[main 1234abc] x"),
  ]);
  expect(sections["Next Steps"]).toContain("as last written [#2]. 2 calls came after it, with 1 edit and 1 commit");
  expect(sections["Next Steps"]).toContain("- Was pending: Commit");
});

test("the turn that only makes the export is not the work in hand", async () => {
  const { facts, sections } = await briefed([
    user("Add paging."),
    write("a.ts"),
    assistant("Paging is in."),
    user("Übergabe bitte"),
    bash("handoff export")[0],
  ]);
  expect(facts.cut_off).toBeNull();
  expect(sections["Current Status"]).toContain("Agent: Paging is in.");
});

test("an edit that failed again and again shows its cause, and leaves the room to what was said", async () => {
  const attempt = () =>
    tool(
      "edit",
      { path: "a.ts", edits: [{ oldText: "old", newText: "new line\n".repeat(200) }] },
      "Could not find the text",
      {
        isError: true,
      },
    );
  const { packet } = await exported(piRecords([user("Change a."), attempt(), attempt(), attempt()]));
  expect(packet.briefing.content).toContain("Tried to edit `a.ts` (failed): `Could not find the text`");
  expect(packet.briefing.content).not.toContain("+new line");
});
