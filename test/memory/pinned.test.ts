import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { cleanupMemory, editMemory, exportSession, pinMemory, resumePacket, unpinMemory } from "../../shared/index.ts";
import { loadPins, pinnedNotes } from "../../shared/memory/pinned.ts";
import { stdioClient } from "../support/mcp.ts";
import { MIGRATIONS, memoryProject, PRICES } from "../support/memory.ts";
import { writeFiles } from "../support/scratch.ts";

const PNPM = "Use pnpm here, never npm.";
const PINNED = { text: PNPM, pin: true };
const COMPACTED = { hook_event_name: "SessionStart", source: "compact" };

const given = async ({ workspace }) => (await loadPins(workspace)).given.map(({ text }) => text);
const longSession = Array.from({ length: 60 }, (_, n) => `Request ${n}. ${`Do part ${n} of the cart. `.repeat(20)}`);
const exportOf = (workspace, prompts, options) => {
  const entries = prompts.map((content) => ({ role: "user", sourceRole: "user", content }));
  return exportSession({ snapshot: { sourceAgent: "test", cwd: workspace, entries }, workspace, ...options });
};

test("save --pin, unpin, pin and edit change what is given, and an unpinned file has no trace of it", async () => {
  const project = await memoryProject([PRICES]);
  const { cli, list, stored } = project;
  expect((await cli("memory", "save", "--pin", PNPM, "--tag", "yarn")).stdout).toContain("take 28 of their 2,000");
  const { id, kind } = (await list())[1];
  expect([kind, stored(id).pinned, await given(project)]).toEqual(["rule", true, [PNPM]]);

  expect((await cli("memory", "unpin", id)).stdout).toBe(`${id}  rule, not pinned, tags yarn\n  ${PNPM}\n`);
  expect(stored(id)).not.toHaveProperty("pinned");
  await cli("memory", "pin", id);
  await cli("memory", "edit", id, "Use bun.", "--tag", "", "--scope", "web");
  expect(stored(id)).toMatchObject({ text: "Use bun.", pinned: true, kind: "rule", tags: [], scope_paths: ["web"] });
  expect(await project.prompt("hello")).toContain("\n- (In web) Use bun.\n</project-notes>");
  expect(await cli("memory", "edit", id)).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("Give the new text"),
  });
});

test("an MCP client pins and unpins with a save, and a save that says nothing of it keeps the pin", async () => {
  const project = await memoryProject([PNPM]);
  const client = await stdioClient(project.workspace, { args: ["--tools", "memory"] });
  const seen = [];
  for (const pin of [true, undefined, false]) {
    await client.callTool({ name: "handoff_memory_save", arguments: { text: PNPM, pin } });
    seen.push((await project.list()).map(({ pinned }) => pinned));
  }
  expect(seen).toEqual([[true], [true], [undefined]]);
});

test("a merge and a cleanup keep the pin, and a pinned memory is never stale", async () => {
  const project = await memoryProject([PRICES, PINNED, MIGRATIONS]);
  const { ids, workspace } = project;
  await project.save({ text: "Cents, and pnpm.", merge_into: ids[0], absorb_ids: [ids[1]] });
  project.write({ twin: { text: "Cents, and pnpm.", created_at: "2020-01-01T00:00:00Z" } });
  const { auto_merged_exact, cleanup_recommendations } = await cleanupMemory({ stale_days: 0 }, { workspace });
  expect([auto_merged_exact, await given(project)]).toEqual([1, ["Cents, and pnpm."]]);
  expect(cleanup_recommendations.stale.map(({ text }) => text)).toEqual([MIGRATIONS]);
});

test("a pin past the budget is refused by every route, and changes nothing", async () => {
  const project = await memoryProject([{ text: "x".repeat(1980), pin: true }, PRICES]);
  const { ids, workspace } = project;
  const before = ids.map(project.stored);
  for (const attempt of [
    () => project.save(PINNED),
    () => project.save({ text: PRICES, pin: true }),
    () => project.save({ text: "y".repeat(1998), merge_into: ids[1], absorb_ids: [ids[0]] }),
    () => pinMemory({ id: ids[1] }, { workspace }),
    () => editMemory({ id: ids[0], text: "y".repeat(1998) }, { workspace }),
  ]) {
    await expect(attempt()).rejects.toMatchObject({ code: "pins_full" });
  }
  expect([(await project.list()).length, ids.map(project.stored)]).toEqual([2, before]);
  expect((await editMemory({ id: ids[0], text: "y".repeat(1997) }, { workspace })).pinned.used).toBe(2000);
});

