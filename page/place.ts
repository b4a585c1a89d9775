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

/** A printout has the rows that were never scrolled to, and the screen is then as it was. */
export function printWhole(session: Session): void {
  addEventListener("beforeprint", () => {
    addEventListener("afterprint", rememberPlace(session), { once: true });
    session.showForPrint();
  });
}
