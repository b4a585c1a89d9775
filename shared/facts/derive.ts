import type { Facts, ParentPacket, PlanFact, RuleFact } from "../schema/facts.ts";
import type { Timeline } from "../schema/timeline.ts";
import { doneIn, findCutOff, findOpenWork, OPEN_CAP } from "./conversation/open-work.ts";
import { isWithdrawal, laterWords, overrules } from "./conversation/overruled.ts";
import { findPlan } from "./conversation/plan.ts";
import { declaredGoal, findRequests, openingGoal } from "./conversation/requests.ts";
import { findRules, userSentences } from "./conversation/rules.ts";
import { type Turn, turnsOf } from "./conversation/turns.ts";
import { inheritance, withInheritedWork } from "./inherit.ts";
import { deriveWorkFacts } from "./work.ts";

export const RULE_CAP = 40;
export const CORRECTION_CAP = 15;

export interface FactsOptions {
  workspace: string;
  /** The goal given at export, redacted. */
  goal: string | null;
  parent: ParentPacket | null;
}

export async function deriveFacts(timeline: Timeline, { workspace, goal, parent }: FactsOptions): Promise<Facts> {
  const ownWork = await deriveWorkFacts(timeline, workspace);
  const work = parent ? withInheritedWork(ownWork, parent, workspace) : ownWork;
  const turns = turnsOf(timeline);
  const declared = declaredGoal(turns);
  const inherited = parent && inheritance(parent);
  // A new goal ends the old one's open work. The user's rules outlast it.
  const carried = declared ? null : inherited;
  const isDone = carried ? doneIn(turns, timeline, ownWork) : () => false;

  const standing = declared ?? carried?.goal ?? openingGoal(turns) ?? null;
  const origin = carried?.origin ?? (goal === null ? undefined : standing);
  const rules = standingRules(turns, timeline, inherited?.rules ?? []);
  const asked = findRequests(turns, timeline);
  const planned = findPlan(turns, timeline);
  const cutOff = findCutOff(turns, timeline);
  const open = [
    ...findOpenWork(turns, timeline, { requests: asked.requests, cutOff, work: ownWork }),
    ...(carried?.open ?? []).filter(({ text }) => !isDone(text)),
  ].filter((item, position, all) => all.findIndex(({ text }) => text === item.text) === position);

  const cuts = { rules: rules.omitted, requests: asked.omitted, plan: planned.omitted, open: open.length - OPEN_CAP };
  return {
    goal: goal === null ? standing : { text: goal, evidence: null },
    ...(origin && origin.text !== goal && { origin }),
    rules: rules.kept,
    requests: asked.requests.length > 0 ? asked.requests : (carried?.requests ?? []),
    plan: planned.plan ?? openPart(carried?.plan, isDone),
    open: open.slice(0, OPEN_CAP),
    cut_off: cutOff,
    ...work,
    omitted: { ...work.omitted, ...Object.fromEntries(Object.entries(cuts).filter(([, amount]) => amount > 0)) },
  };
}

/** Past the cap the oldest and the newest rules stay, as the first ones usually set the terms of the work. */
function standingRules(
  turns: readonly Turn[],
  timeline: Timeline,
  inherited: readonly RuleFact[],
): { kept: RuleFact[]; omitted: number } {
  const sentences = userSentences(turns);
  const own = findRules(sentences, timeline).filter(({ text }) => !isWithdrawal(text));
  const repeated = new Set(own.map(({ text }) => text.toLowerCase()));
  const all = [...inherited.filter(({ text }) => !repeated.has(text.toLowerCase())), ...own];
  const rules = all.filter(({ kind }) => kind === "rule");
  const corrections = all.filter(({ kind }) => kind === "correction");
  const capped = new Set([
    ...rules.slice(0, RULE_CAP / 2),
    ...rules.slice(-RULE_CAP / 2),
    ...corrections.slice(-CORRECTION_CAP),
  ]);

  const later = sentences.map(laterWords);
  const kept = all.filter((rule) => {
    if (!capped.has(rule)) return false;
    const takesBack = overrules(rule.text);
    const after = rule.packet ? 0 : rule.evidence;
    return !later.some((words) => words.evidence > after && takesBack(words));
  });
  return { kept, omitted: all.length - capped.size };
}

function openPart(plan: PlanFact | null | undefined, isDone: (step: string) => boolean): PlanFact | null {
  const steps = plan?.steps.filter(
    ({ status, text }) => (status === "pending" || status === "in_progress") && !isDone(text),
  );
  return plan && steps?.length ? { ...plan, steps } : null;
}
