// How one run of a check ended. Tests pass only when it ended well, nothing shows a failure, and some test ran.
import type { CheckFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import { endingBehindPipe, isUncut, ONE_SUMMARY, type Reading, TIME_LIMITED } from "./behind-pipe.ts";
import type { Check } from "./identify.ts";
import { type Attempt, ownOutput, ownSigns } from "./own-output.ts";
import type { Sign } from "./signs.ts";

export { type Attempt, ownOutput } from "./own-output.ts";

const MAX_SUMMARY = 160;
/** A check that never started says so in a few lines. */
const MAX_MISFIRE_LINES = 20;
export const NEVER_STARTED =
  /command not found|: not found$|No module named '?(?:pytest|mypy|ruff|flake8)|is not recognized as|Missing script|No rule to make target|^npm (?:error|ERR!) enoent/i;
/** What a version manager or a launcher says when it cannot start the program at all. */
export const NO_TOOLCHAIN = new RegExp(
  [
    "^error: (?:could not (?:create temp file|create home|download file)|rustup could not|no such (?:sub)?command)",
    "^error: (?:(?:override )?toolchain )?'[^']+' is not installed",
    "^error: could not find `Cargo.toml`",
    "^go: (?:download go.*toolchain not available|cannot find main module|go.mod file not found)",
    "^(?:pyenv|rbenv): version .* is not installed|^No version is set for (?:command|shim)",
    "JAVA_HOME is (?:not set|set to an invalid)|Unable to locate a Java Runtime",
    "^A compatible (?:installed )?.NET SDK .*was not found|Cannot connect to the Docker daemon",
  ].join("|"),
);
const WRONG_PATH =
  /^ERROR: file or directory not found|: E902 |^mypy: can't read file|^No files matching the pattern|error TS(?:5058|6053)/;
const KILLED = /(?:^|: (?:line \d+: )? *\d+ )(?:Killed|Terminated)\b/;
const CTRL_C =
  /^!+ (?:KeyboardInterrupt|_pytest\.outcomes\.Exit)|traceback on KeyboardInterrupt|# Received SIGINT, aborting/;
const STARTED_TESTS = /^RUN +v\d|^=+ test session starts/;
/** Of `timeout`, Ctrl-C, SIGKILL and SIGTERM. */
const STOPPED_CODES = [124, 130, 137, 143];
const NOT_FOUND_CODE = 127;

export type Verdict = Pick<CheckFact, "outcome" | "reason" | "summary">;

/** Null when the check never started, as when its program is not installed. */
export function verdictOf(attempt: Attempt, output: string | null): Verdict | null {
  const { lines, rivals } = ownOutput(attempt, output ?? "");
  const { signs, sharesFailure } = ownSigns(attempt, lines, rivals);
  const reading: Reading = { ...attempt, rivals, lines, signs };
  const { run, check } = attempt;
  const failures = signs.filter(({ says }) => says === "failed");
  const failed: Verdict = { outcome: "failed", ...summaryOf(failures, check) };

  if (isStillRunning(reading)) return unknown("background");
  if (wasStopped(reading)) return failures.some(isSummary) ? failed : unknown("interrupted");
  if (neverStarted(reading)) return null;
  if (ranNoTests(reading))
    return unknown(
      "no-tests",
      signs.filter(({ says }) => says === "empty"),
      check,
    );
  if (run.result === "failed") return failed;
  if (run.result === "ok") {
    const weight = weightAgainstSuccess(reading, failures);
    if (weight === "decides") return failed;
    if (weight === "casts doubt") return unknown("mixed", failures, check);
  } else {
    if (failures.some(({ form }) => form !== "counts") || (failures.length > 0 && !hasKnownPass(signs))) return failed;
    const ending = output === null ? "hidden" : endingBehindPipe(reading);
    // One test project of a solution may pass while another does not compile.
    if (failures.length > 0 || (sharesFailure && check.tool === "dotnet test")) return unknown("hidden");
    if (ending === "hidden") return unknown("hidden", passesOf(reading), check);
    if (ending === "partial") return unknown("partial", passesOf(reading), check);
  }
  const passes = passesOf(reading);
  if (check.kind === "test" && passes.length === 0) return unknown("no-count");
  return { outcome: "passed", ...summaryOf(passes, check) };
}

function unknown(reason: CheckFact["reason"], signs: readonly Sign[] = [], check?: Check): Verdict {
  return { outcome: "unknown", reason, ...(check && summaryOf(signs, check)) };
}

function isSummary({ form }: Sign): boolean {
  return form === "summary" || form === "counts";
}

function hasKnownPass(signs: readonly Sign[]): boolean {
  return signs.some(({ kind, says, form }) => kind === "test" && says === "passed" && form === "summary");
}

/** Cargo's and Gradle's checks other than tests end with the build's own last line. */
function passesOf({ check: { kind, family }, signs }: Reading): Sign[] {
  const endsInBuild = kind !== "test" && (family === "jvm" || family === "rust");
  return signs.filter(
    (sign) => sign.says === "passed" && (sign.kind === kind || (endsInBuild && sign.kind === "build")),
  );
}

/** Without an exit code, only a failure or a runner's one summary shows how it went. */
function isStillRunning({ call, run, check, signs }: Reading): boolean {
  if (run.result === "ok" || !(run.streams.background || call.status === "running")) return false;
  const summaries = signs.filter(isSummary);
  return !summaries.some(({ says }) => says === "failed") && !(summaries.length > 0 && ONE_SUMMARY.test(check.tool));
}

function wasStopped({ call, run, rivals, lines, signs }: Reading): boolean {
  if (KILLED.test(lines.findLast(Boolean) ?? "") || lines.some((line) => CTRL_C.test(line))) return true;
  if (run.result === "ok") {
    // Some hosts report a killed shell as a success.
    const isSilent = signs.length === 0 && rivals.length === 0 && isUncut(run, lines);
    return isSilent && lines.some((line) => STARTED_TESTS.test(line));
  }
  if (call.status === "interrupted") return true;
  if (run.result !== "failed") return false;
  const code = call.result?.tool?.outcome?.exitCode;
  return typeof code === "number" ? STOPPED_CODES.includes(code) : TIME_LIMITED.test(run.text) && signs.length === 0;
}

function neverStarted({ call, run, lines, signs }: Reading): boolean {
  if (run.result === "ok") return false;
  if (lines.some((line) => WRONG_PATH.test(line))) return true;
  if (lines.length >= MAX_MISFIRE_LINES || signs.some(isSummary)) return false;
  const ranSomething = signs.some(({ form }) => form !== "starter");
  if (!ranSomething && run.result === "failed" && wasNotFound(call)) return true;
  return lines.some((line) => NEVER_STARTED.test(line) || (!ranSomething && NO_TOOLCHAIN.test(line)));
}

/** The shell's words for a missing program are translated, and its exit code is not. */
export function wasNotFound({ result }: Attempt["call"]): boolean {
  return result?.tool?.outcome?.exitCode === NOT_FOUND_CODE;
}

/** A runner that reports each package apart says nothing of those that were cut off, nor of a later step that failed. */
function ranNoTests(reading: Reading): boolean {
  const { run, check, lines, signs } = reading;
  const last = signs.findLast(({ says }) => says === "empty");
  if (check.kind !== "test" || !last) return false;
  const isInParts = /^(?:Cargo|Go|Gradle|Maven|\.NET|Swift|CTest|make)/.test(last.runner ?? "");
  if (passesOf(reading).some((sign) => isSummary(sign) || isInParts)) return false;
  if (signs.some((sign) => sign.says === "failed" && (sign.form !== "starter" || isInParts))) return false;
  return (
    !isInParts ||
    (isUncut(run, lines) && (run.result !== "failed" || last.runner === "CTest" || last.line.includes("no test s")))
  );
}

/** What the failures in an output count for when the check exited 0. */
function weightAgainstSuccess(
  { check, signs }: Reading,
  failures: readonly Sign[],
): "decides" | "casts doubt" | "none" {
  const summaries = signs.filter((sign) => isSummary(sign) && sign.kind === check.kind && sign.says !== "clean");
  if (check.kind !== "test")
    return check.script !== null && summaries.at(-1)?.says === "failed" ? "casts doubt" : "none";
  const own = failures.filter(({ kind, form }) => kind === "test" || form === "starter");
  const reported = own.some(({ form }) => form === "summary");
  if (own.length === 0) return "none";
  if (!hasKnownPass(signs)) return own.some(({ kind }) => kind === "test") ? "decides" : "casts doubt";
  // A script can swallow its runner's exit code. A runner's own code holds, and a test may print anything.
  if (check.script !== null)
    return reported ? "decides" : own.every(({ form }) => form === "counts") ? "none" : "casts doubt";
  if (!reported) return "none";
  return summaries.at(-1)?.says === "failed" ? "decides" : "casts doubt";
}

function summaryOf(signs: readonly Sign[], check: Check): Pick<Verdict, "summary"> {
  const known = signs.filter(({ form }) => form === "summary");
  const summaries = known.length > 0 ? known : signs.filter(isSummary);
  const own = summaries.filter(({ kind }) => kind === check.kind);
  const counts = own.filter(({ line }) => /\d/.test(line) && !line.startsWith("{"));
  const last = [counts, own, summaries].find((found) => found.length > 0)?.at(-1);
  // One of several passes would be taken for the whole. Maven's last one is the sum of its module.
  const totals = summaries.filter(({ says, line }) => says === "passed" && !line.includes("Time elapsed"));
  if (!last || totals.length > 1 || last.line.startsWith("{")) return {};
  return { summary: oneLine(last.line.replace(/^=+|=+$/g, ""), MAX_SUMMARY) };
}
