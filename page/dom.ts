import type { Tag } from "../shared/view/tree.ts";

/** Strings become text nodes. The page never parses HTML, and its policy would refuse to. */
export function element({ name, attributes, children }: Tag): HTMLElement {
  const node = document.createElement(name);
  for (const [attribute, value] of Object.entries(attributes)) node.setAttribute(attribute, value);
  for (const child of children) node.append(typeof child === "string" ? child : element(child));
  return node;
}

export function button(tag: Tag, onClick: () => void): HTMLElement {
  const node = element(tag);
  node.setAttribute("type", "button");
  node.addEventListener("click", onClick);
  return node;
}
