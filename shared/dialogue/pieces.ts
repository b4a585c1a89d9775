import { sentencesOf } from "../text/sentences.ts";

/** Sentences, each with its indentation and the space or line break after it, so that any can be joined up as they stood. */
export function piecesOf(text: string): string[] {
  let end = 0;
  const starts = sentencesOf(text).map((sentence) => {
    const start = text.indexOf(sentence, end);
    const between = text.slice(end, start);
    const opening = end === 0 || between.includes("\n") ? end + between.lastIndexOf("\n") + 1 : start;
    end = start + sentence.length;
    return opening;
  });
  return starts.map((start, at) => text.slice(start, starts[at + 1]));
}

/** Its length in Latin letters, roughly: a Chinese, Japanese or Korean character says as much as three. */
export function spokenLength(text: string): number {
  return text.length + 2 * (text.length - text.replace(/[\u3040-\u9fff\uac00-\ud7a3]+/g, "").length);
}
