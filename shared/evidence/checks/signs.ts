// Finds the lines of an output that say how a check went.
import { readCounts, readLooseCounts } from "./counts.ts";
import { TRANSLATED_SIGN } from "./dotnet-languages.ts";
import { BROKEN, DIAGNOSTIC, FORMATS, type Format, PART_FAILED, STARTER_FAILED } from "./formats.ts";
import { linesOf, readingsIn } from "./lines.ts";
import type { CheckKind } from "./programs.ts";

export { linesOf } from "./lines.ts";

export const ALL_KINDS: CheckKind[] = ["test", "lint", "types", "build"];

export interface Sign {
  /** Null for a failure that any kind of check may end in. */
  kind: CheckKind | null;
  says: "failed" | "passed" | "empty" | "clean" | "skipped";
  /**
   * `summary`: a known runner's, of a whole run. `counts`: a summary in no known format. `starter`: the word of what
   * started the runner. `detail`: one test, or one finding.
   */
  form: "summary" | "counts" | "starter" | "detail";
  /** Its row in the table of formats. */
  runner?: string;
  /** Without a wrapper's prefix. */
  line: string;
  /** Its place among the lines. */
  at: number;
}

type Meaning = Pick<Sign, "kind" | "says" | "form" | "runner">;

const MEANINGS: [Exclude<keyof Format, "by">, Sign["says"] | null, Sign["form"]][] = [
  ["failed", "failed", "summary"],
  ["empty", "empty", "summary"],
  ["counts", null, "summary"],
  ["passed", "passed", "summary"],
  ["clean", "clean", "summary"],
  ["oneFailed", "failed", "detail"],
  ["oneSkipped", "skipped", "detail"],
  ["onePassed", "passed", "detail"],
];
/** Every format holds one of these, and most other lines do not. */
const MAY_BE_A_SIGN =
  /test|pass|fail|err|ok\b|succe|skip|example|scenario|spec|\bbuil|issue|problem|check|format|prettier|offense|finished|generated|compil|exception|cancel|reject|interrupt|coverage|deselect|warn|exit|abort|bail|panic|segm|timeout|lifecycle|make|congrat|status|diff in|[%s]\]|^vet: |^1\.\.|[✓✔√]|[!！]\s*[-–—:]|fehler|错误|エラー|funs|\.(?:go|py):\d/i;
/** What npm and Yarn echo before a script, and the source that a report quotes. */
const ECHO = /^(?:> (?!Task |There were)|\$ )/;
/** unittest and Clojure give the count on one line, and the result on a later one. */
const RAN = /^Ran \d+ tests?(?= in [\d.]+s$| containing )/;
const RESULT_OF_RAN = /^(?:OK|FAILED)(?: \(|$)|^\d+ failures, /;

/** `mayBeTranslated` is for a program whose lines may hold none of the usual words. */
export function signsIn(lines: readonly string[], kinds: readonly CheckKind[], mayBeTranslated = false): Sign[] {
  const readingsOf = readingsIn(lines);
  const signs: Sign[] = [];
  let ran: string | undefined;
  for (const [at, printed] of lines.entries()) {
    if (!MAY_BE_A_SIGN.test(printed) && !(mayBeTranslated && TRANSLATED_SIGN.test(printed))) continue;
    const readings = readingsOf(printed);
    const bare = readings.at(-1) ?? printed;
    if (ECHO.test(bare)) continue;
    if (ran && RESULT_OF_RAN.test(bare)) {
      readings.unshift(`${ran}: ${bare}`);
      ran = undefined;
    } else ran = RAN.exec(bare)?.[0] ?? ran;
    for (const line of readings) {
      const meaning = knownMeaning(line, kinds) ?? (line === bare ? looseMeaning(line, kinds) : null);
      if (!meaning) continue;
      signs.push({ ...meaning, line, at });
      break;
    }
  }
  return withTapPlan(withoutSkippedPasses(signs), lines);
}

export function ranTests(output: string): boolean {
  return signsIn(linesOf(output), ["test"]).some(({ form }) => form === "summary");
}

export function showsFailure(output: string): boolean {
  return signsIn(linesOf(output), ALL_KINDS).some(({ says }) => says === "failed");
}

function knownMeaning(line: string, kinds: readonly CheckKind[]): Meaning | null {
  for (const kind of kinds) {
    for (const { pattern, says, form, runner } of rulesOf(kind)) {
      const said = pattern.test(line) ? (says ?? readCounts(line)) : null;
      if (said) return { kind, says: said, form, runner };
    }
  }
  if (STARTER_FAILED.some((pattern) => pattern.test(line))) return { kind: null, says: "failed", form: "starter" };
  const isBroken = BROKEN.test(line) || PART_FAILED.test(line) || (kinds[0] !== "test" && DIAGNOSTIC.test(line));
  return isBroken ? { kind: null, says: "failed", form: "detail" } : null;
}

function looseMeaning(line: string, kinds: readonly CheckKind[]): Meaning | null {
  const says = kinds.includes("test") ? readLooseCounts(line) : null;
  return says && { kind: "test", says, form: "counts" };
}

interface Rule {
  pattern: RegExp;
  /** Null where the line's numbers decide. */
  says: Sign["says"] | null;
  form: Sign["form"];
  runner: string;
}

const rules: Partial<Record<CheckKind, Rule[]>> = {};

function rulesOf(kind: CheckKind): Rule[] {
  rules[kind] ??= MEANINGS.flatMap(([key, says, form]) =>
    Object.entries(FORMATS[kind]).flatMap(([runner, { [key]: pattern }]) =>
      pattern ? { pattern, says, form, runner } : [],
    ),
  );
  return rules[kind];
}

/** Go and CTest report a pass when every test was skipped. */
function withoutSkippedPasses(signs: Sign[]): Sign[] {
  const onlySkips = new Set(signs.filter(({ says }) => says === "skipped").map(({ runner }) => runner));
  for (const { says, form, runner } of signs) if (says === "passed" && form === "detail") onlySkips.delete(runner);
  // A count of passes needs no such check.
  const isHollow = ({ says, runner, line }: Sign): boolean =>
    says === "passed" && onlySkips.has(runner) && !/pass +\d/.test(line);
  return signs.map((sign) => (isHollow(sign) ? { ...sign, says: "empty" } : sign));
}

/** Bare TAP has no summary: a run is whole when it has as many results as its plan. */
function withTapPlan(signs: Sign[], lines: readonly string[]): Sign[] {
  const results = signs.filter(({ line }) => /^ok \d/.test(line));
  const last = results.at(-1);
  const plan = `1..${results.length}`;
  if (!last || signs.some(({ form }) => form === "summary") || !lines.includes(plan)) return signs;
  const says = results.some((result) => result.says === "passed") ? "passed" : "empty";
  return [...signs, { ...last, says, form: "summary", line: plan }];
}
