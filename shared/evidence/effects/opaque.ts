// Three kinds of command: known only to read, known in its effects, and opaque. Whatever is not shown to be one of the
// first two is the third. Calls are judged only when asked for, as the last few opaque ones settle most questions.
import type { Call } from "../calls/list.ts";
import type { Work } from "../calls/replay.ts";
import { type Check, checksOf } from "../checks/identify.ts";
import { editedInPlace } from "../files/commands.ts";
import { isDisposable, isInToolFolder } from "../files/noise.ts";
import { gitRun } from "../git/invocation.ts";
import type { Doubt } from "../git/moves.ts";
import { optionsOf } from "../shell/options.ts";
import { isLiteral, plain, type Run } from "../shell/run.ts";
import { COMMIT_LINE } from "../shell/witness.ts";
import { isOwnScript, onlyReads } from "./readers.ts";

export const MAX_OPAQUE = 5;

/** Their effects on files are nil, or are followed in `git/`. */
const KNOWN_GIT =
  /^(?:add|blame|branch|cat-file|check-ignore|checkout|cherry|clean|config|count-objects|describe|diff|diff-tree|fetch|for-each-ref|fsck|gc|grep|help|init|log|ls-files|ls-remote|ls-tree|merge-base|merge-tree|name-rev|range-diff|reflog|remote|restore|rev-list|rev-parse|shortlog|show|show-ref|stash|status|switch|symbolic-ref|tag|version|)$/;
const MOVES_TREE = /^(?:checkout|clean|restore|stash|switch|reset)$/;
const FIXING_OPTION =
  /^(?:--(?:fix|write|apply|unsafe|bless|auto-?correct|update-?[sS]napshots?|snapshot-update|update)(?:$|[=-])|-[uaA]$)/;
