const THEME_KEY = "handoff-theme";

export function offerThemes(): void {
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

/** A browser may refuse storage to a local file. The theme then lasts until a reload. */
function withStorage(use: (storage: Storage) => void): void {
  try {
    use(localStorage);
  } catch {}
}
