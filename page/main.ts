// The script of the page that `handoff view` writes. The briefing and the facts are there without it.
import { DATA_ELEMENT, SESSION_ELEMENT } from "../shared/view/page-data.ts";
import { followLinks } from "./links.ts";
import { mountSession } from "./session.ts";

const THEME_KEY = "handoff-theme";
const COPIED_MS = 1500;

const host = document.getElementById(SESSION_ELEMENT);
const data = document.getElementById(DATA_ELEMENT);
if (host && data) {
  followLinks(mountSession(host, JSON.parse(data.textContent)));
  data.remove();
}
offerThemes();
offerCopies();

function offerCopies(): void {
  for (const hidden of document.querySelectorAll<HTMLElement>("[data-copy]")) hidden.hidden = false;
  addEventListener("click", async ({ target }) => {
    if (!(target instanceof HTMLElement) || !target.dataset.copy) return;
    try {
      await navigator.clipboard.writeText(target.dataset.copy);
      target.textContent = "Copied";
    } catch {
      target.textContent = "The browser refused to copy";
    }
    setTimeout(() => target.replaceChildren("Copy"), COPIED_MS);
  });
}

/** A browser may refuse storage to a local file. The theme then lasts until a reload. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}

function offerThemes(): void {
  const toggle = document.getElementById("theme");
  if (!toggle) return;
  const { dataset } = document.documentElement;
  const system = matchMedia("(prefers-color-scheme: dark)");
  const isDark = (): boolean => (dataset.theme ? dataset.theme === "dark" : system.matches);
  const label = (): void => {
    toggle.textContent = isDark() ? "Light" : "Dark";
  };
  toggle.addEventListener("click", () => {
    const theme = isDark() ? "light" : "dark";
    dataset.theme = theme;
    withStorage((storage) => storage.setItem(THEME_KEY, theme));
    label();
  });
  withStorage((storage) => {
    dataset.theme = storage.getItem(THEME_KEY) ?? "";
  });
  system.addEventListener("change", label);
  toggle.hidden = false;
  label();
}
