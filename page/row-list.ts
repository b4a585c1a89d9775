// Only a stretch of the listed rows is in the document, so the size of the packet hardly matters.
import { grouped } from "../shared/text/plural.ts";
import { h } from "../shared/view/tree.ts";
import { button, element } from "./dom.ts";
import { type DrawnRow, draw, type Row } from "./row.ts";

const BATCH = 80;
/** How many rows are drawn above one that is jumped to. */
const ROWS_ABOVE = 20;
/** Past this many, a printout ends with the number of rows that it leaves out. */
const MAX_PRINTED_ROWS = 2000;

export interface RowList {
  /** The rows, between the two buttons that draw more of them. */
  nodes: HTMLElement[];
  list: HTMLElement;
  /** Starts afresh, at the first of these rows. */
  show(rows: Row[], query: RegExp | null): void;
  showLatest(): void;
  showForPrint(): void;
  /** Opens a listed row, and sets it apart as the current one. */
  open(row: Row): HTMLElement;
  toggleAll(): void;
  isAnyOpen(): boolean;
  nodeOf(row: Row): HTMLElement | undefined;
  /** Gives a function that brings back the rows as they are now. */
  remember(): () => void;
}

/** `onChange` is called when rows were drawn, folded or unfolded. */
export function createRowList(onChange: () => void): RowList {
  let rows: Row[] = [];
  let query: RegExp | null = null;
  let drawn = new Map<Row, DrawnRow>();
  let [from, to] = [0, 0];
  /** Null leaves it to each row. */
  let allOpen: boolean | null = null;

  const list = element(h("div.list"));
  list.addEventListener("toggle", onChange, { capture: true });
  const earlier = button(h("button.control.more"), drawEarlier);
  const later = button(h("button.control.more"), drawLater);
  new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && drawLater()).observe(later);

  function drawFrom(start: number): void {
    drawn.clear();
    list.replaceChildren();
    from = Math.max(0, start);
    to = from;
    drawLater();
  }

  function drawLater(): void {
    const end = Math.min(rows.length, to + BATCH);
    list.append(...build(to, end));
    to = end;
    label();
  }

  function drawEarlier(): void {
    const anchor = list.firstElementChild;
    const start = Math.max(0, from - BATCH);
    list.prepend(...build(start, from));
    from = start;
    label();
    anchor?.scrollIntoView({ block: "center" });
  }

  function build(start: number, end: number): HTMLElement[] {
    return rows.slice(start, end).map((row) => {
      const fresh = draw(row, query, allOpen);
      drawn.set(row, fresh);
      return fresh.node;
    });
  }

  function label(): void {
    const left = rows.length - to;
    Object.assign(earlier, { hidden: from === 0, textContent: `${grouped(from)} earlier` });
    Object.assign(later, { hidden: left === 0, textContent: `${grouped(left)} later` });
    onChange();
  }

  function isAnyOpen(): boolean {
    return list.querySelector(".row > [open]") !== null;
  }

  return {
    nodes: [earlier, list, later],
    list,
    isAnyOpen,
    nodeOf: (row) => drawn.get(row)?.node,
    show(listed, searched) {
      [rows, query, allOpen] = [listed, searched, null];
      drawFrom(0);
    },
    showLatest() {
      drawFrom(rows.length - BATCH);
      list.lastElementChild?.scrollIntoView({ block: "end" });
    },
    showForPrint() {
      const unfolded = new Map(Array.from(drawn, ([row, { details }]) => [row, details.open]));
      if (rows.length <= MAX_PRINTED_ROWS) from = 0;
      to = Math.min(rows.length, from + MAX_PRINTED_ROWS);
      list.replaceChildren(...rows.slice(from, to).map((row) => draw(row, query, unfolded.get(row) ?? allOpen).node));
      label();
    },
    open(row) {
      if (!drawn.has(row)) drawFrom(rows.indexOf(row) - ROWS_ABOVE);
      // It is built afresh, which leaves the row of a remembered place as it was.
      const fresh = draw(row, query, true);
      drawn.get(row)?.node.replaceWith(fresh.node);
      drawn.set(row, fresh);
      list.querySelector(".current")?.classList.remove("current");
      fresh.node.classList.add("current");
      return fresh.node;
    },
    toggleAll() {
      allOpen = !isAnyOpen();
      for (const { details } of drawn.values()) details.open = allOpen;
      onChange();
    },
    remember() {
      const saved = { rows, query, from, to, allOpen, drawn: new Map(drawn) };
      const nodes = [...list.children];
      const looks = Array.from(drawn.values(), (row) => ({ ...row, name: row.node.className, open: row.details.open }));
      return () => {
        ({ rows, query, from, to, allOpen, drawn } = saved);
        for (const { node, details, name, open } of looks) [node.className, details.open] = [name, open];
        list.replaceChildren(...nodes);
        label();
      };
    },
  };
}
