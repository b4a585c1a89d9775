// Takes the markup off a message, so that the room goes to its words.
import { code } from "../text/inline.ts";

const FENCE = /^\s*(?:```|~~~)[^`]*$/;
/** Deeper than this is padding, and no nesting. */
const INDENT = /^[ \t]{0,48}/;
const RULED_LINE = /^[-|:=*_─\s]*$/;
const HEADING = /^#{1,6}\s+(.*)|^\*\*([^*]{1,80}[^*.!?。])\*\*$/;
const BOLD = /`[^`\n]{1,200}`|\*\*([^*\s][^*\n]{0,600})\*\*/g;
const LINK = /`[^`\n]{1,200}`|!?\[([^[\]\n]{1,200})\]\([^()\s]{1,500}\)/g;
/** Blocks that a host shows as a widget, or not at all. */
const HOST_BLOCK = /<(oai-mem-citation|system-reminder|usage|note|status|task-id|tool-use-id|output-file)>/;
/** A line that the host turns into a button, such as `::git-push{branch="main"}`. */
const GIT_DIRECTIVE = /^::git-[a-z-]+\{.*\}$/;
const LONE_TAG = /^<\/?[a-z][\w-]{0,40}>$/;
const TAGS_AT_EDGES = /^<(?:summary|result|event)>|<\/(?:summary|result|event)>$/g;

/** A tool's result that a host has put into tags of its own starts with one of these. */
const HOST_WRAPPER = /^\s*<(?:\w+-notification|retrieval_status|tool_use_error|persisted-output|status|error)>/;
const WRAPPER_TAG =
  /<\/?(?:\w+-notification|tool_use_error|persisted-output|error|output|stdout|stderr|summary|result)>|<(retrieval_status|task[-_](?:id|type)|tool-use-id|timestamp)>[^<\n]*<\/\1>/g;
const WRAPPER_FIELD = /^<(status|exit_code|output-file)>([^<\n]*)<\/\1>$/gm;

/** A tool's output without the host's tags around it. */
export function unwrappedOutput(text: string): string {
  return HOST_WRAPPER.test(text) ? text.replace(WRAPPER_TAG, "").replace(WRAPPER_FIELD, "$1: $2") : text;
}

/** The user's words without blank lines, ruled lines and fences. Each fenced line becomes a code span, after its indentation. */
export function typedText(text: string): string {
  return withoutFences(text, (line) => (line.length > 2 && RULED_LINE.test(line) ? "" : line));
}

/** An agent's Markdown as plain lines. */
export function plainText(markdown: string): string {
  return withoutFences(withoutHostBlocks(markdown), (line) => {
    if (RULED_LINE.test(line) || LONE_TAG.test(line) || GIT_DIRECTIVE.test(line)) return "";
    const [, hashed, bold] = HEADING.exec(line) ?? [];
    const words = (hashed ?? bold ?? line)
      .replace(TAGS_AT_EDGES, "")
      .replace(BOLD, (span, inner) => inner ?? span)
      .replace(LINK, (span, label) => label ?? span)
      .replace(/^> ?|^\| *| \|$/g, "")
      .replace(/ {2,}/g, " ");
    return (hashed ?? bold) ? words.replace(/(?<![.!?。:：])$|：$/, ":") : words;
  });
}

function withoutFences(text: string, prose: (line: string) => string): string {
  let isFenced = false;
  const lines = text.split(/\r\n?|\n/).map((line) => {
    const isFence = FENCE.test(line);
    if (isFence) isFenced = !isFenced;
    const words = isFence ? "" : line.trim();
    const shown = words && (isFenced ? code(words) : prose(words));
    return shown && indentOf(line) + shown;
  });
  return dedented(lines.filter(Boolean)).join("\n");
}

export function indentOf(line: string): string {
  return INDENT.exec(line)?.[0] ?? "";
}

/** Without the indentation that all the lines share. None may be blank. */
export function dedented(lines: readonly string[]): string[] {
  const shared = lines.reduce((least, line) => Math.min(least, indentOf(line).length), Number.POSITIVE_INFINITY);
  return lines.map((line) => line.slice(shared));
}

function withoutHostBlocks(text: string): string {
  let kept = "";
  let rest = text;
  for (let block = HOST_BLOCK.exec(rest); block; block = HOST_BLOCK.exec(rest)) {
    const closing = `</${block[1]}>`;
    const end = rest.indexOf(closing, block.index);
    if (end === -1) break;
    kept += rest.slice(0, block.index);
    rest = rest.slice(end + closing.length);
  }
  return kept + rest;
}
