// Shortens an agent's report by choosing whole statements, so that what is kept is still its own words, in its order.
import { spend } from "../text/budget.ts";
import { clip } from "../text/clip.ts";
import type { Statement } from "../text/prose.ts";

/** A paragraph or a list item. An ellipsis marks where sentences of it were left out. */
export interface Passage {
  text: string;
  /** How far it is indented. */
  level: number;
}

const STATEMENT_LENGTH = 320;
const STATEMENTS_READ = 120;
const FILLER =
  /^(?:(?:yes, )?(?:perfect|(?:excellent|great|good)(?: progress)?|done|all done|ok|okay|alright|thanks|sure|yes|absolutely|exactly|aha|oh no|got it|fixed|issue fixed|i see(?: the \w+)?|now i (?:understand|see|have).{0,40}|(?:that's a )?(?:good|great) \w+|you'?re (?:absolutely |totally |completely )?(?:right|correct)(?: (?:on|about) .{1,16})?|i apologi[sz]e.{0,40}|summary(?: of \w+)?)\W*$|here(?:'s| is| are) (?:a |the |my )?(?:quick |brief )?(?:summary|what)|(?:(?:now|first|next),? )?let me\b|let's\b|(?:\w+ ){1,3}complete!$)/i;
const SALES_PITCH = /benefit|advantage|why this (?:is better|works)|pros\b/i;
const PRAISE = /\b(?:much (?:cleaner|better|simpler)|more maintainable|exactly what you|production.ready)\b/i;
const QUALIFIES =
  /\b(?:not|no-gos?|non-goals?|out of scope|before|old|options?|alternatives?|risks?|problems?|rabbit holes|avoid|cons|rejected|skipped|proposed)\b/i;
const CHOICES = /options?|alternatives?|approaches/i;
const BLAND =
  /^(?:(?:key |main )?changes(?: made)?|what (?:i |was )?(?:changed|did|done)|results?|overview|details)\W*$/i;
const RULED_OUT = /no-gos?|non-goals?|out of scope|constraints?/i;
const CONCLUDES = /\b(?:I (?:would |'d )?(?:recommend|suggest|propose)|recommend(?:ed|ation))\b/i;
const TELLING =
  /\b(?:because|instead of|rather than|no longer|not|never|only|root cause|so that|must|removed?|removing)\b/i;

export function isFiller({ text, under }: Statement): boolean {
  return text === "" || FILLER.test(text) || SALES_PITCH.test(under) || PRAISE.test(text);
}

/** Gives the statements at any length that is asked for. `overhead` is what showing one costs beyond its text. */
export function digester(
  statements: readonly Statement[],
  relevance: (text: string) => number,
  overhead = 3,
): (limit: number) => Passage[] {
  const useful = statements
    .filter((statement) => !isFiller(statement))
    .slice(0, STATEMENTS_READ)
    .filter(({ text }, at, all) => all.findIndex((other) => other.text === text) === at);
  const first = useful.findIndex(({ text }) => !text.endsWith(":"));
  const weights = useful.map(({ text, depth, opens, under }, at) => {
    const place = at <= first ? 100 : (depth === 2 ? 30 : 60) - (opens ? 0 : 8) - at / 4;
    if (CONCLUDES.test(text) || (opens && CONCLUDES.test(under))) return 80;
    return place + (TELLING.test(text) || RULED_OUT.test(under) ? 8 : 0) + 25 * relevance(text);
  });

  return (limit) => {
    const offers = useful.map(({ text: full, lead }, at) => {
      const importance = weights[at] ?? 0;
      const text = clip(full, Math.min(STATEMENT_LENGTH, limit - overhead));
      const whole = { value: text, cost: text.length + overhead, importance };
      const standsAlone = lead?.includes(" ") && /^(?::| [-–—(])/.test(text.slice(lead.length));
      if (!lead || !standsAlone || text.length < lead.length + 30) return [whole];
      return [
        { value: lead, cost: lead.length + overhead, importance },
        { ...whole, importance: importance - 12 },
      ];
    });
    return passagesOf(useful, spend(offers, limit));
  };
}

function passagesOf(statements: readonly Statement[], chosen: readonly (string | undefined)[]): Passage[] {
  const passages: Passage[] = [];
  let open: Passage | undefined;
  let parent: "none" | "shown" | "left out" = "none";
  let context = "";
  let base = 0;
  for (const [at, { depth, opens, under, number }] of statements.entries()) {
    const text = chosen[at];
    if (opens) open = undefined;
    if (opens && depth < 2) parent = depth === 0 ? "none" : text === undefined ? "left out" : "shown";
    if (text === undefined || (depth > 0 && parent === "left out")) continue;
    if (open) {
      // The statement before may be missing, or cut down to its bold lead.
      const isGap = chosen[at - 1] === undefined || chosen[at - 1] === statements[at - 1]?.lead;
      open.text += `${isGap ? " …" : ""} ${text}`;
      continue;
    }
    // Without its heading, an item under "Out of scope" or "Proposed" would read as work that was done.
    const needsHeading = depth > 0 || QUALIFIES.test(under);
    if (needsHeading && under !== context) {
      const last = passages.at(-1);
      const isIntroduced = under !== "" && last?.text.replace(/:$/, "").endsWith(under.split(" › ").at(-1) ?? "");
      const heading = isIntroduced ? "" : headingOf(under);
      const isOpen = passages.findLast(({ level }) => level === 0)?.text === `${heading}:`;
      if (heading && !isOpen) passages.push({ text: `${heading}:`, level: 0 });
      base = isIntroduced ? (last?.level ?? 0) + 1 : heading ? 1 : 0;
    }
    if (!needsHeading) base = 0;
    context = needsHeading ? under : "";
    const level = base + Number(depth === 2 && parent === "shown");
    open = { text: number && CHOICES.test(under) ? `(${number}) ${text}` : text, level };
    passages.push(open);
  }
  return withoutDanglingLines(passages);
}

/** A line that introduces a list or a code block says little without it. */
function withoutDanglingLines(passages: readonly Passage[]): Passage[] {
  const kept: Passage[] = [];
  for (const { text, level } of passages.toReversed()) {
    const isDangling = text.endsWith(":") && (kept.at(-1)?.level ?? 0) <= level;
    const rest = isDangling ? text.replace(/(^|[.!?] )(?:[^.!?]|[.!?]\S){0,60}:$/, "$1").trim() : text;
    if (rest) kept.push({ text: isDangling ? rest.replace(/:$/, " …") : rest, level });
  }
  return kept.reverse();
}

/** The nearest heading that says something, after an outer one that changes its meaning. */
function headingOf(under: string): string {
  const parts = under.split(" › ").filter((part) => QUALIFIES.test(part) || !(FILLER.test(part) || BLAND.test(part)));
  return parts
    .filter((part, at) => at === parts.length - 1 || QUALIFIES.test(part))
    .map((part) => clip(part.replace(/:$/, "").replace(/^(\d+)\. /, "($1) "), 90))
    .join(": ");
}