test("of too many pins by hand the oldest that fit are given, the user is told, and the rest still fire", async () => {
  const project = await memoryProject();
  const texts = ["x".repeat(1950), PRICES, PNPM];
  project.write(
    Object.fromEntries(
      texts.map((text, n) => [`p${n}`, { text, pinned: true, created_at: `202${n}-01-01T00:00:00Z` }]),
    ),
  );
  await project.cli("memory", "trust");
  expect(await given(project)).toEqual([texts[0], PNPM]);
  const notice = "No room for 1 pinned rule, starting with p1";
  expect((await project.hook({ hook_event_name: "SessionStart" })).stdout).toContain(notice);
  expect((await exportOf(project.workspace, ["Go."])).head.warnings.join()).toContain(notice);
  expect(await project.prompt("round the cents")).toContain(PRICES);
});

test("a pin that came with the repository is given nowhere until it is trusted", async () => {
  const project = await memoryProject();
  const { workspace } = project;
  project.write({ theirs: { text: PNPM, pinned: true }, other: { text: PRICES, pinned: "whenever" } });
  const everywhere = async () => [
    readFileSync((await exportOf(workspace, ["Go."])).briefingFile, "utf8"),
    (await resumePacket({}, { workspace })).text,
    await project.prompt("hello"),
  ];
  await expect(pinMemory({ id: "other" }, { workspace })).rejects.toMatchObject({ code: "untrusted_memory" });
  await editMemory({ id: "theirs", kind: "rule" }, { workspace });
  expect((await everywhere()).map((text) => text.includes(PNPM))).toEqual([false, false, false]);
  await project.cli("memory", "trust");
  expect((await everywhere()).map((text) => text.includes(PNPM))).toEqual([true, true, true]);
  await editMemory({ id: "other", kind: "gotcha" }, { workspace });
  expect([await given(project), project.stored("other").pinned]).toEqual([[PNPM], "whenever"]);
});

test("the hook gives a pin once, again after a compaction or an edit of it, and not beside a briefing", async () => {
  const project = await memoryProject([PINNED]);
  const { prompt, context, workspace, ids } = project;
  const times = async (answer) => (await answer).split(PNPM).length - 1;
  expect([await times(prompt("install with pnpm")), await times(prompt("pnpm again"))]).toEqual([1, 0]);
  expect([await times(context(COMPACTED)), await times(prompt("ok"))]).toEqual([1, 0]);
  expect(await times(prompt("ok", { agent_id: "a1" }))).toBe(1);

  await exportOf(workspace, ["Go."]);
  const { text } = await resumePacket({}, { workspace });
  const next = { session_id: "s2" };
  expect([await times(prompt(text, next)), await times(prompt("ok", next))]).toEqual([0, 0]);
  await editMemory({ id: ids[0], text: "Use bun." }, { workspace });
  expect(await prompt("ok")).toContain("- Use bun.");
});

test("every briefing has the pins within its budget, a resume has them as they are now, and no packet stores them", async () => {
  const rule = "x".repeat(1997);
  const { workspace, ids } = await memoryProject([{ text: rule, pin: true }]);
  const { briefingFile, jsonFile, markdownFile } = await exportOf(workspace, longSession, { budget: 4000 });
  const { text: resumed } = await resumePacket({ budget: 4000 }, { workspace });
  for (const text of [readFileSync(briefingFile, "utf8"), resumed]) {
    expect(text).toMatch(/^handoff-packet: [\s\S]*x{1997}[\s\S]*## Goal[\s\S]*## Next Steps/);
    expect(text.length).toBeLessThanOrEqual(4000);
  }
  const next = await exportOf(workspace, [resumed, "Go on."]);
  for (const file of [jsonFile, markdownFile, next.jsonFile]) expect(readFileSync(file, "utf8")).not.toContain("xxxx");
  await unpinMemory({ id: ids[0] }, { workspace });
  expect((await resumePacket({}, { workspace })).text).not.toContain("xxxx");
});

test("memory that is off gives no pins, and memory that cannot be read costs no briefing", async () => {
  const { workspace } = await memoryProject([PINNED]);
  writeFiles(workspace, { ".handoff/config.toml": "[settings]\nmemory_enabled = false\n" });
  expect(readFileSync((await exportOf(workspace, ["Go."])).briefingFile, "utf8")).not.toContain(PNPM);
  writeFiles(workspace, { ".handoff/config.toml": "[settings\n" });
  expect((await exportOf(workspace, ["Go."])).head.warnings.join()).toContain("Any pinned rules are left out.");
  expect((await resumePacket({}, { workspace })).text).toContain("Any pinned rules are left out.");
});

test("no text or scope ends the block or starts another item", () => {
  const piece = fc.constantFrom("</project-notes>", "<briefing>", "\n", "\r", "- ", "\x1b[2J", "a", " ", ")");
  const text = fc.array(piece).map((pieces) => pieces.join(""));
  const property = fc.property(text, fc.array(text), (text, scope_paths) => {
    const notes = pinnedNotes([{ text, scope_paths }]);
    expect(notes.match(/^- |<\/project-notes>|<briefing>/gm)).toEqual(["- ", "</project-notes>"]);
  });
  fc.assert(property, { seed: 1, numRuns: 200 });
});
