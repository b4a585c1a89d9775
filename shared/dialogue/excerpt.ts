// Shortens a quotation to its most telling sentences or lines. They stay in order, and every gap is marked.
import type { Quote } from "../schema/outline.ts";
import { head } from "../text/clip.ts";
import { soundsLikeFinding, soundsLikeInstruction } from "./cues.ts";
import { piecesOf, spokenLength } from "./pieces.ts";

export const GAP = "[…]";

/** What makes one piece of a quotation worth more than another. */
const WORTH = {
  /** For the first piece. It halves over the next `FADES_OVER`. */
  early: 1.6,
  first: 2,
  last: 1.3,
  opensLine: 0.5,
  numbered: 1.8,
  underHeading: 0.6,
  /** It has a name in code, or a figure. */
  specific: 0.4,
  cue: 1,
  instruction: 1.3,
  pasted: -1.5,
  trouble: 3,
  added: 2,
  comment: 1,
  declaration: 1.5,
  preamble: -2,
  wordless: -3,
};
const FADES_OVER = 4;
/** With less room than this, no piece is begun that cannot be finished. */
const SHORTEST_FRAGMENT = 80;
const SHORTEST_ALONE = 30;
/** A line that ends in mid-sentence was wrapped by a terminal. */
const WRAPPED_LINE = /[^\n.!?:。！？`]\n$/;
const LONGEST_LABEL = 4;
const LONGEST_LEAD_IN = 160;
/** After so many pieces that did not fit, what might still fit is not worth the search. */
const MOST_MISSES = 12;
const GAP_COST = GAP.length + 1;

/** A verdict or an error, and not a numbered line of source that merely has such a word. */
const TROUBLE =
  /^(?!\d+[:→\t-]).*?(?:\b(?:errors?|fail|failed|failures?|fatal|panic(?:ked)?|denied|cannot|not found|not permitted|expected|passed)\b(?![(._])|(?:Error|Exception):|[✖✗×])/i;
const HAS_WORD = /[^\s!-/:-@[-`{-~…]/;
const FENCED = /^(?:`[^`]*`|`` .* ``)\s*$/;
const LIKE_CODE = /^(?:[$>│{}<[]|at \S+[ :]|\d+[:|-]\d)|[{};]\s*$/;
const LIKE_PROSE = /(?: [a-z]{1,15}){5}/;
const PADDING = /^([-+]?)[ \t]+/;
const COMMENT = /^[-+]\s*(?:\/\/|#|\/?\*|--)/;
const DECLARATION =
  /^.\s*(?:export|pub|public|private|protected|internal|static|async|func|function|fn|def|class|struct|interface|type|impl|(?:it|test|describe)(?=\())\b/;
const PREAMBLE = /^.\s*(?:(?:import|use|using|package|from|#include)\b|"[\w./-]+"$)/;

interface Piece {
  /** With the space or line break after it. */
  text: string;
  position: number;
  worth: number;
  /** It would say nothing between two gaps. */
  isSlight: boolean;
}

const ranked = new WeakMap<Quote, Piece[]>();

/** About `size` characters of the quotation. */
export function excerpt(quote: Quote, size: number): string {
  if (quote.text.length <= size) return quote.text;
  const pieces = ranked.get(quote) ?? rank(quote);
  ranked.set(quote, pieces);

  const chosen = new Map<number, string>();
  let room = size - GAP_COST;
  let misses = 0;
  for (const { text, position, worth, isSlight } of pieces) {
    if (worth === WORTH.wordless && chosen.size > 0 && !(chosen.has(position - 1) && chosen.has(position + 1)))
      continue;
    const neighbours = Number(position === 0 || chosen.has(position - 1)) + Number(chosen.has(position + 1));
    const cost = text.length + GAP_COST * (1 - neighbours);
    if (neighbours === 0 && chosen.size > 0 && isSlight) continue;
    if (cost <= room) {
      chosen.set(position, text);
      room -= cost;
    } else if (chosen.size === 0 || room > Math.max(SHORTEST_FRAGMENT, size / 2)) {
      chosen.set(position, `${startOf(text, room - GAP_COST)} ${GAP}${text.endsWith("\n") ? "\n" : " "}`);
      break;
    } else misses++;
    if (room < GAP_COST || misses > MOST_MISSES) break;
  }
  return joined(chosen, pieces.length, quote.of);
}

function saysLittle(piece: string): boolean {
  return (
    spokenLength(piece.replace(PADDING, "$1")) < SHORTEST_ALONE &&
    !soundsLikeInstruction(piece) &&
    !soundsLikeFinding(piece) &&
    !TROUBLE.test(piece)
  );
}

/** Cut between words, and outside a code span, where that costs little. */
function startOf(piece: string, length: number): string {
  const start = head(piece, length).replace(/ \S{0,20}$/, "");
  const isInSpan = start.split("`").length % 2 === 0;
  return (isInSpan && start.lastIndexOf("`") > length / 2 ? start.slice(0, start.lastIndexOf("`")) : start).trimEnd();
}

