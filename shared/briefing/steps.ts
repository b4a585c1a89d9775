// Where the work stopped: what the agent said and did in the last stretch, in order, and the latest at most length.
import { GAP } from "../dialogue/excerpt.ts";
import { isChange, isPrompt, isReply } from "../dialogue/turns.ts";
import { cite } from "../evidence/statements.ts";
import type { Entry } from "../schema/outline.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { head } from "../text/clip.ts";
import { callEntry, isCall, isToldElsewhere, statusOf, type Unweighed } from "./calls.ts";
import type { BriefingMaterial } from "./material.ts";
import { type Draft, recency } from "./priorities.ts";
import { agentQuote, isOutside, localText, outputQuote, quoted, relative, substance } from "./quotes.ts";

const WEIGHT = {
  closingReport: 16,
  lastRemark: 6,
  remark: 4,
  /** What even narration weighs while it is among the last things said. */
  freshRemark: 3,
  notice: 3,
  call: 1.3,
  /** Each of these multiplies `call`. */
  edit: 1.6,
  largeEdit: 2.2,
  failure: 1.8,
  subagent: 2.5,
  read: 0.7,
  /** The agent had not yet said what it made of the very last result. */
  last: 2.2,
  /** A long result since the last edit, which the agent had yet to act on. */
  unused: 2.5,
  /** For a file outside the project, such as a scratch script or the agent's own notes. */
  aside: 0.3,
  /** The same call was made again, as when a job is polled or an edit is tried once more. */
  repeat: 0.15,
  /** A closing report speaks for the steps before it. */
  reported: 0.3,
  brieflyClosed: 0.8,
};
/** How many steps back the weight of each kind has halved. */
const HALF_AT = { remark: 16, freshRemark: 4, call: 2, failure: 6, edit: 2, olderEdit: 10, closing: 2, notice: 2 };
const OFFERED = { remarks: 200, calls: 80 };
const LATEST_CALLS = 2;
const UNUSED_CALLS = 4;
const LONG_RESULT = 600;
/** Calls whose leads begin with so many equal characters are the same. */
const SAME_CALL = 100;
const PROSE_LINE = /(?: \p{Ll}{1,15}){5}|[\u3040-\u9fff]{8}/u;
const LEAST_PROSE = 0.15;
const LARGE_EDIT = 1200;
const SHORTEST_REPORT = 200;
/** A stretch in which the agent only looked around needs less room than one full of edits and remarks. */
const SCALE = { least: 0.55, perStep: 0.05, most: 1.25 };

/** How many of each kind came after a step. */
interface Later {
  remarks: number;
  calls: number;
  edits: number;
  closings: number;
}

export function stepsDraft(material: BriefingMaterial, shownElsewhere: ReadonlySet<number | undefined>): Draft {
  const { stretch, timeline } = material;
  const all = stretch.flatMap(({ prompt, messages }) => (prompt ? [prompt, ...messages] : messages));
  const known = new Set([...shownElsewhere, ...timeline.packetsSeen.map(({ index }) => index)]);
  const steps = all.filter(
    (step) =>
      !known.has(step.index) && !known.has(step.partner?.index ?? 0) && !isShownAsWords(step) && !isToldElsewhere(step),
  );
  const closings = new Set(stretch.map(({ closing }) => closing));
  const report = stretch.findLast(({ closing }) => closing && closing.length >= SHORTEST_REPORT)?.closing;
  const isClosed = stretch.at(-1)?.closing !== undefined;
  const partOnceClosed = report ? WEIGHT.reported : WEIGHT.brieflyClosed;

  const entries: Entry[] = [];
  const leads = new Set<string>();
  const later: Later = { remarks: 0, calls: 0, edits: 0, closings: 0 };
  for (const step of steps.toReversed()) {
    const evidence = step.index;
    const isLive = !isClosed && evidence > (report?.index ?? 0);
    const part = isLive ? 1 : partOnceClosed;
    if (isPrompt(step)) {
      if (step === steps[0]) break;
      const weight = entries.at(-1)?.weight ?? WEIGHT.lastRemark;
      entries.push({ evidence, lead: "(the user spoke here)", weight, aside: true });
    } else if (isCall(step)) {
      if (later.calls < OFFERED.calls) {
        const entry = callEntry(step, timeline, isLive && later.calls < LATEST_CALLS);
        const lead = head(entry.lead ?? "", SAME_CALL);
        const isRepeat = (!isChange(step) || statusOf(step) !== "ok") && leads.has(lead);
        leads.add(lead);
        const factors = [
          isLive && liveWeight(step, entry, later),
          isAside(step, timeline) && WEIGHT.aside,
          isRepeat && WEIGHT.repeat,
        ];
        const weight = factors.reduce<number>(
          (product, factor) => product * (factor || 1),
          part * callWeight(step, later),
        );
        entries.push({ ...entry, weight });
      }
      later.calls++;
      if (isChange(step)) later.edits++;
    } else if (isReply(step)) {
      if (later.remarks < OFFERED.remarks) {
        const quote = agentQuote(step, timeline);
        const weight = closings.has(step)
          ? WEIGHT.closingReport * recency(later.closings, HALF_AT.closing)
          : part * remarkWeight(quote.text, later.remarks);
        entries.push({ evidence, lead: "Agent:", quote, weight });
      }
      later.remarks++;
      if (closings.has(step)) later.closings++;
    } else if (isNotice(step) && later.calls < OFFERED.calls) {
      const weight = part * WEIGHT.notice * recency(later.remarks, HALF_AT.notice);
      // The host's own lines are no agent's report, which a later hop would carry.
      const quote = step.kind === "system-event" ? outputQuote(localText(step, timeline)) : agentQuote(step, timeline);
      entries.push({ evidence, lead: "Notice:", quote, weight });
    }
  }
  return {
    kind: "steps",
    label: "The last steps, in order. The agent's words are claims, and later ones win.",
    entries: withoutEchoes(entries).reverse(),
    leftOut: Math.max(0, later.calls - OFFERED.calls) + Math.max(0, later.remarks - OFFERED.remarks),
    scale: report ? 1 : Math.min(SCALE.most, SCALE.least + SCALE.perStep * (later.edits + later.remarks)),
    rest: `\`handoff show ${all[0]?.index}-${all.at(-1)?.index}\``,
  };
}

