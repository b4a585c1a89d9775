// Candidates for `facts.rules`: sentences of the user's that are worded as an order or an objection.
// They are a guess, offered to `memory suggest` and to programs. A briefing quotes the prompts, and never this list.
import type { RuleFact } from "../schema/facts.ts";
import { clip } from "../text/clip.ts";
import { sentencesOf } from "../text/sentences.ts";
import { typedText } from "./markup.ts";
import type { Prompt } from "./prompts.ts";

const RULE_LENGTH = 400;
const LIST_MARK = /^(?:[-*+•]|\d{1,3}[.)])\s+/;
/** Code, a quotation, a table or a log. */
const PASTED_LINE = /^(?:`.*`$|[>|$#/{[<+]|\d+[:-]\d|\w*(?:[Ee]rror|Exception|[Ww]arning):)/;
/** An order starts its clause, which keeps out "it never fires" and "I don't see it". */
const ORDER =
  /(?:^|[,;:] ?|\b(?:and|but|please|also|just|you (?:should|must)) )(?:never(?! mind| \w+[^e]ed\b)|always|do not|don't(?! worry| know| think| see)|avoid|make sure|remember to|only use|use only|prefer|stick to)\b/;
const STANDING =
  /\b(?:from now on|going forward|under no circumstances|(?:you|we) (?:must|may not|should not|shouldn't)|i(?: would|'d)? (?:prefer|only want|never want|don't want|do not want)|(?:ask|commit|test|plan) first|niemals|ab jetzt|ne jamais|désormais|nunca|a partir de a[hg]ora)\b|никогда не|(?<!要)不要|必[须須]|禁止|[务務]必|しないで|ないでください|必ず|絶対に|하지 마|반드시|절대/;
const OBJECTION =
  /^(?:no+|nope|wrong|stop|wait)[,.!] (?!problem|worries|thanks)|\bthat's (?:wrong|not (?:what|right))|\bi (?:said|told you)\b|\bwhy did you\b|\byou (?:didn't|forgot|broke|missed|ignored)\b/;

/** Oldest first. A sentence that was said again stands where it was said last. */
export function findRules(prompts: readonly Prompt[]): RuleFact[] {
  const rules = new Map<string, RuleFact>();
  for (const { request, evidence, timestamp } of prompts) {
    for (const text of ownSentences(request)) {
      const lower = text.toLowerCase().replaceAll("’", "'");
      const kind = kindOf(lower);
      if (!kind) continue;
      rules.delete(lower);
      rules.set(lower, { text: clip(text, RULE_LENGTH), evidence, kind, said_at: timestamp ?? undefined });
    }
  }
  return [...rules.values()];
}

/** The sentences of a prompt, without what looks pasted into it. */
export function ownSentences(request: string): string[] {
  const lines = typedText(request).split(/\n\s*/);
  return lines.filter((line) => !PASTED_LINE.test(line)).flatMap((line) => sentencesOf(line.replace(LIST_MARK, "")));
}

function kindOf(lower: string): RuleFact["kind"] | undefined {
  if (!/[?？]$/.test(lower) && (ORDER.test(lower) || STANDING.test(lower))) return "rule";
  return OBJECTION.test(lower) ? "correction" : undefined;
}
