// The page is built as a tree in which a string is always text, so that nothing from a session can become markup.
// Tag and attribute names come only from our own code. Node and the page's script share this file.
import { inert } from "../text/terminal.ts";

export interface Tag {
  name: string;
  attributes: Record<string, string>;
  children: Tree[];
}

export type Tree = string | Tag;
export type Children = Tree | false | null | undefined | Children[];

/** `h("p.note", "text")`, or with attributes: `h("a", { href: "#m4" }, "#4")`. */
export function h(selector: string, ...rest: (Children | Record<string, string>)[]): Tag {
  const [name = "", ...classes] = selector.split(".");
  const tag: Tag = { name, attributes: classes.length > 0 ? { class: classes.join(" ") } : {}, children: [] };
  const add = (part: Children | Record<string, string>): void => {
    if (!part) return;
    if (typeof part === "string") tag.children.push(inert(part));
    else if (Array.isArray(part)) part.forEach(add);
    else if (isTag(part)) tag.children.push(part);
    else Object.assign(tag.attributes, part);
  };
  rest.forEach(add);
  return tag;
}

export function textIn(tree: Tree): string {
  return typeof tree === "string" ? tree : tree.children.map(textIn).join("");
}

/** Words in a script that runs from right to left keep their order, and leave ours alone. */
export function quotation(words: Children): Children {
  return ["“", h("bdi", words), "”"];
}

const EMPTY_TAGS = new Set(["br", "hr", "input", "wbr"]);

export function toHtml(tree: Tree): string {
  if (typeof tree === "string") return escaped(tree);
  const attributes = Object.entries(tree.attributes).map(([name, value]) => ` ${name}="${escaped(value)}"`);
  const opening = `<${tree.name}${attributes.join("")}>`;
  return EMPTY_TAGS.has(tree.name) ? opening : `${opening}${tree.children.map(toHtml).join("")}</${tree.name}>`;
}

function isTag(part: Tag | Record<string, string>): part is Tag {
  return Array.isArray(part.children);
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function escaped(text: string): string {
  return text.replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");
}
