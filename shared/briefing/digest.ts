// Shortens an agent's report by choosing whole statements, so that what is kept is still its own words.
import { spend } from "../text/budget.ts";
import { clip } from "../text/clip.ts";
import type { Statement } from "../text/prose.ts";

const STATEMENT_LENGTH = 320;
const FILLER =
  /^(?:(?:yes, )?(?:perfect|excellent|great|good|done|all done|ok|okay|alright|thanks|sure|yes|absolutely|exactly|aha|oh no|got it|fixed|i see(?: the \w+)?|now i (?:understand|see|have).{0,40}|(?:that's a )?(?:good|great) \w+|you'?re (?:absolutely |totally |completely )?(?:right|correct)(?: on both counts)?|i apologi[sz]e.{0,40}|(?:done[.!] )?summary(?: of \w+)?)\W*$|here(?:'s| is| are) (?:a |the |my )?(?:quick |brief )?(?:summary|what)|(?:(?:now|first|next),? )?let me\b|let's\b)/i;
const SALES_PITCH = /benefit|advantage|why this (?:is better|works)|pros\b/i;
const PRAISE = /\b(?:much (?:cleaner|better|simpler)|more maintainable|exactly what you|production.ready)\b/i;
const TELLING = /\b(?:because|instead of|rather than|no longer|not|never|only|root cause|so that|must)\b/i;

export function isFiller({ text, under }: Statement): boolean {
  return text.length < 3 || FILLER.test(text) || SALES_PITCH.test(under) || PRAISE.test(text);
}

/** Statements on one line. List items have no full stop of their own. */
export function joined(texts: readonly string[]): string {
  return texts.reduce((line, text) => (line ? `${line}${/[.:!?;。]$/.test(line) ? "" : ";"} ${text}` : text), "");
}

/** Gives the statements at any length that is asked for. An ellipsis marks each gap. */
export function digester(
  statements: readonly Statement[],
  relevance: (text: string) => number,
): (limit: number) => string {
  const kept = statements.filter((statement) => !isFiller(statement)).slice(0, 120);
  // A line that only introduces a code block says nothing without it.
  const useful = kept.filter(
    ({ text }, at) => !text.endsWith(":") || text.length > 70 || (kept[at + 1]?.depth ?? 0) > 0,
  );
  const weights = useful.map(({ text, depth, opens }, at) => {
    const place = at === 0 ? 100 : (depth === 2 ? 30 : 60) - (opens ? 0 : 8) - at / 4;
    return place + (TELLING.test(text) ? 8 : 0) + 25 * relevance(text);
  });

  return (limit) => {
    const offers = useful.map((statement, at) => {
      const importance = weights[at] ?? 0;
      const text = clip(statement.text, Math.min(STATEMENT_LENGTH, limit - 4));
      const whole = { value: text, cost: text.length + 3, importance };
      const { lead } = statement;
      return lead?.includes(" ") && text.length > lead.length + 30
        ? [
            { value: lead, cost: lead.length + 3, importance },
            { ...whole, importance: importance - 12 },
          ]
        : [whole];
    });
    let digest = "";
    let previous = -1;
    for (const [at, text] of spend(offers, limit).entries()) {
      if (text === undefined) continue;
      const statement = useful[at];
      const startsPart = statement?.under !== useful[previous]?.under && !digest.endsWith(":");
      const joint = at > previous + 1 ? " … " : /[.:!?;。]$/.test(digest) ? " " : startsPart ? ". " : "; ";
      digest += (digest && joint) + text;
      previous = at;
    }
    return digest.replace(/:$/, "…");
  };
}
