// The controls above the rows. They keep no state: `label` makes them say what is listed.
import { grouped } from "../shared/text/plural.ts";
import { VIEWS, viewAddress } from "../shared/view/addresses.ts";
import { FILTERS } from "../shared/view/steps.ts";
import { h } from "../shared/view/tree.ts";
import { button, element } from "./dom.ts";
import type { Listing, Views } from "./listing.ts";

const SEARCH_DELAY_MS = 120;
/** A pasted page of text would be more than a regular expression can hold. */
const MAX_QUERY_LENGTH = 1000;

export interface Actions {
  search(): void;
  stepThroughHits(direction: 1 | -1): void;
  filter(name: string): void;
  fold(): void;
  showLatest(): void;
}

export interface Toolbar {
  node: HTMLElement;
  input: HTMLInputElement;
  fold: HTMLElement;
  /** `hit` is the position of the match in view. */
  label(listing: Listing, hit: number | null): void;
}

export function createToolbar(views: Views, actions: Actions): Toolbar {
  let typing: ReturnType<typeof setTimeout> | undefined;
  const input = document.createElement("input");
  input.type = "search";
  input.maxLength = MAX_QUERY_LENGTH;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(actions.search, SEARCH_DELAY_MS);
  });
  input.addEventListener("keydown", ({ key, shiftKey, isComposing }) => {
    if (key === "Enter" && !isComposing) actions.stepThroughHits(shiftKey ? -1 : 1);
  });
  const arrows = [
    button(h("button.control", { "aria-label": "Previous match" }, "↑"), () => actions.stepThroughHits(-1)),
    button(h("button.control", { "aria-label": "Next match" }, "↓"), () => actions.stepThroughHits(1)),
  ];
  // The changes count as the facts do.
  const sizes = {
    Outline: views.Outline.length,
    Changes: views.Changes.filter(({ unlisted }) => !unlisted).length + views.filesOmitted,
    Timeline: views.Timeline.length,
  };
  const tabs = VIEWS.map((view) => ({
    view,
    tab: element(h("a.tab", { href: viewAddress(view) }, view, " ", h("span.tally", grouped(sizes[view])))),
  }));
  const chips = Object.keys(FILTERS).map((filter) => {
    const chip = button(h("button.chip", { "data-filter": filter }, filter), () => actions.filter(filter));
    return { filter, chip, tally: chip.appendChild(element(h("span.tally"))) };
  });
  const fold = button(h("button.control"), actions.fold);
  const latest = button(h("button.control", "Latest"), actions.showLatest);
  const back = element(h("button.control", { type: "button", id: "back", title: "Esc", hidden: "" }, "Back"));
  const status = element(h("small", { role: "status" }));
  const group = (selector: string, label: string, ...controls: HTMLElement[]): HTMLElement => {
    const node = element(h(selector, { "aria-label": label }));
    node.append(...controls);
    return node;
  };
  const filters = group("fieldset.chips", "Filter", ...chips.map(({ chip }) => chip));
  const node = element(h("div.toolbar"));
  node.append(
    group("nav.tabs", "Views", ...tabs.map(({ tab }) => tab), back),
    group("search", "Session", input, ...arrows, fold, latest),
    filters,
    status,
  );

  function label(listing: Listing, hit: number | null): void {
    clearTimeout(typing);
    const searched = listing.view === "Changes" ? "Search the changes" : "Search the session";
    Object.assign(input, {
      value: listing.text,
      placeholder: listing.view === "Changes" ? searched : "Search ( / )",
      ariaLabel: searched,
    });
    for (const { view, tab } of tabs) tab.ariaCurrent = String(view === listing.view);
    for (const { filter, chip, tally } of chips) {
      chip.ariaPressed = String(filter === listing.filter);
      tally.textContent = grouped(listing.tallies[filter] ?? 0);
    }
    filters.hidden = listing.view !== "Timeline";
    latest.hidden = listing.view === "Changes" || listing.query !== null;
    for (const arrow of arrows) arrow.hidden = listing.hits.length === 0;
    status.textContent = (hit === null ? "" : `${grouped(hit + 1)} of `) + listing.status;
    // The tabs and the filters have these numbers in view.
    status.classList.toggle("unseen", listing.query === null);
  }

  return { node, input, fold, label };
}
