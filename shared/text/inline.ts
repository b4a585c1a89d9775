// Other people's text inside our Markdown: it keeps its code spans, and can start no tag, link or block.
import { clip, oneLine } from "./clip.ts";
import { inert } from "./terminal.ts";

const SPAN_OR_TICKS = /(?<!`)`[^`]+`(?!`)|`+/g;

/** At most `limit` characters of the text, before escapes. */
export function inline(text: string, limit = Number.POSITIVE_INFINITY): string {
  const line = singleLine(text, limit);
  if (!line.includes("`")) return escaped(line);
  let safe = "";
  let from = 0;
  for (const { 0: match, index } of line.matchAll(SPAN_OR_TICKS)) {
    safe += escaped(line.slice(from, index));
    const word = safe.slice(safe.lastIndexOf(" ") + 1);
    // After a backslash or inside a bare URL, a backtick opens no code span.
    const isSpan = /[^`]/.test(match) && !/\\$|:\/\/|www\./i.test(word);
    safe += isSpan ? match : escaped(match.replaceAll("`", "'"));
    from = index + match.length;
  }
  return safe + escaped(line.slice(from));
}

/** The same as the whole of a list item, where it could otherwise open a heading or another block. */
export function itemText(text: string, limit = Number.POSITIVE_INFINITY): string {
  return (inline(text, limit) || "…")
    .replace(/^(?=[#>|]|[-+*](?: |$)|~~~|[-=_* ]{3})/, "\\")
    .replace(/^(\d+)(?=[.)](?: |$))/, "$1\\");
}

/** A command, path or line of output as a code span. Put a space before it. */
export function literal(text: string, limit = Number.POSITIVE_INFINITY): string {
  return code(singleLine(text, limit) || " ");
}

/** Lines as one code span, which marks where each ends and keeps its indentation. Put a space before it. */
export function joinedLines(text: string, limit = Number.POSITIVE_INFINITY): string {
  return code(clip(inert(text.toWellFormed()).replace(/\n+/g, " ⏎ "), limit) || " ");
}

/** A code block that the text cannot close. */
export function fenced(text: string, language = ""): string {
  const fence = "`".repeat(Math.max(3, longestBacktickRun(text) + 1));
  return `${fence}${language}\n${text}\n${fence}`;
}

/** A code span that the text cannot close. */
export function code(text: string): string {
  const line = text.replace(/[\r\n]+/g, " ");
  const ticks = "`".repeat(longestBacktickRun(line) + 1);
  const pad = ticks.length > 1 ? " " : "";
  return `${ticks}${pad}${line}${pad}${ticks}`;
}

function longestBacktickRun(text: string): number {
  let longest = 0;
  for (let start = text.indexOf("`"); start !== -1; ) {
    let end = start + 1;
    while (text[end] === "`") end++;
    longest = Math.max(longest, end - start);
    start = text.indexOf("`", end);
  }
  return longest;
}

function singleLine(text: string, limit: number): string {
  return oneLine(inert(text.toWellFormed()), Math.max(limit, 1));
}

function escaped(text: string): string {
  return text.replace(/<(?![\s=\d-])/g, "&lt;").replace(/\](?=[(:])/g, "] ");
}