/** `latestFirst` without a long text that comes again later, as a subagent's report does in the notice of its end. */
function withoutEchoes(latestFirst: readonly Entry[]): Entry[] {
  const said = new Map<string, Entry>();
  return latestFirst.map((entry) => {
    const { text = "", of } = entry.quote ?? {};
    const ending = text.slice(-SHORTEST_REPORT);
    if (of !== "agent" || ending.length < SHORTEST_REPORT) return entry;
    const later = said.get(ending);
    if (!later) {
      said.set(ending, entry);
      return entry;
    }
    // Two texts may end alike and still tell of different things.
    const repeated = new Set(later.quote?.text.split("\n"));
    const lines = text.split("\n");
    const own = lines.slice(0, lines.findLastIndex((line) => !repeated.has(line)) + 1);
    if (own.length === 0) return { ...entry, lead: `${entry.lead} as in${cite(later)}`, quote: undefined };
    return own.length === lines.length
      ? entry
      : { ...entry, quote: quoted("agent", [...own, GAP].join("\n"), text.length) };
  });
}

function remarkWeight(text: string, stepsBack: number): number {
  if (stepsBack === 0) return WEIGHT.lastRemark;
  const telling = WEIGHT.remark * Math.min(substance(text), substance(text) ** 2) * recency(stepsBack, HALF_AT.remark);
  return Math.max(telling, WEIGHT.freshRemark * recency(stepsBack, HALF_AT.freshRemark));
}

function callWeight(call: TimelineMessage, later: Later): number {
  const type = call.tool?.action?.type;
  const fresh = recency(later.calls, HALF_AT.call);
  if (type === "subagent") return WEIGHT.call * WEIGHT.subagent * Math.sqrt(fresh);
  if (isChange(call)) {
    // The last edits count for themselves, however much was read or run after them.
    const late = Math.sqrt(fresh * recency(later.edits, HALF_AT.edit)) * recency(later.edits, HALF_AT.olderEdit);
    return WEIGHT.call * late * (call.length > LARGE_EDIT ? WEIGHT.largeEdit : WEIGHT.edit);
  }
  if (statusOf(call) !== "ok") return WEIGHT.call * WEIGHT.failure * recency(later.calls, HALF_AT.failure);
  return WEIGHT.call * fresh * (type === "read" && later.calls > 0 ? WEIGHT.read : 1);
}

/** A long text, such as a ticket, tells what the agent was about to do. Source code that it only read does not. */
function liveWeight(call: TimelineMessage, { quote }: Unweighed, later: Later): number {
  if (later.edits === 0 && later.calls < UNUSED_CALLS && quote && quote.length > LONG_RESULT && !isChange(call)) {
    const lines = quote.text.split("\n");
    if (lines.filter((line) => PROSE_LINE.test(line)).length >= LEAST_PROSE * lines.length) return WEIGHT.unused;
    if (statusOf(call) === "ok") return 1;
  }
  return later.calls === 0 ? WEIGHT.last : 1;
}

function isAside({ tool }: TimelineMessage, timeline: Timeline): boolean {
  const action = tool?.action;
  const path = action?.type === "write" ? action.path : action?.type === "edit" ? action.changes[0]?.path : undefined;
  return path !== undefined && timeline.session.cwd !== null && isOutside(relative(path, timeline));
}

/** A plan and an answered question have blocks of their own. */
function isShownAsWords(call: TimelineMessage): boolean {
  const type = call.tool?.action?.type;
  return isCall(call) && (type === "plan" || type === "question") && statusOf(call) === "ok";
}

/** What the host told the agent, also of a background job whose result has no call beside it. */
function isNotice(message: TimelineMessage): boolean {
  const { kind, partner, tool } = message;
  if (kind !== "tool-result") return kind === "custom-message" || kind === "system-event";
  // That a job has started is no news once its end is known.
  return partner ? partner.partner !== message && tool?.outcome?.status !== "running" : true;
}
