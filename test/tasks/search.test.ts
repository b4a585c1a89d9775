import fc from "fast-check";
import { expect, test } from "vitest";
import { repository } from "../support/scratch.ts";
import { taskExport } from "../support/task-rows.ts";
import { taskProject, tasksIn } from "../support/tasks.ts";

test("search finds stems, identifiers and Japanese, as phrases, in the task's current text", async () => {
  const { ok, block, decide, find, test } = await taskProject();
  await decide("use_backoff", { rationale: "Retrying failed uploads needs getUserName on GitHub" });
  await block("認証トークンの期限が切れる", { actor: { lane_id: "api" } });
  await find("F", { description: "Café menu", details: { fix: "Escape the quote" } });
  await test("npm run e2e", false, { result: "upload failed" });
  await ok.nextActions({ operation: "add", action: "Old wording" });
  await ok.nextActions({ operation: "update", action_id: 1, action: "New wording" });
  await ok.setHandoffState({ task_ref: "T2", objective: "x" });
  await block("Old retry", { task_ref: "T2" });
  const types = async (queries, more) =>
    (await ok.searchHandoff({ task_ref: "T1", queries, ...more })).results.map((hit) => hit.record_type);
  for (const query of [
    "retries",
    "fail upload",
    "user name",
    "get_user_name",
    "getusername",
    "on github",
    "use_backoff",
  ]) {
    expect([query, await types([query])]).toEqual([query, ["decision"]]);
  }
  for (const query of ["認証", "トークン", "ﾄｰｸﾝ 期限", "期"])
    expect([query, await types([query])]).toEqual([query, ["blocker"]]);
  expect(await types(["upload failed"])).toEqual(["verified_test"]);
  expect((await types(["cafe", "new", "証明"])).sort()).toEqual(["action", "finding"]);
  expect(await types(["old"])).toEqual([]);
  expect([await types(["cafes menu"]), await types(["retry failing upload"]), await types(["retry upload"])]).toEqual([
    ["finding"],
    ["decision"],
    [],
  ]);
  expect(await types(["upload"], { record_types: ["decision"] })).toEqual(["decision"]);
  expect(await types(["upload", "認証"], { lane_id: "api" })).toEqual(["blocker"]);
  expect((await ok.searchHandoff({ task_ref: "T1", queries: ["quote"] })).results).toEqual([
    {
      record_type: "finding",
      record_id: 1,
      task_ref: "T1",
      lane_id: null,
      status: "open",
      snippet: "Café menu Escape the quote",
    },
  ]);
});

