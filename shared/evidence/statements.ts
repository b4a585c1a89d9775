// Observed facts as finished Markdown sentences. Every view of a packet takes its wording from here, so that none can
// claim more than the facts do. Each list has the most important sentence first.
import { posix } from "node:path";
import type { CheckFact, ErrorFact, GitState, WorkFacts } from "../schema/work-facts.ts";
import { oneLine } from "../text/clip.ts";
import { literal } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import { isStandingFailure, ranOnOtherCode, withoutShortening } from "./checks/standing.ts";

const COMMAND_LENGTH = 110;
/** Of a command that is named only as the cause of a doubt. */
const CAUSE_LENGTH = 32;
const NAME_LENGTH = 100;
const ERROR_LINE_LENGTH = 160;
const SHORT_SHA_LENGTH = 7;
const NAMES_SHOWN = 5;
const RELEASES_SHOWN = 3;

const KINDS = { test: "tests", lint: "lint", types: "type check", build: "build" };
export const REASONS: Record<NonNullable<CheckFact["reason"]>, string> = {
  hidden: "its exit code was hidden, and what was kept of its output does not prove a pass",
  interrupted: "it was interrupted",
  background: "it ran in the background",
  "no-tests": "it ran no tests",
  "no-count": "it seems to have ended well, but no test count was recognised for it",
  partial: "only part of its output was kept: that part passed, but the rest may show a failure",
  mixed: "it exited 0, but its output shows a failure",
};

export interface Statement {
  text: string;
  /** Without a vital one the reader goes wrong. The others only add detail. */
  vital: boolean;
  /** Its command ran in another folder, from which a shortened path would lead elsewhere. */
  elsewhere?: boolean;
}

/** ` [#412]`, or ` [k3f9a2#412]` for an inherited fact. Nothing where no message shows it. */
export function cite({ evidence, packet = "" }: { evidence?: number | null; packet?: string }): string {
  return evidence ? ` [${packet.replace(/\W/g, "").slice(0, 32)}#${evidence}]` : "";
}

/** The latest run of each kind, and each failure that still stands, are vital. */
export function checkStatements({ checks }: WorkFacts): Statement[] {
  const isLatest = (check: CheckFact): boolean => {
    const ofKind = checks.filter(({ kind }) => kind === check.kind);
    const here = ofKind.filter((other) => !ranOnOtherCode(other));
    return check === (here.at(-1) ?? ofKind.at(-1)) || check === here.findLast(({ outcome }) => outcome !== "unknown");
  };
  const failedElsewhere = (check: CheckFact): boolean =>
    check.outcome === "failed" && check === checks.findLast((other) => other.kind === "test" && ranOnOtherCode(other));
  const testsFirst = checks.toReversed().sort((a, b) => Number(b.kind === "test") - Number(a.kind === "test"));
  const statements: Statement[] = testsFirst.map((check) => ({
    text: checkSentence(check, checks),
    vital: isLatest(check) || failedElsewhere(check) || isStandingFailure(check, checks),
    elsewhere: check.cwd !== undefined,
  }));
  if (!checks.some(({ kind, packet }) => kind === "test" && !packet)) {
    const kinds = checks.length === 0 ? "test run, lint, type check or build" : "test run";
    statements.push({ text: `No ${kinds} was recognised in this session.`, vital: true });
  }
  return vitalFirst(statements);
}

/** Whether a check still speaks for the code, as plain words. `name` sets a file, branch or command apart. */
export function freshnessText(check: CheckFact, name: (text: string) => string): string {
  const { current, since, files_changed_since: changed } = check;
  if (current) return "it ran on the code as it stands";
  const names = since?.names.map(name) ?? [];
  if (since?.cause === "stash") return "it ran while changes were stashed, so not on this code";
  if (since?.cause === "branch") return `it ran on ${names[0] ? `branch ${names[0]}` : "another branch"}, since left`;
  if (changed > 0) {
    const which = changed === names.length ? since?.names.map((path) => name(posix.basename(path))) : [];
    return `at least ${count(changed, "file")} changed since${which?.length ? ` (${which.join(", ")})` : ""}`;
  }
  if (current === false) return "the code changed since";
  if (since?.cause === "opaque")
    return `${name(oneLine(since.names[0] ?? "", CAUSE_LENGTH))} came after it, and may have changed files`;
  if (since?.cause === "touched") return `${names.join(", ") || "files"} may have changed since`;
  return "whether the code changed since is not known";
}

/** The latest first, each with up to `lines` lines of its output. */
export function errorStatements({ errors }: WorkFacts, lines: number): Statement[] {
  return errors.toReversed().map((error, position) => ({
    text: errorSentence(error, lines),
    vital: position === 0 || (error.check === true && !error.files_changed_since),
  }));
}

