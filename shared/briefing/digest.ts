// Shortens an agent's report by choosing whole statements, so that what is kept is still its own words, in its order.
import { spend } from "../text/budget.ts";
import { clip } from "../text/clip.ts";
import { joined, type Statement } from "../text/prose.ts";

/** A paragraph or a list item. An ellipsis marks where sentences of it were left out. */
export interface Passage {
  text: string;
  depth: Statement["depth"];
}

const STATEMENT_LENGTH = 320;
const STATEMENTS_READ = 120;
const FILLER =
  /^(?:(?:yes, )?(?:perfect|(?:excellent|great|good)(?: progress)?|done|all done|ok|okay|alright|thanks|sure|yes|absolutely|exactly|aha|oh no|got it|fixed|issue fixed|i see(?: the \w+)?|now i (?:understand|see|have).{0,40}|(?:that's a )?(?:good|great) \w+|you'?re (?:absolutely |totally |completely )?(?:right|correct)(?: (?:on|about) .{1,16})?|i apologi[sz]e.{0,40}|summary(?: of \w+)?)\W*$|here(?:'s| is| are) (?:a |the |my )?(?:quick |brief )?(?:summary|what)|(?:(?:now|first|next),? )?let me\b|let's\b)/i;
const SALES_PITCH = /benefit|advantage|why this (?:is better|works)|pros\b/i;
const PRAISE = /\b(?:much (?:cleaner|better|simpler)|more maintainable|exactly what you|production.ready)\b/i;
const QUALIFIES =
  /\b(?:not|no-gos?|non-goals?|out of scope|before|old|options?|alternatives?|risks?|problems?|rabbit holes|avoid|cons|rejected|skipped|proposed)\b/i;
const RULED_OUT = /no-gos?|non-goals?|out of scope|constraints?/i;
const TELLING =
  /\b(?:because|instead of|rather than|no longer|not|never|only|root cause|so that|must|removed?|removing)\b/i;

export function isFiller({ text, under }: Statement): boolean {
  return text.length < 3 || FILLER.test(text) || SALES_PITCH.test(under) || PRAISE.test(text);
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
    return place + (TELLING.test(text) || RULED_OUT.test(under) ? 8 : 0) + 25 * relevance(text);
  });

  return (limit) => {
    const offers = useful.map(({ text: full, lead }, at) => {
      const importance = weights[at] ?? 0;
      const text = clip(full, Math.min(STATEMENT_LENGTH, limit - overhead));
      const whole = { value: text, cost: text.length + overhead, importance };
      if (!lead?.includes(" ") || text.length < lead.length + 30) return [whole];
      return [
        { value: lead, cost: lead.length + overhead, importance },
        { ...whole, importance: importance - 12 },
      ];
    });
    return passagesOf(useful, spend(offers, limit));
  };
}

/** On one line, with nested items in brackets. */
export function flattened(passages: readonly Passage[]): string {
  const parts: string[] = [];
  for (const [at, { text, depth }] of passages.entries()) {
    if (depth < 2 || at === 0) parts.push(text);
    else if (at > 1 && passages[at - 1]?.depth === 2) parts.push(`${parts.pop()?.slice(0, -1)}; ${text})`);
    else parts.push(`${parts.pop()?.replace(/:$/, "")} (${text})`);
  }
  return joined(parts);
}

function passagesOf(statements: readonly Statement[], chosen: readonly (string | undefined)[]): Passage[] {
  const passages: Passage[] = [];
  let open: Passage | undefined;
  let hasParent = true;
  let context = "";
  for (const [at, { depth, opens, under }] of statements.entries()) {
    const text = chosen[at];
    if (opens) open = undefined;
    if (opens && depth < 2) hasParent = depth === 0 || text !== undefined;
    if (text === undefined || (depth > 0 && !hasParent)) continue;
    // Without its heading, an item under "Out of scope" would read as its opposite.
    const isIntroduced =
      passages.at(-1)?.text.endsWith(`${under.split(" › ").at(-1)}:`) &&
      !QUALIFIES.test(under.replace(/(?:^| › )[^›]*$/, ""));
    if (under !== context && QUALIFIES.test(under) && !isIntroduced)
      passages.push({ text: `${clip(under, 80)}:`, depth: 0 });
    context = under;
    const level = depth === 0 && QUALIFIES.test(under) ? 1 : depth;
    if (open) open.text += `${chosen[at - 1] === undefined ? " …" : ""} ${text}`;
    else {
      open = { text, depth: level };
      passages.push(open);
    }
  }
  // A line that introduces a list or a code block says nothing without it.
  return passages.flatMap((passage, at) => {
    if (!passage.text.endsWith(":") || (passages[at + 1]?.depth ?? 0) > passage.depth) return [passage];
    const text = passage.depth > 0 ? passage.text.slice(0, -1) : passage.text.replace(/(^|[.!?] )[^.!?]{0,70}:$/, "$1");
    return text ? [{ ...passage, text: text.trim().replace(/:$/, "…") }] : [];
  });
}
