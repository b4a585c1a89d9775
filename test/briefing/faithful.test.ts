// A shortened quotation, and our own words around it, must not tell another story than the record.
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffOf } from "../../shared/briefing/diff.ts";
import { excerpt } from "../../shared/dialogue/excerpt.ts";
import { editText } from "../../shared/schema/tool-text.ts";
import { briefed } from "../support/briefing.ts";
import { assistant, bash, edit, exported, user, write } from "../support/pi-session.ts";

const diff = (before, after) =>
  diffOf(editText("edit", {}, [{ oldText: before.join("\n"), newText: after.join("\n") }]), "edit")?.text.split("\n");

test.each([
  ["a line like one that stays", [".a {", "}"], [".a {", "}", ".b {", "}"], ["+.b {", "+}"]],
  ["a line that moved", ["save()", "check()"], ["check()", "save()"], ["+check()", "[…]", "-check()"]],
  ["two places", ["a", "stays", "b"], ["A", "stays", "B"], ["-a", "+A", "[…]", "-b", "+B"]],
])("a diff shows %s", (_, before, after, lines) => {
  expect(diff(before, after)).toEqual(lines);
});

test("a diff accounts for every line that came or went", () => {
  const lines = fc.array(fc.constantFrom("a", "b", "c", "d", "}"), { maxLength: 12 });
  const times = (all, line) => all.filter((each) => each === line).length;
  fc.assert(
    fc.property(lines, lines, (before, after) => {
      const shown = diff(before, after) ?? [];
      expect(shown.length === 0).toBe(before.join() === after.join());
      for (const line of [...before, ...after])
        expect(times(shown, `+${line}`) - times(shown, `-${line}`)).toBe(times(after, line) - times(before, line));
    }),
    { seed: 1 },
  );
});

test("a line of output that comes again leaves a gap", async () => {
  const { content } = await briefed([user("Count."), bash("./count", "a.md\n1 left\nb.md\n1 left\nc.md\n0 left")]);
  expect(content).toContain("a.md ⏎ 1 left ⏎ b.md ⏎ […] ⏎ c.md ⏎ 0 left");
});

test("a runner's count of failures is kept before the errors that its tests logged", async () => {
  const logged = Array.from({ length: 60 }, (_, at) => `[warning] worker ${at} failed to start, as this test intends`);
  const { sections } = await briefed([user("Test."), bash("mix test", `${logged.join("\n")}\n61 tests, 0 failures`)]);
  expect(sections["Current Status"]).toContain("61 tests, 0 failures");
});

test.each([
  ["Should old.ts move too? I would keep it.\nShall I go ahead with the moves?", "Should old.ts move too?"],
  [
    "Shall I:\n- Add a CLI?\n- Add icons?\n- Add a manual?\n- Add a dark theme for all the tables and dialogs?",
    "a CLI?",
  ],
])("an answer to several questions is not pinned on the last: %j", async (questions, first) => {
  const { sections } = await briefed([user("Tidy up."), assistant(questions), user("can leave it"), write("a.ts")]);
  expect(sections.Goal.split("\n").at(-1)).toContain(first);
});

test("typed words are said to follow a question, not to answer it", async () => {
  const { sections } = await briefed([
    user("Port it."),
    assistant("Shall I drop the old one?"),
    user("all committed?"),
  ]);
  expect(sections.Goal).toContain("- [#3] After “Shall I drop the old one?”: all committed?");
});

test("a variable's value picks no option", async () => {
  const reply = assistant("1) The command is missing\n2) The window closes");
  const { sections } = await briefed([user("Start it."), reply, user("This one worked for me: DEBUG=1 app --gui")]);
  expect(sections.Goal).not.toContain("The command is missing");
});

test("many corrections do not push the request out of the next step", async () => {
  const corrections = ["Tabs.", "Shorter.", "Not there.", "Slower."].map((text) => [user(text), write("a.ts")]);
  const { sections } = await briefed([user("Build the importer."), write("a.ts"), ...corrections]);
  expect(sections["Next Steps"]).toContain("Carry on with what the user asked from [#1] on,");
});

test("what is left out of the files is counted in lines, not as if it were files", async () => {
  const writes = Array.from({ length: 400 }, (_, at) => write(`packages/part${at >> 2}/module${at}.ts`));
  const { sections } = await briefed([user("Split it."), ...writes]);
  const shown = sections["Completed Work"].match(/^- In /gm).length;
  expect(sections["Completed Work"]).toContain(`(${100 - shown} more lines left out: \`facts.files\`)`);
});

