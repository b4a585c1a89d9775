import { oneLine } from "../../text/clip.ts";
import { readingsIn } from "../checks/lines.ts";
import { ALL_KINDS, signsIn } from "../checks/signs.ts";

const MAX_LINES = 5;
const MAX_LINE_LENGTH = 200;
const LINES_OF_VALUES = 8;
const TAP_FIELD =
  /^(?:duration_ms|type|location|failureType|exitCode|signal|error|code|name|expected|actual|operator|stack|at):/;
/** In the order that they are chosen: what went wrong and where, then anything that sounds like trouble. */
const TELLING = [
  /\berror(?: TS\d+|\[\w+\])?:|^\w*(?:\.\w+)*(?:Error|Exception)\b[^\n]{0,40}:|^E {2,}\S|^(?:FAIL|FAILED|ERROR|--- FAIL:|not ok \d+|fatal:|panic:|CONFLICT|[✖✗×●]) +\S|panicked at|^\S+[:(]\d+[:,]\d+\)?:? +\S|^\S+_test\.go:\d+: |^\d+:\d+ +error |^\d+\) \S|^! \[|^[A-Z]{1,4}\d{3,4} \S|^--> \S+:\d|^(?:Expected|Received|Actual|left|right)\b|^test at \S+:\d|^❯ (?!.*node_modules)\S+:\d+:\d+$/,
  /\b(?:error|fail(?:ed|ure)?|cannot|can't|could not|unable to|not found|no such|denied|refused|invalid|missing|timed out|unexpected)\b/i,
];
const NOISE =
  /^(?:$|at |> |[✓✔√] |ok \d|PASS|Command exited with code|\(exit code|Exit code:? \d|Process exited|npm (?:error|ERR!) (?:Lifecycle|code|syscall|errno|path|workspace|location|command|A complete log)|npm warn|Node\.js v|warning\b|hint:|✖ failing tests|\d+ *[│|])|^\W+$/;

/** The few lines of a failure that say what went wrong, in their order. */
export function keyLines(printed: readonly string[]): string[] {
  const readingsOf = readingsIn(printed);
  const lines = printed.map((line) => readingsOf(line).find((text) => TELLING[0]?.test(text)) ?? line);
  const reported = tapFailure(lines);
  if (reported) return reported.map((line) => oneLine(line, MAX_LINE_LENGTH));
  const candidates = [...new Set(withComparedValues(lines).filter((line) => !NOISE.test(line)))];
  const isPrecise = candidates.some((line) => TELLING[0]?.test(line));
  // A runner's own word of a failure may be in any language.
  const failures = isPrecise ? [] : signsIn(candidates, ALL_KINDS).filter(({ says }) => says === "failed");
  const pattern = TELLING[isPrecise ? 0 : 1];
  // ESLint names a file once, above its findings.
  const namesFile = (at: number): boolean =>
    /^\S+\.\w+$/.test(candidates[at] ?? "") && /^\d+:\d+ +error /.test(candidates[at + 1] ?? "");
  const found = candidates.filter(
    (line, at) => pattern?.test(line) || namesFile(at) || failures.some((sign) => sign.at === at),
  );
  return (found.length > 0 ? found.slice(0, MAX_LINES) : candidates.slice(-3)).map((line) =>
    oneLine(line.replace(/ ━+$/, ""), MAX_LINE_LENGTH),
  );
}

/** The first failure of a TAP report, as `node --test` prints through a pipe: its name, its place and its values. */
function tapFailure(lines: readonly string[]): string[] | null {
  const start = lines.findIndex((line, at) => /^not ok \d/.test(line) && lines[at + 1] === "---");
  if (start === -1) return null;
  const end = lines.indexOf("...", start);
  const block = lines.slice(start + 2, end === -1 ? undefined : end).filter(Boolean);
  const field = (name: string): string | undefined => {
    const at = block.findIndex((line) => line.startsWith(`${name}:`));
    if (at === -1) return undefined;
    const next = block.findIndex((line, place) => place > at && TAP_FIELD.test(line));
    return block
      .slice(at, next === -1 ? undefined : next)
      .join(" ")
      .slice(name.length + 1)
      .replace(/^ *(?:\|-?)? */, "");
  };
  // A file that failed to load has its error in the comments above.
  const thrown = lines.slice(0, start).findLast((line) => /^# \w*Error\b/.test(line));
  const [error, expected, actual] = [field("error"), field("expected"), field("actual")];
  const place = /\(([^()]+:\d+:\d+)\)/.exec(field("stack")?.split(" node:")[0] ?? "")?.[1];
  const location = place?.startsWith("node:") ? undefined : place;
  const message = error === "'test failed'" && thrown ? thrown.slice(2) : error;
  const values = expected === undefined ? undefined : `expected: ${expected}, actual: ${actual}`;
  const where = location ?? (field("location") ?? field("at"))?.replaceAll("'", "");
  return [[lines[start], where].filter(Boolean).join(" at "), message ?? values].flatMap((line) => line ?? []);
}

/** Node's assertion puts the values below its heading, after a blank line. */
function withComparedValues(lines: readonly string[]): string[] {
  return lines.map((line, at) => {
    if (!line.endsWith("equal:")) return line;
    const below = lines.slice(at + 1, at + 1 + LINES_OF_VALUES).filter(Boolean);
    const stack = below.findIndex((text) => text.startsWith("at "));
    return [line, ...below.slice(0, stack === -1 ? undefined : stack)].join(" ");
  });
}
