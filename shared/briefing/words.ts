// The user's words: all of them, oldest first. Weights matter only where they cannot all fit.
import { soundsLikeInstruction } from "../dialogue/cues.ts";
import { excerpt } from "../dialogue/excerpt.ts";
import { plainText, typedText } from "../dialogue/markup.ts";
import { spokenLength } from "../dialogue/pieces.ts";
import type { Prompt } from "../dialogue/prompts.ts";
import { isChange, type Turn } from "../dialogue/turns.ts";
import { cite } from "../evidence/statements.ts";
import type { Entry } from "../schema/outline.ts";
import { inline, literal } from "../text/inline.ts";
import { carriedWords } from "./carried.ts";
import type { BriefingMaterial } from "./material.ts";
import { type Draft, recency } from "./priorities.ts";
import { localText, quoted, relative } from "./quotes.ts";

/** Each multiplies a prompt's weight. */
const WEIGHT = {
  first: 5,
  /** The last prompt, and those whose work was still going on at the end. */
  current: 8,
  /** Files were changed in answer to it. */
  ledToWork: 1.3,
  /** A short statement, as a rule or a correction mostly is. */
  short: 1.5,
  /** For a question on which no file was changed. */
  onlyAsked: 0.55,
  /** For a bare "ok" that answers no question. */
  bare: 0.6,
  interrupts: 1.5,
  repeated: 1.5,
  /** The same question got the same answer later. */
  answeredAgain: 0.1,
  cue: 2,
  /** For what the agent said before it. */
  question: 0.2,
  template: 0.15,
  /** The agent was still following it at the end. */
  lastTemplate: 4,
};
/** A prompt up to `wholePrompt` is shown whole or not at all. */
const LEAST = { wholePrompt: 220, longPrompt: 160, question: 260, formQuestion: 90 };
const USUAL_PROMPT = 150;
const SHORT_PROMPT = 300;
const BARE_PROMPT = 25;
const SHORT_STATEMENT = 50;
/** A template up to this length may be what the user types each time, and stands among their words. */
const SHORT_TEMPLATE = 450;
/** A prompt that was typed again is only referred to, where that is shorter. */
const SHORTEST_REFERRED_TO = 40;
const MOST_CURRENT = 4;
const HALF_WEIGHT_AT = 25;

/** How many calls into a turn the agent is likely to open what the prompt pointed to. */
const CALLS_SEARCHED = 12;
/** A ticket's or review's number, a link, or a document. */
const REFERENCE =
  /(?<=#|\/(?:issues|pull)\/)\d{1,12}\b|https?:\/\/[^\s)>]{1,300}|\b[A-Z]{2,10}-\d{1,6}\b|[\w-]{1,100}\.(?:md|txt)\b/g;
/** What the request in hand points to is the task itself. */
const CURRENT_SOURCE = 2.5;
/** An item that is only a link, of which a web page's menus are made. */
const MENU_ITEM = /^[ \t]*(?:[-*] +)?\[[^\]]{0,300}\]\([^()\s]{1,500}\)[ \t]*$/gm;
const LINE_NUMBER = /^ *\d+(?:[→\t|]|: )/gm;

export function goalDraft({ facts: { goal, origin }, parent }: BriefingMaterial): Draft {
  const entries = [origin, goal].flatMap((each): Entry[] => {
    if (!each || each.evidence !== null) return [];
    const lead = each.summarised
      ? "The goal, as an earlier briefing put it:"
      : `The user's goal for ${each.packet && parent ? "an earlier" : "this"} handoff:`;
    return [{ lead, quote: quoted("user", typedText(each.text)), weight: each === goal ? 2 : 1 }];
  });
  return { kind: "goal", entries };
}