test("no caveat speaks of a list of files that is not there", async () => {
  const { sections } = await briefed([user("Profile it."), bash("./profile")]);
  expect(sections["Completed Work"]).toBe(
    "- No change to a file was recognised, but calls such as `./profile` [#3] may have made some.",
  );
});

test("a run whose exit code was hidden is not said to have reported success", async () => {
  const { sections } = await briefed([
    user("Test."),
    bash("go test ./... | grep -v ^ok", "?  \tex/a\t[no test files]"),
  ]);
  expect(sections.Validation).toContain("result unknown, as it seems to have ended well, but no test count");
});

async function codex(...payloads) {
  const asked = { type: "message", role: "user", content: [{ type: "input_text", text: "Do the work." }] };
  const records = [asked, ...payloads].map((payload) => ({
    type: payload.type === "patch_apply_end" ? "event_msg" : "response_item",
    payload,
  }));
  return (await exported([{ type: "session_meta", payload: { id: "t", cwd: "/app" } }, ...records])).packet;
}

test("a command that ran in another folder names it, and keeps the paths that it had", async () => {
  const args = { cmd: "/app/.venv/bin/pytest -q", workdir: "/app/web" };
  const { briefing } = await codex(
    { type: "function_call", call_id: "c", name: "exec_command", arguments: JSON.stringify(args) },
    { type: "function_call_output", call_id: "c", output: "Process exited with code 1\nOutput:\n1 failed in 0.1s" },
  );
  const [step, check, rerun] = briefing.content.match(/.*`\/app\/\.venv\/bin\/pytest -q` in `web`.*/g);
  expect([step, check, rerun]).toEqual([/^- \[#2\]/, /FAILED/, /run again/].map((text) => expect.stringMatching(text)));
});

const PATCH = '*** Begin Patch\n*** Update File: a.js\n@@\n-say("old")\n+say("new")\n*** End Patch';
const script = (input) => ({ type: "custom_tool_call", call_id: "c", name: "exec", input });
const printed = (output) => ({ type: "custom_tool_call_output", call_id: "c", output });
const applied = { type: "patch_apply_end", call_id: "p", success: true, changes: { "/app/a.js": { type: "update" } } };
const DONE = printed("Script completed\nOutput:\n{}");
const APPLYING = script(`const patch = ${JSON.stringify(PATCH)};\ntext(await tools.apply_patch(patch));\n`);

test.each([
  ["with Codex's event", [APPLYING, applied, DONE]],
  ["with a late event", [APPLYING, DONE, applied]],
  ["with no event", [APPLYING, DONE]],
  ["as a template", [script(`await tools.apply_patch(\`${PATCH}\`)`), applied, DONE]],
])("a script that only applies a patch is shown once, as that edit, %s", async (_, records) => {
  const { briefing, messages, facts } = await codex(...records);
  expect(briefing.content).toContain('- [#2] Edited `a.js`:\n  ```diff\n  -say("old")\n  +say("new")\n  ```\n\n');
  expect([messages.length, facts.files.map(({ path }) => path), facts.opaque ?? []]).toEqual([3, ["a.js"], []]);
});

test("a script's patch that failed, or is still waiting, is not shown as made", async () => {
  const failed = await codex(APPLYING, printed("Script failed\nOutput:\nScript error:\nno such lines"));
  expect(failed.briefing.content).toContain("Tried to edit `a.js` (failed): `no such lines`");
  const yielded = printed("Script running with cell ID 1\nOutput:\n");
  const waiting = await codex(APPLYING, yielded);
  expect(waiting.briefing.content).toContain("Tried to edit `a.js` (outcome not recorded)");
  expect([failed.facts.files, waiting.facts.files]).toEqual([[], []]);
  expect((await codex(APPLYING, yielded, applied)).facts.files).toMatchObject([{ path: "a.js" }]);
});

test("a script that computes its patch stays as it was written", async () => {
  const input = `await tools.apply_patch(${JSON.stringify(PATCH)}.replace("new", name));`;
  expect((await codex(script(input), applied, DONE)).messages[1].content).toBe(`exec\n${input}`);
});

const statusOf = ({ briefing }) => /The last steps[^\n]*\n(.*?)\n\n/s.exec(briefing.content)[1];
const change = (call_id, changes) => ({ type: "patch_apply_end", call_id, success: true, changes });

test("a script's several and computed patches are shown as the edits that Codex applied", async () => {
  const source = `await tools.apply_patch(${JSON.stringify(PATCH)});
await tools.apply_patch("*** Begin Patch\\n*** Add File: " + name + "\\n" + body + "*** End Patch");`;
  const first = change("p", { "/app/a.js": { type: "update", unified_diff: "@@ -1 +1 @@\n-old\n+new\n" } });
  const second = change("q", { "/app/b.py": { type: "add", content: "if a:\n    b()\n" } });
  expect(statusOf(await codex(script(source), first, second, DONE))).toBe(
    "- [#3] Edited `a.js`:\n  ```diff\n  -old\n  +new\n  ```\n- [#5] Wrote `b.py`:\n  ```diff\n  +if a:\n  +    b()\n  ```",
  );
  const unreported = await codex(script(source), DONE);
  expect([statusOf(unreported), unreported.facts.files.length]).toEqual(["- [#2] Edited `a.js`", 1]);
  const failed = await codex(script(source), printed("Script failed\nOutput:\nScript error:\nno such lines"));
  expect(statusOf(failed)).toMatch(/^- \[#2\] Tried to edit `a.js` \(failed\): .*no such lines/);
});

test("a draft among the temporary files or the agent's notes is no changed file, and an edit in a clone there is", async () => {
  const patch = (id, verb, path) => [
    { ...script(`*** Begin Patch\n*** ${verb} File: ${path}\n+x\n*** End Patch`), name: "apply_patch", call_id: id },
    { ...printed("Success."), call_id: id },
  ];
  const { facts } = await codex(
    ...patch("a", "Add", "/tmp/drafts/pr.md"),
    ...patch("b", "Update", "/tmp/drafts/pr.md"),
    ...patch("c", "Update", "/tmp/reply.md"),
    ...patch("d", "Update", "/home/u/.codex/plans/plan.md"),
    ...patch("e", "Update", "/tmp/clone/a.js"),
  );
  expect(facts.files.map(({ path }) => path)).toEqual(["/tmp/clone/a.js"]);
});

test("a diff keeps its lines' indentation against each other, and a line that only moved in or out", async () => {
  const loop = "        for a in b:\n            use(a)\n";
  const { content } = await briefed([
    user("Fix it."),
    edit("a.py", `${loop}            return a`, `${loop}        return a`),
    edit("ci.yml", "    steps:", "    steps:\n      - name: Test\n        run: make"),
  ]);
  expect(content).toContain("```diff\n  -    return a\n  +return a\n  ```");
  expect(content).toContain("```diff\n  +- name: Test\n  +  run: make\n  ```");
});

test("quoted code, nested lists and a printed file keep their indentation, and a log loses its padding", async () => {
  const { content } = await briefed([
    user("Use this:\njobs:\n  test:\n    os: linux"),
    assistant("Like so:\n```py\nif a:\n    b()\n```\n- One\n  - Its part"),
    bash("cd src\ncat a.py", "def f():\n    return 1"),
    bash("git status --short", " M a.py\n M b.py"),
    bash("make", "built\n      a      b"),
  ]);
  expect(content).toContain("\n  jobs:\n    test:\n      os: linux");
  expect(content).toContain("\n  `if a:`\n      `b()`\n  - One\n    - Its part");
  expect(content).toContain("`cd src ⏎ cat a.py`: `def f(): ⏎     return 1`");
  expect(content).toContain("` M a.py ⏎  M b.py`");
  expect(content).toContain("`built ⏎ a b`");
});

test("an indented line stays on a line of its own after a cut", () => {
  const text = `The job:\n  runs on every push to the branch\n${"  It is so and so, and so on again.\n".repeat(30)}    Never skip the step that signs it.`;
  expect(excerpt({ of: "user", text, length: text.length }, 120)).toMatch(/\[…\]\n {4}Never skip/);
});

test("a search that found nothing is no earlier failure", async () => {
  const { sections } = await briefed([
    user("Look."),
    bash('tsc | grep "a\\|b"', "(no output)", 1),
    bash("ls grep.conf", "ls: no such file", 2),
    bash("./deploy && ls out", "no key", 1),
    bash("./deploy", "done"),
    assistant("Nothing there."),
    user("Go on."),
    edit("a.ts"),
  ]);
  expect(sections["Important Evidence"]).toContain("./deploy && ls out");
  expect(sections["Important Evidence"]).not.toContain("grep");
});

test("a page that the user pointed to is quoted without its menus", async () => {
  const about = "The widget is a plain button that opens a dialog. ".repeat(8);
  const page = `- [\n  Pricing\n  ](https://a.test/pricing)\n[Sign in](/login)\n${about}See [the guide](/guide).`;
  const { sections } = await briefed([user("Try https://a.test/w"), bash("curl https://a.test/w", page), edit("a.ts")]);
  expect(sections.Goal).toContain(`[#1]: ${about}See the guide.`);
});
