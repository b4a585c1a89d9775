// Which part of a command line's output is that of one check, when the line runs several commands.
import type { Call } from "../calls/list.ts";
import { isLiteral, type Run } from "../shell/run.ts";
import { FORMATS } from "./formats.ts";
import type { Check } from "./identify.ts";
import { linesOf } from "./lines.ts";
import { type CheckKind, STARTS_OTHERS } from "./programs.ts";
import { ALL_KINDS, type Sign, signsIn } from "./signs.ts";

const MAX_RUNS = 200;

export interface Attempt {
  call: Call;
  run: Run;
  check: Check;
  /** All the runs of its command line. */
  runs: readonly Run[];
  /** The other checks in that line, whose output is mixed with its own. */
  rivals: readonly Rival[];
}

interface Rival {
  run: Run;
  check: Check;
}

/** The part of the output between the headings around the check, and the checks that share that part. */
export function ownOutput(attempt: Attempt, output: string): { lines: string[]; rivals: Attempt["rivals"] } {
  const { run, runs, rivals } = attempt;
  const lines = linesOf(output);
  // Redirected output is printed by a later command, if at all.
  if (run.streams.hidesOutput) return { lines, rivals };
  let [start, end, from, to] = [0, lines.length, 0, Number.POSITIVE_INFINITY];
  for (const other of runs.slice(0, MAX_RUNS)) {
    const isEcho = other.name === "echo";
    const at = isEcho ? echoAt(other, lines, start) : bannerAt(other, attempt, lines, start);
    if (at === -1) continue;
    if (other.time > run.time) {
      [end, to] = [at, other.time];
      break;
    }
    // A banner starts its script's output, and is part of it.
    [start, from] = [isEcho ? at + 1 : at, other.time];
  }
  return { lines: lines.slice(start, end), rivals: rivals.filter(({ run: { time } }) => time >= from && time < to) };
}

export interface SortedSigns {
  /** Those that no rival may have printed. */
  signs: Sign[];
  /** Whether there is a failure that it or a rival printed. */
  sharesFailure: boolean;
}

export function ownSigns(attempt: Attempt, lines: readonly string[], rivals: Attempt["rivals"]): SortedSigns {
  const { check } = attempt;
  const all = signsIn(lines, kindsToRead(check), check.family === "dotnet");
  const signs = rivals.length > 0 ? withoutOtherBuilds(all, attempt, rivals) : all;
  const endsOutput = (sign: Sign): boolean => sign.form === "starter" && sign === signs.at(-1);
  // A script runner's closing complaint is about the last script that it ran.
  const isLastScript =
    attempt.check.script !== null &&
    rivals.every(({ run, check }) => run.time < attempt.run.time || check.script === null);
  const shared = sharedPasses(attempt, signs, rivals);
  const own = signs.filter(
    (sign) =>
      shared.includes(sign) ||
      lines[sign.at]?.startsWith(`[${attempt.check.script}] `) ||
      (isLastScript && endsOutput(sign)) ||
      !rivals.some((rival) => mayHavePrinted(rival, sign, attempt)),
  );
  return { signs: own, sharesFailure: signs.some((sign) => sign.says === "failed" && !own.includes(sign)) };
}

/** Each run of Cargo ends its build in one line, so with one such line for each run, the order tells whose it is. */
function withoutOtherBuilds(signs: Sign[], { run, check }: Attempt, rivals: Attempt["rivals"]): Sign[] {
  const builds = ({ tool }: Check): boolean => /^cargo (?:build|check|clippy|test)$/.test(tool);
  const peers = rivals.filter((rival) => builds(rival.check));
  if (!builds(check) || peers.length === 0) return signs;
  const isEnd = ({ kind, runner }: Sign): boolean => kind === "build" && runner === "Cargo";
  // A failed build may name several targets.
  const ends = signs.filter(isEnd).filter(({ says }, at, all) => says === "passed" || all[at + 1]?.says !== "failed");
  const place = peers.filter((peer) => peer.run.time < run.time).length;
  const own = ends[place];
  if (!own || ends.every(({ says }) => says === "passed")) return signs;
  if (own.says === "passed") return signs.filter((sign) => sign.says !== "failed" || sign.kind === "test");
  return signs.filter((sign) => !isEnd(sign) || sign.says === "failed");
}

