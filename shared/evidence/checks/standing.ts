// Which of the listed checks still matter.
import { posix } from "node:path";
import type { CheckFact, WorkFacts } from "../../schema/work-facts.ts";

/** What to run again before relying on it: failures that stand, then the latest run of a kind that is not current. */
export function checksToRerun({ checks, files }: WorkFacts): CheckFact[] {
  const gone = new Set(files.filter((file) => file.status === "deleted" && !file.moved_to).map(({ path }) => path));
  // A test that was written for one run, and then removed.
  const mayHaveLostItsTests = ({ kind, since, files_changed_since: changed }: CheckFact): boolean =>
    kind === "test" &&
    changed > 0 &&
    since?.names.filter((path) => gone.has(path) && /test|spec/i.test(posix.basename(path))).length === changed;
  const failing = checks.filter((check) => isStandingFailure(check, checks)).reverse();
  const onThisCode = checks.filter((check) => !ranOnOtherCode(check));
  const unproven = onThisCode.filter(
    (check) =>
      check === onThisCode.findLast(({ kind }) => kind === check.kind) &&
      !failing.some(({ kind }) => kind === check.kind) &&
      check.outcome !== "failed" &&
      !check.current &&
      !mayHaveLostItsTests(check),
  );
  // A check that is known only by the git command whose hook ran it cannot be run by itself.
  return [...failing, ...unproven.reverse()].filter(({ command, inside }) => !(inside && command.startsWith("git ")));
}

/**
 * Whether a failure is still news. It is not once the code may have changed and it was tried again, where for a test only the
 * same command counts. Nor does `TZ=UTC npm test` add anything to a failure of the plain command.
 */
export function isStandingFailure(check: CheckFact, checks: readonly CheckFact[]): boolean {
  if (check.outcome !== "failed" || check.followed_by || ranOnOtherCode(check)) return false;
  const typed = withoutShortening(check.command);
  const later = checks
    .slice(checks.indexOf(check) + 1)
    .filter((other) => other.kind === check.kind && other.outcome !== "failed");
  const wasTriedAgain = later.some(({ command }) => check.kind !== "test" || withoutShortening(command) === typed);
  if (!check.current && wasTriedAgain) return false;
  return !checks.some(
    (plain) =>
      plain.outcome === "failed" && !plain.followed_by && typed.endsWith(` ${withoutShortening(plain.command)}`),
  );
}

export function ranOnOtherCode({ since }: Pick<CheckFact, "since">): boolean {
  return since?.cause === "stash" || since?.cause === "branch";
}

export function withoutShortening(command: string): string {
  return command.replace(/(?: 2>&1)?(?: \| (?:tail|head|grep) [^;&]*)?$/, "");
}
