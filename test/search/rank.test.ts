import fc from "fast-check";
import { expect, test } from "vitest";
import { firstId } from "../../shared/search/index/passage-id.ts";
import { periodsIn } from "../../shared/search/query/dates.ts";
import { scoreWindows } from "../../shared/search/windows.ts";
import { saturated } from "../../shared/text/bm25.ts";
import { history } from "../support/history.ts";
import { assistant, tool, user } from "../support/pi-session.ts";

test("Words that stand together, a person's words and a named date each rank higher", async () => {
  const { store, ids } = history();
  const filler = Array.from({ length: 6 }, () => assistant("Nothing new here."));
  store("together", [user("Start."), filler, assistant("The retry limit is five.")], {
    start: Date.UTC(2026, 2, 10, 12),
  });
  store("apart", [user("Retry."), filler, assistant("The limit is five.")], { start: Date.UTC(2026, 4, 20, 12) });
  store("file", [user("Start."), tool("read", { path: "a.txt" }, "five retry limit")], { start: Date.UTC(2026, 6, 1) });
  expect((await ids("retry limit"))[0]).toBe("together");
  for (const date of ["on 20 May 2026", "on May 19th, 2026", "in May", "2026-05-20", "2026年5月"]) {
    expect((await ids(`retry limit ${date}`))[0]).toBe("apart");
  }
  expect(await ids("what did we do in March 2026")).toEqual(["together"]);
});

test("A word of like meaning adds to a hit but makes none, and a date that no session has is looked for as words", async () => {
  const { store, ids } = history();
  store("alike", [user("Delete the cache.")]);
  store("other", [user("Resize the cache.")]);
  store("told", [user("The outage was in March 2019.")]);
  expect(await ids("remove cache")).toEqual(["alike", "other"]);
  expect(await ids("remove")).toEqual([]);
  expect(await ids("what was in March 2019")).toEqual(["told"]);
});

test.each([
  ["why did we drop the cache", "We drop the cache, because it leaks.", "We drop the cache, happily for now."],
  ["When did Ann adopt a dog?", "Ann adopted a dog last Friday.", "Ann adopted a dog with spots."],
  ["back out the parser", "I backed the parser out.", "I backed the parser now."],
  ["who pulled out the parser", "I pulled it out, that parser.", "I pulled it in, that parser."],
  ["limit of five lines", "The limit is 5 lines.", "The limit is 9 lines."],
])("%j prefers %j to %j, though that is newer", async (query, better, worse) => {
  const { store, ids } = history();
  store("better", [user("Go on."), assistant(better)]);
  store("worse", [user("Go on."), assistant(worse)]);
  store("unrelated", [user("It broke last week, because 5 went out.")]);
  expect(await ids(query)).toEqual(["better", "worse"]);
});

test("A question that names its speaker prefers that one's words", async () => {
  const { store, ids } = history();
  store("mine", [user("Tabs are wider."), assistant("Noted.")]);
  store("yours", [user("Noted."), assistant("Tabs are wider.")]);
  expect(await ids("what did I say about tabs")).toEqual(["mine", "yours"]);
  expect(await ids("what did you say about tabs")).toEqual(["yours", "mine"]);
});

test("In a question, quotes rank and leave nothing out", async () => {
  const { store, ids } = history();
  store("titled", [user("The draft of Night Watch is long.")]);
  store("untitled", [user("The draft is long.")]);
  expect(await ids('How long is the draft of "Night Watch"?')).toEqual(["titled", "untitled"]);
  expect(await ids('long draft "Night Watch"')).toEqual(["titled"]);
  expect(await ids('"How long is the draft?"')).toEqual([]);
});

