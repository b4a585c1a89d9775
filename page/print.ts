import { rememberPlace } from "./place.ts";
import type { Session } from "./session.ts";

/** A printout has the rows that were never scrolled to, and the screen is then as it was. */
export function printWhole(session: Session): void {
  addEventListener("beforeprint", () => {
    addEventListener("afterprint", rememberPlace(session), { once: true });
    session.showForPrint();
  });
}
