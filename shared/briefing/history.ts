// The earlier turns, in order: what the user asked and what the agent reported, and where the user put it right.
import { isOpenItem } from "../facts/conversation/open-work.ts";
import { isSubstantial, mainReport } from "../facts/conversation/turns.ts";
import type { TimelineMessage } from "../schema/timeline.ts";
import { count } from "../text/plural.ts";
import { statementsOf } from "../text/prose.ts";
import { digester, joined } from "./digest.ts";
import { requestText, ruleLine } from "./goal.ts";
import type { Block, Entry } from "./layout.ts";
import { cite, type Story } from "./story.ts";

const RECENT_TURNS = 14;
const BUSIEST_TURNS = 8;

export function correctionsBlock(story: Story): Block {
  const { facts, timeline, quote, told, current } = story;
  const entries = [...story.corrections].flatMap(([turn, { objection, lesson, isPrinciple }]): Entry[] => {
    const learned = isPrinciple || !story.wasDisputed(turn) ? lesson : [];
    if (turn === current || told.has(cite(turn.index)) || (!objection && learned.length === 0)) return [];
    for (const text of learned) told.add(text);
    const line = (asked: number, answered: number): string => {
      const words = turn.text.length <= asked || !objection ? turn.text : objection;
      const agreed =
        learned.length > 0 ? ` Agent: ${quote(joined(learned), answered)}${cite(turn.said[0]?.index ?? 0)}` : "";
      return `- User: ${quote(words, asked)}${cite(turn.index)}${agreed}`;
    };
    const lateness = (14 * turn.index) / timeline.messages.length;
    const importance = (isPrinciple ? 64 : objection ? 54 : 46) + lateness + 25 * story.relevance(turn.text);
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
    label: "Where the user corrected the agent, oldest first:",
    entries: [...inherited.map((rule): Entry => [[ruleLine(rule, story), 58]]), ...entries, ...answers(story)],
  };
}

export function historyBlock(story: Story): Block {
  const { turns, current, facts } = story;
  const earlier = turns
    .slice(0, current ? turns.indexOf(current) : 0)
    .filter((turn) => isSubstantial(turn) || turn.calls > 0);
  const busiest = [...earlier].sort((a, b) => b.changes - a.changes || b.calls - a.calls).slice(0, BUSIEST_TURNS);
  const chosen = earlier
    .filter(
      (turn, at) => at >= earlier.length - RECENT_TURNS || busiest.includes(turn) || story.relevance(turn.text) > 0.6,
    )
    .slice(-40);

  const entries = chosen.flatMap((turn): Entry[] => {
    const back = earlier.length - 1 - earlier.indexOf(turn);
    const request = story.requestAt(turn.index) ?? { text: turn.text, evidence: turn.index };
    const isTold =
      turn.text === "" ||
      story.told.has(cite(turn.index)) ||
      story.told.has(`corrected${cite(turn.index)}`) ||
      [facts.goal, facts.origin].some((goal) => goal && cite(goal) === cite(turn.index));
    const report = mainReport(turn);
    if (isTold && (!report || turn.calls === 0)) return [];
    const digest = report && reportDigest(report, story);
    const line = (asked: number, reported: number): string => {
      const words = digest?.(reported);
      const said =
        report && words
          ? `Agent${story.wasDisputed(turn) ? " (the user then objected)" : ""}: ${story.quote(words, reported + 30)}${cite(report.index)}`
          : "";
      const pasted = turn.pastedError ? ` (with ${story.quote(turn.pastedError, 100)})` : "";
      const ask = isTold
        ? turn.index > 0
          ? `On${cite(turn.index)}:`
          : ""
        : `User: ${requestText(request, story, asked)}${pasted}`;
      return isTold && !said ? "" : `- ${[ask, said].filter(Boolean).join(" ")}`;
    };
    const work = Math.min(22, 5 * Math.log2(1 + turn.changes + turn.calls / 6));
    const importance = 30 + work + 26 * 0.8 ** back + 30 * story.relevance(turn.text);
    const forms: Entry = [
      [line(150, 170), importance],
      [line(300, 450), importance - 24],
      [line(500, 900), importance - 45],
    ];
    return forms[0]?.[0] ? [forms] : [];
  });
  return {
    section: "Completed Work",
    label: "Earlier requests and the agent's claims, oldest first (later work may have changed them):",
    entries: [...entries, ...earlier.slice(chosen.length).map(() => [])],
    more: (leftOut) => `${count(leftOut, "more turn")}: see \`facts.requests\`.`,
  };
}

/** An old report's questions and to-do items are out of date, so only what it says was done is kept. */
function reportDigest(report: TimelineMessage, { timeline, told, relevance }: Story): (limit: number) => string {
  const statements = statementsOf(timeline.text(report));
  return digester(
    statements.filter((each) => !isOpenItem(each) && !each.text.endsWith("?") && !told.has(each.text)),
    relevance,
  );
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