/** What the reader must know to read the list of files rightly. */
export function fileCaveats({ files, opaque = [], unconfirmed_edits, git }: WorkFacts): Statement[] {
  const texts: string[] = [];
  if (unconfirmed_edits)
    texts.push("The session does not record whether its edits succeeded, so some may have failed.");
  const last = opaque.at(-1);
  if (last) {
    const example = `${literal(withoutShortening(last.command), CAUSE_LENGTH)}${cite(last)}`;
    texts.push(
      files.length === 0
        ? `No change to a file was recognised, but calls such as ${example} may have made some.`
        : `The list may be incomplete${git ? "" : " or out of date"}, after calls such as ${example}.`,
    );
  }
  const unexplained = files.filter(({ evidence, rewound }) => evidence === null && !rewound);
  if (unexplained.length > 0) {
    const names = unexplained.map(({ path, status }) => nameText(path) + (status === "deleted" ? " (deleted)" : ""));
    texts.push(`The workspace shows changes that no followed call explains: ${firstFew(names)}.`);
  }
  for (const branch of new Set(files.flatMap((file) => file.branch ?? []))) {
    const held = count(
      files.filter((file) => file.branch === branch).length,
      "listed change was",
      "listed changes were",
    );
    texts.push(`${held} committed on branch ${nameText(branch)}, which the session left and may have merged.`);
  }
  return texts.map((text) => ({ text, vital: true }));
}

/** Where the work stands in git: by the workspace where it is at hand, and by git's own lines in the log. */
export function gitStatements(facts: WorkFacts): Statement[] {
  const vital = [
    ...unfinishedOperation(facts),
    ...stashSentences(facts),
    ...(facts.git ? [`The workspace at export: ${workspaceText(facts.git)}.`] : loggedState(facts)),
    [...commitSentences(facts), ...pushSentences(facts)].join(" "),
  ];
  const tags = facts.tags.slice(-RELEASES_SHOWN);
  const released = [
    ...tags.map((tag) => `Tag ${nameText(tag.name)}${tag.pushed ? ", pushed" : ""}${cite(tag)}.`),
    ...facts.published
      .slice(-RELEASES_SHOWN)
      .map((item) => `Published ${item.kind} ${nameText(item.name)}${cite(item)}.`),
  ];
  return [...vital, released.join(" ")].filter(Boolean).map((text) => ({ text, vital: true }));
}

/** A command as a code span, without the pipe that only shortened or searched its output. */
export function commandText(command: string): string {
  return literal(withoutShortening(command), COMMAND_LENGTH);
}

function checkSentence(check: CheckFact, checks: readonly CheckFact[]): string {
  const { command, cwd, kind, summary, inside, packet, since, followed_by: later } = check;
  const about = [KINDS[kind], inside && `run by a ${inside}`, packet && "in an earlier session"].filter(Boolean);
  const subject = `${commandText(command)}${cwd ? ` in ${nameText(cwd)}` : ""} (${about.join(", ")})`;
  const result = `${outcomeText(check)}${summary ? `, ${nameText(summary)}` : ""}${cite(check)}`;
  if (later) return `${subject}: ${result}; then ${commandText(later.command)} passed${cite(later)}.`;
  if (check.outcome === "failed" && !check.current && !ranOnOtherCode(check) && !isStandingFailure(check, checks))
    return `${subject}: ${result}; later work and runs may have put that right.`;
  if (check.outcome === "unknown" && !ranOnOtherCode(check)) return `${subject}: ${result}.`;
  return `${subject}: ${result}; ${freshnessText(check, nameText)}${since ? cite(since) : ""}.`;
}

function outcomeText({ outcome, reason }: CheckFact): string {
  if (outcome === "unknown") return `result unknown${reason ? `, as ${REASONS[reason]}` : ""}`;
  return outcome === "failed" ? "FAILED" : "passed";
}

function errorSentence(error: ErrorFact, lines: number): string {
  const output = error.lines
    .filter((line, at, all) => !all.slice(0, at).some((earlier) => earlier.endsWith(line)))
    .slice(0, lines)
    .map((line) => literal(line, ERROR_LINE_LENGTH));
  const changed = error.files_changed_since ? " (files changed since)" : "";
  return `${commandText(error.command)} failed${cite(error)}${changed}${output.length > 0 ? `: ${output.join(" ")}` : "."}`;
}

