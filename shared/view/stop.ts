// The first screen: how the session ended, in the words of those who were there, and what is next.
import { excerpt } from "../dialogue/excerpt.ts";
import { plainText } from "../dialogue/markup.ts";
import { piecesOf, spokenLength } from "../dialogue/pieces.ts";
import { readText } from "../dialogue/prompts.ts";
import { findCutOff, isReply } from "../dialogue/turns.ts";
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
import { type Children, h } from "./tree.ts";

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
  headline: string;
  /** The first thing to do. The card has the others. */
  next: Children;
  card: Children;
}

interface Sources {
  conversation: Conversation;
  cite: Citations;
  clean(text: string): string;
}

export function stopOf(head: AnyPacketHead, { conversation, cite, clean }: Sources): Stop {
  const { turns, timeline, messageAt, opening } = conversation;
  const facts = wasVersion2(head) ? null : head.facts;
  const cutOff = facts ? facts.cut_off : findCutOff(turns, timeline);
  const turn = turns.at(-1);
  const said = (message: TimelineMessage | undefined, text: (found: TimelineMessage) => string): Said | undefined =>
    message && { index: messageAt(message.index)?.index ?? 0, text: text(message) };
  const reply = said(turn?.messages.findLast(isReply), (message) => plainText(readText(message, timeline)));
  const lastCall = turn?.messages.findLast(({ kind }) => kind === "tool-call");
  const call = said(turn?.closing ? undefined : lastCall, (message) => callLine(message, timeline));
  const prompt = messageAt(turns.findLast(({ prompt }) => prompt)?.prompt?.index ?? 0);
  const request = prompt?.request ? { ...prompt.request, index: prompt.index } : requestIn(facts);
  const began = messageAt(opening?.evidence ?? 0);

  const headline = request
    ? `${OPENINGS[cutOff?.reason ?? "closed"]} ${quotedRequest(request)}`
    : `Handoff from ${oneLine(head.source.agent, WIDTHS.agent)}`;
  const ending: Ending = { facts, cutOff, request, closing: cutOff ? undefined : reply };
  const [next, ...later] = nextSteps({ ...head.briefing, content: clean(head.briefing.content) }, ending, cite);
  const entry = (label: string, index: number | null, ...body: Children[]): Children => [
    h("dt", label, " ", cite.of({ evidence: index })),
    h("dd", body),
  ];
  const entries = [
    cutOff?.detail && entry("What stopped it", null, h("p.typed", cutOff.detail)),
    reply && entry("The agent's last message", reply.index, replyTree(reply.text)),
    call && entry("The agent's last call", call.index, h("code", call.text)),
    later.length > 0 &&
      entry(
        "Also next",
        null,
        h(
          "ul",
          later.map((step) => h("li", step)),
        ),
      ),
    request &&
      !headline.includes(request.text) &&
      entry("The last request", request.index || null, h("p.typed", request.text)),
    began?.request &&
      began !== prompt &&
      entry("The session began with", began.index, h("p", openingOf(began.request.text, WIDTHS.opening))),
  ].filter(Boolean);
  const card = h(
    "article.card",
    { id: "stopped" },
    h("header", h("h2", "Where the work stopped")),
    h("dl.prose", entries),
  );
  return { headline, next, card: entries.length > 0 && card };
}

/** For a packet that came without its messages, or a session in which the user said nothing. */
function requestIn(facts: Facts | null): (Request & Said) | undefined {
  const words = facts?.requests.at(-1) ?? facts?.goal;
  // A goal that was given at export has not been worked on.
  return words?.evidence ? { text: words.text, index: words.packet ? 0 : words.evidence } : undefined;
}

function quotedRequest({ text, follows }: Request): string {
  if (!follows) return `“${openingOf(text, WIDTHS.headline)}”`;
  const followUp = oneLine(text, WIDTHS.followUp);
  return `“${followUp}”, which followed “${openingOf(follows.text, WIDTHS.headline - followUp.length)}”`;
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
  return markdownTree(shown, { heading: "p.heading", text: (plain) => plain });
}

function callLine(call: TimelineMessage, timeline: Timeline): string {
  const { name, action } = call.tool ?? {};
  if (action?.type === "shell") return oneLine(action.command, WIDTHS.call);
  const files = action?.type === "edit" && `${name} ${action.changes.map(({ path }) => path).join(", ")}`;
  return oneLine(files || readText(call, timeline), WIDTHS.call);
}
