// The earlier work in the agent's own words: its latest summary, how each turn ended, and what it found on the way.
import { soundsLikeFinding } from "../dialogue/cues.ts";
import { GAP } from "../dialogue/excerpt.ts";
import { plainText } from "../dialogue/markup.ts";
import { isChange, isReply, type Turn } from "../dialogue/turns.ts";
import { cite } from "../evidence/statements.ts";
import type { Entry } from "../schema/outline.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { scoreTexts } from "../text/bm25.ts";
import { count } from "../text/plural.ts";
import { callEntry, isCall, statusOf } from "./calls.ts";
import { carriedAccount } from "./carried.ts";
import type { BriefingMaterial } from "./material.ts";
import { type Draft, heaviest, recency } from "./priorities.ts";
import { agentQuote, localText, quoted, substance } from "./quotes.ts";

const WEIGHT = {
  /** The report just before the last stretch, which its prompt often answers. */
  latest: 2.2,
  /** For a turn that changed files. */
  work: 1.3,
  shortReport: 0.6,
  remark: 0.4,
  /** For those past the few best of their turn. */
  lesserRemark: 0.6,
  afterFailure: 1.3,
  /** The most that sharing words with the goal and the latest request adds. */
  relevant: 0.5,
  refused: 3,
};
/** A report weighs 1 at this length, and more by the square root of its length, up to `LONGEST_REPORT`. */
const USUAL_REPORT = 800;
const LONGEST_REPORT = 2500;
/** A listing or a tree takes much room and says little. */
const CODE_LINE = /^[ \t]*`[^`\n]*`$/gm;
/** A remark with less substance than this is narration. */
const NARRATION = 0.65;
const BEST_REMARKS = { least: 2, callsForOne: 30 };
const HALF_AT = { turn: 25, failure: 4 };
/** One or two earlier turns need less room than many. */
const SCALE = { least: 0.45, perTurn: 0.15 };
const OFFERED = { turns: 150, remarks: 40, failures: 30 };
const QUOTED = /"[^"]*"|'[^']*'/g;
const ENDS_IN_SEARCH = /(?:^|[|;&\n] ?)(?:[efp]?grep|rg|ls|which|command -v) [^|;&\n]*$/;
const NO_OUTPUT = /^\s*(?:\(no output\)\s*)?(?:(?:Command exited with|Exit) code 1\s*)?$/;

/** The parts of a summary, by the headings that hosts ask for. Any other part weighs 1. */
const SUMMARY_PARTS: [heading: RegExp, weight: number][] = [
  [/all user messages|files and code|technical concepts|file_system|relevant files|recent_actions/i, 0.25],
  [/primary request|goal|decision|errors|problem|discover|constraint|preference|knowledge|critical/i, 1.8],
];
const LAST_PARTS = /next|pending|current|in progress|remaining/i;
/** After this many calls, what a summary gave as current has a quarter of its weight. */
const SUMMARY_FADES_AT = 25;
/** What a reader puts in place of a summary that the host did not keep. */
const ONLY_A_NOTE = /^\([^\n]{1,120}\)$/;
const SUMMARY_HEADING = /^(?=#{1,3} |\d{1,2}\. \**[A-Z][^\n]{3,50}:\**$|\s*<[a-z_]{4,30}>$)/m;

export function accountDraft(material: BriefingMaterial): Draft {
  const { turns, stretch, prompts, facts } = material;
  const earlier = turns.slice(0, turns.length - stretch.length).slice(-OFFERED.turns);
  const own = earlier.flatMap((turn, at) => turnEntries(turn, earlier.length - 1 - at, material));
  const entries = withoutRepeats([...carriedAccount(material), ...own]);

  const wanted = `${facts.goal?.evidence === null ? facts.goal.text : ""} ${prompts.at(-1)?.request ?? ""}`;
  const scores = scoreTexts(
    entries.map(({ quote }) => quote?.text ?? ""),
    wanted,
  );
  const best = scores.reduce((most, score) => Math.max(most, score), 1);
  return {
    kind: "account",
    label: "What the agent reported earlier, oldest first. These are claims, and later ones win.",
    entries: entries.map((entry, at) => ({
      ...entry,
      weight: entry.weight * (entry.lead ? 1 : 1 + (WEIGHT.relevant * (scores[at] ?? 0)) / best),
    })),
    rest: "`handoff show --role assistant`",
    scale: material.parent ? 1 : Math.min(1, SCALE.least + SCALE.perTurn * earlier.length),
  };
}

/** A line that a later report says again is shown there. */
function withoutRepeats(entries: readonly Entry[]): Entry[] {
  const said = new Set<string>();
  const fresh = entries.toReversed().flatMap((entry) => {
    const lines = entry.quote?.text.split("\n") ?? [];
    const kept = lines.map((line) => (said.has(line) && !line.endsWith(":") ? GAP : line));
    for (const line of lines) said.add(line);
    const text = kept.filter((line, at) => line !== GAP || kept[at - 1] !== GAP).join("\n");
    return text === GAP ? [] : [{ ...entry, quote: quoted("agent", text) }];
  });
  return fresh.reverse();
}

/** A remark never weighs more than the end of its turn, so a theory is not shown without what came of it. */
function turnEntries(turn: Turn, turnsBack: number, { timeline }: BriefingMaterial): Entry[] {
  const replies = turn.messages.filter(isReply).slice(-OFFERED.remarks);
  const last = replies.pop();
  if (!last) return [];
  const { text } = agentQuote(last, timeline);
  const fresh = recency(turnsBack, HALF_AT.turn) * (turn.messages.some(isChange) ? WEIGHT.work : 1);
  // A short report costs little, and may be the correction of a long one.
  const size = Math.max(sizeOf(text), soundsLikeFinding(text) ? 1 : WEIGHT.shortReport);

  const candidates = replies.flatMap((reply): Entry[] => {
    const quote = agentQuote(reply, timeline);
    const failed = timeline.messages[reply.index - 2]?.tool?.outcome?.status === "error";
    const worth = substance(quote.text) * (failed ? WEIGHT.afterFailure : 1);
    const isReport = !isCall(timeline.messages[reply.index] ?? reply);
    const weight = fresh * WEIGHT.remark * worth * (isReport ? Math.max(1, sizeOf(quote.text)) : 1);
    return worth < NARRATION ? [] : [{ evidence: reply.index, lead: "Mid-turn:", quote, weight }];
  });
  // A closing report speaks for most of what was said on the way to it.
  const best = new Set(heaviest(candidates, Math.ceil(BEST_REMARKS.least + turn.calls / BEST_REMARKS.callsForOne)));
  const remarks = candidates.map((remark) =>
    best.has(remark) ? remark : { ...remark, weight: remark.weight * WEIGHT.lesserRemark },
  );
  if (!turn.closing && substance(text) < NARRATION && remarks.length === 0) return [];
  const weight = Math.max(
    fresh * size * (turnsBack === 0 ? WEIGHT.latest : 1),
    ...remarks.map((remark) => remark.weight),
  );
  const lead = turn.closing ? undefined : "Before an interruption:";
  return [...remarks, ...(text ? [{ evidence: last.index, lead, quote: quoted("agent", text), weight }] : [])];
}

function sizeOf(report: string): number {
  return Math.sqrt(Math.min(report.replace(CODE_LINE, "").length, LONGEST_REPORT) / USUAL_REPORT);
}

export function summaryDraft({ timeline }: BriefingMaterial): Draft {
  const summary = timeline.messages.findLast(({ kind }) => kind.endsWith("-summary"));
  if (!summary || ONLY_A_NOTE.test(timeline.text(summary))) return { kind: "summary", entries: [] };
  const calls = timeline.messages.slice(summary.index).filter(isCall).length;
  const parts = localText(summary, timeline).split(SUMMARY_HEADING);
  const entries = parts.flatMap((part): Entry[] => {
    const [heading = ""] = part.trim().split("\n", 1);
    const isOfThatMoment = LAST_PARTS.test(heading);
    const lead = isOfThatMoment && calls > 0 ? "As of then:" : undefined;
    const weight = isOfThatMoment
      ? 2 * recency(calls, SUMMARY_FADES_AT) ** 2
      : (SUMMARY_PARTS.find(([pattern]) => pattern.test(heading))?.[1] ?? 1);
    const text = plainText(part).replace(/^\d+\. /, "");
    const isOnlyHeading = parts.length > 1 && !text.includes("\n") && text.endsWith(":");
    return text === "" || isOnlyHeading
      ? []
      : [{ evidence: summary.index, lead, quote: quoted("agent", text), weight }];
  });
  const what = summary.kind === "branch-summary" ? "a branch that the user left" : "the work up to then";
  const label = `The agent's summary of ${what}${cite({ evidence: summary.index })}. ${count(calls, "call")} came after it.`;
  return {
    kind: "summary",
    label,
    entries,
    scale: 1 + recency(calls, SUMMARY_FADES_AT),
    rest: `\`handoff show ${summary.index}\``,
  };
}

