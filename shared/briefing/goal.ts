import { summaryParts } from "../facts/conversation/summary.ts";
import { coverage, termsOf } from "../facts/conversation/terms.ts";
import type { GoalFact, RequestFact, RuleFact } from "../schema/facts.ts";
import { inline } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import { age } from "../text/units.ts";
import { assignmentEntries } from "./assignment.ts";
import type { Block, Entry } from "./layout.ts";
import { cite, quoted, type Story } from "./story.ts";

/** Rules past this many characters compete with the rest of the briefing. */
const ROOM_FOR_RULES = 2400;
const PROGRESS = /\b(?:completed?|in progress|remaining|so far|currently|done|not yet)\b/i;

export function goalBlock(story: Story): Block {
  const { goal, origin } = story.facts;
  const summarised = summarisedGoal(story);
  const entries: Entry[] = [
    goal ? goalEntry(goalLabel(goal), goal, story, 100) : [["- The user stated no goal in this session.", 100]],
    ...(origin ? [goalEntry("The work began with", origin, story, 90)] : []),

    ...(summarised.length > 0 ? summarised : firstChange(story)),
    ...latestRequest(story),
    ...assignmentEntries(story),
  ];
  return { section: "Goal", entries };
}

/** A goal given at export leads the briefing, whoever writes the rest. An inherited one is kept word for word. */
export function fixedGoalBlock(story: Story): Block {
  const { goal } = story.facts;
  const isFixed = goal && (goal.evidence === null || goal.packet);
  return { section: "Goal", entries: isFixed ? [goalEntry(goalLabel(goal), goal, story, 100)] : [] };
}

export function rulesBlock(story: Story): Block {
  const { facts, told } = story;
  const rules = facts.rules.filter(({ kind }) => kind === "rule");
  const lines = rules.map((rule) => ruleLine(rule, story));
  // From both ends inwards: the first rules set the terms of the work, and the last are the freshest.
  const fromEnds = (at: number): number => Math.min(at, rules.length - 1 - at);
  const entries = lines.map((line, at): Entry => {
    const before = lines.reduce((sum, other, each) => sum + (fromEnds(each) <= fromEnds(at) ? other.length : 0), 0);
    return [[line, before <= ROOM_FOR_RULES ? 92 : 55 - fromEnds(at)]];
  });
  for (const { text } of rules) told.add(text);
  return {
    section: "Goal",
    label: "The user's rules, word for word:",
    entries,
    more: (leftOut) => `${count(leftOut, "more rule")} in \`facts.rules\`.`,
  };
}

export function ruleLine(rule: RuleFact, { now, requestAt, quote }: Story): string {
  const said = rule.packet && rule.said_at ? ` (inherited; said ${age(new Date(rule.said_at), now)})` : "";
  const { repeated } = rule;
  const often = repeated ? ` (asked for ${quoted(repeated.phrase, 40)} in ${repeated.times} prompts)` : "";
  const proposal = !rule.packet && /^(?:yes|yeah|no)\b/i.test(rule.text) && requestAt(rule.evidence)?.answers;
  const context = proposal ? `, in answer to ${quote(proposal.text, 160)}` : "";
  return `- ${quoted(rule.text, 400)}${cite(rule)}${context}${often}${said}`;
}

/** A request, with the proposal that it answers. */
export function requestText(request: RequestFact, { quote }: Story, limit: number): string {
  const { answers } = request;
  const reply = answers ? `, in answer to ${quote(answers.text, Math.max(limit, 200))}${cite(answers)}` : "";
  return `${quote(request.text, limit)}${cite(request)}${reply}`;
}

function goalLabel({ evidence, packet, summarised }: GoalFact): string {
  if (summarised) return `Goal, as the briefing of packet ${inline(packet ?? "", 32)} put it`;
  if (packet) return `The user's goal, carried over from packet ${inline(packet, 32)}`;
  return evidence === null ? "The user's goal for this handoff" : "The user asked";
}