/** When runs of one kind print nothing but passes, one for each, every run has its own. */
function sharedPasses({ run, check }: Attempt, signs: readonly Sign[], rivals: Attempt["rivals"]): Sign[] {
  const peers = rivals.filter((rival) => rival.check.kind === check.kind);
  const passes = signs.filter(({ kind, says, form }) => kind === check.kind && says === "passed" && form === "summary");
  if (peers.length === 0 || passes.length <= peers.length || signs.some(({ says }) => says === "failed")) return [];
  // Cargo and Go print one for each package, so only an exit code shows that this run came to its end.
  const isOneEach =
    passes.length === peers.length + 1 && !passes.some(({ runner }) => runner === "Go" || runner === "Cargo");
  const place = peers.filter((peer) => peer.run.time < run.time).length;
  if (isOneEach) return passes.slice(place, place + 1);
  const isOneFamily = peers.every((peer) => peer.check.family === check.family);
  const mayBeEmpty = signs.some(
    ({ says, line }) => says === "empty" && /no tests to run|[1-9]\d* filtered out/.test(line),
  );
  return run.result === "ok" && isOneFamily && !mayBeEmpty ? passes : [];
}

/** A script such as `check` is several checks, and may end in any of them. */
export function isBundle({ kind, script }: Check): boolean {
  return kind === "lint" && script !== null && !script.includes("lint");
}

function echoAt({ args }: Run, lines: readonly string[], start: number): number {
  const said = args
    .filter((arg) => arg !== "-e")
    .join(" ")
    .replaceAll("\\n", "")
    .trim();
  return said !== "" && args.every(isLiteral) ? lines.indexOf(said, start) : -1;
}

/** Where npm, pnpm or mise announced the script of `run`, if no other check of the line has that script. */
function bannerAt(run: Run, attempt: Attempt, lines: readonly string[], start: number): number {
  const checks = [attempt, ...attempt.rivals];
  const script = checks.find((other) => other.run.time === run.time)?.check.script;
  if (!script || checks.length === 1 || checks.filter(({ check }) => check.script === script).length > 1) return -1;
  // mise also announces the tasks that another depends on, so its banner counts only for a task that surely ran.
  const announces = (line: string): boolean =>
    run.name === "mise" ? run.sure && line.startsWith(`[${script}] $ `) : /^> \S+@\S* (\S+)/.exec(line)?.[1] === script;
  return lines.findIndex((line, at) => at >= start && announces(line));
}

/** Its own kind comes first. */
function kindsToRead(check: Check): CheckKind[] {
  const { kind, script, family } = check;
  if (isBundle(check)) return [kind, ...ALL_KINDS.filter((other) => other !== kind)];
  if (kind === "test") return script === null ? ["test", "build"] : ALL_KINDS;
  return kind !== "build" && (family === "rust" || script !== null) ? [kind, "build"] : [kind];
}

function mayHavePrinted(rival: Rival, sign: Sign, { run, check }: Attempt): boolean {
  if (sign.says === "failed" && (rival.run.result === "ok" || run.result === "failed")) return false;
  if (sign.form === "starter") return rival.check.script !== null;
  const by = sign.kind && FORMATS[sign.kind][sign.runner ?? ""]?.by;
  if (by && !by.test(rival.check.tool)) {
    const { script, tool, family } = rival.check;
    if (
      script === null ? !STARTS_OTHERS.test(tool) : by.test(check.tool) && family !== "any" && family !== check.family
    )
      return false;
  }
  const kind = sign.kind ?? (/error TS\d/.test(sign.line) ? "types" : null);
  if (kind === null) return true;
  return rival.check.kind === kind || (kind !== check.kind && rival.check.script !== null);
}
