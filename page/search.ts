// Search reads the tree that a row shows, so that what is counted, what is marked and what is on screen agree.
import { h, type Tag, type Tree } from "../shared/view/tree.ts";

const INLINE_TAGS = new Set(["strong", "em", "del", "code", "span", "wbr"]);
/** What the page adds around the session's own text. */
const OWN_CLASSES = /\b(?:number|sign|note|control|gap|caption)\b/;
const REGEX_SIGN = /[\\^$.*+?()[\]{}|]/;

/**
 * Any white space matches any other, as a line may wrap anywhere. A backtick between words is passed over, as the
 * briefing and the outline show a prompt's code without them.
 */
export function queryOf(typed: string): RegExp | null {
  const pieces = typed.trim().match(/\s+|\w+|./gsu) ?? [];
  const patterns = pieces.map((piece) => (piece.trim() ? piece.replace(REGEX_SIGN, "\\$&") : "\\s+"));
  return patterns.length > 0 ? new RegExp(patterns.join("`?"), "gi") : null;
}

/** With a line break around each block. */
export function textOf(tree: Tree): string {
  if (typeof tree === "string") return tree;
  if (isOwn(tree)) return "";
  return edgeOf(tree) + tree.children.map(textOf).join("") + edgeOf(tree);
}

/** A hit that spans several tags is several marks, with one number. */
export function withMarks(tag: Tag, query: RegExp): Tag {
  const hits = Array.from(textOf(tag).matchAll(query), (hit) => ({ start: hit.index, end: hit.index + hit[0].length }));
  let [offset, next] = [0, 0];
  const markText = (text: string): Tree[] => {
    const parts: Tree[] = [];
    let done = 0;
    for (let hit = hits[next]; hit && hit.start < offset + text.length; hit = hits[++next]) {
      const [start, end] = [Math.max(0, hit.start - offset), hit.end - offset];
      parts.push(text.slice(done, start), h("mark", { "data-hit": String(next) }, text.slice(start, end)));
      done = end;
      if (end > text.length) break;
    }
    offset += text.length;
    return [...parts, text.slice(done)];
  };
  const markTag = (parent: Tag): Tag => {
    if (isOwn(parent)) return parent;
    offset += edgeOf(parent).length;
    const children = parent.children.flatMap((child) => (typeof child === "string" ? markText(child) : markTag(child)));
    offset += edgeOf(parent).length;
    return { ...parent, children };
  };
  return markTag(tag);
}

function isOwn({ attributes }: Tag): boolean {
  return OWN_CLASSES.test(attributes.class ?? "");
}

function edgeOf({ name }: Tag): string {
  return INLINE_TAGS.has(name) ? "" : "\n";
}
