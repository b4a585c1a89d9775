import type { Running } from "./model.ts";

export interface Loader {
  /** Fires when the user presses Esc. */
  signal: AbortSignal;
  show(text: string): void;
  hide(): Promise<void>;
}

/** Only the TUI draws it. The work goes on outside it, because the other modes never run its callback. */
export function loaderFor({ ctx, host }: Running): Loader {
  const pressed = new AbortController();
  let close: (() => void) | undefined;
  let shown: Promise<unknown> | undefined;
  return {
    signal: pressed.signal,
    show(text) {
      shown = ctx.ui.custom<void>((tui, theme, _keys, done) => {
        const loader = new host.BorderedLoader(tui, theme, text);
        loader.onAbort = () => pressed.abort();
        close = done;
        return loader;
      });
    },
    async hide() {
      close?.();
      close = undefined;
      await shown;
    },
  };
}
