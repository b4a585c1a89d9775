// The earlier turns, in order: what the user asked and what the agent reported, and where the user put it right.
import { isOpenItem } from "../facts/conversation/open-work.ts";
import { isSubstantial, mainReport, type Turn } from "../facts/conversation/turns.ts";
import type { TimelineMessage } from "../schema/timeline.ts";
import { count } from "../text/plural.ts";
import { joined, statementsOf } from "../text/prose.ts";
import { digester, flattened } from "./digest.ts";
import { requestText, ruleLine } from "./goal.ts";
import type { Block, Entry, Form } from "./layout.ts";
import { type OutdatedTest, outdatedTest } from "./outdated.ts";
import { cite, type Story } from "./story.ts";

const RECENT_TURNS = 14;
const BUSIEST_TURNS = 8;
/** In edits. */
const LARGE_WORK = 6;
const PART_DONE =
  /\b(?:is|are) (?:now )?(?:complete|done|finished)\b|\b(?:i|we)(?:'ve| have) (?:completed|finished)\b|^\W*summary of progress/i;
const EXPIRES = /[?？]$|\b(?:tests?|checks?) (?:still |now )?pass|\bno regressions?\b|\b(?:not yet|un)committed\b/i;

export function correctionsBlock(story: Story): Block {
  const { facts, timeline, quote, told, current } = story;
  const entries = [...story.corrections].flatMap(([turn, { objection, lesson, isPrinciple }]): Entry[] => {
    const learned = isPrinciple || !story.wasDisputed(turn) ? lesson : [];
    if (turn === current || told.has(cite(turn.index)) || (!objection && learned.length === 0)) return [];
    for (const text of learned) told.add(text);
    // The rules have a place of their own.
    const rules = facts.rules.filter(
      ({ kind, evidence, packet }) => kind === "rule" && evidence === turn.index && !packet,
    );
    const prompt = rules.reduce(
      (rest, { text }) => rest.replace(text, "…"),
      story.requestAt(turn.index)?.text ?? turn.text,
    );
    const line = (asked: number, answered: number): string => {
      const words = prompt.length <= asked || objection.length < 40 ? prompt : objection;
      const agreed =
        learned.length > 0 ? ` Agent: ${quote(joined(learned), answered)}${cite(turn.said[0]?.index ?? 0)}` : "";
      return `- User: ${quote(words, asked)}${cite(turn.index)}${agreed}`;
    };
    const lateness = (14 * turn.index) / timeline.messages.length;
    const importance = (isPrinciple ? 64 : objection ? 52 : 44) + lateness + 25 * story.relevance(turn.text);
    told.add(`corrected${cite(turn.index)}`);
    return [
      [
        [line(130, 220), importance],
        [line(350, 350), importance - 24],
      ],
    ];
  });
  const inherited = facts.rules.filter(({ kind, packet }) => kind === "correction" && packet);
  return {
    section: "Important Evidence",
    label: "The user's corrections and choices:",
    entries: [...inherited.map((rule): Entry => [[ruleLine(rule, story), 58]]), ...entries, ...answers(story)],
  };
}

export function historyBlock(story: Story): Block {
  const { turns, current } = story;
  const isOutdated = outdatedTest(story);
  const earlier = turns
    .slice(0, current ? turns.lastIndexOf(current) : 0)
    .filter((turn) => isSubstantial(turn) || turn.calls > 0);
  const busiest = earlier
    .filter(({ changes }) => changes > 1)
    .sort((a, b) => b.changes - a.changes || b.calls - a.calls)
    .slice(0, BUSIEST_TURNS);
  const relevant = earlier.filter((turn) => story.relevance(turn.text) > 0.6).slice(-RECENT_TURNS);

  const entries = earlier.flatMap((turn, at): Entry[] => {
    const back = earlier.length - 1 - at;
    if (back >= RECENT_TURNS && !busiest.includes(turn) && !relevant.includes(turn)) return [[]];
    const entry = turnEntry(turn, back, story, isOutdated);
    return entry ? [entry] : [];
  });
  return {
    section: "Completed Work",
    label: "Earlier requests and the agent's claims, oldest first (later work may have changed them):",
    entries: [...entries, ...interimReports(story, isOutdated)],
    more: (leftOut) => `${count(leftOut, "more turn")}: see \`facts.requests\`.`,
  };
}

function turnEntry(turn: Turn, back: number, story: Story, isOutdated: OutdatedTest): Entry | undefined {
  const { facts, told, quote } = story;
  const isTold =
    turn.text === "" ||
    told.has(cite(turn.index)) ||
    told.has(`corrected${cite(turn.index)}`) ||
    [facts.goal, facts.origin].some((goal) => goal && cite(goal) === cite(turn.index));
  // What the user objected to is no record of finished work, unless it was too large to have been thrown away.
  const disputed = story.wasDisputed(turn);
  const report = !disputed || turn.changes >= LARGE_WORK ? mainReport(turn) : undefined;
  const digest = report && reportDigest(report, story, isOutdated);
  const request = story.requestAt(turn.index) ?? { text: turn.text, evidence: turn.index };
  const nextIsAssent = facts.requests.some(
    ({ answers }) => answers && !answers.packet && answers.evidence === report?.index,
  );

  const line = (asked: number, reported: number): string => {
    const words = nextIsAssent && turn.changes === 0 ? "" : digest?.(reported);
    const said =
      report && words
        ? `Agent${isTold && turn.index > 0 ? `, on the request at${cite(turn.index)}` : ""}${disputed ? " (the user then found a fault)" : ""}: ${quote(words, reported + 60)}${cite(report.index)}`
        : "";
    const pasted = turn.pastedError ? ` (with ${quote(turn.pastedError, 100)})` : "";
    const ask = isTold ? "" : `User: ${requestText(request, story, asked)}${pasted}`;
    return [ask, said].filter(Boolean).join(" ");
  };
  const short = line(150, 190);
  if (short === "") return undefined;
  const work = Math.min(22, 5 * Math.log2(1 + turn.changes + turn.calls / 6));
  const unanswered = !report && turn.intent === "question" ? 25 : 0;
  const importance = 30 + work + 26 * 0.8 ** back + 30 * story.relevance(turn.text) - unanswered;
  // An explanation describes the code as it was, so it gets less room once the code has changed.
  if (turn.changes === 0 && story.turns.some(({ lastChange }) => lastChange > turn.end))
    return [[`- ${short}`, importance]];
  const forms: Form[] = [
    [`- ${short}`, importance],
    [`- ${line(300, 450)}`, importance - 22],
  ];
  return turn.changes >= LARGE_WORK ? [...forms, [`- ${line(500, 900)}`, importance - 42]] : forms;
}

/** An agent that works alone for long reports on each part as it goes. */
function interimReports(story: Story, isOutdated: OutdatedTest): Entry[] {
  const { current, timeline, quote } = story;
  const main = current && mainReport(current);
  const reports = (current?.said ?? [])
    .slice(-200)
    .filter(
      (message) => message !== main && message.length > 200 && PART_DONE.test(timeline.text(message).slice(0, 160)),
    );
  return reports.slice(-6).flatMap((report, at, all): Entry[] => {
    const digest = reportDigest(report, story, isOutdated);
    const line = (limit: number): string =>
      `- Agent, along the way: ${quote(digest(limit), limit + 60)}${cite(report.index)}`;
    const importance = (story.unfinished ? 72 : 54) - 3 * (all.length - at);
    return digest(250)
      ? [
          [
            [line(250), importance],
            [line(600), importance - 22],
          ],
        ]
      : [];
  });
}

/** An old report's questions, to-do items and test results are out of date, so only what it says was done is kept. */
function reportDigest(
  report: TimelineMessage,
  { timeline, told, relevance }: Story,
  isOutdated: OutdatedTest,
): (limit: number) => string {
  const statements = statementsOf(timeline.text(report)).filter(
    (each) =>
      !isOpenItem(each) && !told.has(each.text) && !EXPIRES.test(each.text) && !isOutdated(each.text, report.index),
  );
  const digest = digester(statements, relevance);
  return (limit) => flattened(digest(limit));
}

function answers(story: Story): Entry[] {
  const { facts, timeline } = story;
  return facts.requests
    .filter(({ evidence, packet }) => !packet && timeline.messages[evidence - 1]?.kind === "tool-result")
    .slice(-5)
    .map((answer, at, all) => [
      [`- The user chose ${requestText(answer, story, 260)}`, 85 - 5 * (all.length - 1 - at)],
    ]);
}
