// Text that repeats between prompts is a template, and what differs is the request.

import { GAP } from "./excerpt.ts";
import { piecesOf } from "./pieces.ts";

/** Less than this can repeat by chance, and costs little to show again. */
const FEWEST_SENTENCES = 3;
const FEWEST_CHARACTERS = 60;
const FENCE = /^\s*(?:```|~~~)/;

export interface Filled {
  /** What the user typed into the template, or the whole prompt when there is none. */
  request: string;
  /** The part of the template that no earlier prompt had. */
  template?: string;
}

export function withoutTemplates(prompts: readonly string[]): Filled[] {
  const long = new Set(prompts.filter(({ length }) => length > FEWEST_CHARACTERS));
  const split = new Map([...long].map((prompt) => [prompt, piecesOf(prompt)]));
  const uses = new Map<string, number>();
  for (const pieces of split.values()) {
    for (const key of new Set(pieces.map((piece) => piece.trim()))) uses.set(key, (uses.get(key) ?? 0) + 1);
  }
  const repeats = (piece: string): boolean => (uses.get(piece.trim()) ?? 0) > 1;
  const shown = new Set<string>();

  return prompts.map((prompt) => {
    const pieces = split.get(prompt) ?? [];
    if (!isTemplated(pieces, repeats)) return { request: prompt };
    const slot = fencedSlot(pieces, repeats);
    const isTyped = (piece: string, at: number): boolean => (slot ? slot.from < at && at < slot.to : !repeats(piece));
    const isFresh = (piece: string, at: number): boolean =>
      !isTyped(piece, at) && !shown.has(piece.trim()) && !FENCE.test(piece);
    const filled = { request: only(pieces, isTyped), template: only(pieces, isFresh) };
    for (const piece of pieces.filter(isFresh)) shown.add(piece.trim());
    return filled;
  });
}

/** The chosen pieces, with a mark for each gap between them. */
function only(pieces: readonly string[], isChosen: (piece: string, at: number) => boolean): string {
  const chosen = pieces.map(isChosen);
  const last = chosen.lastIndexOf(true);
  return pieces
    .map((piece, at) => (chosen[at] ? piece : chosen[at - 1] && at < last ? `${GAP}\n` : ""))
    .join("")
    .trim();
}

/** A template stands at the start of a prompt or at its end. */
function isTemplated(pieces: readonly string[], repeats: (piece: string) => boolean): boolean {
  const repeated = pieces.filter(repeats);
  if (repeated.length < FEWEST_SENTENCES || repeated.join("").length < FEWEST_CHARACTERS) return false;
  return [pieces[0], pieces.at(-1)].some((piece) => piece !== undefined && repeats(piece) && !FENCE.test(piece));
}

/** A family of templates may share only its opening. A fence inside that opening holds the request. */
function fencedSlot(
  pieces: readonly string[],
  repeats: (piece: string) => boolean,
): { from: number; to: number } | null {
  const from = pieces.findIndex((piece) => FENCE.test(piece));
  const to = pieces.findIndex((piece, at) => at > from && FENCE.test(piece));
  const after = pieces[to + 1];
  return from > 0 && to > from && after && pieces.slice(0, from).every(repeats) && repeats(after) ? { from, to } : null;
}
