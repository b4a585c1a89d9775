// Code cannot know what is left to do. It says where the work was left, and quotes the plan with its age.
import { plainText } from "../dialogue/markup.ts";
import { isChange } from "../dialogue/turns.ts";
import { checksToRerun } from "../evidence/checks/standing.ts";
import { cite } from "../evidence/statements.ts";
import type { PlanFact } from "../schema/facts.ts";
import type { Entry } from "../schema/outline.ts";
import type { CheckFact } from "../schema/work-facts.ts";
import { literal } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import { isCall, statusOf } from "./calls.ts";
import type { BriefingMaterial } from "./material.ts";
import { type Draft, recency } from "./priorities.ts";
import { quoted, relative } from "./quotes.ts";

const REQUESTS_NAMED = 4;
const CHECKS_NAMED = 2;
const COMMAND_LENGTH = 70;
const STEPS = {
  in_progress: { lead: "Was in progress:", weight: 4 },
  pending: { lead: "Was pending:", weight: 3 },
  done: { lead: "Done:", weight: 1 },
  cancelled: { lead: "Cancelled:", weight: 1 },
};
const PROSE_WEIGHT = 8;
/** The plan of the turn in hand gets more room, and an old or finished one less. */
const CURRENT_SCALE = 1.6;
const FINISHED_SCALE = 0.4;
const HALF_AT_TURNS = 5;

export function nextDraft(material: BriefingMaterial): Draft {
  const { facts, timeline } = material;
  const checks = checksToRerun(facts)
    .filter(
      ({ outcome, current, files_changed_since: changed }) => outcome === "failed" || current === false || changed > 0,
    )
    .slice(0, CHECKS_NAMED);
  const rerunText = (check: CheckFact): string => {
    const typed = check.cwd ? check.command : relative(check.command, timeline);
    const command = literal(typed.replace(/ (?:2>&1|\|).*/, ""), COMMAND_LENGTH);
    return `${command}${check.cwd ? ` in ${literal(check.cwd, COMMAND_LENGTH)}` : ""}${cite(check)}`;
  };
  const sentences = [
    facts.goal?.evidence === null && !facts.goal.packet && "Work towards the user's goal for this handoff, under Goal.",
    whereLeft(material),
    checks.length > 0 && `Checks to run again: ${checks.map(rerunText).join(", ")}.`,
  ];
  return { kind: "next", entries: sentences.flatMap((lead, at) => (lead ? [{ lead, weight: 1 / (1 + at) }] : [])) };
}

function whereLeft({ facts, turns, stretch }: BriefingMaterial): string | undefined {
  const { closing } = turns.at(-1) ?? {};
  // "Continue" and a correction typed in mid-work belong to the request before them.
  const unfinished = stretch.slice(stretch.findLastIndex((turn) => turn.closing && turn !== stretch.at(-1)) + 1);
  const cited = unfinished.map(({ prompt }) => cite({ evidence: prompt?.index })).filter(Boolean);
  const where = cited.length > REQUESTS_NAMED ? `from${cited[0]} on` : `in${cited.join("")}`;
  const request = cited.length > 0 ? `what the user asked ${where}` : "the work";
  if (facts.cut_off?.reason === "aborted")
    return `The user stopped the agent while it worked on ${request}. They may want another course.`;
  if (facts.cut_off && unfinished.every(({ calls }) => calls === 0))
    return `Take up ${request}, under Goal: the agent had not finished its reply.`;
  if (facts.cut_off) return `Carry on with ${request}, from the last steps under Current Status.`;
  const report = closing && `The agent's last message${cite({ evidence: closing.index })}, under Current Status`;
  return report && `${report}, has no reply yet. Read it for what it left open, offered or asked.`;
}

export function planDraft(material: BriefingMaterial): Draft {
  const { plan, omitted } = material.facts;
  if (!plan) return { kind: "plan", entries: [] };
  const { evidence, packet, steps, text } = plan;
  const entries = steps.map(({ text, status }, at): Entry => {
    const { lead, weight } = STEPS[status];
    return { lead, quote: quoted("agent", text), weight: weight * recency(at, steps.length) };
  });
  if (text) entries.unshift({ evidence, packet, quote: quoted("agent", plainText(text)), weight: PROSE_WEIGHT });
  const isOpen = text !== undefined || steps.some(({ status }) => status === "pending" || status === "in_progress");
  const label = `The agent's plan, as last written${cite(plan)}${whatFollowed(plan, isOpen, material)}:`;
  const turnsSince = material.turns.filter(({ prompt }) => packet || (prompt?.index ?? 0) > evidence).length;
  const scale = (isOpen ? 1 : FINISHED_SCALE) * (turnsSince === 0 ? CURRENT_SCALE : recency(turnsSince, HALF_AT_TURNS));
  return { kind: "plan", label, entries, scale, leftOut: omitted.plan, rest: "`facts.plan`" };
}

function whatFollowed({ evidence, packet }: PlanFact, isOpen: boolean, { timeline, facts }: BriefingMaterial): string {
  const since = packet ? 0 : evidence;
  const calls = timeline.messages.slice(since).filter(isCall);
  if (calls.length === 0) return "";
  const edits = calls.filter((call) => isChange(call) && statusOf(call) === "ok").length;
  const commits = facts.commits.filter((commit) => !commit.packet && (commit.evidence ?? 0) > since).length;
  const among = [edits > 0 && count(edits, "edit"), commits > 0 && count(commits, "commit")].filter(Boolean);
  return `. ${count(calls.length, "call")} came after it${isOpen && among.length > 0 ? `, with ${among.join(" and ")}, so steps may be done that it shows as open` : ""}`;
}