function unfinishedOperation({ git, in_progress: logged, session_folder: folder }: WorkFacts): string[] {
  const fromSession = (path: string): string => nameText(posix.relative(`/${folder ?? "."}`, `/${path}`));
  const conflicts = git?.conflicted ? `, with conflicts in ${firstFew(git.conflicted.map(fromSession))}` : "";
  if (git?.in_progress) return [`A ${operationName(git.in_progress)} is in progress${conflicts}.`];
  if (!logged) return [];
  return [`A ${operationName(logged.operation)} is in progress, as far as the log shows${cite(logged)}.`];
}

function operationName(operation: string): string {
  return operation === "am" ? "`git am`" : operation;
}

function stashSentences({ git, stashes = [] }: WorkFacts): string[] {
  const recent = git?.stashes?.filter((stash) => stash.recent) ?? [];
  if (recent.length > 0) {
    const names = recent.map(({ ref, subject }) => nameText(`${ref}: ${subject}`));
    return [`Changes are set aside in a stash made since the session began: ${firstFew(names)}.`];
  }
  return stashes.slice(-RELEASES_SHOWN).map((stash) => {
    const what = stash.files.length > 0 ? `Changes to ${firstFew(stash.files.map(nameText))}` : "Changes";
    return `${what} were stashed${cite(stash)}, and no pop of that stash was recognised.`;
  });
}

function workspaceText(git: GitState): string {
  const { branch, head, upstream, staged, unstaged, untracked, conflicted = [], omitted } = git;
  const place = branch ? `branch ${nameText(branch)}` : git.in_progress ? "HEAD" : "detached HEAD";
  const commit = head ? ` at ${literal(head.slice(0, SHORT_SHA_LENGTH))}` : "";
  const ahead = upstream?.ahead ? `, ${count(upstream.ahead, "commit")} ahead of ${nameText(upstream.name)}` : "";
  const lists = Object.entries({ conflicted, staged, unstaged, untracked }).filter(([, paths]) => paths.length > 0);
  const dirty = lists.map(([state, paths]) => `${paths.length}${omitted ? " or more" : ""} ${state}`).join(", ");
  return `${place}${commit}${ahead}; ${dirty ? `not committed: ${dirty} (\`facts.git\`)` : "nothing uncommitted"}`;
}

function loggedState({ branch, last_status: status }: WorkFacts): string[] {
  const sentences = branch ? [`Last seen on branch ${nameText(branch.name)}${cite(branch)}.`] : [];
  if (status?.paths.length === 0) sentences.push(`The last \`git status\` was clean${cite(status)}.`);
  else if (status)
    sentences.push(`Uncommitted at the last \`git status\`${cite(status)}: ${firstFew(status.paths.map(nameText))}.`);
  return [sentences.join(" ")];
}

function commitSentences({ commits, files, omitted }: WorkFacts): string[] {
  const last = commits.at(-1);
  if (!last) return files.some(({ evidence, packet }) => evidence && !packet) ? ["No commit was recognised."] : [];
  const total = commits.length + (omitted.commits ?? 0);
  const which = [
    last.sha && literal(last.sha),
    last.branch && `on ${nameText(last.branch)}`,
    last.cwd && `in ${nameText(last.cwd)}`,
  ].filter(Boolean);
  const named = which.length > 0 ? `, ${total > 1 ? "the last of them " : ""}${which.join(" ")}` : "";
  const changed = last.files_changed_since
    ? `; at least ${count(last.files_changed_since, "file")} changed after it`
    : "";
  return [`${count(total, "commit")} seen${named}${cite(last)}${changed}.`];
}

function pushSentences({ commits, pushes }: WorkFacts): string[] {
  const push = pushes.at(-1);
  const isPushed = commits.length === 0 || commits.at(-1)?.pushed;
  if (!push && commits.length === 0) return [];
  if (!push) return [isPushed ? "A remote has the last one." : "No push was recognised."];
  const target = [push.remote, push.ref].filter(Boolean).join(" ");
  const details = [
    push.sha && literal(push.sha),
    target && `to ${nameText(target)}`,
    push.cwd && `from ${nameText(push.cwd)}`,
  ];
  const sentence = ["Pushed", ...details].filter(Boolean).join(" ") + cite(push);
  return [`${sentence}${isPushed ? "" : "; no push of the last commit was recognised"}.`];
}

function nameText(name: string): string {
  return literal(name, NAME_LENGTH);
}

function firstFew(names: readonly string[]): string {
  const rest = names.length - NAMES_SHOWN;
  return names.slice(0, NAMES_SHOWN).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

function vitalFirst(statements: readonly Statement[]): Statement[] {
  return statements.toSorted((a, b) => Number(b.vital) - Number(a.vital));
}