function goalEntry(label: string, goal: GoalFact, { quote }: Story, importance: number): Entry {
  const line = (limit: number): string =>
    `- ${label}: ${goal.packet ? quoted(goal.text, limit) : quote(goal.text, limit)}${cite(goal)}`;
  const mustBeWhole = goal.evidence === null || goal.packet !== undefined;
  return [
    [line(450), importance],
    [line(900), mustBeWhole ? importance - 2 : 72],
    [line(2000), mustBeWhole ? importance - 12 : 45],
  ];
}

/** A prompt such as "work on ticket 12" leaves the goal to be found in the agent's summary. */
function summarisedGoal({ timeline, facts, quote }: Story): Entry[] {
  const summary = timeline.messages.findLast(({ kind }) => kind === "compaction-summary");
  if (!summary || (facts.goal?.packet === undefined && (facts.goal?.evidence ?? 0) > summary.index)) return [];
  const statements = summaryParts(timeline.text(summary)).goal.filter(
    ({ text }) => !PROGRESS.test(text) && coverage(termsOf(text), facts.goal?.text ?? "") < 0.75,
  );
  if (statements.length === 0) return [];
  const line = (sentences: number, limit: number): string => {
    const text = [...new Set(statements.map((statement) => statement.text))].slice(0, sentences);
    return `- As the agent summed it up: ${quote(text.join(" "), limit)}${cite(summary.index)}`;
  };
  return [
    [
      [line(1, 320), 84],
      [line(3, 600), 48],
    ],
  ];
}

/** A session that opens with a question or with reading has its real aim in the first request that changed anything. */
function firstChange({ turns, current, facts, quote, told }: Story): Entry[] {
  const opening = facts.origin ?? facts.goal;
  const turn = turns.find(({ index, changes }) => index >= (opening?.evidence ?? 0) && changes > 0);
  if (
    !opening ||
    opening.packet ||
    !turn ||
    turn === current ||
    turn.index === opening.evidence ||
    turn.text.length < 30
  )
    return [];
  told.add(cite(turn.index));
  const line = (limit: number): string => `- The first change asked for: ${quote(turn.text, limit)}${cite(turn.index)}`;
  return [
    [
      [line(350), 88],
      [line(800), 55],
    ],
  ];
}

function latestRequest(story: Story): Entry[] {
  const { facts, current, turns } = story;
  const inherited = facts.requests.find(({ packet }) => packet);
  const request = inherited ?? (current && story.requestAt(current.index));
  const isShown = (fact: { evidence: number | null; packet?: string }): boolean =>
    [facts.goal, facts.origin].some((goal) => goal && cite(goal) === cite(fact));
  const entry = (label: string, shown: RequestFact, importance: number): Entry => [
    [`- ${label}: ${requestText(shown, story, 350)}`, importance],
    [`- ${label}: ${requestText(shown, story, 1000)}`, importance - 22],
  ];
  const entries: Entry[] = [];

  // A short or unfinished request often steers the one before it, which is then needed to make sense of it.
  const before = turns.slice(0, current ? turns.indexOf(current) : 0).filter(({ index }) => story.requestAt(index));
  const interrupted = before[before.findLastIndex(({ closed }) => closed) + 1];
  const underWay = interrupted && interrupted.calls > 2 && story.requestAt(interrupted.index);
  if (underWay && !isShown(underWay) && !story.told.has(cite(underWay))) {
    story.told.add(cite(underWay));
    entries.push([[`- Under way when the user stepped in: ${requestText(underWay, story, 300)}`, 80]]);
  }
  const lastClosedWork = before.findLastIndex(({ closed, changes }) => closed && changes > 0);
  const leadUp = before.slice(lastClosedWork + 1).slice(-3);
  for (const [at, turn] of leadUp.entries()) {
    const earlier = story.requestAt(turn.index);
    if (!earlier || isShown(earlier) || turn.changes > 0 || turn.calls > 2) continue;
    story.told.add(cite(earlier));
    entries.push([[`- Leading up to the latest request: ${requestText(earlier, story, 300)}`, at === 0 ? 70 : 48]]);
  }
  if (request && !isShown(request))
    entries.push(entry(inherited ? "Latest request, before this session" : "Latest request", request, 99));
  return entries;
}
