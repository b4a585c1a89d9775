// Some runs print just what a pass prints, and are none. The project, or an earlier run, may give them away.
import type { Call } from "../calls/list.ts";
import type { Work } from "../calls/replay.ts";
import { isUncut } from "./behind-pipe.ts";
import { covers } from "./identify.ts";
import { type Attempt, ownOutput, ownSigns } from "./own-output.ts";
import type { Sign } from "./signs.ts";
import { type Verdict, verdictOf } from "./verdict.ts";

const CALLS_SEARCHED = 200;
const RUNS_COMPARED = 3;
/** A script with `;` or `||` goes on after a failure. */
const GOES_ON = /;|\|\|(?! *exit)/;
const SCRIPT_BANNER = /^> \S+@\S* .*\n> (.+)$|^\$ (.+)$/m;
const NAMES_EACH_TEST = / -(?:v|json)\b/;

export interface Hindsight {
  work: Work;
  attemptsOf(call: Call): Attempt[];
  /** A script's text in a folder's `package.json`, where the workspace is at hand. */
  scriptText(folder: string, name: string): string | undefined;
}

export function withHindsight(verdict: Verdict, attempt: Attempt, hindsight: Hindsight): Verdict {
  if (verdict.outcome !== "passed" || attempt.check.kind !== "test") return verdict;
  if (mayHaveSkippedAll(attempt, hindsight)) return { ...verdict, outcome: "unknown", reason: "no-count" };
  return mayHaveSwallowed(attempt, hindsight) ? { ...verdict, outcome: "unknown", reason: "partial" } : verdict;
}

/** Without `-v`, Go says "ok" of a package whose tests all skip. */
function mayHaveSkippedAll(attempt: Attempt, hindsight: Hindsight): boolean {
  const { run, check } = attempt;
  if (check.tool !== "go test" || NAMES_EACH_TEST.test(run.text)) return false;
  const { output, ledger } = hindsight.work;
  const [earlier] = earlierRuns(attempt, hindsight, (line) => line.includes("go test") && NAMES_EACH_TEST.test(line));
  if (!earlier || ledger.journal.some(({ time }) => time > earlier.run.time && time < run.time)) return false;
  return verdictOf(earlier, output(earlier.call))?.reason === "no-tests";
}

/** The end of a script's output proves nothing once the script is known to go on after a failure. */
function mayHaveSwallowed(attempt: Attempt, hindsight: Hindsight): boolean {
  const { run, check } = attempt;
  const { script } = check;
  if (script === null || run.streams.filters.every(([name]) => name !== "tail")) return false;
  const { output } = hindsight.work;
  if (isUncut(run, ownOutput(attempt, output(attempt.call) ?? "").lines)) return false;
  const text = check.family === "js" && run.cwd !== null ? hindsight.scriptText(run.cwd, script) : undefined;
  if (text !== undefined && GOES_ON.test(text)) return true;
  return earlierRuns(attempt, hindsight, (line) => line.includes(run.name) && line.includes(script)).some((earlier) => {
    const { lines, rivals } = ownOutput(earlier, output(earlier.call) ?? "");
    const [, npm, other] = (text === undefined && check.family === "js" && SCRIPT_BANNER.exec(lines.join("\n"))) || [];
    if (GOES_ON.test(npm ?? other ?? "")) return true;
    const failed = ({ says, form }: Sign): boolean => says === "failed" && form === "summary";
    return earlier.run.result === "ok" && ownSigns(earlier, lines, rivals).signs.some(failed);
  });
}

/** The last few runs of the same check, the latest first. `mayHold` spares the parsing of most lines. */
function earlierRuns(
  { call, run, check }: Attempt,
  { work, attemptsOf }: Hindsight,
  mayHold: (line: string) => boolean,
): Attempt[] {
  return work.calls
    .slice(Math.max(0, call.time - 1 - CALLS_SEARCHED), call.time - 1)
    .filter(({ action }) => action.type === "shell" && mayHold(action.command))
    .slice(-RUNS_COMPARED)
    .flatMap(attemptsOf)
    .filter((other) => other.check.tool === check.tool && other.run.cwd === run.cwd && covers(other.check, check))
    .reverse();
}
