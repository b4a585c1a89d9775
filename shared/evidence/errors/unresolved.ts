// Failures that nothing later resolved. Agents often get past one by another road, so any likely repair drops it.
import { posix } from "node:path";
import type { ErrorFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import { type Call, END_OF_CALL } from "../calls/list.ts";
import type { Work } from "../calls/replay.ts";
import { MAX_COMMAND } from "../checks/freshness.ts";
import { checksOf } from "../checks/identify.ts";
import type { JudgedCheck } from "../checks/latest.ts";
import { linesOf, ranTests } from "../checks/signs.ts";
import { isStandingFailure } from "../checks/standing.ts";
import { NEVER_STARTED, NO_TOOLCHAIN, ownOutput, wasNotFound } from "../checks/verdict.ts";
import { changesAfter } from "../files/changes.ts";
import { afterOptions } from "../shell/options.ts";
import type { Run } from "../shell/run.ts";
import { keyLines } from "./key-lines.ts";

/** Other than a check's, a failure is reported only from this many of the last calls. */
const RECENT_CALLS = 30;
/** These fail to answer "no", or only look around. */
const LOOKS_ONLY =
  /^(?:|cd|ls|ll|dir|cat|bat|head|tail|nl|wc|[ef]?grep|rg|ag|find|fd|which|where|type|command|test|\[|diff|cmp|stat|file|tree|du|awk|jq|sort|echo|printf|false|exit|sleep|ps|pgrep|pkill|kill|lsof|xargs|printenv|sed|Get-\w+|Select-String|Test-Path|git (?:diff|log|show|grep|status|rev-parse|ls-files|check-ignore|config|blame|branch|remote|describe|merge-base)|gh \w+ (?:view|list|checks)|npm (?:ls|list|view|outdated|audit))$/;
/** The command was wrong or could not start, which says nothing of the project. */
const MISFIRE =
  /No such file or directory|^usage:|unknown (?:option|flag|command)|unrecognized (?:option|argument)|No module named|syntax error|sandbox|not permitted/im;
const DECLINED = /\b(?:rejected|denied|declined|doesn't want|cancell?ed|interrupted|aborted|blocked)\b/i;
const INTERPRETER = /^(?:python[\d.]*|node|tsx|ts-node|bun|deno|ruby|perl|php|bash|sh)$/;

export function unresolvedErrors(work: Work, checks: readonly JudgedCheck[]): ErrorFact[] {
  const failed = checks.filter(({ fact }) => fact.outcome === "failed");
  const facts = checks.map(({ fact }) => fact);
  const errors = failed.flatMap(({ fact, attempt }): ErrorFact | [] => {
    if (!isStandingFailure(fact, facts)) return [];
    const lines = attempt.call.result ? keyLines(ownOutput(attempt, work.output(attempt.call) ?? "").lines) : [];
    const later = checks.filter(
      (other) => other.fact.outcome === "passed" && other.attempt.run.time > attempt.run.time,
    );
    const rerun = later.filter((other) => other.fact.kind === fact.kind).flatMap((other) => other.attempt.check.paths);
    // Work that was changed and then committed was most likely put right in some way that is no check.
    const movedOn = fact.files_changed_since > 0 && (work.history.commits.at(-1)?.time ?? 0) > attempt.run.time;
    if (movedOn || namesOnly(lines, rerun)) return [];
    const { command, evidence, files_changed_since } = fact;
    return { command, lines, check: true, evidence, files_changed_since };
  });

  const repaired = new Set<string>();
  let laterSuccess = false;
  for (const call of work.calls.slice(-RECENT_CALLS).reverse()) {
    const { action, status, evidence } = call;
    if (evidence === null) continue;
    const runs = action.type === "shell" ? work.runsOf(call) : [];
    const path = action.type === "write" ? action.path : action.type === "edit" ? action.changes[0]?.path : undefined;
    const explained = failed.some(({ attempt }) => attempt.call === call);
    const undecided = checks.some(({ fact, attempt }) => attempt.call === call && fact.reason === "hidden");
    const failure =
      status === "error" && call.result && !explained ? failureOf(call, runs, path, work, undecided) : null;
    if (failure && !failure.aims.some((aim) => repaired.has(aim)) && !(failure.passing && laterSuccess)) {
      const { command, lines } = failure;
      errors.push({
        command: oneLine(command, MAX_COMMAND),
        lines,
        evidence,
        files_changed_since: changesAfter(work.ledger, work.places, call.time + END_OF_CALL).sure.length,
      });
    }
    // Only the last try at one thing counts, however it ended.
    for (const aim of failure?.aims ?? []) repaired.add(aim);
    for (const run of runs.filter(({ sure, result }) => sure && result !== "failed")) {
      if (run.name === "sed" || !looksOnly(run) || run.writes.length > 0)
        for (const aim of aimsOf(run)) repaired.add(aim);
    }
    if (status === "ok")
      for (const changed of pathsOf(call)) repaired.add(`file ${posix.basename(changed.replaceAll("\\", "/"))}`);
    laterSuccess ||= status === "ok" && action.type !== "read" && (action.type !== "shell" || !runs.every(looksOnly));
  }
  return errors.sort((a, b) => a.evidence - b.evidence);
}

interface Failure {
  command: string;
  lines: string[];
  /** What it was trying to do. A later command with one of these aims is a new try. */
  aims: string[];
  /** It matters only if nothing worked after it. */
  passing: boolean;
}

function failureOf(
  call: Call,
  runs: readonly Run[],
  path: string | undefined,
  { output }: Work,
  undecided: boolean,
): Failure | null {
  const text = output(call) ?? "";
  const lines = keyLines(linesOf(text));
  if (path !== undefined) {
    const aims = [`file ${posix.basename(path.replaceAll("\\", "/"))}`];
    return DECLINED.test(lines[0] ?? "") && !/permission denied/i.test(text)
      ? null
      : { command: `${call.action.type} ${path}`, lines, aims, passing: false };
  }
  // A closing `exit` only passes on the failure of something before it.
  const candidates =
    runs.at(-1)?.name === "exit" ? runs.filter((run) => !looksOnly(run)) : runs.filter(({ suspect }) => suspect);
  const suspects = candidates.filter(({ sure, result }) => sure && result !== "ok");
  const run = suspects.findLast(({ result }) => result === "failed") ?? suspects[0];
  if (!run || call.action.type !== "shell" || looksOnly(run) || lines.length === 0) return null;
  const misfire =
    wasNotFound(call) ||
    MISFIRE.test(text) ||
    linesOf(text).some((line) => NEVER_STARTED.test(line) || NO_TOOLCHAIN.test(line));
  const isCheck = checksOf(run.name, run.args).length > 0;
  // A check that ran has an entry of its own, or was cleared by a later one, unless the chain hides which link failed.
  if (isCheck && !undecided && (!misfire || ranTests(text))) return null;
  const isInline =
    INTERPRETER.test(run.name) && (run.input !== null || run.args.some((arg) => /^(?:-[ecp]|--eval)$/.test(arg)));
  const command = run.result === "failed" ? run.text : call.action.command;
  return {
    command,
    lines,
    aims: aimsOf(run),
    passing: misfire || isInline || /^(?:curl|wget|mv|cp|rm|mkdir|rmdir)$/.test(run.name),
  };
}

function looksOnly({ name, args }: Run): boolean {
  return (
    [0, 1, 2].some((count) => LOOKS_ONLY.test([name, ...afterOptions(args, ["-C", "-c"]).slice(0, count)].join(" "))) ||
    args.includes("--version")
  );
}

function aimsOf({ name, args, writes, input }: Run): string[] {
  const operands = afterOptions(args, ["-C"]).filter((arg) => !arg.startsWith("-") && arg !== "run");
  const [first = ""] = operands;
  const files = [name, ...operands, ...writes].filter((word) => word.length < 300 && /\.\w{1,5}$/.test(word));
  const aims = files.map(
    (file) => `${name === "sed" || writes.includes(file) ? "file" : "ran"} ${posix.basename(file)}`,
  );
  for (const [file] of input?.slice(0, 2_000).matchAll(/(?<![\w-])[\w-]{1,80}\.\w{1,5}(?=["'])/g) ?? [])
    aims.push(`file ${file}`);
  if (operands.slice(0, 2).some((word) => /^(?:install|i|ci|add|sync)$/.test(word)) && name !== "git")
    aims.push("install");
  // A conflict ends with a commit, a `--continue` or an `--abort`.
  if (name === "git" && /^(?:merge|rebase|pull|cherry-pick|stash|commit|reset)$/.test(first)) aims.push("git history");
  if (name === "git" && /^(?:checkout|switch)$/.test(first)) aims.push("git switch");
  return [
    ...aims,
    /^[a-z][\w:-]*$/.test(first) || INTERPRETER.test(name) ? `${name.replace(/[\d.]+$/, "")} ${first}` : name,
  ];
}

function pathsOf({ action }: Call): string[] {
  return action.type === "write" ? [action.path] : action.type === "edit" ? action.changes.map(({ path }) => path) : [];
}

/** Whether each failing test file that the lines name has since been run alone, and passed. */
function namesOnly(lines: readonly string[], rerun: readonly string[]): boolean {
  const failing = lines.filter((line) => /^(?:FAIL|FAILED|ERROR) /.test(line));
  return (
    failing.length > 0 &&
    lines.length < 5 &&
    failing.every((line) => rerun.some((path) => line.includes(posix.basename(path))))
  );
}
