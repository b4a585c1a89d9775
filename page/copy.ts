import { h } from "../shared/view/tree.ts";
import { button, element } from "./dom.ts";

const COPIED_MS = 1500;

export function offerCopies(): void {
  for (const hidden of document.querySelectorAll<HTMLElement>("[data-copy]")) hidden.hidden = false;
  addEventListener("click", async ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.dataset.copy) return;
    try {
      await navigator.clipboard.writeText(target.dataset.copy);
    } catch {
      return offerByHand(target.dataset.copy);
    }
    target.textContent = "Copied";
    setTimeout(() => target.replaceChildren("Copy"), COPIED_MS);
  });
}

/** A page that is served over plain HTTP, or inside another, may not write to the clipboard. */
function offerByHand(text: string): void {
  const field = Object.assign(document.createElement("textarea"), {
    value: text,
    readOnly: true,
    ariaLabel: "Text to copy",
  });
  const dialog = Object.assign(document.createElement("dialog"), { ariaLabel: "Copy" });
  const close = button(h("button.control", "Close"), () => dialog.close());
  dialog.append(element(h("p", "The browser does not let this page copy. Copy the selected text.")), field, close);
  dialog.addEventListener("close", () => dialog.remove());
  // Its keys are not the page's: Esc would also go back.
  dialog.addEventListener("keydown", (event) => event.stopPropagation());
  document.body.append(dialog);
  dialog.showModal();
  field.select();
}
