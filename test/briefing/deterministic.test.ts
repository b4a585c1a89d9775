import { expect, test } from "vitest";
import { briefed } from "../support/briefing.ts";
import { assistant, bash, edit, user, write } from "../support/pi-session.ts";

const compaction = (summary) => ({ type: "compaction", summary, firstKeptEntryId: "e1", tokensBefore: 1 });

test("a short session gets a short briefing", async () => {
  const { content } = await briefed([
    user("Add a health endpoint."),
    write("src/health.ts"),
    bash("npm test", "Tests  3 passed (3)"),
    assistant("Added `/health`."),
  ]);
  expect(content).toMatchInlineSnapshot(`
    "## Goal

    - The user asked: “Add a health endpoint.” [#1]

    ## Current Status

    - The agent's closing report (its own claims): “Added \`/health\`.” [#6]
    - Git: no commit was seen in the session.

    ## Completed Work

    Files, as they stand at the end:
    - Changed or created (1): \`src/health.ts\` [#3].

    ## Important Evidence

    Nothing found.

    ## Validation

    The latest run of each check:
    - \`npm test\` (tests): passed, \`Tests 3 passed (3)\` [#5]; no file changed since.

    ## Risks and Caveats

    Nothing found.

    ## Next Steps

    - The agent closed the latest request and listed nothing as left to do. Wait for the user's next instruction."
  `);
});

test("the agent's claim of a pass stays a claim beside the evidence", async () => {
  const { sections } = await briefed([
    user("Fix the parser."),
    edit("parse.ts"),
    bash("npm test | tail -3", "Tests  2 failed | 5 passed (7)"),
    assistant("All tests pass."),
  ]);
  expect(sections["Current Status"]).toContain("(its own claims): “All tests pass.” [#6]");
  expect(sections.Validation).toContain("(tests): FAILED");
  expect(sections["Next Steps"]).toMatch(/^- Still failing: `npm test/);
});

test("a turn that ended on an error says so, and its request is the next step", async () => {
  const { sections } = await briefed([
    user("Rename the flag."),
    assistant("Starting with the parser."),
    edit("cli.ts"),
    assistant("", { stopReason: "error", errorMessage: "429 rate limit" }),
  ]);
  expect(sections["Current Status"]).toContain(
    "The last turn was cut off by an error (the session ends at [#4]): `429 rate limit`",
  );
  expect(sections["Next Steps"]).toBe("- Finish the latest request: “Rename the flag.” [#1]");
});

test("a summary's next steps count only until the work goes past them", async () => {
  const start = [
    user("Port the three parsers."),
    edit("a.ts"),
    compaction("## Goal\nPort them.\n\n## Next Steps\n1. Port the YAML parser"),
  ];
  expect((await briefed(start)).sections["Next Steps"]).toContain("behind the work [#4]:\n- “Port the YAML parser”");
  const finished = await briefed([...start, edit("yaml.ts"), assistant("All three are ported.")]);
  expect(finished.sections["Next Steps"]).not.toContain("YAML");
});

test("an earlier report's to-do list is not repeated", async () => {
  const { content } = await briefed([
    user("Build the importer."),
    edit("a.ts"),
    assistant("Wrote the reader.\n\nNext steps:\n- Wire the flag"),
    user("Add the option to the command line."),
    edit("cli.ts"),
    assistant("The option is in."),
  ]);
  expect(content).not.toContain("Wire the flag");
});

test("a design that the user rejected is not given as a decision, and the lesson is", async () => {
  const { sections } = await briefed([
    user("Speed up the search."),
    edit("a.ts"),
    assistant("I keep results in a global map because lookups by key are then constant time."),
    user("no, that leaks between tenants"),
    assistant("You're right. A cache must be scoped to one tenant."),
    edit("a.ts"),
    assistant("Scoped it."),
    user("Now update the changelog entry."),
    edit("CHANGELOG.md"),
    assistant("Updated."),
  ]);
  expect(sections["Important Evidence"]).toContain("Agent: “A cache must be scoped to one tenant.” [#6]");
  expect(sections["Important Evidence"]).not.toContain("global map");
});

test("a goal given at export leads, and brings in the turn that it is about", async () => {
  const turns = Array.from({ length: 60 }, (_, at) => [
    user(
      at === 20
        ? "Make the webhook signature check constant time."
        : `Restyle widget number ${at} to match the mock-up that design sent over.`,
    ),
    edit(`src/widget${at}.ts`),
    assistant(`Changed part ${at}. ${"It follows the mock-up closely. ".repeat(4)}`),
  ]);
  expect((await briefed(turns)).content).not.toContain("constant time");
  const { content } = await briefed(turns, { goal: "Test the webhook signature" });
  expect(content.startsWith("## Goal\n\n- The user's goal for this handoff: “Test the webhook signature”\n")).toBe(
    true,
  );
  expect(content).toContain("constant time");
});

test("files are grouped by folder, and those left out are counted", async () => {
  const writes = Array.from({ length: 200 }, (_, at) => write(`packages/app/src/area${at % 4}/file${at}.ts`));
  const { sections } = await briefed([user("Generate the modules."), writes, assistant("Generated.")]);
  expect(sections["Completed Work"]).toContain(
    "110 more are in `facts.files`.\n  - Under `packages/app/src/`:\n    - `area0/`: `file",
  );
});

