// The facts that come from tools: first as the log shows them, then as the workspace corrects them.
import { posix } from "node:path";
import type { Redactor } from "../redact/redact.ts";
import type { Timeline } from "../schema/timeline.ts";
import type { WorkFacts } from "../schema/work-facts.ts";
import { oneLine } from "../text/clip.ts";
import { isUnconfirmedEdit } from "./calls/list.ts";
import { placesOf } from "./calls/places.ts";
import { replay, type Work } from "./calls/replay.ts";
import { doubtsAfter, MAX_COMMAND } from "./checks/freshness.ts";
import { latestChecks } from "./checks/latest.ts";
import { type Opacity, opacityOf } from "./effects/opaque.ts";
import { unresolvedErrors } from "./errors/unresolved.ts";
import { changesAfter } from "./files/changes.ts";
import { listFiles, MAX_FILES } from "./files/list.ts";
import { pathOf } from "./files/tree.ts";
import type { History } from "./git/history.ts";
import { askWorkspace } from "./workspace/ask.ts";
import { ownWorkspace, scriptIn } from "./workspace/own.ts";
import { withoutSecrets } from "./workspace/without-secrets.ts";

const CAPS = { files: MAX_FILES, errors: 10, commits: 50, pushes: 10, tags: 10, published: 10 };
const MAX_STASHES = 5;
/** Of a stash or a status. */
const MAX_PATHS = 200;

export interface WorkOptions {
  workspace: string;
  /** For what is read from the workspace. */
  redact: Redactor;
  warn(message: string): void;
}

export async function deriveWorkFacts(
  timeline: Timeline,
  { workspace, redact, warn }: WorkOptions,
): Promise<WorkFacts> {
  const { cwd, branch } = timeline.session;
  const own = ownWorkspace(workspace, cwd);
  const startedAt = Date.parse(timeline.messages.find(({ timestamp }) => timestamp)?.timestamp ?? "") || 0;
  // Git works while the calls are replayed.
  const correct = own && askWorkspace(own, startedAt, warn);
  const work = await replay(
    timeline,
    placesOf(cwd, own ? posix.relative(`/${own.sessionFolder}`, "/") : ".", timeline.session.scratchFolders),
  );
  const { history, ledger, places } = work;
  const opacity = opacityOf(work);
  const listed = listFiles(ledger, places);
  const latest = latestChecks(work, opacity, (folder, name) =>
    own && places.inProject(folder) ? scriptIn(own, places.show(folder), name) : undefined,
  );
  const commits = history.commits.filter(({ isThrowaway, fact }) => !isThrowaway || fact.pushed);
  const logged: WorkFacts = {
    session_folder: own?.sessionFolder ?? null,
    files: listed.files,
    opaque: opacity.latest.map(({ command, evidence }) => ({ command: oneLine(command, MAX_COMMAND), evidence })),
    ...(work.calls.some(isUnconfirmedEdit) && { unconfirmed_edits: true }),
    checks: latest.checks.map(({ fact }) => fact),
    errors: unresolvedErrors(work, latest.checks),
    commits: commits.slice(-CAPS.commits).map(({ fact, time, writtenAt }) => ({
      ...fact,
      ...(!fact.cwd &&
        work.whereabouts(time).on !== "other" && {
          // A rebase takes in what was changed to resolve its conflicts.
          files_changed_since: changesAfter(ledger, places, writtenAt).sure.length,
        }),
    })),
    pushes: history.pushes,
    tags: [...history.tags.values()],
    published: history.published,
    branch: branchOf(history, branch),
    ...loggedGitState(work, opacity),
    git: null,
    omitted: { files: listed.omitted, checks: latest.omitted, commits: Math.max(0, commits.length - CAPS.commits) },
  };
  const facts = capped(correct ? await correct(logged, { work, opacity, checks: latest.checks }) : logged);
  return own ? withoutSecrets(facts, redact) : facts;
}

function branchOf({ branch }: History, recorded: string | null): WorkFacts["branch"] {
  if (branch) return branch.name === null ? null : { name: branch.name, evidence: branch.evidence };
  return recorded && recorded !== "HEAD" ? { name: recorded, evidence: null } : null;
}

function loggedGitState(work: Work, opacity: Opacity): Pick<WorkFacts, "stashes" | "in_progress" | "last_status"> {
  const { history, ledger, places } = work;
  const { moves, status, inProgress } = history;
  const held = moves.stashStack.filter(({ saved, returnedAt }) => saved && returnedAt === null).slice(-MAX_STASHES);
  const stashes = held.flatMap(({ changes, holdsAll, evidence }) => {
    const files = [...(holdsAll ? changes.keys() : [])].slice(0, MAX_PATHS).map((node) => places.show(pathOf(node)));
    return evidence === null ? [] : { files, evidence };
  });
  const lastMove = Math.max(...[ledger.journal, moves.positions, moves.stashes].map((list) => list.at(-1)?.time ?? 0));
  const statusHolds = status && lastMove <= status.time && doubtsAfter(status.time, work, opacity).length === 0;
  return {
    ...(stashes.length > 0 && { stashes }),
    ...(inProgress && { in_progress: inProgress }),
    ...(statusHolds &&
      status.paths.length <= MAX_PATHS && { last_status: { paths: status.paths, evidence: status.evidence } }),
  };
}

function capped(facts: WorkFacts): WorkFacts {
  const omitted = { ...facts.omitted };
  const cut = <Entry>(list: keyof typeof CAPS, entries: readonly Entry[]): Entry[] => {
    omitted[list] = (omitted[list] ?? 0) + Math.max(0, entries.length - CAPS[list]);
    // Files come with the most important first, and the rest oldest first.
    return list === "files" ? entries.slice(0, CAPS[list]) : entries.slice(-CAPS[list]);
  };
  const lists = {
    files: cut("files", facts.files).sort((a, b) => (a.path < b.path ? -1 : 1)),
    errors: cut("errors", facts.errors),
    commits: cut("commits", facts.commits),
    pushes: cut("pushes", facts.pushes),
    tags: cut("tags", facts.tags),
    published: cut("published", facts.published),
  };
  return { ...facts, ...lists, omitted: Object.fromEntries(Object.entries(omitted).filter(([, left]) => left > 0)) };
}
