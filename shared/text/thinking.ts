const THINKING_TAG = /<(\/?)think(?:ing)?>/gi;
const LOOK_BACK = 400;

export interface WithoutThinking {
  text: string;
  removed: number;
}

/**
 * Removes `<think>` and `<thinking>` blocks from a model's own text. A block that was never closed runs to the end.
 * A lone closing tag ends reasoning whose opening tag was in the chat template. A tag in a code span is only mentioned.
 */
export function stripThinking(original: string): WithoutThinking {
  let text = "";
  let removed = 0;
  let keptFrom: number | null = 0;
  if (original.search(THINKING_TAG) === -1) return { text: original, removed };
  for (const { 0: tag, 1: closes, index } of original.matchAll(THINKING_TAG)) {
    const end = index + tag.length;
    if (inCodeSpan(original, index, end)) continue;
    if (keptFrom === null) {
      if (closes) keptFrom = end;
    } else if (!closes || removed === 0) {
      if (!closes) text += original.slice(keptFrom, index);
      keptFrom = closes ? end : null;
      removed++;
    }
  }
  if (removed === 0) return { text: original, removed };
  return { text: (keptFrom === null ? text : text + original.slice(keptFrom)).trim(), removed };
}

function inCodeSpan(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - LOOK_BACK), start);
  const ticks = before.slice(before.lastIndexOf("\n") + 1).split("`").length - 1;
  return ticks % 2 === 1 && /^[^\n]*`/.test(text.slice(end, end + LOOK_BACK));
}
