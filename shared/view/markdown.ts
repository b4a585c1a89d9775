// Markdown keeps its emphasis, lists, tables and code. Its HTML, links and images stay text, and load nothing.
import { Lexer, type MarkedToken, type Token, type Tokens } from "marked";
import { textBox } from "./text-parts.ts";
import { type Children, h } from "./tree.ts";

/** Lexing is not linear in the worst case, so longer text is shown as it was typed. */
const MARKDOWN_LIMIT = 12_000;
/** Anything nested deeper is shown as typed too. */
const MAX_DEPTH = 24;

export interface MarkdownOptions {
  /** The tag for headings of every level. */
  heading: string;
  /** Shows a stretch of plain text. */
  text: (text: string) => Children;
}

const AS_SAID: MarkdownOptions = { heading: "p.heading", text: (plain) => plain };

export function markdownTree(source: string, options: MarkdownOptions = AS_SAID): Children {
  const blocks = source.length > MARKDOWN_LIMIT ? null : lex(source);
  if (!blocks) return h("p.typed", options.text(source));
  let depth = 0;
  const all = (tokens: Token[] = []): Children => {
    depth++;
    const children = tokens
      .filter(isBuiltIn)
      .map((token) => (depth > MAX_DEPTH ? options.text(token.raw) : one(token)));
    depth--;
    return children;
  };
  const row = (cells: Tokens.TableCell[], tag: string): Children =>
    h(
      "tr",
      cells.map((cell) => h(tag, all(cell.tokens))),
    );

  function one(token: MarkedToken): Children {
    switch (token.type) {
      case "space":
        return null;
      case "heading":
        return h(options.heading, all(token.tokens));
      case "paragraph":
        return h("p", all(token.tokens));
      case "strong":
      case "em":
      case "del":
      case "blockquote":
        return h(token.type, all(token.tokens));
      case "list":
        return h(token.ordered ? "ol" : "ul", token.ordered && { start: String(token.start) }, all(token.items));
      case "list_item":
        return h("li", all(token.tokens));
      case "checkbox":
        return token.checked ? "☑ " : "☐ ";
      case "table":
        return h(
          "div.scroll",
          { tabindex: "0" },
          h(
            "table",
            row(token.header, "th"),
            token.rows.map((cells) => row(cells, "td")),
          ),
        );
      case "code":
        return textBox(token.text);
      case "codespan":
        return h("code", token.text);
      case "br":
      case "hr":
        return h(token.type);
      case "escape":
        return token.text;
      case "text":
        return token.tokens ? all(token.tokens) : options.text(token.raw);
      default:
        return options.text(token.raw);
    }
  }

  return all(blocks);
}

/** Plain text, in which only code spans stand out. */
export function withCodeSpans(text: string): Children {
  return text.split(/`([^`]+)`/).map((part, position) => (position % 2 === 1 ? h("code", part) : part));
}

/** The lexer recurses, so thousands of nested marks overflow its stack. */
function lex(source: string): Token[] | null {
  try {
    return new Lexer({ gfm: true, breaks: true }).lex(source);
  } catch {
    return null;
  }
}

/** No extension is installed, so every token is one of marked's own. */
function isBuiltIn(token: Token): token is MarkedToken {
  return token.type !== "";
}
