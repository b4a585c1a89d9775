// Whether a check whose exit code was hidden ended well: only when a failure could not have printed what is seen.
import { posix } from "node:path";
import type { Run } from "../shell/run.ts";
import { errorCount, NAMES_ABORT, TRANSLATED_FAILED } from "./dotnet-languages.ts";
import type { Check } from "./identify.ts";
import { type Attempt, isBundle } from "./own-output.ts";
import type { Sign } from "./signs.ts";

/** An attempt with its own part of the output. */
export interface Reading extends Attempt {
  lines: readonly string[];
  signs: readonly Sign[];
}

/** These print nothing when all is well. */
const SILENT =
  /^(?:tsc|tsgo|vue-tsc|eslint|go vet|go build|mix compile|flake8|shellcheck|staticcheck|cargo --check|actionlint|yamllint|hadolint)(?: |$)/;
/** These print one summary for the whole run, so it holds wherever it is seen. */
export const ONE_SUMMARY =
  /^(?:vitest|jest|pytest|mypy|pyright|ruff check|rspec|phpunit|ctest|dotnet build|msbuild|cargo (?:check|build|clippy))$/;
export const TIME_LIMITED = /\bg?timeout /;
const ALARMING = /\b(?:errors?|fail(?:ed|ures?)?|fatal|panic|exception|traceback)\b|^(?:[Rr]unning|=== RUN) /i;
/** What npm, pnpm, Yarn and Bun print before a script. */
const BANNER = /^(?:[>$] |yarn run v)/;
const PACKAGE_BANNER = /^> (?:@[^/\s]+\/)?([^@\s]+)@\S* /;
/** What Turborepo, Nx and Lerna print only when every script succeeded. */
const ALL_CLEAR = /^Tasks: +([1-9]\d*) successful, \1 total|^\W*(?:NX|Lerna \(powered by Nx\)) +Successfully ran /;
/** The run goes on after a part fails, and does not say so at its end. */
const KEEPS_GOING =
  / (?:--workspaces|-ws|--ws|--no-bail)(?: |$)|\bconcurrently |\bbun .*--filter|\bmake (?:\S+ )?-[a-z]*i|failure\.ignore|--no-fail-fast.* 2> ?\/dev\/null/;
