// The pane beside the briefing: which view is listed, and the way through its matches.
import type { Destination, View } from "../shared/view/addresses.ts";
import type { PageData } from "../shared/view/page-data.ts";
import { messagesOf } from "../shared/view/steps.ts";
import { h } from "../shared/view/tree.ts";
import { element } from "./dom.ts";
import { type Choice, listingOf, viewsOf } from "./listing.ts";
import type { Row } from "./row.ts";
import { createRowList } from "./row-list.ts";
import { createToolbar } from "./toolbar.ts";

/** A session with fewer turns opens at its timeline. */
const TURNS_WORTH_AN_OUTLINE = 3;

export interface Session {
  /** Shows a view, or opens a message or a file in one, lifting any filter that hides it. */
  goTo(destination: Destination): void;
  focusSearch(): void;
  /** Lists a view by a filter and a search. */
  select(choice: Choice): void;
  choice(): Choice;
  onSelect(listener: () => void): void;
  /** Draws the rows that have not been scrolled to. */
  showForPrint(): void;
  /** Gives a function that brings back the view, the filter, the search and the rows as they are now. */
  remember(): () => void;
}

export function mountSession(host: HTMLElement, data: PageData): Session {
  const views = viewsOf(data);
  const whole = (view: View): Choice => ({ view, filter: "All", text: "" });
  let listing = listingOf(views, whole(views.Outline.length < TURNS_WORTH_AN_OUTLINE ? "Timeline" : "Outline"));
  /** The position in `listing.hits` of the match in view. */
  let hit: number | null = null;
  let onSelect = (): void => {};

  const rows = createRowList(() => {
    toolbar.fold.textContent = rows.isAnyOpen() ? "Fold all" : "Unfold all";
  });
  rows.list.addEventListener("click", openAtHit);
  const toolbar = createToolbar(views, {
    search,
    stepThroughHits,
    filter: (filter) => select({ view: "Timeline", filter, text: toolbar.input.value }),
    fold: rows.toggleAll,
    showLatest: rows.showLatest,
  });
  const note = element(h("p.note.scope"));
  const scroller = element(h("div.scroller"));
  scroller.append(...host.children, note, ...rows.nodes);
  host.append(toolbar.node, scroller);
  // On a narrow screen the toolbar covers the top of the page, and its height depends on what it says.
  new ResizeObserver(measureToolbar).observe(toolbar.node);
  select(listing);

  function measureToolbar(): void {
    host.style.setProperty("--toolbar", `${toolbar.node.offsetHeight}px`);
  }

  function select(choice: Choice): void {
    listing = listingOf(views, choice);
    hit = null;
    labelListing();
    rows.show(listing.listed, listing.query);
    scroller.scrollTop = 0;
    // On a narrow screen it is the whole page that scrolls.
    if (host.getBoundingClientRect().top < 0) host.scrollIntoView();
    onSelect();
  }

  /** Clearing the search stays at the row that was being read. */
  function search(): void {
    const text = toolbar.input.value;
    if (text === listing.text) return;
    const edge = toolbar.node.getBoundingClientRect().bottom;
    const topmost = listing.listed.find((row) => (rows.nodeOf(row)?.getBoundingClientRect().bottom ?? 0) > edge);
    const reading = hit === null ? topmost : listing.hits[hit];
    // The outline leaves most of the session out, so a search there would miss what was asked for.
    select({ view: listing.view === "Outline" ? "Timeline" : listing.view, filter: listing.filter, text });
    if (reading && !listing.query && listing.listed.includes(reading)) rows.open(reading).scrollIntoView();
  }

  function stepThroughHits(direction: 1 | -1): void {
    search();
    const { length } = listing.hits;
    const start = hit ?? (direction === 1 ? -1 : 0);
    if (length > 0) showHit((start + direction + length) % length);
  }

  function openAtHit(event: MouseEvent): void {
    const clicked = event.target instanceof Element && event.target.closest(".row > details:not([open])");
    const position = clicked ? listing.hits.findIndex((row) => rows.nodeOf(row) === clicked.parentElement) : -1;
    if (position < 0) return;
    event.preventDefault();
    showHit(position)?.querySelector("summary")?.focus({ preventScroll: true });
  }

  function showHit(position: number): HTMLElement | undefined {
    const row = listing.hits[position];
    if (!row) return undefined;
    hit = position;
    const inView = rows.nodeOf(row);
    const node = inView?.matches(".current:has(> [open] > .body)") ? inView : rows.open(row);
    for (const mark of rows.list.querySelectorAll("mark.active")) mark.classList.remove("active");
    const marks = node.querySelectorAll(`[data-hit="${position - listing.hits.indexOf(row)}"]`);
    for (const mark of marks) {
      mark.classList.add("active");
      mark.closest("details")?.setAttribute("open", "");
    }
    labelListing();
    marks[0]?.scrollIntoView({ block: "center" });
    return node;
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
    const node = rows.open(row);
    node.querySelector("summary")?.focus({ preventScroll: true });
    node.scrollIntoView();
    return node;
  }

  return {
    select,
    choice: () => ({ view: listing.view, filter: listing.filter, text: listing.text }),
    onSelect(listener) {
      onSelect = listener;
    },
    showForPrint: rows.showForPrint,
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
      const saved = { listing, hit };
      const restoreRows = rows.remember();
      return () => {
        ({ listing, hit } = saved);
        restoreRows();
        labelListing();
      };
    },
  };
}