export function wordsDraft(material: BriefingMaterial): Draft {
  const { prompts, opening, stretch, turns } = material;
  const turnAt = new Map(turns.map((turn) => [turn.prompt?.index, turn]));
  const current = new Set([
    ...stretch
      .filter(({ calls, closing }) => calls > 0 || !closing)
      .slice(-MOST_CURRENT)
      .map(({ prompt }) => prompt?.index),
    prompts.at(-1)?.evidence,
  ]);
  // A session may open with a bare command, and say what it is about only later.
  const openings = new Set([opening, prompts.find(({ request }) => spokenLength(request) >= USUAL_PROMPT / 2)]);
  const firstSaid = new Map(prompts.toReversed().map((prompt) => [prompt.request, prompt]));
  const lastSaid = new Map(prompts.map((prompt) => [prompt.request, prompt]));

  const exchange = ({ request, answers }: Prompt): string => `${answers?.text}\n${request}`;
  const lastAnswered = new Map(prompts.map((prompt) => [exchange(prompt), prompt]));

  const own = prompts.flatMap((prompt, at) => {
    const { request, evidence } = prompt;
    const [first = prompt, last = prompt] = [firstSaid.get(request), lastSaid.get(request)];
    const isLong = request.length >= SHORTEST_REFERRED_TO;
    const factors = [
      openings.has(prompt) ? WEIGHT.first : recency(prompts.length - 1 - at, HALF_WEIGHT_AT) ** 0.5,
      (current.has(evidence) || (isLong && current.has(last.evidence))) && WEIGHT.current,
      !openings.has(prompt) && !current.has(evidence) && bearing(prompt, turnAt.get(evidence)),
      prompt.interrupts && WEIGHT.interrupts,
      isLong && first !== last && WEIGHT.repeated,
      prompt.answers?.isAsked && lastAnswered.get(exchange(prompt)) !== prompt && WEIGHT.answeredAgain,
      soundsLikeInstruction(request) && WEIGHT.cue,
    ];
    const weight = factors.reduce<number>((product, factor) => product * (factor || 1), 1);
    if (isLong && first !== prompt) return [{ evidence, lead: `(the same as${cite(first)})`, weight: weight / 2 }];
    return promptEntries(prompt, weight);
  });
  const carried = carriedWords(material);
  return {
    kind: "words",
    label: "What the user said, oldest first. Later words win. […] marks a cut.",
    entries: [...carried.entries, ...own],
    leftOut: carried.leftOut,
    rest: "`handoff show --role user`",
  };
}

/** How much a prompt is likely to bear on the work, by its length and by what the agent did about it. */
function bearing({ request, answers }: Prompt, turn: Turn | undefined): number {
  const length = spokenLength(request);
  if (length <= BARE_PROMPT / 2 && !answers?.isAsked) return WEIGHT.bare;
  const ledToWork = turn?.messages.some(isChange);
  if (/[?？]$/.test(request)) return ledToWork ? 1 : WEIGHT.onlyAsked;
  return Math.max(ledToWork ? WEIGHT.ledToWork : 1, length <= SHORT_STATEMENT ? WEIGHT.short : 1);
}

/** What a command put around the user's words is told apart from them, and gets little room. */
export function templatesDraft({ prompts }: BriefingMaterial): Draft {
  const long = prompts.filter(({ template = "" }) => template.length > SHORT_TEMPLATE);
  const entries = long.map(({ template = "", evidence }, at) => ({
    evidence,
    quote: quoted("user", typedText(template)),
    weight: at === long.length - 1 ? WEIGHT.lastTemplate : 1,
  }));
  return {
    kind: "templates",
    label: "From the templates of those prompts:",
    entries,
    rest: "`handoff show --role user`",
  };
}

