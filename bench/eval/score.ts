// Scores exact facts against labels. One scorer reads any text, so a briefing and a raw transcript are held alike.
import type { Facts } from "../../shared/schema/facts.ts";
import type { EndState } from "./labels.ts";

export interface Score {
  right: string[];
  missed: string[];
  wrong: string[];
}

/** What a source says of each labelled thing; undefined where it is silent. */
interface Witness {
  file(path: string): "present" | "gone" | undefined;
  check(command: string): string | undefined;
  testsRan(): boolean | undefined;
  commits: string[];
  hasCommit(sha: string): boolean;
  hasRule(terms: readonly string[]): boolean;
}

const GONE = /\b(?:deleted|removed|renamed|moved away|delete mode|rm|mv)\b/i;
const WRITTEN = /\b(?:changed|created|wrote|edited)\b/i;
const VERDICT = /\b(passed|0 failures|no issues)\b|\b(?:failed|[1-9]\d* failures?)\b/i;
const NEAR = 400;

export function scoreText(text: string, labels: EndState): Score {
  const items = itemsOf(text);
  const all = [...labels.present, ...labels.gone, ...labels.never_written];
  return score(labels, {
    file(path) {
      const name = path.split("/").at(-1) ?? path;
      const folder = path.split("/").at(-2) ?? "";
      const isShared = all.some((other) => other !== path && other.endsWith(`/${name}`));
      const named = new RegExp(`(?<![\\w.-])${name.replace(/\W/g, "\\$&")}(?![\\w-])`);
      // "old.ts (now new.ts)" says nothing against new.ts.
      const about = items
        .map((item) => item.replace(/\(now [^)]*\)/g, ""))
        .filter((item) => named.test(item) && (!isShared || item.includes(`${folder}/`)));
      const arrivals = text.match(/\(now [^)]*\)/g) ?? [];
      if (labels.present.includes(path) && arrivals.some((arrival) => named.test(arrival))) return "present";
      if (about.length === 0) return undefined;
      // A prompt that names the file claims nothing about it.
      const claims = about.filter(
        (item) => !/^- (?:The user asked|(?:First|Latest) request|Shortly before|User):/.test(item),
      );
      if (labels.never_written.includes(path)) return claims.some((item) => WRITTEN.test(item)) ? "present" : undefined;
      if (labels.present.includes(path))
        return about.every((item) => GONE.test(item)) && !isShared ? "gone" : "present";
      return about.some((item) => GONE.test(item)) ? "gone" : isShared ? undefined : "present";
    },
    check(command) {
      const after = text.split(command).slice(1);
      const verdict = after.map((rest) => VERDICT.exec(rest.slice(0, NEAR))).findLast(Boolean);
      return verdict ? (verdict[1] ? "passed" : "failed") : undefined;
    },
    testsRan: () =>
      /no test run\b.{0,40} was seen/i.test(text) ? false : /\d+ (?:tests?|passed|failed)\b/.test(text) || undefined,
    commits: [],
    hasCommit: (sha) => text.includes(sha),
    hasRule: (terms) => items.some((item) => holdsAll(item, terms)),
  });
}

export function scoreFacts(facts: Facts, labels: EndState): Score {
  const commits = facts.commits.map(({ sha }) => sha ?? "");
  return score(labels, {
    file(path) {
      const status = facts.files.find((file) => file.path === path)?.status;
      return status && (status === "changed" ? "present" : "gone");
    },
    check(command) {
      const outcome = facts.checks.findLast((check) => check.command.includes(command))?.outcome;
      return outcome === "unknown" ? undefined : outcome;
    },
    testsRan: () => facts.checks.some(({ kind }) => kind === "test"),
    commits: commits.filter(Boolean),
    hasCommit: (sha) => commits.some((commit) => commit.startsWith(sha)),
    hasRule: (terms) => facts.rules.some(({ text }) => holdsAll(text, terms)),
  });
}

function score(labels: EndState, witness: Witness): Score {
  const result: Score = { right: [], missed: [], wrong: [] };
  const judge = (fact: string, said: unknown, truth: unknown): void => {
    result[said === undefined ? "missed" : said === truth ? "right" : "wrong"].push(fact);
  };
  for (const path of labels.present) judge(`present ${path}`, witness.file(path), "present");
  for (const path of labels.gone) judge(`gone ${path}`, witness.file(path), "gone");
  for (const path of labels.never_written)
    if (witness.file(path) === "present") result.wrong.push(`never written ${path}`);
  for (const { command, outcome } of [...labels.checks, ...(labels.last_check ? [labels.last_check] : [])]) {
    judge(`${outcome} ${command}`, witness.check(command.replace(/ *(?:2>&1|\|).*/, "")), outcome);
  }
  if (labels.tests_ran !== undefined) judge("whether tests ran", witness.testsRan(), labels.tests_ran);
  for (const sha of labels.commits ?? []) judge(`commit ${sha}`, witness.hasCommit(sha) || undefined, true);
  const invented = witness.commits.filter((sha) => labels.commits?.every((real) => !sha.startsWith(real)));
  result.wrong.push(...invented.map((sha) => `no such commit ${sha}`));
  for (const terms of labels.rules) judge(`rule ${terms.join(" ")}`, witness.hasRule(terms) || undefined, true);
  return result;
}

/** Each line, after the heads of the list items that it is nested in. */
function itemsOf(text: string): string[] {
  const parents: string[] = [];
  return text.split("\n").map((line) => {
    const depth = (/^( *)- /.exec(line)?.[1]?.length ?? 0) / 2;
    parents.length = Math.floor(depth);
    parents.push(line);
    return parents.join(" ");
  });
}

function holdsAll(text: string, terms: readonly string[]): boolean {
  return terms.every((term) => text.toLowerCase().includes(term));
}
