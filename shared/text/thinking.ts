const THINKING_TAG = /<(\/?)think(?:ing)?>/gi;

export interface WithoutThinking {
  text: string;
  removed: number;
}

/**
 * Removes `<think>` and `<thinking>` blocks from a model's own text. A block that was never closed runs to the end.
 * A lone closing tag ends reasoning whose opening tag was in the chat template. A tag in backticks is only mentioned.
 */
export function stripThinking(original: string): WithoutThinking {
  let text = "";
  let removed = 0;
  let keptFrom: number | null = 0;
  for (const { 0: tag, 1: closes, index } of original.matchAll(THINKING_TAG)) {
    const end = index + tag.length;
    if (keptFrom === null) {
      if (closes && !(original[index - 1] === "`" && original[end] === "`")) keptFrom = end;
      continue;
    }
    if (original[index - 1] === "`" || original[end] === "`" || (closes && removed > 0)) continue;
    if (!closes) text += original.slice(keptFrom, index);
    keptFrom = closes ? end : null;
    removed++;
  }
  if (removed === 0) return { text: original, removed };
  return { text: (keptFrom === null ? text : text + original.slice(keptFrom)).trim(), removed };
}
