// Walks back from the end, so that only the latest run of each check has its output read.
import type { CheckFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import type { Call } from "../calls/list.ts";
import { contains, type Places } from "../calls/places.ts";
import type { Work } from "../calls/replay.ts";
import type { Opacity } from "../effects/opaque.ts";
import type { Run } from "../shell/run.ts";
import { freshnessByLog, MAX_COMMAND, otherCodeAt } from "./freshness.ts";
import { type Hindsight, withHindsight } from "./hindsight.ts";
import { hookCheck } from "./hooks.ts";
import { type Check, checksOf, covers, isAnchored, located } from "./identify.ts";
import { MAY_CHECK } from "./programs.ts";
import { asItRan, unlistedCheck } from "./unlisted.ts";
import { type Attempt, type Verdict, verdictOf } from "./verdict.ts";

export const MAX_CHECKS = 20;
/** The latest hook is looked for in this many of the last commits and pushes. */
const MAX_HOOK_CALLS = 5;
/** This many of the last lines that name no check are searched for a runner's summary. */
const MAX_UNLISTED_CALLS = 1_000;
/** Past this many, older checks are counted and not judged. */
const MAX_JUDGED = 200;
const COSMETIC_VARIABLE = /^(?:CI|TERM|NO_COLOR|FORCE_COLOR|CARGO_TERM_COLOR|RUST_BACKTRACE|PYTHONUNBUFFERED)=/;
/** Options whose value says how to build, and picks no tests. */
const SETS_UP = /^(?:-c|--(?:configuration|framework|runtime|profile|features|target|logger|verbosity))$/;
/** Options that pick some of the tests or packages. */
const SELECTS =
  /^(?:-[kmtpwgF]|-run|-pl|-D(?:it\.)?test|--(?:filter|grep|tests?|test-?name-?pattern|project|package|workspace|lib|bin|doc|lf|last-failed|changed|only\S*|ignore|exclude|skip|deselect|shard))(?:=|$)/i;

export interface JudgedCheck {
  fact: CheckFact;
  attempt: Attempt;
  /** Null for the code that the session ended on. A run replaces only runs on the same code. */
  code: string | null;
}

export interface LatestChecks {
  /** Oldest first. */
  checks: JudgedCheck[];
  omitted: number;
}

export function latestChecks(work: Work, opacity: Opacity, scriptText: Hindsight["scriptText"]): LatestChecks {
  const { output } = work;
  const attemptsOf = (call: Call): Attempt[] => attemptsIn(call, work.runsOf(call), work.places, () => output(call));
  const judged: JudgedCheck[] = [];
  /** The checks that have a run with a known outcome, and those that so far have only one without. */
  const [settled, undecided] = [new Set<string>(), new Set<string>()];
  const inHook = new Map<string, JudgedCheck>();
  let unjudged = 0;
  for (const attempt of attemptsFromTheEnd(work, settled)) {
    const { call, run, check } = attempt;
    const code = otherCodeAt(run, work)?.key ?? null;
    const key = keyOf(attempt, code);
    const repeat = inHook.get(key);
    if (repeat && inHook.delete(key)) creditTypedRun(repeat, attempt, work);
    if (settled.has(key) || isThrowaway(attempt, work)) continue;
    if (judged.length >= MAX_JUDGED) {
      settled.add(key);
      unjudged++;
      continue;
    }
    const seen = verdictOf(attempt, output(call));
    if (!seen || call.evidence === null) continue;
    const verdict = withHindsight(seen, attempt, { work, attemptsOf, scriptText });
    // A run that tells nothing stands for the check, but does not hide the failure before it.
    const isOutrun = undecided.has(key) && verdict.outcome !== "failed";
    (verdict.outcome === "unknown" ? undecided : settled).add(key);
    const later = judged.filter((other) => other.code === code);
    const mayClear = (other: JudgedCheck): boolean =>
      verdict.outcome !== "passed" || other.attempt.check.tool === check.tool;
    if (isOutrun || later.some((other) => mayClear(other) && clears(other, attempt, work))) continue;
    const pass =
      verdict.outcome === "failed" && later.findLast((other) => isOtherSpelling(other, attempt, verdict))?.fact;
    const inside = attempt.inside ?? (call.bySubagent ? "subagent" : undefined);
    const fact: CheckFact = {
      command: oneLine(run.text, MAX_COMMAND),
      ...(run.cwd !== null &&
        run.cwd !== work.places.root &&
        !namesFullPaths(attempt) && { cwd: work.places.show(run.cwd) }),
      kind: check.kind,
      ...verdict,
      ...(inside && { inside }),
      evidence: call.evidence,
      current: null,
      files_changed_since: 0,
      ...(pass && { followed_by: { command: pass.command, evidence: pass.evidence } }),
    };
    const entry = { fact, attempt, code };
    judged.push(entry);
    if (attempt.inside) inHook.set(key, entry);
  }
  const checks = mostTelling(judged).reverse();
  for (const { fact, attempt } of checks) Object.assign(fact, freshnessByLog(attempt.run, work, opacity));
  return { checks, omitted: unjudged + Math.max(0, judged.length - MAX_CHECKS) };
}

/** Every run of a check that surely began. A line is not parsed again once all of its checks are `settled`. */
function* attemptsFromTheEnd(work: Work, settled: ReadonlySet<string>): Generator<Attempt & Pick<CheckFact, "inside">> {
  const { calls, places, output, history } = work;
  const keysOfLine = new Map<string, string[]>();
  const sawOnlyThisCode =
    history.moves.stashes.length === 0 && history.moves.positions.every(({ time, tip }) => time === tip.time);
  let hookCalls = 0;
  let unlistedCalls = 0;
  for (const call of calls.toReversed()) {
    const { action } = call;
    if (action.type !== "shell" || call.evidence === null || call.message.kind === "tool-call") continue;
    const typed = action.cwd ? `${action.cwd}\n${action.command}` : action.command;
    const mayHook = hookCalls < MAX_HOOK_CALLS && typed.includes("git") && / (?:commit|push)\b/.test(typed);
    const isSettled = sawOnlyThisCode && keysOfLine.get(typed)?.every((key) => settled.has(key));
    if (!mayHook && (isSettled || (!MAY_CHECK.test(action.command) && unlistedCalls++ >= MAX_UNLISTED_CALLS))) continue;
    hookCalls += Number(mayHook);
    const runs = work.runsOf(call);
    const attempts = attemptsIn(call, runs, places, () => output(call));
    // A line that showed no check this time may have shown one earlier.
    if (call.status === "ok" && attempts.length > 0)
      keysOfLine.set(
        typed,
        attempts.map((attempt) => keyOf(attempt, null)),
      );
    const hook = mayHook && attempts.length === 0 ? hookCheck(runs, places, () => output(call) ?? "") : null;
    if (hook) {
      hookCalls = MAX_HOOK_CALLS;
      yield { ...hook, call, runs, rivals: [] };
    }
    yield* attempts.filter(({ run }) => run.sure).reverse();
  }
}

function keyOf({ run, check }: Attempt, code: string | null): string {
  return [code, isAnchored(check) || run.cwd, check.tool, ...check.paths, ...check.filters].join("\n");
}

/** When a hook only repeated a typed run, on the same files, the fact names the command that was typed. */
function creditTypedRun({ fact, attempt: hook }: JudgedCheck, typed: Attempt, { ledger, output }: Work): void {
  const changedBetween = ledger.journal.some(({ time }) => time > typed.run.time && time < hook.run.time);
  const own = changedBetween ? null : verdictOf(typed, output(typed.call));
  if (own?.outcome === fact.outcome || own?.reason === "hidden") fact.command = oneLine(typed.run.text, MAX_COMMAND);
}

/**
 * Whether a later pass is the failed check tried another way: with other options or variables, as `lint` after
 * `lint:fix`, or from another folder after a run that reached no test. A pass of fewer tests is not.
 */
function isOtherSpelling({ fact, attempt: later }: JudgedCheck, { run, check }: Attempt, failure: Verdict): boolean {
  const [passed, failed] = [later.check, check];
  if (fact.outcome !== "passed" || passed.kind !== failed.kind) return false;
  const withoutFix = (tool: string): string => tool.replace(/[:_-]fix$/, "");
  const isValue = (path: string): boolean => SETS_UP.test(later.run.args[later.run.args.indexOf(path) - 1] ?? "");
  const filters = passed.filters.filter((filter) => SELECTS.test(filter));
  const selection = { ...passed, filters, paths: passed.paths.filter((path) => !isValue(path)) };
  const neverRan = failure.summary === undefined;
  if (withoutFix(passed.tool) !== withoutFix(failed.tool)) return false;
  if (later.run.cwd === run.cwd) return covers(selection, failed);
  const [one, other] = [later.run.cwd ?? "", run.cwd ?? ""];
  return neverRan && (contains(one, other) || contains(other, one)) && covers({ ...selection, paths: [] }, failed);
}

/** Then it means the same in any folder. */
function namesFullPaths({ run, check }: Attempt): boolean {
  return isAnchored(check) && check.paths.every((path) => run.args.includes(path));
}

/** It ran in a folder for temporary files, or only on files that are gone. */
function isThrowaway({ run, check }: Attempt, { places, ledger }: Work): boolean {
  const isGone = (path: string): boolean =>
    places.isScratch(path) || ledger.find(path.split("::")[0] ?? "")?.change?.status === "deleted";
  return (run.cwd !== null && places.isScratch(run.cwd)) || (check.paths.length > 0 && check.paths.every(isGone));
}

/** The latest ones, but a run of the whole project is kept before narrow ones. */
function mostTelling(judged: readonly JudgedCheck[]): JudgedCheck[] {
  const isNarrow = ({ attempt: { check } }: JudgedCheck): number =>
    Number(check.paths.length + check.filters.length > 0);
  const kept = new Set(judged.toSorted((a, b) => isNarrow(a) - isNarrow(b)).slice(0, MAX_CHECKS - 1));
  const [latest] = judged.filter((check) => !kept.has(check));
  return judged.filter((check) => kept.has(check) || check === latest);
}

export function attemptsIn(call: Call, runs: readonly Run[], places: Places, output: () => string | null): Attempt[] {
  const found = runs.flatMap((run) => {
    const checks = checksOf(run.name, run.args);
    // The failure of `make lint test` may be either's.
    const shared: Run = checks.length > 1 && run.result === "failed" ? { ...run, result: "unknown" } : run;
    return checks.map((check): { run: Run; check: Check } => ({
      run: shared,
      check: withVariables(located(check, run.cwd, places), run),
    }));
  });
  const [only, another] = found;
  if (only && !another) only.check = asItRan(only.check, output);
  const unlisted = only ? null : unlistedCheck(runs, output);
  const last = unlisted ? [unlisted] : found.slice(-MAX_CHECKS);
  return last.map((own) => ({ ...own, call, runs, rivals: last.filter((other) => other !== own) }));
}

/** `TZ=UTC npm test` is another check than `npm test`, as an option would make it. */
function withVariables(check: Check, { text }: Run): Check {
  const assigned =
    /^(?:env )?((?:\w+=(?:"[^"]*"|'[^']*'|\S*) +)+)/.exec(text)?.[1]?.match(/\w+=(?:"[^"]*"|'[^']*'|\S*)/g) ?? [];
  const telling = assigned.filter((assignment) => !COSMETIC_VARIABLE.test(assignment));
  return telling.length > 0 ? { ...check, filters: [...check.filters, ...telling] } : check;
}

/** Whether a later run covered all that an earlier one did, so that the earlier outcome is out of date. */
function clears({ fact, attempt: later }: JudgedCheck, earlier: Attempt, { output }: Work): boolean {
  const [wide, narrow] = [later.check, earlier.check];
  if (fact.outcome === "unknown" || !covers(wide, narrow)) return false;
  const [around, within] = [later.run.cwd, isAnchored(narrow) ? (narrow.paths[0] ?? null) : earlier.run.cwd];
  if (!isAnchored(wide) && around !== null && within !== null && !contains(around, within)) return false;
  if (wide.tool === narrow.tool) return true;
  if (fact.outcome !== "passed") return false;
  const starts = (script: Attempt, { tool }: Check): boolean =>
    linesStartingScripts(output(script.call) ?? "").some((line) => line.replace("tsgo", "tsc").includes(tool));
  if (wide.script === null) return narrow.script !== null && wide.kind === narrow.kind && starts(earlier, wide);
  if (narrow.script === null && starts(later, narrow)) return true;
  const related = wide.family === narrow.family || wide.family === "any" || narrow.family === "any";
  if (!related || (narrow.script !== null && narrow.script !== wide.script)) return false;
  return wide.kind === narrow.kind ? !wide.script.includes(":") : wide.script === "check" && narrow.kind === "types";
}

function linesStartingScripts(output: string): string[] {
  return output.match(/^[>$] .*/gm) ?? [];
}
