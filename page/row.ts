// The three views are lists of one kind of thing, so each can be folded, searched and returned to in the same way.
import { messageAddress } from "../shared/view/addresses.ts";
import { type Children, h, type Tag } from "../shared/view/tree.ts";
import { element } from "./dom.ts";
import { textOf, withMarks } from "./search.ts";

const AROUND_HIT = { before: 20, after: 120 };

export interface Row {
  classes: string;
  /** The message that it starts with. */
  index?: number;
  startsOpen: boolean;
  summary(): Children;
  body(): Tag;
}

export interface DrawnRow {
  node: HTMLElement;
  details: HTMLDetailsElement;
}

/** `open` is null to leave it to the row. A row builds its body when it is first opened. */
export function draw(row: Row, query: RegExp | null, open: boolean | null): DrawnRow {
  const details = document.createElement("details");
  details.append(element(h("summary", row.summary(), query && firstHit(shownText(row), query))));
  const fill = (): void => {
    if (details.open && details.childElementCount === 1)
      details.append(element(query ? withMarks(row.body(), query) : row.body()));
  };
  details.addEventListener("toggle", fill);
  details.open = open ?? (!query && row.startsOpen);
  fill();
  // The link stands beside the summary, as a control inside another is lost to a screen reader.
  const node = element(h("div", { class: `row ${row.classes}` }, row.index !== undefined && numberLink(row.index)));
  node.append(details);
  return { node, details };
}

export function numberLink(index: number): Tag {
  return h("a.number", { href: messageAddress(index) }, `#${index}`);
}

const shownTexts = new WeakMap<Row, string>();

/** The text of a row when it is open. */
export function shownText(row: Row): string {
  const text = shownTexts.get(row) ?? textOf(row.body());
  shownTexts.set(row, text);
  return text;
}

function firstHit(text: string, query: RegExp): Children {
  const [hit] = text.matchAll(query);
  if (!hit) return null;
  const end = hit.index + hit[0].length;
  const before = text.slice(Math.max(0, hit.index - AROUND_HIT.before), hit.index);
  return h("span.found", before, h("mark", hit[0]), text.slice(end, end + AROUND_HIT.after));
}