test("A word that is everywhere still ranks and picks the message, and makes hits only where no other word does", async () => {
  const { store, ids, search } = history();
  const filler = (id) =>
    Array.from({ length: 140 }, (_, at) => (at % 4 === 0 && at < 120 ? `A file, ${id}.` : "Done."));
  const session = (id, ...last) => store(id, [user("Start."), [...filler(id), ...last].map((text) => assistant(text))]);
  session("together", "The otter is in this long gone wall.", "Done.", "Done.", "The otter is in this long gone file.");
  session("apart", "The otter is in this long gone wall.", "Done.", "Done.", "The otter is in this long gone wall.");
  for (let number = 0; number < 150; number++) session(`other-${number}`);
  const { hits } = await search("otter file");
  expect(hits.map(({ session_id }) => session_id)).toEqual(["together", "apart"]);
  expect(hits[0].index).toBe(145);
  expect(await ids("walrus file")).toHaveLength(5);
});

test("One fitting message in a long session is not lost among more short ones than are looked at closely", async () => {
  const { store, ids } = history();
  const filler = (amount) => Array.from({ length: amount }, (_, at) => assistant(`Step ${at} is done. `.repeat(20)));
  store("long", [user("Start."), filler(400), assistant("The otter met the walrus and the seal.")]);
  for (let number = 0; number < 130; number++)
    store(`short${number}`, [user(`${["otter", "walrus", "seal"][number % 3]} ${number}`), filler(1)]);
  expect((await ids("seal otter walrus"))[0]).toBe("long");
});

test("A sliding window scores as each window summed by itself would", () => {
  const places = fc.uniqueArray(fc.nat(30)).map((each) => each.sort((a, b) => a - b));
  fc.assert(
    fc.property(fc.array(places, { maxLength: 4 }), fc.integer({ min: 1, max: 6 }), (matches, size) => {
      const strengths = [1, 0.3];
      const terms = matches.map((own, at) => ({
        ids: own.map((place) => firstId(9, place) + (place % 2)),
        worth: at + 1,
      }));
      const scores = new Float64Array(31 + size);
      expect(scoreWindows(terms, size, strengths, scores)).toBe(Math.max(...scores));
      for (const [last, score] of scores.entries()) {
        const countOf = (own) =>
          own.reduce((sum, place) => sum + (place <= last && place > last - size ? strengths[place % 2] : 0), 0);
        expect(score).toBeCloseTo(matches.reduce((sum, own, at) => sum + (at + 1) * saturated(countOf(own)), 0));
      }
    }),
    { seed: 1 },
  );
});

test.each([
  ["yesterday", "2026-06-09 2026-06-09"],
  ["last week", "2026-06-01 2026-06-07"],
  ["this week", "2026-06-08 2026-06-14"],
  ["3 days ago", "2026-06-07 2026-06-07"],
  ["last month", "2026-05-01 2026-05-31"],
  ["last year", "2025-01-01 2025-12-31"],
  ["on Friday", "2026-06-05 2026-06-05"],
  ["on Wednesday", "2026-06-10 2026-06-10"],
  ["last Wednesday", "2026-06-03 2026-06-03"],
  ["in the last week of February 2025", "2025-02-23 2025-02-28"],
  ["the first weekend of March, 2025", "2025-03-01 2025-03-07"],
  ["mid-April 2025", "2025-04-10 2025-04-21"],
  ["at the end of April 2025", "2025-04-21 2025-04-30"],
  ["on Friday before 3 May 2025", "2025-05-03 2025-05-03"],
  ["between May 30 and June 2, 2025", "2025-05-30 2025-06-02"],
  ["from December 30 to January 2 2025", "2024-12-30 2025-01-02"],
  ["the summer of 2025", "2025-06-01 2025-08-31"],
  ["winter 2025", "2024-12-01 2025-02-28 2025-12-01 2026-02-28"],
  ["early 2025", "2025-01-01 2025-12-31"],
  ["it may fail", ""],
])("On Wednesday 10 June 2026, %j is the local days %j", (text, expected) => {
  const { periods } = periodsIn(text, new Date(2026, 5, 10, 15));
  const days = periods.flatMap(({ from, to }) => [from, to].map((time) => new Date(time).toLocaleDateString("sv")));
  expect(days.join(" ")).toBe(expected);
});
