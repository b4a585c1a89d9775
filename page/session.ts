// Only a stretch of the listed rows is in the document, so the size of the packet hardly matters.
import { grouped } from "../shared/text/plural.ts";
import type { Destination, View } from "../shared/view/addresses.ts";
import type { PageData } from "../shared/view/page-data.ts";
import { messagesOf } from "../shared/view/steps.ts";
import { h } from "../shared/view/tree.ts";
import { button, element } from "./dom.ts";
import { type Choice, listingOf, viewsOf } from "./listing.ts";
import { type DrawnRow, draw, type Row } from "./row.ts";
import { createToolbar } from "./toolbar.ts";

const BATCH = 80;
/** A session with fewer turns opens at its timeline. */
const TURNS_WORTH_AN_OUTLINE = 3;

export interface Session {
  /** Shows a view, or opens a message or a file in one, lifting any filter that hides it. */
  goTo(destination: Destination): void;
  focusSearch(): void;
  /** Gives a function that brings back the view, the filter, the search and the rows as they are now. */
  remember(): () => void;
}

export function mountSession(host: HTMLElement, data: PageData): Session {
  const views = viewsOf(data);
  const whole = (view: View): Choice => ({ view, filter: "All", text: "" });
  let listing = listingOf(views, whole(views.Outline.length < TURNS_WORTH_AN_OUTLINE ? "Timeline" : "Outline"));
  let drawn = new Map<Row, DrawnRow>();
  let [from, to] = [0, 0];
  /** The position in `listing.hits` of the match in view. */
  let hit: number | null = null;
  let open: boolean | null = null;

  const toolbar = createToolbar(views, {
    search,
    stepThroughHits,
    filter: (filter) => select({ view: "Timeline", filter, text: toolbar.input.value }),
    fold() {
      open = !isAnyOpen();
      for (const { details } of drawn.values()) details.open = open;
      labelRows();
    },
    showLatest() {
      show(Math.max(0, listing.listed.length - BATCH));
      list.lastElementChild?.scrollIntoView({ block: "end" });
    },
  });
  const note = element(h("p.note.scope"));
  const list = element(h("div.list"));
  list.addEventListener("toggle", labelRows, { capture: true });
  list.addEventListener("click", openAtHit);
  const earlier = button(h("button.control.more"), () => {
    const anchor = list.firstElementChild;
    const start = Math.max(0, from - BATCH);
    list.prepend(...build(start, from));
    from = start;
    labelRows();
    anchor?.scrollIntoView({ block: "center" });
  });
  const later = button(h("button.control.more"), extend);
  const scroller = element(h("div.scroller"));
  scroller.append(...host.children, note, earlier, list, later);
  host.append(toolbar.node, scroller);
  new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && extend()).observe(later);
  // On a narrow screen the toolbar covers the top of the page, and its height depends on what it says.
  new ResizeObserver(measureToolbar).observe(toolbar.node);
  select(listing);

  function measureToolbar(): void {
    host.style.setProperty("--toolbar", `${toolbar.node.offsetHeight}px`);
  }

  function select(choice: Choice): void {
    listing = listingOf(views, choice);
    [hit, open] = [null, null];
    labelListing();
    show(0);
    scroller.scrollTop = 0;
    // On a narrow screen it is the whole page that scrolls.
    if (host.getBoundingClientRect().top < 0) host.scrollIntoView();
  }

  /** Clearing the search stays at the row that was being read. */
  function search(): void {
    const text = toolbar.input.value;
    if (text === listing.text) return;
    const edge = toolbar.node.getBoundingClientRect().bottom;
    const topmost = listing.listed
      .slice(from, to)
      .find((row) => (drawn.get(row)?.node.getBoundingClientRect().bottom ?? 0) > edge);
    const reading = hit === null ? topmost : listing.hits[hit];
    // The outline leaves most of the session out, so a search there would miss what was asked for.
    select({ view: listing.view === "Outline" ? "Timeline" : listing.view, filter: listing.filter, text });
    if (reading && !listing.query && listing.listed.includes(reading)) openRow(reading).scrollIntoView();
  }

  function stepThroughHits(direction: 1 | -1): void {
    search();
    const { length } = listing.hits;
    const start = hit ?? (direction === 1 ? -1 : 0);
    if (length > 0) showHit((start + direction + length) % length);
  }

  function openAtHit(event: MouseEvent): void {
    const clicked = event.target instanceof Element && event.target.closest(".row > details:not([open])");
    const position = clicked ? listing.hits.findIndex((row) => drawn.get(row)?.details === clicked) : -1;
    if (position < 0) return;
    event.preventDefault();
    showHit(position)?.querySelector("summary")?.focus({ preventScroll: true });
  }

  function showHit(position: number): HTMLElement | undefined {
    const row = listing.hits[position];
    if (!row) return undefined;
    hit = position;
    const inView = drawn.get(row);
    const node = inView?.node.matches(".current:has(> [open] > .body)") ? inView.node : openRow(row);
    for (const mark of list.querySelectorAll("mark.active")) mark.classList.remove("active");
    const marks = node.querySelectorAll(`[data-hit="${position - listing.hits.indexOf(row)}"]`);
    for (const mark of marks) {
      mark.classList.add("active");
      mark.closest("details")?.setAttribute("open", "");
    }
    labelListing();
    marks[0]?.scrollIntoView({ block: "center" });
    return node;
  }

  /** Builds it afresh, which leaves the row of a remembered place as it was. */
  function openRow(row: Row): HTMLElement {
    if (!drawn.has(row)) show(Math.max(0, listing.listed.indexOf(row) - BATCH / 4));
    const fresh = draw(row, listing.query, true);
    drawn.get(row)?.node.replaceWith(fresh.node);
    drawn.set(row, fresh);
    list.querySelector(".current")?.classList.remove("current");
    fresh.node.classList.add("current");
    return fresh.node;
  }

  function show(start: number): void {
    drawn.clear();
    list.replaceChildren();
    [from, to] = [start, start];
    extend();
  }

  function extend(): void {
    const end = Math.min(listing.listed.length, to + BATCH);
    list.append(...build(to, end));
    to = end;
    labelRows();
  }

  function build(start: number, end: number): HTMLElement[] {
    return listing.listed.slice(start, end).map((row) => {
      const fresh = draw(row, listing.query, open);
      drawn.set(row, fresh);
      return fresh.node;
    });
  }

  function isAnyOpen(): boolean {
    return list.querySelector(".row > [open]") !== null;
  }

  function labelRows(): void {
    const left = listing.listed.length - to;
    Object.assign(earlier, { hidden: from === 0, textContent: `${grouped(from)} earlier` });
    Object.assign(later, { hidden: left === 0, textContent: `${grouped(left)} later` });
    toolbar.fold.textContent = isAnyOpen() ? "Fold all" : "Unfold all";
  }

  function labelListing(): void {
    toolbar.label(listing, hit);
    note.textContent = listing.note;
    measureToolbar();
  }

  function reveal(view: View, row: Row | undefined, missing: string): HTMLElement | undefined {
    if (!row) {
      note.textContent = `${missing} is not in this page.`;
      note.scrollIntoView({ block: "center" });
      return undefined;
    }
    if (!listing.listed.includes(row)) select(whole(view));
    const node = openRow(row);
    node.querySelector("summary")?.focus({ preventScroll: true });
    node.scrollIntoView();
    return node;
  }

  return {
    goTo(destination) {
      if ("message" in destination) {
        const { message } = destination;
        const row = views.Timeline.find(({ step }) => messagesOf(step).some(({ index }) => index === message));
        const result = reveal("Timeline", row, `Message ${message}`)?.querySelector(`.result[data-index="${message}"]`);
        result?.scrollIntoView({ block: "nearest" });
      } else if (destination.file === undefined) {
        select(whole(destination.view));
        if (!toolbar.node.contains(document.activeElement))
          toolbar.node.querySelector<HTMLElement>("[aria-current=true]")?.focus({ preventScroll: true });
        host.scrollIntoView();
      } else {
        const { file } = destination;
        reveal(
          "Changes",
          views.Changes.find(({ path }) => path.toWellFormed() === file),
          file,
        );
      }
    },
    focusSearch() {
      toolbar.input.focus();
      toolbar.input.select();
    },
    remember() {
      const saved = { listing, from, to, hit, open, drawn: new Map(drawn) };
      const nodes = [...list.children];
      const states = Array.from(drawn.values(), (row) => ({
        ...row,
        name: row.node.className,
        isOpen: row.details.open,
      }));
      return () => {
        ({ listing, from, to, hit, open, drawn } = saved);
        for (const { node, details, name, isOpen } of states) [node.className, details.open] = [name, isOpen];
        list.replaceChildren(...nodes);
        labelListing();
        labelRows();
      };
    },
  };
}
