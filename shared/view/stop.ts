// The first screen: how the session ended, in the words of those who were there, and what is next.
import { excerpt } from "../dialogue/excerpt.ts";
import { plainText } from "../dialogue/markup.ts";
import { piecesOf, spokenLength } from "../dialogue/pieces.ts";
import { readText } from "../dialogue/prompts.ts";
import { findCutOff, isReply, lastStretch } from "../dialogue/turns.ts";
import { wasVersion2 } from "../packet/read/version-2.ts";
import type { CutOffFact, Facts } from "../schema/facts.ts";
import type { AnyPacketHead } from "../schema/packet.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { oneLine } from "../text/clip.ts";
import type { Citations } from "./citations.ts";
import type { Conversation } from "./conversation.ts";
import { markdownTree } from "./markdown.ts";
import { type Ending, nextSteps } from "./next.ts";
import type { Request, Said } from "./page-data.ts";
import { type Children, h, quotation, type Tag, textIn } from "./tree.ts";

/** The most characters of each. */
const WIDTHS = { headline: 80, followUp: 40, agent: 40, reply: 480, opening: 200, call: 160 };
const SENTENCE_SHARE = 0.4;
const OPENINGS: Record<CutOffFact["reason"] | "closed", string> = {
  closed: "Stopped after answering",
  unanswered: "Stopped before answering",
  "mid-work": "Stopped in the middle of",
  aborted: "Interrupted by the user during",
  error: "Cut off by an error during",
  length: "Cut off at the output limit during",
};

export interface Stop {
  headline: Tag;
  /** The first thing to do. The card has the others. */
  next: Children;
  card: Children;
}

interface Sources {
  conversation: Conversation;
  cite: Citations;
  clean(text: string): string;
}

/** What was said and done last, each with its number in the packet. */
interface LastWords extends Ending {
  request: (Request & Said) | undefined;
  reply: Said | undefined;
  /** Only of a turn that the agent did not close. */
  call: Said | undefined;
  /** The first request, where it is not also the last. */
  began: Said | undefined;
}

export function stopOf(head: AnyPacketHead, { conversation, cite, clean }: Sources): Stop {
  const ending = lastWordsOf(conversation, wasVersion2(head) ? null : head.facts);
  const { request, cutOff } = ending;
  const headline = request
    ? h("h1", OPENINGS[cutOff?.reason ?? "closed"], " ", quotedRequest(request))
    : h("h1", `Handoff from ${oneLine(head.source.agent, WIDTHS.agent)}`);
  const [next, ...later] = nextSteps({ ...head.briefing, content: clean(head.briefing.content) }, ending, cite);
  const unquoted = request && textIn(headline).includes(request.text) ? undefined : request;
  return { headline, next, card: cardOf({ ...ending, request: unquoted }, later, cite) };
}

function lastWordsOf({ turns, timeline, messageAt, opening }: Conversation, facts: Facts | null): LastWords {
  const said = (message: TimelineMessage | undefined, text: (found: TimelineMessage) => string): Said | undefined =>
    message && { index: messageAt(message.index)?.index ?? 0, text: text(message) };
  const wordsOf = (message: TimelineMessage): string => plainText(readText(message, timeline));
  const cutOff = facts ? facts.cut_off : findCutOff(turns, timeline);
  const turn = turns.at(-1);
  const work = lastStretch(turns).findLast(({ calls }) => calls > 0);
  const reply = said(turn?.messages.findLast(isReply), wordsOf);
  const lastCall = turn?.messages.findLast(({ kind }) => kind === "tool-call");
  const prompt = messageAt(turns.findLast(({ prompt }) => prompt)?.prompt?.index ?? 0);
  const first = messageAt(opening?.evidence ?? 0);
  return {
    facts,
    cutOff,
    request: prompt?.request ? { ...prompt.request, index: prompt.index } : requestIn(facts),
    reply,
    closing: cutOff ? undefined : reply,
    report: work === turn ? undefined : said(work?.closing, wordsOf),
    call: turn?.closing ? undefined : said(lastCall, (message) => callLine(message, timeline)),
    began: first?.request && first !== prompt ? { index: first.index, text: first.request.text } : undefined,
  };
}

function cardOf(words: LastWords, laterSteps: Children[], cite: Citations): Children {
  const { cutOff, reply, call, report, request, began } = words;
  const entry = (label: string, index: number | null, body: Children): Children => [
    h("dt", label, " ", cite.of({ evidence: index })),
    h("dd", body),
  ];
  const steps = laterSteps.map((step) => h("li", step));
  const entries = [
    cutOff?.detail && entry("What stopped it", null, h("p.typed", cutOff.detail)),
    reply && entry("The agent's last message", reply.index, replyTree(reply.text)),
    call && entry("The agent's last call", call.index, h("code", call.text)),
    report && entry("Its last report on the work", report.index, replyTree(report.text)),
    steps.length > 0 && entry("Also next", null, h("ul", steps)),
    request && entry("The last request", request.index || null, h("p.typed", request.text)),
    began && entry("The session began with", began.index, h("p", openingOf(began.text, WIDTHS.opening))),
  ].filter(Boolean);
  const header = h("header", h("h2", "Where the work stopped"));
  return entries.length > 0 && h("article.card", { id: "stopped" }, header, h("dl.prose", entries));
}

/** For a packet that came without its messages, or a session in which the user said nothing. */
function requestIn(facts: Facts | null): (Request & Said) | undefined {
  const words = facts?.requests.at(-1) ?? facts?.goal;
  // A goal that was given at export has not been worked on.
  return words?.evidence ? { text: words.text, index: words.packet ? 0 : words.evidence } : undefined;
}

function quotedRequest({ text, follows }: Request): Children {
  if (!follows) return quotation(openingOf(text, WIDTHS.headline));
  const followUp = oneLine(text, WIDTHS.followUp);
  return [
    quotation(followUp),
    ", which followed ",
    quotation(openingOf(follows.text, WIDTHS.headline - followUp.length)),
  ];
}

/** Ends with a sentence where one takes up enough of the room. */
function openingOf(text: string, width: number): string {
  const whole = oneLine(text, text.length);
  if (spokenLength(whole) <= width) return whole;
  const line = oneLine(whole, Math.floor((width * whole.length) / spokenLength(whole)));
  const sentences = piecesOf(line).slice(0, -1).join("").trim();
  return sentences.length >= line.length * SENTENCE_SHARE ? `${sentences} …` : line;
}

function replyTree(text: string): Children {
  const shown = excerpt({ of: "agent", text, length: text.length }, WIDTHS.reply);
  return markdownTree(shown);
}

function callLine(call: TimelineMessage, timeline: Timeline): string {
  const { name, action } = call.tool ?? {};
  if (action?.type === "shell") return oneLine(action.command, WIDTHS.call);
  const files = action?.type === "edit" && `${name} ${action.changes.map(({ path }) => path).join(", ")}`;
  return oneLine(files || readText(call, timeline), WIDTHS.call);
}
