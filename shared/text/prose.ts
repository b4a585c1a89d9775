// Reads an agent's Markdown as plain statements, which can be quoted one by one.
import { head, tail } from "./clip.ts";
import { code } from "./markdown.ts";

export interface Statement {
  /** One sentence, without list marks, bold or emoji. */
  text: string;
  /** The heading or the introducing line above it, or "". */
  under: string;
  /** 0 in a paragraph, 1 in a list, 2 in a nested list. */
  depth: 0 | 1 | 2;
  /** It is the first sentence of its paragraph or list item. */
  opens: boolean;
  /** The bold words that a list item starts with. */
  lead?: string;
  checkbox?: "open" | "done";
}

const KEPT_AT_START = 24_000;
const KEPT_AT_END = 8000;
const LONGEST_LINE = 3000;
const SHORT_CODE = 160;
const ITEM = /^(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(?:\[([ xX])\]\s+)?/;
const HEADING = /^#{1,6}\s+(.*)|^\*\*([^*]{2,80})\*\*:?$|^\d{1,2}\. ([A-Z][A-Za-z /&]{3,40}):$|^([A-Z][A-Z ]{4,30})$/;
const DECORATION =
  /(?<![\w/.*])\*\*(?=[^\s/*])|(?<=[^\s/*])\*\*(?![\w/*])|[\ud83c-\ud83e][\udc00-\udfff] ?|[✅✨⚡] ?|\ufe0f/g;
const SENTENCE_END = /[.!?]+["')]?\s+|[。！？]\s*|`[^`]{0,200}`/g;
const ABBREVIATION = /(?:\b(?:e\.g|i\.e|vs|etc|cf|approx)|\.\.|^\d+)\.\s+$/i;

/** A code block is left out, unless it is one short line that a sentence introduces. Of a very long text, only the start and the end are read. */
export function statementsOf(markdown: string): Statement[] {
  const long = markdown.length > KEPT_AT_START + KEPT_AT_END;
  const text = long ? `${head(markdown, KEPT_AT_START)}\n${tail(markdown, KEPT_AT_END)}` : markdown;
  const statements: Statement[] = [];
  let heading = "";
  let intro = "";
  let block: string[] | undefined;
  const lines = text.split("\n");
  for (const [number, whole] of lines.entries()) {
    const raw = head(whole, LONGEST_LINE);
    const line = raw.trim();
    if (line.startsWith("```") || line.startsWith("~~~")) {
      const last = statements.at(-1);
      const [only, ...more] = block ?? [];
      if (only && more.length === 0 && only.length <= SHORT_CODE && last?.text.endsWith(":"))
        last.text += ` ${code(only)}`;
      block = block ? undefined : [];
    } else if (block) block.push(line);
    else if (!/^[-|:=*_\s]*$/.test(line)) {
      const title = HEADING.exec(raw.trimEnd());
      const named = title && plain(title[1] ?? title[2] ?? title[3] ?? title[4] ?? "");
      if (named && !/[.!]$/.test(named)) {
        [heading, intro] = title[2] ? [heading, named] : [named, ""];
        continue;
      }
      const item = ITEM.exec(raw);
      const isRow = line.startsWith("|");
      if (isRow && /^\s*\|[-: |]+$/.test(lines[number + 1] ?? "")) continue;
      const body = named ?? (isRow ? cells(line) : item ? raw.slice(item[0].length) : line.replace(/^>\s*/, ""));
      const depth = item ? (item[1] ? 2 : 1) : isRow ? 2 : 0;
      const sentences = sentencesOf(plain(body));
      if (depth === 0 && sentences.at(-1)?.endsWith(":")) intro = "";
      const under = [heading, intro].filter(Boolean).join(" › ").replace(/:$/, "");
      for (const [position, sentence] of sentences.entries()) {
        const statement: Statement = { text: sentence, under, depth, opens: position === 0 };
        if (item && position === 0) {
          statement.lead = /^\*\*([^*]{3,120})\*\*/.exec(body)?.[1]?.replace(/:$/, "");
          if (item[2]) statement.checkbox = item[2] === " " ? "open" : "done";
        }
        statements.push(statement);
      }
      if (depth === 0) intro = sentences.at(-1)?.endsWith(":") ? (sentences.at(-1) ?? "") : "";
    }
  }
  return statements;
}

/** Splits one line. A full stop inside backticks or after an abbreviation ends nothing. */
export function sentencesOf(line: string): string[] {
  const sentences: string[] = [];
  let start = 0;
  SENTENCE_END.lastIndex = 0;
  for (let match = SENTENCE_END.exec(line); match; match = SENTENCE_END.exec(line)) {
    const end = SENTENCE_END.lastIndex;
    if (match[0].startsWith("`") || ABBREVIATION.test(line.slice(Math.max(start, end - 12), end))) continue;
    sentences.push(line.slice(start, end).trim());
    start = end;
  }
  const rest = line.slice(start).trim();
  return rest ? [...sentences, rest] : sentences;
}

/** Statements on one line. List items have no full stop of their own. */
export function joined(texts: readonly string[]): string {
  return texts.reduce((line, text) => (line ? `${line}${/[.:!?;。…]$/.test(line) ? "" : ";"} ${text}` : text), "");
}

function plain(text: string): string {
  return text.replace(DECORATION, "").trim();
}

function cells(row: string): string {
  return row.split("|").map(plain).filter(Boolean).join(", ");
}
