// Each link that is followed gets an entry in the browser's history, which remembers the place that it was left in.
import { destinationOf } from "../shared/view/addresses.ts";
import type { Session } from "./session.ts";

export function followLinks(session: Session): void {
  const places = new Map<unknown, () => void>();
  const back = document.getElementById("back");
  const first = Math.random();
  let current: unknown = first;
  history.scrollRestoration = "manual";
  history.replaceState(first, "");

  const moveTo = (entry: unknown): void => {
    places.set(current, rememberPlace(session));
    current = entry;
    if (back) back.hidden = entry === first;
  };
  const showAddress = (): void => {
    const destination = destinationOf(location.hash);
    if (destination) session.goTo(destination);
    else showPart(document.getElementById(location.hash.slice(1)));
  };

  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    moveTo(Math.random());
    history.pushState(current, "", link.getAttribute("href"));
    showAddress();
  });
  addEventListener("popstate", ({ state }) => {
    // An address that was typed has no state yet.
    moveTo(state ?? Math.random());
    history.replaceState(current, "");
    (places.get(current) ?? showAddress)();
  });
  back?.addEventListener("click", () => history.back());
  addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && current !== first) history.back();
    if (event.key !== "/") return;
    event.preventDefault();
    session.focusSearch();
  });
  showAddress();
}

function showPart(part: HTMLElement | null): void {
  if (!part) return;
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}

/** Gives a function that brings back the rows, the focus and how far each pane was scrolled. */
function rememberPlace(session: Session): () => void {
  const restoreRows = session.remember();
  const focused = document.activeElement;
  const panes = document.querySelectorAll("html, .overview, .scroller, [data-scrolls]");
  const offsets = Array.from(panes, (pane) => ({ pane, top: pane.scrollTop }));
  return () => {
    restoreRows();
    if (focused instanceof HTMLElement) focused.focus({ preventScroll: true });
    for (const { pane, top } of offsets) pane.scrollTop = top;
  };
}
