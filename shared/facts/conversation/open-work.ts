// How the session ended, and what it left open.
import type { CutOffFact, OpenFact, RequestFact } from "../../schema/facts.ts";
import type { Timeline } from "../../schema/timeline.ts";
import { clip, oneLine } from "../../text/clip.ts";
import { type Statement, statementsOf } from "../../text/prose.ts";
import { summaryParts } from "./summary.ts";
import { currentTurn, mainReport, type Turn } from "./turns.ts";

export const OPEN_CAP = 12;
const ITEM_LENGTH = 300;
/** After more calls than this, a summary's next steps may well have been taken. */
const CALLS_SINCE_SUMMARY = 3;
const OPEN_HEADING =
  /\b(?:next steps?|remaining|to.?dos?|still (?:to|needs?|open|missing)|left to do|follow.?ups?|not (?:yet )?(?:done|implemented)|outstanding|open (?:items|questions|issues)|what's (?:left|next))\b[^›]*$|(?:^|› )next$/i;
const OPEN_SENTENCE =
  /^(?:next(?: steps?| up)?(?:[:,]| is| I| we)|the next step|remaining:|still to do|to.?do:|left to do)|\b(?:still needs? to|still ha(?:s|ve) to|remains? to be|(?:is|are) still (?:missing|open|to do)|not yet (?:implemented|done|written|started|wired)|(?:haven't|have not) (?:yet )?(?:implemented|written|started|added|updated)|you(?:'ll| will) need to)\b/i;

export function findCutOff(turns: readonly Turn[], timeline: Timeline): CutOffFact | null {
  const last = turns.findLast((turn) => turn.intent !== "chatter" || turn.calls > 0);
  const { cutOff } = timeline.session;
  if (cutOff) {
    const detail = cutOff.detail && oneLine(cutOff.detail, ITEM_LENGTH);
    return { reason: cutOff.reason, detail, evidence: timeline.messages.length };
  }
  if (!last || last.closed) return null;
  return { reason: last.calls > 0 ? "mid-work" : "unanswered", detail: null, evidence: last.end };
}

/** Whether the work itself was left unfinished, and not just some small talk after it. */
export function isUnfinished(turn: Turn, turns: readonly Turn[], cutOff: CutOffFact | null): boolean {
  return !turn.closed || (cutOff !== null && turn === turns.at(-1));
}

export function findOpenWork(
  turns: readonly Turn[],
  timeline: Timeline,
  { requests, cutOff }: { requests: readonly RequestFact[]; cutOff: CutOffFact | null },
): OpenFact[] {
  const turn = currentTurn(turns);
  const request = turn && isUnfinished(turn, turns, cutOff) && requests.find(({ evidence }) => evidence === turn.index);
  const report = turn && mainReport(turn);
  const summary = timeline.messages.findLast(({ kind }) => kind === "compaction-summary");
  const since = summary ? timeline.messages.slice(summary.index) : [];
  const isFresh =
    summary &&
    summary.index > (turn?.index ?? 0) &&
    !(report && report.index > summary.index) &&
    since.filter(({ kind }) => kind === "tool-call").length <= CALLS_SINCE_SUMMARY;

  const source = isFresh ? summary : report;
  const text = source ? timeline.text(source) : "";
  const listed = isFresh ? summaryParts(text).next : statementsOf(text).filter(isOpenItem);
  const reported = listed
    .filter(({ text, checkbox }) => checkbox !== "done" && !/[:?]$|^\W*none\b/i.test(text))
    .map(
      (item): OpenFact => ({ kind: "reported", text: clip(item.text, ITEM_LENGTH), evidence: source?.index ?? null }),
    );
  if (!request) return reported;
  const asked = request.answers ? `${request.text} (to: ${request.answers.text})` : request.text;
  return [{ kind: "request", text: asked, evidence: request.evidence }, ...reported];
}

export function isOpenItem({ text, under, depth, opens }: Statement): boolean {
  return (depth === 1 && opens && OPEN_HEADING.test(under)) || OPEN_SENTENCE.test(text);
}