/** Unless it says `set -e`, it goes on after a runner has failed. */
const SHELL_SCRIPT = /^[^|]*\.(?:sh|bash|ps1|bat)(?: |$)/;
/** How the agents mark an output that they shortened. */
const CUT_BY_HOST =
  /^(?:\.{3} |…)?\[?(?:… |\.{3} )?(?:\d+ (?:characters|chars|lines|tokens) (?:truncated|left out|skipped)|CONTENT TRUNCATED|truncated for saved session|omitted \d+ of|Showing (?:lines|last) )|^Warning: truncated output|^\.{3}output truncated/;
const END_CUT_BY_HOST = /^\[output truncated|^<\/persisted-output>|^\.{3}\d+ (?:bytes|lines) truncated/;
const NAMES_FAILURE = new RegExp(`fail|falha|${TRANSLATED_FAILED}`, "i");
const NAMES_FAILED_BUILD = /FAIL|\bBuild\b(?! s)/;
const NO_ERRORS = new RegExp(errorCount("0"));
const GO_WITHOUT_TESTS = /^\?\s+\S+\s+\[no test files\]$/;
const MAX_TRAILING_LINES = 3;

/** `partial`: the part that is seen passed, and another that was cut off may have failed. */
export type Ending = "well" | "partial" | "hidden";

export function endingBehindPipe(reading: Reading): Ending {
  const { run, check, rivals, lines, signs } = reading;
  const said = lines.filter((line) => line !== "" && !BANNER.test(line));
  if (rivals.length === 0 && endsInAllClear(run, said)) return "well";
  const last = signs.findLast((sign) => isLastWord(reading, sign));
  if (!last) {
    if (run.streams.hidesErrors || TIME_LIMITED.test(run.text)) return "hidden";
    const wasSilent = isUncut(run, lines) && said.length === 0 && isSilent(check, lines);
    return wasSilent || onlyGoPassesWereDropped(reading, said) ? "well" : "hidden";
  }
  if (ONE_SUMMARY.test(check.tool) && last.form === "summary")
    return mayHideFailedFile(reading) || mayHideFailedBuild(reading, last) ? "hidden" : "well";
  if (!endIsSeen(reading) || mayHaveGoneOn(reading, last)) return "hidden";
  if (mayHideCrash(reading)) return "partial";
  return isUncut(run, lines) || !mayHideFailedPart(reading, last) ? "well" : "partial";
}

/** No filter dropped a line. */
export function isUncut({ streams, cwd }: Run, lines: readonly string[]): boolean {
  if (streams.hidesOutput || lines.some(isCutByHost)) return false;
  const startIsSeen = cwd !== null && packagesIn(lines)[0] === posix.basename(cwd);
  return streams.filters.every((filter) => (filter[0] === "tail" && startIsSeen) || keptAll(filter, lines));
}

function keptAll([name, ...args]: readonly string[], lines: readonly string[]): boolean {
  if (name === "tee" || name === "cat") return true;
  const [first, end] = [lines[0], lines.at(-1)];
  // A host may have trimmed blank lines from the ends, and two of them come before a later package's banner.
  const trimmed =
    (first === "" || first?.startsWith("$ ") ? 0 : first?.startsWith("> ") ? 2 : Number(first !== undefined)) +
    Number(end !== "");
  const limit = Number(/^(?:-n? ?)(\d+)$/.exec(args.join(" ") || "-10")?.[1] ?? 0);
  return (name === "head" || name === "tail") && lines.length + trimmed < limit;
}

/** A summary that this check prints as it ends well. */
function isLastWord({ check, rivals }: Reading, { kind, says, form, runner, line }: Sign): boolean {
  if (form === "detail" || form === "starter") return false;
  // A count of passes alone may have had that of failures on a line which was cut off.
  if (form === "counts" && !/fail|\ball\b|\d ?(?:\/|of) ?\d/i.test(line)) return false;
  // Cargo's last word on a failure is an error, so even an empty last part is a good end.
  if (says === "empty") return runner === "Cargo";
  if (says !== "passed" && says !== "clean") return false;
  if (check.family === "jvm" && kind === "test" && runner !== "sbt") return false;
  const endsInBuild = check.family === "jvm" || (check.family === "rust" && check.kind !== "test");
  return kind === check.kind || (kind === "build" && endsInBuild) || (isBundle(check) && rivals.length === 0);
}

function endsInAllClear({ text, streams }: Run, said: readonly string[]): boolean {
  if (streams.filters.some(([name]) => name !== "tail" && name !== "tee")) return false;
  if (text.startsWith("yarn ") && /^Done in [\d.]+s\.$/.test(said.at(-1) ?? "")) return true;
  if (text.startsWith("mise ") && /^Finished in [\d.]+m?s$/.test(said.at(-1) ?? "")) return true;
  const at = said.findLastIndex((line) => ALL_CLEAR.test(line));
  return at !== -1 && said.slice(at + 1).every((line) => /^(?:Cached:|Time:|Nx read )/.test(line));
}

/** `go test | grep -v ^ok` leaves every failure in. A line of Go's own, or no line at all, shows that it started. */
function onlyGoPassesWereDropped({ run, check, lines }: Reading, said: readonly string[]): boolean {
  if (check.tool !== "go test" || run.streams.hidesOutput || lines.some(isCutByHost)) return false;
  const dropsOnlyPasses = (filter: readonly string[]): boolean =>
    isInvertedSearch(filter) &&
    filter
      .slice(1)
      .filter((arg) => !/^-[vEe]+$/.test(arg))
      .flatMap((pattern) => pattern.split(/\\?\|/))
      .every((choice) => /^(?:\^ok ?|\^\\?\?|no test files)$/.test(choice));
  if (!run.streams.filters.some(dropsOnlyPasses)) return false;
  if (!run.streams.filters.every((filter) => dropsOnlyPasses(filter) || keptAll(filter, lines))) return false;
  if (said.some((line) => ALARMING.test(line) && !GO_WITHOUT_TESTS.test(line))) return false;
  return said.length === 0 || said.some((line) => GO_WITHOUT_TESTS.test(line));
}

function isCutByHost(line: string): boolean {
  return CUT_BY_HOST.test(line) || END_CUT_BY_HOST.test(line);
}

function isInvertedSearch([name = "", ...args]: readonly string[]): boolean {
  return /grep$|^rg$/.test(name) && args.some((arg) => /^-[a-zA-Z]*v[a-zA-Z]*$/.test(arg));
}

/** A file that fails to load has no failing test, and shows only on the line that counts files. */
function mayHideFailedFile({ run, check, lines }: Reading): boolean {
  if (!/^(?:jest|vitest)$/.test(check.tool) || lines.some((line) => /^Test (?:Suites|Files)\b/.test(line)))
    return false;
  return (
    !isUncut(run, lines) &&
    !run.streams.filters.every(
      ([name, ...args]) => name === "tee" || args.some((arg) => /fail|^-[a-z]*v[a-z]*$/i.test(arg)),
    )
  );
}

/** A .NET build can fail with no error, and says so only on a line above its count of them. */
function mayHideFailedBuild({ run, lines, signs }: Reading, last: Sign): boolean {
  if (last.runner !== ".NET" || isUncut(run, lines)) return false;
  if (signs.some(({ runner, says, line }) => runner === ".NET" && says === "passed" && !NO_ERRORS.test(line)))
    return false;
  const isEnglish = last.line.includes("Error(s)");
  return !run.streams.filters.every(
    (filter) => keptAll(filter, lines) || (isEnglish && looksFor(filter, NAMES_FAILED_BUILD)),
  );
}

/** After its test host has crashed, .NET prints a passing summary of the tests so far, and a line that names no failure. */
function mayHideCrash({ run, check }: Reading): boolean {
  const dropsIt = (filter: readonly string[]): boolean =>
    isSearch(filter) && !looksFor(filter, NAMES_ABORT) && !filter.some((arg) => /^-[AC](?:[2-9]|\d\d)/.test(arg));
  return check.tool === "dotnet test" && run.streams.filters.some(dropsIt);
}

function isSearch(filter: readonly string[]): boolean {
  return /grep$|^rg$/.test(filter[0] ?? "") && !isInvertedSearch(filter);
}

/** Whether a search keeps the lines that have one of these words. */
function looksFor(filter: readonly string[], words: RegExp): boolean {
  const [, ...args] = filter;
  const sought = ignoresCase(args) ? new RegExp(words, "i") : words;
  return isInvertedSearch(filter) ? !sought.test(args.join(" ")) : isSearch(filter) && sought.test(args.join(" "));
}

function ignoresCase(args: readonly string[]): boolean {
  return args.some((arg) => /^(?:-[a-zA-Z]*i|--ignore-case)/.test(arg));
}

/** Its last lines are there, and a failure among them would have come through every filter. */
function endIsSeen({ run: { streams }, check, lines }: Reading): boolean {
  if (lines.some((line) => END_CUT_BY_HOST.test(line))) return false;
  return streams.filters.every((filter) => {
    const [name = "", ...args] = filter;
    if (name === "head") return keptAll(filter, lines);
    if (/^(?:tail|tee|cat|sort|uniq|ts|tr)$/.test(name)) return true;
    const sought = args.join(" ");
    if (isInvertedSearch(filter)) return !NAMES_FAILURE.test(sought) && !/err|test/i.test(sought);
    // Go reports a failure only in capitals.
    if (check.tool === "go test" && !ignoresCase(args)) return sought.includes("FAIL");
    return NAMES_FAILURE.test(sought) || /test result|\bTests\b/i.test(sought);
  });
}

/** Something followed its last good word, or a time limit or a lost stderr would hide that it did. */
function mayHaveGoneOn({ run, check, rivals, lines }: Reading, last: Sign): boolean {
  const after = lines.slice(last.at + 1).filter((line) => line !== "");
  if (rivals.length === 0 && after.some((line) => ALARMING.test(line) && !/\b0\b/.test(line))) return true;
  const isInParts = last.runner === "Go" || (last.runner === "Cargo" && check.kind === "test");
  if (isInParts && TIME_LIMITED.test(run.text) && (last.runner === "Go" || last.says === "empty")) return true;
  if (last.says === "empty" && run.streams.hidesErrors) return true;
  if (check.kind === "test" || check.script === null || check.family === "jvm") return false;
  const endsInBanner = BANNER.test(after.at(-1) ?? "");
  if (after.filter((line) => !BANNER.test(line)).length > MAX_TRAILING_LINES) return true;
  if (isUncut(run, lines)) return endsInBanner && !isSilent(check, lines);
  return endsInBanner || (isBundle(check) && run.streams.filters.some(([name]) => name !== "tail" && name !== "tee"));
}

function mayHideFailedPart({ run, check, lines }: Reading, last: Sign): boolean {
  // A search for failures leaves every one of them in.
  if (
    !run.streams.hidesOutput &&
    run.streams.filters.length > 0 &&
    run.streams.filters.every((filter) => /grep|^rg$/.test(filter[0] ?? "") || keptAll(filter, lines))
  )
    return false;
  const pastFirstLine = lines.slice(lines.findIndex(Boolean) + 1);
  if (KEEPS_GOING.test(run.text) || packagesIn(pastFirstLine).length > 0) return true;
  if (last.form === "summary" && SHELL_SCRIPT.test(run.text)) return true;
  // Nor does anything sum up the applications of a Mix umbrella.
  if (check.tool === "mix test" && lines.some((line) => line.startsWith("==> "))) return true;
  // Each test project of a solution has a summary, and nothing sums them up.
  if (last.runner?.startsWith(".NET") && /^.{2,25}[!！]\s*[-–—:]/.test(last.line))
    return !check.paths.some((path) => !/\.sln[xf]?$/.test(path) && /test|proj$/i.test(path));
  if (lines.some((line) => /^\[[^\]]+\] .* exited with code 0$/.test(line))) return true;
  // Playwright lists its failures, with no blank line, just above its passes.
  return /^\d+ passed \(/.test(last.line) && lines.slice(0, last.at).every((line) => / › |^\d+ \w/.test(line));
}

/** For a script, its banner names the programs that it runs. */
function isSilent({ tool, script }: Check, lines: readonly string[]): boolean {
  if (script === null) return SILENT.test(tool);
  const programs = lines
    .findLast((line) => BANNER.test(line))
    ?.slice(2)
    .split(" && ");
  return programs?.every((program) => SILENT.test(program) || program.startsWith("cd ")) ?? false;
}

function packagesIn(lines: readonly string[]): string[] {
  return lines.flatMap((line) => (line.startsWith("> ") && PACKAGE_BANNER.exec(line)?.[1]) || []);
}
