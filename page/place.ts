import type { Session } from "./session.ts";

/** Gives a function that brings back the rows, the focus and how far each pane was scrolled. */
export function rememberPlace(session: Session): () => void {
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