test("the live task is included, within the budget", async () => {
  const many = Array.from({ length: 40 }, (_, at) => `Finding ${at} ${"in detail ".repeat(60)}`);
  const task = {
    ref: "T-7",
    objective: "Ship exports",
    status: "blocked",
    blockers: ["No API key"],
    actions: ["Ask ops"],
    findings: many,
    decisions: many,
  };
  const { content, sections } = await briefed([user("Add the export."), assistant("Blocked.")], {
    findTask: async () => task,
  });
  expect(sections["Current Status"]).toContain(
    "Task `T-7` (blocked), from the task store:\n- Objective: Ship exports\n- Blocker: No API key\n- Pending action: Ask ops",
  );
  expect(sections["Current Status"]).toContain("64 more in the task store.");
  expect(content.length).toBeLessThanOrEqual(8000);
});

test("an earlier report's item stays open while its file is untouched", async () => {
  const start = [
    user("Add retries."),
    edit("retry.ts"),
    assistant("Retries are in.\n\nStill to do: `docs/retries.md`."),
  ];
  const after = (path) =>
    briefed([...start, user("Now carry out the next part."), edit(path), assistant("That is in.")]);
  expect((await after("queue.ts")).sections["Next Steps"]).toContain("“Still to do: `docs/retries.md`.”");
  expect((await after("docs/retries.md")).sections["Next Steps"]).not.toContain("retries.md");
});

test("a failure that the whole suite later passed is no longer shown as failing", async () => {
  const { content } = await briefed([
    user("Fix the parser."),
    bash("pytest tests/test_parse.py", "=== 1 failed in 0.1s ===", 1),
    edit("parse.py"),
    bash("pytest", "=== 9 passed in 0.4s ==="),
    assistant("Fixed it properly."),
  ]);
  expect(content).not.toMatch(/failed|failing/i);
});

test("a checklist's open steps are next, until a report says that they were done", async () => {
  const start = [
    user("Ship the form."),
    assistant("- [x] Add the form\n- [ ] Validate the input\n- [ ] Translate labels"),
    edit("form.ts"),
  ];
  expect((await briefed(start)).sections["Next Steps"]).toContain(
    "[#2]:\n- Pending: Validate the input\n- Pending: Translate labels",
  );
  const later = await briefed([...start, assistant("The input is now validated.")]);
  expect(later.sections["Next Steps"]).toMatch(/some may be done\):\n- Pending: Translate labels$/);
});

test("with no tests, it says so, and shows what was run by hand", async () => {
  const { sections } = await briefed([
    user("Print the sum."),
    write("sum.py"),
    bash("python3 sum.py", "2"),
    assistant("It prints 2."),
  ]);
  expect(sections.Validation).toBe(
    "- No test run, lint, type check or build was seen in this session, so no check covers its changes.\n" +
      "- Run by hand after the last edit: `python3 sum.py` ended with `2` [#5].",
  );
});

test("the ticket that a prompt points to is quoted, with the headings that change its meaning", async () => {
  const ticket = "Export orders as CSV.\n\n## Out of scope\n- Excel files";
  const { sections } = await briefed([
    user("Work on issue 12."),
    bash("gh issue view 12", ticket),
    edit("csv.ts"),
    assistant("It is in."),
  ]);
  expect(sections.Goal).toContain("began [#3]:\n  - Export orders as CSV.\n  - Out of scope:\n    - Excel files");
});

test("a refused command is shown with the one that worked", async () => {
  const { sections } = await briefed([
    user("Push the branch."),
    bash("git push", "fatal: The current branch csv has no upstream branch.", 128),
    bash("git push -u origin csv"),
    assistant("Pushed."),
  ]);
  expect(sections["Important Evidence"]).toContain(
    "has no upstream branch.` [#3]; `git push -u origin csv` worked [#5].",
  );
});

test("the session's last git status tells what is uncommitted, unless an edit came after it", async () => {
  const start = [user("Add the flag."), edit("cli.ts"), bash("git status --short", " M cli.ts\n?? notes.txt")];
  expect((await briefed(start)).content).toContain("Uncommitted at the last `git status` [#5]: `cli.ts`, `notes.txt`.");
  expect((await briefed([...start, edit("help.ts")])).content).not.toContain("Uncommitted");
});