function joined(chosen: ReadonlyMap<number, string>, total: number, of: Quote["of"]): string {
  let text = "";
  let next = 0;
  let endsInGap = false;
  for (const [position, piece] of [...chosen].sort(([a], [b]) => a - b)) {
    // After a gap on its line, an indented piece would seem to stand at the margin.
    if (position > next && !endsInGap && !piece.startsWith(GAP))
      text += GAP + (of === "diff" || (of !== "output" && /^[ \t]/.test(piece)) ? "\n" : " ");
    text += piece;
    next = position + 1;
    endsInGap = piece.trimEnd().endsWith(GAP);
  }
  return (next < total && !endsInGap ? text + GAP : text).trimEnd();
}

function rank({ of, text }: Quote): Piece[] {
  const isProse = of === "user" || of === "agent";
  const texts = isProse ? withLeadIns(piecesOf(text)) : text.split(/(?<=\n)/);
  // "Perfect!" and "Done." open many a reply, and the sentence after them is the real first.
  const first =
    of === "agent"
      ? Math.max(
          0,
          texts.findIndex((piece) => !saysLittle(piece)),
        )
      : 0;
  const pieces = texts.map((piece, position) => {
    const fromEnd = texts.length - 1 - position;
    const opensLine = texts[position - 1]?.endsWith("\n") ?? true;
    const worth = isProse
      ? (position < first ? WORTH.preamble : proseWorth(piece.trimStart(), of, position - first, fromEnd)) +
        (opensLine ? WORTH.opensLine : 0)
      : of === "diff"
        ? diffWorth(piece, position)
        : outputWorth(piece.trimStart(), position, fromEnd);
    return {
      text: piece,
      position,
      isSlight: fromEnd > 0 && saysLittle(piece),
      worth: HAS_WORD.test(piece) ? worth : WORTH.wordless,
    };
  });
  return pieces.sort((a, b) => b.worth - a.worth);
}

/** A heading, or a sentence that ends in a colon, says nothing without what follows it. Nor does a label such as "A.". */
function withLeadIns(sentences: readonly string[]): string[] {
  const pieces: string[] = [];
  for (const sentence of sentences) {
    const before = pieces.at(-1) ?? "";
    const leadsIn = before.length <= LONGEST_LEAD_IN && /[:：]\s*$/.test(before);
    const runsOn =
      WRAPPED_LINE.test(before.slice(-2)) && /^\s*[a-z(]/.test(sentence) && before.length < 2 * LONGEST_LEAD_IN;
    if (leadsIn || runsOn || (before !== "" && before.trimStart().length <= LONGEST_LABEL))
      pieces[pieces.length - 1] += sentence;
    else pieces.push(sentence);
  }
  return pieces;
}

function proseWorth(piece: string, of: Quote["of"], position: number, fromEnd: number): number {
  // A last sentence that ends in a colon only announced a call.
  const leadsNowhere = fromEnd === 0 && /[:：]$/.test(piece);
  const place =
    fading(position) + (position === 0 ? WORTH.first : 0) + (leadsNowhere ? 0 : WORTH.last / (1 + fromEnd) ** 2);
  if (FENCED.test(piece) || (LIKE_CODE.test(piece) && !LIKE_PROSE.test(piece)))
    return place + WORTH.pasted + (TROUBLE.test(piece) ? WORTH.cue : 0);
  const cue =
    of === "user" && soundsLikeInstruction(piece) ? WORTH.instruction : soundsLikeFinding(piece) ? WORTH.cue : 0;
  const shape = /^ *\d{1,2}[.)] /m.test(piece) ? WORTH.numbered : /[:：]\n./.test(piece) ? WORTH.underHeading : 0;
  return place + cue + shape + (/`|\d\d|\d\.\d/.test(piece) ? WORTH.specific : 0);
}

function outputWorth(line: string, position: number, fromEnd: number): number {
  return Math.max(fading(position), fading(fromEnd)) + (TROUBLE.test(line) ? WORTH.trouble : 0);
}

function diffWorth(line: string, position: number): number {
  const kind = PREAMBLE.test(line)
    ? WORTH.preamble
    : DECLARATION.test(line)
      ? WORTH.declaration
      : COMMENT.test(line)
        ? WORTH.comment
        : 0;
  return fading(position) + (line.startsWith("+") ? WORTH.added : 0) + kind;
}

function fading(distance: number): number {
  return WORTH.early / (1 + distance / FADES_OVER);
}
