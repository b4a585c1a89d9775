import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium, firefox } from "playwright-core";

/** `npm run test:firefox` runs the same tests there. */
const IS_FIREFOX = process.env.PAGE_BROWSER === "firefox";

/** Neither can look up a host, so their own updates stay off the network. Firefox takes its theme only at launch. */
export function launchBrowser({ dark = false } = {}) {
  if (IS_FIREFOX) {
    // This channel drives an ordinary Firefox, over WebDriver BiDi. From 1.65, playwright-core sends a command that
    // Firefox ESR 153 does not know, so package.json holds it back.
    return firefox.launch({
      channel: "moz-firefox",
      executablePath: findProgram("FIREFOX", ["firefox-esr", "firefox"]),
      firefoxUserPrefs: { "network.dns.disabled": true, "ui.systemUsesDarkTheme": Number(dark) },
    });
  }
  const quiet = ["gpu", "quic", "background-networking", "component-update", "sync"].map((name) => `--disable-${name}`);
  return chromium.launch({
    executablePath: findProgram("CHROMIUM", ["chromium", "chromium-browser", "google-chrome"]),
    args: ["--no-first-run", "--host-resolver-rules=MAP * ^NOTFOUND", ...quiet],
  });
}

function findProgram(variable: string, names: string[]) {
  const onPath = (process.env.PATH ?? "").split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const program = process.env[variable] ?? onPath.find(existsSync);
  if (!program) throw new Error(`These tests need ${names[0]}. Put it on PATH, or name it in ${variable}.`);
  return program;
}