function promptEntries({ request, template, answers, evidence, inForm }: Prompt, weight: number): Entry[] {
  const entries: Entry[] = [];
  // A bare answer is nothing without its question, so the two are one entry.
  const isBound = answers?.isAsked && (inForm || spokenLength(request) <= BARE_PROMPT);
  if (answers && !isBound) {
    const quote = quoted("agent", answers.text);
    entries.push({
      evidence: answers.evidence,
      lead: "Agent:",
      quote,
      weight: weight * WEIGHT.question,
      least: LEAST.question,
      aside: true,
    });
  }
  const question = isBound && excerpt(quoted("agent", answers.text), inForm ? LEAST.formQuestion : LEAST.question);
  // Only a form shows that the words answer the question. Typed ones may be about something else.
  const lead = question ? `${inForm ? "To" : "After"} “${inline(question)}”:` : undefined;
  const text = typedText(request);
  const least = text.length <= LEAST.wholePrompt ? LEAST.wholePrompt : LEAST.longPrompt;
  if (text !== "") entries.push({ evidence, lead, quote: quoted("user", text), weight, least });
  else if (!template)
    entries.push({
      evidence,
      lead: "(the template again, with nothing typed into it)",
      weight: weight * WEIGHT.template,
      aside: true,
    });
  if (template && template.length <= SHORT_TEMPLATE) {
    const quote = quoted("user", typedText(template));
    entries.push({ evidence, lead: "From a template:", quote, weight, least: SHORT_TEMPLATE });
  }
  return entries;
}

/** "Implement issue #50" says little without the issue, which the agent opened in its first calls. */
export function sourceDraft(material: BriefingMaterial): Draft {
  const { turns, stretch, opening } = material;
  const first = turns.find(({ prompt }) => prompt?.index === opening?.evidence);
  const entries = [...new Set([first, stretch[0]])].flatMap((turn) => (turn ? sourceOf(turn, material) : []));
  const isCurrent = ({ evidence = 0 }: Entry): boolean => evidence > (stretch[0]?.prompt?.index ?? 0);
  return {
    kind: "source",
    entries: entries.map((entry) => ({ ...entry, weight: isCurrent(entry) ? CURRENT_SOURCE : 1 })),
    scale: entries.some(isCurrent) ? CURRENT_SOURCE : 1,
  };
}

function sourceOf({ prompt, messages }: Turn, { prompts, timeline, facts }: BriefingMaterial): Entry[] {
  const references = prompts.find(({ evidence }) => evidence === prompt?.index)?.request.match(REFERENCE) ?? [];
  const results = messages.filter(({ kind }) => kind === "tool-result").slice(0, CALLS_SEARCHED);
  for (const result of references.length > 0 ? results : []) {
    const { tool, partner } = result;
    if (
      !partner ||
      tool?.outcome?.status !== "ok" ||
      !["read", "shell", "inspect", "other"].includes(tool.action?.type ?? "")
    )
      continue;
    const call = localText(partner, timeline);
    const words = new Set(call.split(/[^\w.-]+/));
    const named = references.find((each) => words.has(each) || (each.includes("/") && call.includes(each)));
    if (!named || result.length < SHORT_PROMPT) continue;
    const read = localText(result, timeline).replaceAll("\\n", "\n").replace(LINE_NUMBER, "");
    const text = plainText(read.replace(MENU_ITEM, ""));
    const file = facts.files.find(({ path, packet }) => !packet && `/${path}`.endsWith(`/${named}`));
    const age = (file?.evidence ?? 0) > result.index ? ", before that file was changed" : "";
    const lead = `What the agent read for ${literal(named)} in${cite({ evidence: prompt?.index })}${age}:`;
    return [{ evidence: result.index, lead, quote: quoted("agent", text), weight: 1 }];
  }
  return [];
}

export function instructionsDraft({ facts: { instruction_files: files = [] }, timeline }: BriefingMaterial): Draft {
  const names = files.map((path) => literal(relative(path, timeline))).join(", ");
  const lead = `The agent had loaded instructions from ${names}. Read them, as you may load others.`;
  return { kind: "instructions", entries: files.length > 0 ? [{ lead, weight: 1 }] : [] };
}
