// What a person should do next, the most pressing first. Code cannot know what is left: it names what it observed, and
// quotes the rest.
import { plainText } from "../dialogue/markup.ts";
import { piecesOf } from "../dialogue/pieces.ts";
import { checksToRerun } from "../evidence/checks/standing.ts";
import { commandText } from "../evidence/statements.ts";
import type { CutOffFact, Facts } from "../schema/facts.ts";
import type { Briefing } from "../schema/packet.ts";
import type { CheckFact } from "../schema/work-facts.ts";
import { oneLine } from "../text/clip.ts";
import { count } from "../text/plural.ts";
import { viewAddress } from "./addresses.ts";
import type { Citations, Cited } from "./citations.ts";
import { failingChecks } from "./facts.ts";
import { markdownTree, withCodeSpans } from "./markdown.ts";
import type { Said } from "./page-data.ts";
import { type Children, h, quotation } from "./tree.ts";

const MOST_STEPS = 5;
const CHECKS_NAMED = 2;
const QUOTE_LENGTH = 200;
/** How far from the end of a reply its question may stand, in sentences. */
const QUESTION_DISTANCE = 3;
const LIST_MARK = /^(?:[-*+]|\d{1,3}[.)]) +/;
const QUESTION_MARK = /[?？]$/;

export interface Ending {
  facts: Facts | null;
  cutOff: CutOffFact | null;
  /** The last prompt. */
  request: Said | undefined;
  /** The message with which the agent ended its turn. */
  closing: Said | undefined;
  /** Where only talk followed the work: the message with which the agent ended that work. */
  report: Said | undefined;
}

export function nextSteps(briefing: Briefing, ending: Ending, cite: Citations): Children[] {
  // What code wrote there is meant for an agent. A model or the user may know more than the facts do.
  const written = briefing.generated_by === "model" || briefing.edited ? writtenSteps(briefing.content, cite) : [];
  return (written.length > 0 ? written : observedSteps(ending, cite)).slice(0, MOST_STEPS);
}

function writtenSteps(briefing: string, cite: Citations): Children[] {
  const section = briefing.split(/^#+ /m).find((part) => /^next steps?\b/i.test(part)) ?? "";
  const lines = plainText(section.replace(/^.*/, "")).split(/\n\s*/).filter(Boolean);
  const items = lines.filter((line) => LIST_MARK.test(line));
  return (items.length > 0 ? items : lines).map((line) =>
    markdownTree(line.replace(LIST_MARK, ""), { heading: "p", text: cite.within }),
  );
}

function observedSteps({ facts, cutOff, request, closing, report }: Ending, cite: Citations): Children[] {
  const step = (words: Children, ...cited: Cited[]): Children =>
    h(
      "div.step",
      words,
      cited.filter((fact, at) => fact.evidence !== cited[at - 1]?.evidence).map((fact) => [" ", cite.of(fact)]),
    );
  const quote = (text: string): Children => quotation(withCodeSpans(oneLine(text, QUOTE_LENGTH)));
  const ofChecks = (checks: CheckFact[], words: (commands: string) => string): Children => {
    const named = checks.slice(0, CHECKS_NAMED);
    const commands = named.map(({ command }) => commandText(command)).join(" and ");
    return named.length > 0 && step(markdownTree(words(commands)), ...named);
  };
  const { goal, plan, git, in_progress: logged, checks = [] } = facts ?? {};
  const asked = { evidence: request?.index || null };
  const answered = { evidence: closing?.index ?? null };
  const operation = git?.in_progress ?? logged?.operation;
  const failing = failingChecks(checks);
  const question = piecesOf(closing?.text ?? "")
    .slice(-QUESTION_DISTANCE)
    .findLast((piece) => QUESTION_MARK.test(piece.trim()));
  // The plan of an earlier turn may have been done, or dropped, without a word.
  const planned =
    plan && !plan.packet && plan.evidence > (request?.index ?? 0)
      ? plan.steps.find(({ status }) => status === "in_progress" || status === "pending")
      : undefined;
  const changed = (facts?.files.length ?? 0) + (facts?.omitted.files ?? 0);
  const changes = changed > 0 && [
    " and ",
    h("a.link", { href: viewAddress("Changes") }, `the ${count(changed, "changed file")}`),
  ];
  const toReview = report
    ? ["report on its work ", cite.of({ evidence: report.index })]
    : ["last message ", cite.of(answered)];
  const steps = [
    goal?.evidence === null && !goal.packet && step(["Work towards the goal given at export: ", quote(goal.text)]),
    operation && step(["Finish or abort the ", h("code", `git ${operation}`), " that is in progress."]),
    cutOff?.reason === "aborted" && step("Decide how to go on: the user may want another course.", asked),
    cutOff?.reason === "unanswered" && step("Take up the last request.", asked),
    plan && planned && step(["Its plan still had open: ", quote(planned.text)], plan),
    ofChecks(failing, (commands) => `Fix what fails in ${commands}.`),
    cutOff && cutOff.reason !== "aborted" && cutOff.reason !== "unanswered" && step("Finish the last request.", asked),
    question && step(["Answer the agent: ", quote(question)], answered),
    closing && !question && step(["Review the agent's ", toReview, changes, "."]),
    ofChecks(
      facts ? checksToRerun(facts).filter((check) => !failing.includes(check)) : [],
      (commands) => `Run ${commands} again, as the code may have changed since.`,
    ),
  ];
  return steps.filter(Boolean);
}