const FIXING_NAME = /fix|format|fmt|pre-commit/;
const FIXED_SOMETHING =
  /\b[Ff]ixed [1-9]|\([1-9]\d* fixed|^reformatted |files were modified|snapshots? (?:written|updated)/m;
/** The text of a script, as npm, pnpm, Yarn and Bun print it before they run it. */
const SCRIPT_TEXT = /^> \S.*\n> (.+)$|^\$ (.+)$/gm;
const HOOK_SIGN =
  /husky|lint-staged|lefthook|pre-(?:commit|push)\b(?! ")|^> \S+@|\.{5,}.*(?:Passed|Failed)$|\[(?:STARTED|COMPLETED)\]/m;
/** The commonest lines need no parsing: one program that only reads, with words that the shell leaves as they are. */
const PLAINLY_READS = /^(?:cat|grep|head|ls|nl|rg|tail|wc) [\w ./-]{1,500}$/;
const POWERSHELL_WRITER = /-(?:Item|Content|File)\b/i;

export interface Opacity {
  /** The opaque runs of one call, in order. */
  of(call: Call): Doubt[];
  /** One for each of the last few calls that have any, oldest first. */
  latest: Doubt[];
}

export function opacityOf(work: Work): Opacity {
  const followedAt = new Set(work.ledger.journal.filter(({ kind }) => kind === "change").map(({ time }) => time));
  const judged = new Map<Call, Doubt[]>();
  const of = (call: Call): Doubt[] => {
    const doubts = judged.get(call) ?? doubtsOf(call, work, followedAt);
    judged.set(call, doubts);
    return doubts;
  };
  const latest: Doubt[] = [];
  for (const call of work.calls.toSorted((a, b) => b.endTime - a.endTime)) {
    const last = doubtsOf(call, work, followedAt).at(-1);
    if (last) latest.unshift(call.endTime > call.time ? { ...last, time: call.endTime, timeInLine: last.time } : last);
    if (latest.length === MAX_OPAQUE) break;
  }
  return { of, latest };
}

function doubtsOf(call: Call, work: Work, followedAt: ReadonlySet<number>): Doubt[] {
  const { action, status, evidence, time } = call;
  const whole = (command: string): Doubt[] => [{ command, evidence, time }];
  switch (action.type) {
    case "shell":
      if (PLAINLY_READS.test(action.command)) return [];
      return work
        .runsOf(call)
        .filter((run) => !isKnown(run, { call, work, followedAt }))
        .map((run) => ({ command: run.text, evidence, time: run.time }));
    case "edit":
    case "write": {
      const namesFiles = action.type === "write" || action.changes.length > 0;
      return status === "error" || (status === "ok" && namesFiles) ? [] : whole(call.name);
    }
    case "subagent":
      return call.message.tool?.delegated?.length && status !== "running" ? [] : whole(call.name);
    case "other":
      return whole(call.name);
    default:
      return [];
  }
}

interface Setting {
  call: Call;
  work: Work;
  /** The times of the runs whose changes the ledger holds. */
  followedAt: ReadonlySet<number>;
}

function isKnown(run: Run, setting: Setting): boolean {
  if (run.writes.length > 0 && !wroteKnownFiles(run, run.writes, setting)) return false;
  if (onlyReads(run)) return true;
  if (run.name === "git") return isKnownGit(run, setting);
  const checks = checksOf(run.name, run.args);
  if (checks.length > 0) return checks.every((check) => onlyChecks(run, check, setting));
  const targets = isOwnScript(run) ? null : targetsOf(run);
  const { action } = setting.call;
  // PowerShell goes on after an error and still exits 0, so its success proves nothing.
  const isPowerShell = (action.type === "shell" && action.shell !== undefined) || POWERSHELL_WRITER.test(run.text);
  return targets !== null && !isPowerShell && run.result === "ok" && wroteKnownFiles(run, targets, setting);
}

/** The words that name what a followed program changes. Null for any other program. */
function targetsOf(run: Run): string[] | null {
  const { operands } = optionsOf(run.args);
  if (/^(?:rm|unlink|trash|mv|tee|touch|truncate)$/.test(run.name)) return operands;
  if (/^(?:g?sed|perl)$/.test(run.name)) return editedInPlace(run);
  if (run.name === "cp") return operands.every(isLiteral) ? operands.slice(-1) : operands;
  return run.name === "apply_patch" ? ["."] : null;
}

function wroteKnownFiles(run: Run, words: readonly string[], { work: { places }, followedAt }: Setting): boolean {
  const isAside = (word: string): boolean => {
    if (run.cwd === null && !word.startsWith("/")) return false;
    const path = places.resolve(run.cwd ?? "/", plain(word));
    const isLitter = run.name === "rm" && isDisposable(places.show(path));
    return !plain(word).startsWith("$") && (isLitter || places.isScratch(path) || isInToolFolder(places.show(path)));
  };
  const inProject = words.filter((word) => !isAside(word));
  return words.length > 0 && (inProject.length === 0 || (inProject.every(isLiteral) && followedAt.has(run.time)));
}

function isKnownGit(outer: Run, setting: Setting): boolean {
  const run = gitRun(outer, setting.work.places);
  const { subcommand } = run;
  const { operands, has, value, dashes } = optionsOf(run.args, ["-s", "--source", "-b", "-B", "-m"]);
  const isHead = (revision: string | undefined): boolean => revision === undefined || revision === "HEAD";
  if (run.cwd === null && MOVES_TREE.test(subcommand)) return false;
  switch (subcommand) {
    case "commit":
    case "push":
      return has("--no-verify") || !mayHaveRunHook(run, subcommand, setting);
    case "reset":
      return !has("--hard", "--keep", "--merge");
    case "restore":
      return isHead(value("-s", "--source"));
    case "checkout":
      return (dashes === -1 ? operands.length < 2 : dashes === 0) || isHead(operands[0]);
    case "rm":
    case "mv":
    case "apply":
      return (
        has("--cached", "--check", "--stat") || wroteKnownFiles(run, operands.length > 0 ? operands : ["."], setting)
      );
    case "stash":
      return operands[0] !== "branch" && !setting.work.history.moves.doubts.some(({ time }) => time === run.time);
    case "worktree":
      return operands[0] === "list";
    default:
      return KNOWN_GIT.test(subcommand);
  }
}

/** A hook may format what is committed. It shows only in what it prints, so cut output proves nothing. */
function mayHaveRunHook(run: Run, subcommand: string, { call, work }: Setting): boolean {
  const output = work.output(call);
  if (output === null || run.streams.filters.length > 0 || run.streams.hidesOutput) return subcommand === "commit";
  const report = output.search(COMMIT_LINE);
  const before = subcommand === "commit" && report !== -1 ? output.slice(0, report) : output;
  const isFirstToPrint = work
    .runsOf(call)
    .every((other) => other.time >= run.time || /^(?:cd|git(?: -C \S+)? add) /.test(other.text));
  if (subcommand === "commit" && report !== -1 && isFirstToPrint)
    return /^(?!warning: |hint: |The file will)./m.test(before);
  return HOOK_SIGN.test(before) && !work.runsOf(call).some((other) => checksOf(other.name, other.args).length > 0);
}

/**
 * A checker changes no source unless it is asked to fix it. A script may hold anything, so its printed text is judged
 * too. Where that is not printed, we trust only a script for tests or types.
 */
function onlyChecks(run: Run, check: Check, setting: Setting, isNested = false): boolean {
  if (run.args.some((arg) => FIXING_OPTION.test(arg))) return false;
  if (FIXING_NAME.test(check.script ?? run.name) && !/check/.test(check.script ?? "")) return false;
  if (isNested) return true;
  const output = setting.work.output(setting.call) ?? "";
  if (FIXED_SOMETHING.test(output)) return false;
  if (check.script === null || check.family === "jvm") return true;
  const texts =
    check.family === "js" ? [...output.matchAll(SCRIPT_TEXT)].map(([, npm, other = ""]) => npm ?? other) : [];
  const isShownWhole = texts.length > 0 && !run.streams.hidesOutput && run.streams.filters.length === 0;
  if (!isShownWhole && check.kind !== "test" && check.kind !== "types") return false;
  return [...new Set(texts)].every((command) => {
    const script: Call = { ...setting.call, action: { type: "shell", command }, status: "unrecorded" };
    return setting.work.runsOf(script).every((inner) => {
      const checks = checksOf(inner.name, inner.args);
      return checks.length > 0 ? checks.every((own) => onlyChecks(inner, own, setting, true)) : onlyReads(inner);
    });
  });
}
