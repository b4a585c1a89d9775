import { isStandingFailure } from "../evidence/checks/standing.ts";
import { freshnessText, REASONS } from "../evidence/statements.ts";
import type { Facts } from "../schema/facts.ts";
import type { CheckFact, FileFact, GitState } from "../schema/work-facts.ts";
import { oneLine } from "../text/clip.ts";
import { count, grouped } from "../text/plural.ts";
import { fileAddress } from "./addresses.ts";
import type { Citations, Cited } from "./citations.ts";
import { pathText, textBox } from "./text-parts.ts";
import { type Children, h } from "./tree.ts";

const SHA_LENGTH = 12;
const QUESTION_LENGTH = 200;
const STEP_TONES = { done: "good", in_progress: "warn", pending: "plain", cancelled: "plain" };
const OUTCOME_TONES = { passed: "good", failed: "bad", unknown: "warn" };

/** What code found in the session, a card for each list that has entries. */
export function factCards(facts: Facts, cite: Citations): Children {
  const card = (key: string, title: string, rows: Children[], note?: string): Children => {
    const omitted = facts.omitted[key] ?? 0;
    return (
      rows.length > 0 &&
      h(
        "details.card",
        { id: key, open: "" },
        h("summary", h("h2", title), h("span.tally", grouped(rows.length + omitted))),
        h("ul.rows", rows),
        omitted > 0 && h("p.note", `${grouped(omitted)} more are not listed in the packet.`),
        note && h("p.note", note),
      )
    );
  };
  const row = (label: Children, body: Children, fact: Cited): Children => h("li", label, h("div", body), cite.of(fact));
  const quoted = (fact: Cited & { text: string }, note?: string | false): Children =>
    row(null, [h("span.typed", fact.text), detail(note)], fact);
  const { plan } = facts;
  const lastOpaque = facts.opaque?.at(-1);
  const steps = plan
    ? plan.steps.map(({ text, status }) => row(badge(status.replace("_", " "), STEP_TONES[status]), text, plan))
    : [];
  const shipped = [
    ...facts.commits.map((commit) =>
      row(
        badge("commit"),
        [commit.subject, detail(commit.sha?.slice(0, SHA_LENGTH), commit.branch, commit.pushed && "pushed")],
        commit,
      ),
    ),
    ...facts.tags.map((tag) => row(badge("tag"), [tag.name, detail(tag.pushed && "pushed")], tag)),
    ...facts.pushes.map((push) =>
      row(badge("push"), [push.remote, push.ref].join(" ").trim() || "to an unknown place", push),
    ),
    ...facts.published.map((item) => row(badge(item.kind), item.name, item)),
  ];
  return [
    card(
      "checks",
      "Checks",
      facts.checks.map((check) => row(badge(check.outcome, OUTCOME_TONES[check.outcome]), checkBody(check), check)),
    ),
    card(
      "errors",
      "Open errors",
      facts.errors.map((error) =>
        row(
          null,
          [
            h("code", error.command),
            error.lines.length > 0 && textBox(error.lines.join("\n")),
            detail(changedSince(error.files_changed_since)),
          ],
          error,
        ),
      ),
    ),
    card(
      "files",
      "Files",
      facts.files.map((file) => row(fileBadge(file), fileBody(file), file)),
      lastOpaque && `This list may be incomplete: commands such as ${lastOpaque.command} may have changed files.`,
    ),
    card(
      "open",
      "Open work",
      facts.open.map((item) =>
        quoted(item, item.kind === "request" ? "a request that was cut off" : "as the agent reported"),
      ),
    ),
    card("plan", "Plan", plan?.text && steps.length === 0 ? [quoted({ ...plan, text: plan.text })] : steps),
    card(
      "rules",
      "Possible rules",
      facts.rules.map((rule) => quoted(rule, rule.kind === "correction" && "a correction")),
    ),
    card(
      "requests",
      "Requests",
      facts.requests.map((request) =>
        quoted(request, request.answers && `in answer to: ${oneLine(request.answers.text, QUESTION_LENGTH)}`),
      ),
    ),
    card("commits", "Commits and releases", shipped),
    facts.git && gitCard(facts.git),
  ];
}

function badge(text: string, tone = "plain"): Children {
  return h(`span.badge.${tone}`, text);
}

function detail(...parts: (string | false | null | undefined)[]): Children {
  const text = parts.filter(Boolean).join(" · ");
  return text && h("small", text);
}

function changedSince(files = 0): string | false {
  return files > 0 && `${count(files, "file")} changed since`;
}

/** Failures that still speak for the code, the latest first. */
export function failingChecks(checks: CheckFact[]): CheckFact[] {
  return checks.filter((check) => isStandingFailure(check, checks) && !isStale(check)).reverse();
}

function isStale({ current, files_changed_since }: CheckFact): boolean {
  return !current && (current === false || files_changed_since > 0);
}

function checkBody(check: CheckFact): Children {
  const { command, cwd, summary, reason, inside, current, followed_by: later } = check;
  const standing = later ? `then ${later.command} passed` : freshnessText(check, (name) => name);
  return [
    h("code", command),
    !current && [" ", badge(isStale(check) ? "stale" : "may be stale", "warn")],
    detail(summary, reason && REASONS[reason], cwd && `in ${cwd}`, inside && `run by a ${inside}`, standing),
  ];
}

function fileBadge({ status, moved_to }: FileFact): Children {
  return moved_to ? badge("moved") : badge(status, status === "deleted" ? "bad" : "info");
}

function fileBody({ path, moved_to, rewound, branch }: FileFact): Children {
  return [
    h("a.path", { href: fileAddress(path) }, pathText(path)),
    detail(
      moved_to && `now ${moved_to}`,
      rewound && "changed in a turn that was rewound",
      branch && `committed on ${branch}`,
    ),
  ];
}

function gitCard({
  branch,
  head,
  upstream,
  staged,
  unstaged,
  untracked,
  conflicted = [],
  in_progress: operation,
  stashes = [],
  omitted,
}: GitState): Children {
  const rows = Object.entries({ conflicted, staged, unstaged, untracked }).flatMap(([state, paths]) =>
    paths.map((path) => h("li", badge(state, state === "conflicted" ? "bad" : "plain"), h("div", h("code", path)))),
  );
  const position = detail(
    head?.slice(0, SHA_LENGTH) ?? "no commit",
    upstream && `${upstream.ahead} ahead of ${upstream.name}, ${upstream.behind} behind`,
    rows.length === 0 && "nothing uncommitted",
    operation && `a ${operation} is in progress`,
    stashes.length > 0 && `stashed: ${stashes.map(({ subject }) => subject).join("; ")}`,
  );
  return h(
    "details.card",
    { id: "git", open: "" },
    h("summary", h("h2", "Git at export")),
    h("ul.rows", h("li", badge("branch"), h("div", branch ?? "detached", position)), rows),
    omitted ? h("p.note", `${count(omitted, "more path")} not listed in the packet.`) : null,
  );
}
