// Candidates for `facts.open`. An empty list proves nothing, so a briefing quotes the closing report instead.
import type { OpenFact } from "../schema/facts.ts";
import type { Timeline } from "../schema/timeline.ts";
import { clip } from "../text/clip.ts";
import { sentencesOf } from "../text/sentences.ts";
import { plainText } from "./markup.ts";
import { readText } from "./prompts.ts";
import type { Turn } from "./turns.ts";

const ITEM_LENGTH = 300;
const LIST_MARK = /^(?:[-*+•]|\d{1,3}[.)])\s+(?:\[ \] )?/;
const STILL_TO_DO =
  /\b(?:next steps?|remaining|to.?dos?|still (?:to|needs?|open|missing)|left to do|follow.?ups?|not (?:yet )?(?:done|implemented)|outstanding|open (?:items|questions))\b|^next\b|下一步|次のステップ/i;

/** What the report that closed the last piece of work seems to list as still to do. */
export function reportedOpenWork(stretch: readonly Turn[], timeline: Timeline): OpenFact[] {
  const report = stretch.find(({ closing }) => closing)?.closing;
  if (!report) return [];
  const items: string[] = [];
  let isUnderHeading = false;
  for (const line of plainText(readText(report, timeline)).split(/\n\s*/)) {
    const text = line.replace(LIST_MARK, "");
    if (text === line) isUnderHeading = line.endsWith(":") && STILL_TO_DO.test(line);
    if (text !== line && isUnderHeading) items.push(text);
    else if (!isUnderHeading) items.push(...sentencesOf(text).filter((sentence) => STILL_TO_DO.test(sentence)));
  }
  return items.map((text) => ({ kind: "reported", text: clip(text, ITEM_LENGTH), evidence: report.index }));
}