/** A line that ends by looking for something fails to answer "no". After `&&`, what it printed may be another's failure. */
function foundNothing({ tool, partner }: TimelineMessage, timeline: Timeline): boolean {
  if (tool?.action?.type !== "shell" || !partner) return false;
  const line = tool.action.command.replace(QUOTED, "");
  return ENDS_IN_SEARCH.test(line) && (!line.includes("&&") || NO_OUTPUT.test(timeline.text(partner)));
}

/** Commands that failed and calls that were refused before the last stretch, each failure once. */
export function failuresDraft({ timeline, stretch, facts }: BriefingMaterial): Draft {
  const stated = new Set(facts.errors.map(({ evidence }) => evidence));
  const isTelling = (call: TimelineMessage): boolean =>
    statusOf(call) === "not-run" ||
    (statusOf(call) === "error" &&
      call.tool?.action?.type === "shell" &&
      !foundNothing(call, timeline) &&
      !stated.has(call.partner?.index ?? call.index));
  const before = timeline.messages.slice(0, (stretch[0]?.prompt?.index ?? 1) - 1);
  const calls = before.filter((message) => isCall(message) && isTelling(message)).slice(-OFFERED.failures);
  const entries = calls.map((call, at) => {
    const weight =
      recency(calls.length - 1 - at, HALF_AT.failure) * (statusOf(call) === "not-run" ? WEIGHT.refused : 1);
    return { ...callEntry(call, timeline), weight };
  });
  const latest = new Map(entries.map((entry) => [entry.quote?.text ?? entry.lead, entry]));
  return {
    kind: "failures",
    label: "Earlier calls that failed or were refused. Later work may have dealt with them.",
    entries: entries.filter((entry) => latest.get(entry.quote?.text ?? entry.lead) === entry),
    rest: "`handoff show --errors`",
  };
}
