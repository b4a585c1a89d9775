// People repeat their rules, but also "commit and push". This guess only orders an offer: `suggest` lists them all.
import { soundsLikeInstruction } from "../../dialogue/cues.ts";
import { spokenLength } from "../../dialogue/pieces.ts";
import { subjectWords } from "../../text/terms.ts";
import { commonnessOf } from "../everyday-words.ts";
import type { Suggestion } from "./suggestions.ts";

const WEIGHTS = { rule: 3, instruction: 2, statement: 1 };
/** A question, the start of a list, or a sentence that was cut. */
const UNFINISHED = /[?？:：…]$/;
const CUSTOM = /^(?:we|our|use|(?:in )?this (?:repo|repository|project|codebase))\b/i;
const ERRAND =
  /^(?:(?:please|now|then|and|ok|okay|yes),? )*(?:add|build|can you|cd|check|commit|continue|create|delete|explain|find|fix|implement|let['’]?s|look|looks|make|merge|open|push|read|remove|review|run|show|start|try|update|write)\b/i;
/** Most of what people repeat is an errand or pasted output, so a bare statement must say how things are. */
const STATE_VERB =
  /(?:^| )(?:is|are|lives?|go(?:es)?|belongs?|uses?|needs?|has|have|means|ist|sind|est|sont|es|son|é|são|sono) |です。?$|である。?$|都是|입니다\.?$/i;
/** Such a sentence is about the moment. */
const PASSING_SUBJECT = /^(?:(?:ok|okay|yes|no|so|but|and|now),? )*(?:i|it|that|there|these|they|this|you)\b/i;
/** A bare statement needs this much to say: words that are not everyday ones, and length. */
const STATEMENT = { tellingWords: 2, length: 20 };

/** 0 for what is not worth an offer. */
export function weightOf({ source, text, sessions = 0 }: Suggestion): number {
  if (sessions === 0 || UNFINISHED.test(text)) return 0;
  if (source === "rule") return sessions * WEIGHTS.rule;
  const telling = new Set(subjectWords(text).filter((word) => ["rare", "general"].includes(commonnessOf(word)))).size;
  if (telling > 0 && (soundsLikeInstruction(text) || CUSTOM.test(text))) return sessions * WEIGHTS.instruction;
  const saysEnough = telling >= STATEMENT.tellingWords && spokenLength(text) >= STATEMENT.length;
  const isStatement = STATE_VERB.test(text) && !PASSING_SUBJECT.test(text) && !ERRAND.test(text);
  return saysEnough && isStatement ? sessions * WEIGHTS.statement : 0;
}
