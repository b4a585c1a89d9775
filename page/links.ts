// Each link that is followed gets an entry in the browser's history, which remembers the place that it was left in.
import { destinationOf } from "../shared/view/addresses.ts";
import type { Choice } from "./listing.ts";
import { rememberPlace } from "./place.ts";
import type { Session } from "./session.ts";

/** The browser keeps this for each entry, over a reload too. */
interface Entry {
  id: number;
  choice?: Choice;
}

export function followLinks(session: Session): void {
  const places = new Map<number, () => void>();
  const back = document.getElementById("back");
  const first = entryIn(history.state);
  let current = first.id;
  history.scrollRestoration = "manual";

  const record = (): void => history.replaceState({ id: current, choice: session.choice() } satisfies Entry, "");
  const moveTo = (id: number): void => {
    places.set(current, rememberPlace(session));
    current = id;
    if (back) back.hidden = id === first.id;
  };
  const showAddress = (choice?: Choice): void => {
    const destination = destinationOf(location.hash);
    if (destination) session.goTo(destination);
    else showPart(document.getElementById(location.hash.slice(1)));
    if (choice && JSON.stringify(choice) !== JSON.stringify(session.choice())) session.select(choice);
  };

  session.onSelect(record);
  addEventListener("click", (event) => {
    const link = event.target instanceof Element && event.target.closest("a[href]");
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    moveTo(Math.random());
    history.pushState(null, "", link.getAttribute("href"));
    showAddress();
    record();
  });
  addEventListener("popstate", ({ state }) => {
    const { id, choice } = entryIn(state);
    moveTo(id);
    const restorePlace = places.get(id);
    if (restorePlace) restorePlace();
    else showAddress(choice);
    record();
  });
  back?.addEventListener("click", () => history.back());
  addEventListener("keydown", (event) => {
    if (event.target instanceof HTMLInputElement || event.ctrlKey || event.metaKey) return;
    if (event.key === "Escape" && current !== first.id) history.back();
    if (event.key !== "/") return;
    event.preventDefault();
    session.focusSearch();
  });
  showAddress(first.choice);
  record();
}

/** An address that was typed has no entry yet. */
function entryIn(state: Entry | null): Entry {
  return state ?? { id: Math.random() };
}

function showPart(part: HTMLElement | null): void {
  if (!part) return;
  part.tabIndex = -1;
  part.focus({ preventScroll: true });
  part.scrollIntoView();
}