test("any query is text, never search syntax", async () => {
  const { call, block } = await taskProject();
  await block("NEAR OR NOT");
  const piece = fc.oneof(
    fc.constantFrom('"', "*", "(", "NEAR", " OR ", "parts:", "^", "\0", "'", "\u0301"),
    fc.string({ unit: "binary", maxLength: 3 }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (pieces) => {
      const queries = [`a ${pieces.join("")}`, pieces.join("")];
      expect([
        (await call.searchHandoff({ queries })).ok,
        (await call.artifacts({ operation: "search", queries })).ok,
      ]).toEqual([true, true]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("among thousands of matches, the hits are those of BM25 over every record", async () => {
  const file = taskExport("T1", 7500);
  const blockers = Object.values(file.snapshot)
    .filter(Array.isArray)
    .flatMap((rows) => rows.map((row) => row.description ?? row.action ?? row.rationale ?? row.result))
    .map((description, position) => ({ id: position + 1, description, status: "open" }));
  const snapshot = { active: file.snapshot.active, blockers };
  const { call, ok } = tasksIn(repository({ "t.json": JSON.stringify({ ...file, snapshot }) }));
  await ok.importHandoffState({ input_path: "t.json", set_active: true });
  const texts = blockers.map(({ description }) => description.split(" "));
  const usual = texts.flat().length / texts.length;
  const scores = (query) => {
    const phrase = query.split(" ");
    const counts = texts.map((text) => text.filter((_, at) => phrase.every((word, n) => text[at + n] === word)).length);
    const holders = counts.filter(Boolean).length;
    const weight = Math.log(1 + (texts.length - holders + 0.5) / (holders + 0.5));
    return counts.map((times, row) => (weight * times) / (times + 1.2 * (0.25 + (0.75 * texts[row].length) / usual)));
  };
  for (const queries of [["the"], ["token"], ["login token"], ["zeppelin", "the"], ["quartz", "cookie migration"]]) {
    const parts = queries.map(scores);
    const totals = texts.map((_, row) => parts.reduce((sum, part) => sum + part[row], 0));
    const { results } = await ok.searchHandoff({ queries, limit: 10 });
    const found = results.map(({ record_id }) => totals[record_id - 1]);
    expect([queries, found]).toEqual([queries, totals.toSorted((one, other) => other - one).slice(0, 10)]);
  }
  const { data, warnings } = await call.searchHandoff({ queries: ["the"] });
  expect([data.total, data.has_more, warnings]).toEqual([1001, true, [expect.stringMatching(/^broad_query: /)]]);
  expect((await ok.searchHandoff({ queries: ["zeppelin"], limit: 2 })).total).toBe(10);
});

test("an old record with two common phrases beats thousands of newer, shorter ones that have one", async () => {
  const texts = ["cache and then, much later, retry", ...Array(1100).fill(["cache is slow", "retry it now"]).flat()];
  const blockers = texts.map((description) => ({ description, status: "open" }));
  const { ok } = tasksIn(repository({ "t.json": JSON.stringify({ task_ref: "T1", snapshot: { blockers } }) }));
  await ok.importHandoffState({ input_path: "t.json" });
  const { results } = await ok.searchHandoff({ task_ref: "T1", queries: ["cache", "retry"], limit: 1 });
  expect(results.map(({ record_id }) => record_id)).toEqual([1]);
});

test("artifacts are chunked, searched, replaced and purged", async () => {
  const { ok, code, json } = await taskProject();
  const record = (source_label, content, content_type) =>
    ok.artifacts({ operation: "record", source_kind: "doc", source_label, content, content_type });
  const titles = async (source_label) =>
    (await ok.artifacts({ operation: "get", source_label })).source.chunks.map(({ title }) => title);
  const markdown =
    "Intro\r\n# Cache\r\nThe cache expires; the cache is slow\r\n```\r\n# not a heading\r\n```\r\n### Deep\r\n#### Deeper";
  expect(await record("doc", markdown, "text/markdown")).toEqual({
    source_id: 1,
    source_label: "doc",
    was_updated: true,
    chunk_count: 3,
  });
  expect((await record("doc", markdown, "text/markdown")).was_updated).toBe(false);
  await record("data", '{"a":1,"b":[2]}', "application/json");
  await record("log", "line\n".repeat(51));
  expect([await titles("doc"), await titles("data"), await titles("log")]).toEqual([
    ["doc", "Cache", "Deep"],
    ["a", "b"],
    ["log, lines 1-50", "log, lines 51-51"],
  ]);
  const search = (...queries) => ok.artifacts({ operation: "search", queries, fields: "title,snippet" });
  expect((await search("slow expiring")).hits).toEqual([
    { title: "Cache", snippet: expect.stringContaining("cache **expires;** the cache is **slow**") },
  ]);
  expect((await search("slow line")).total).toBe(0);
  expect((await json("artifact-terms", "--source-id", "1", "--top-n-terms", "1")).data.terms).toEqual(["cache"]);
  expect((await record("doc", "Other")).source_id).toBe(1);
  expect((await search("slow")).total).toBe(0);
  expect((await json("artifact-list")).data).toMatchObject({ mode: "sources", total: 3 });
  expect(await code.artifacts({ operation: "purge" })).toBe("invalid_input");
  expect(await ok.artifacts({ operation: "purge", task_ref: "T1", older_than_days: 1 })).toEqual({ purged_sources: 0 });
  expect(await ok.artifacts({ operation: "purge", task_ref: "T1" })).toEqual({ purged_sources: 3 });
  expect((await search("line")).total).toBe(0);
});
