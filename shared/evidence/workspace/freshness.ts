// Whether a check ran on the code as it stands, going by the disk: it did if nothing was written or removed after it.
import { join, posix } from "node:path";
import { git } from "../../base/git.ts";
import { portablePath } from "../../base/workspace.ts";
import type { Work } from "../calls/replay.ts";
import { changed, doubtsAfter, type Freshness, MAX_NAMES, unknown } from "../checks/freshness.ts";
import type { JudgedCheck } from "../checks/latest.ts";
import { ranOnOtherCode } from "../checks/standing.ts";
import type { Attempt } from "../checks/verdict.ts";
import type { Opacity } from "../effects/opaque.ts";
import { isRegenerated } from "../files/noise.ts";
import type { PathNode } from "../files/tree.ts";
import { GIT_DEADLINE_MS } from "./git-state.ts";
import type { OwnWorkspace } from "./own.ts";
import { type ReflogEntry, SECOND_MS, splitReflog } from "./reflog.ts";
import { isWithin, overlapping, type Span, spanOf, widestSpan } from "./spans.ts";
import { CLOCK_TICK_MS, hasEntryOfTime, type Survey, statOf, survey } from "./survey.ts";

/** A session's clock may be this far ahead of ours before we stop comparing times. */
const MAX_CLOCK_LEAD_MS = 60_000;
const MAX_HEADS = 5;

export interface Scene {
  own: OwnWorkspace;
  work: Work;
  opacity: Opacity;
  reflog: readonly ReflogEntry[];
  /** The session's files that are gone from the disk, though no call removed them. */
  vanished: readonly string[];
}

interface Disk extends Scene {
  survey: Survey;
  /** A surveyed path as facts name it, from the session's folder. */
  named(path: string): string;
  nodeOf(path: string): PathNode | undefined;
  /** The files of this commit that git no longer has. */
  droppedSince(commit: string): Promise<string[]>;
}

/** One answer for each check, in order. */
export async function freshnessByDisk(checks: readonly JudgedCheck[], scene: Scene): Promise<Freshness[]> {
  const { own, work } = scene;
  const { places, ledger } = work;
  // A change that the log shows needs no second witness, and the disk tells nothing of other folders.
  const asked = checks.filter(
    ({ attempt: { run }, fact }) => fact.files_changed_since === 0 && places.inProject(run.cwd ?? places.root),
  );
  const earliest = Math.min(
    ...asked.map(({ attempt }) => widestSpan(attempt.call, work)?.start ?? Number.POSITIVE_INFINITY),
  );
  const root = own.repository ?? own.root;
  const found = Number.isFinite(earliest)
    ? await survey(root, own.repository !== null, earliest - CLOCK_TICK_MS)
    : null;
  const named = (path: string): string => portablePath(join(own.root, own.sessionFolder), join(root, path)) || ".";
  const nodeOf = (path: string): PathNode | undefined => ledger.find(places.resolve(places.root, named(path)));
  const droppedSince = dropFinder(own.repository);
  return Promise.all(
    checks.map(async (check) => {
      const { current = null, since, files_changed_since } = check.fact;
      const byLog: Freshness = { current, ...(since && { since }), files_changed_since };
      if (!asked.includes(check)) return byLog;
      const span = spanOf(check.attempt.call);
      if (found && span && span.end < Date.now() + MAX_CLOCK_LEAD_MS)
        return judge(check.attempt, byLog, span, { ...scene, survey: found, named, nodeOf, droppedSince });
      return current ? unknown({ cause: "untold", names: [] }) : byLog;
    }),
  );
}

async function judge(attempt: Attempt, freshness: Freshness, span: Span, disk: Disk): Promise<Freshness> {
  const { survey: found, named, work, own } = disk;
  const folder = join(own.root, own.sessionFolder, work.places.show(attempt.run.cwd ?? work.places.root));
  if (isApart(portablePath(found.root, folder) || ".", found)) return freshness;
  const later = found.files.filter(({ at }) => at > span.end);
  const gone = await goneSince(attempt, span, disk);
  const files = [...later.map(({ path }) => path), ...gone, ...writtenDuring(attempt, disk)];
  const folders = files.length > 0 ? [] : thinnedFolders(attempt, span, disk);
  if (files.length + folders.length === 0) return { current: true, files_changed_since: 0 };
  if (freshness.current === false) return freshness;
  if (ranOnOtherCode(freshness)) return { ...freshness, current: later.length > 0 ? false : null };

  const trips = roundTripsAfter(attempt.run.time, disk);
  const rewritten = later.filter(
    ({ contentAt }) => contentAt > span.end && !trips.some((trip) => isWithin(contentAt, trip)),
  );
  const mayHaveGoneBefore = doubtsAfter(0, work, disk.opacity).some(({ time }) => time < attempt.run.time);
  const removed = mayHaveGoneBefore ? [] : gone.filter((path) => disk.nodeOf(path)?.exists);
  // A checkout may have written every file, so only those that are shown get their names.
  const firstNames = (paths: readonly string[]): string[] => paths.slice(0, MAX_NAMES).map(named);
  const differing = [...rewritten.map(({ path }) => path), ...removed];
  if (differing.length > 0) return changed(firstNames(differing), differing.length);
  const names = [...firstNames([...new Set(files)]), ...firstNames(folders).map((folder) => `${folder}/`)];
  return unknown({ cause: "touched", names });
}

function dropFinder(repository: string | null): Disk["droppedSince"] {
  const asked = new Map<string, Promise<string | null>>();
  return async (commit) => {
    if (repository === null) return [];
    const args = ["diff", "--name-only", "-z", "--no-renames", "--diff-filter=D", commit, "--"];
    if (!asked.has(commit)) asked.set(commit, git(repository, args, { deadlineMs: GIT_DEADLINE_MS }));
    return (await asked.get(commit))?.split("\0").filter(Boolean) ?? [];
  };
}

/** It is ignored or a repository of its own, so the survey did not look into it. */
function isApart(folder: string, found: Survey): boolean {
  return !found.folders.has(folder) && statOf(found.root, folder) !== undefined;
}

/** Files that are not on disk, and may have been when the check ran. */
async function goneSince({ run, call }: Attempt, span: Span, disk: Disk): Promise<string[]> {
  const { survey: found, own, reflog, vanished, nodeOf, work } = disk;
  const { head, since } = splitReflog(reflog, span.start - SECOND_MS);
  // The reflog counts in seconds, so HEAD may have been at any of these.
  const heads = [
    head ?? "HEAD",
    ...since
      .filter(({ at }) => at <= span.end)
      .slice(0, MAX_HEADS)
      .map(({ sha }) => sha),
  ];
  const dropped = (await Promise.all(heads.map(disk.droppedSince))).flat();
  const fromSession = vanished.map((path) => portablePath(found.root, join(own.root, own.sessionFolder, path)));
  const paths = new Set([...found.missing, ...dropped, ...fromSession]);
  const from = hasLaterDoubt({ run, call }, disk) ? (widestSpan(call, work)?.start ?? 0) - CLOCK_TICK_MS : span.end;
  return [...paths].filter((path) => {
    const change = nodeOf(path)?.change;
    const wasRemovedBefore = change?.status === "deleted" && change.time < run.time && since.length === 0;
    return !statOf(found.root, path) && !wasRemovedBefore && timeOfFolderAbove(found.root, path) > from;
  });
}

function timeOfFolderAbove(root: string, path: string): number {
  const folder = posix.dirname(path);
  return statOf(root, folder)?.mtimeMs ?? (folder === "." ? 0 : timeOfFolderAbove(root, folder));
}

/** Files written while the check's call ran, unless the log shows that this was before the check or by the check. */
function writtenDuring(attempt: Attempt, disk: Disk): string[] {
  const { call, run } = attempt;
  const { survey: found, work, opacity, nodeOf } = disk;
  const isInDoubt = hasLaterDoubt(attempt, disk);
  const span = isInDoubt ? widestSpan(call, work) : spanOf(call);
  if (!span) return [];
  const near = overlapping(call, work);
  const isFollowed = (path: string): boolean =>
    near.some(({ time }) => time === Math.floor(nodeOf(path)?.change?.time ?? 0));
  const hasCause = near.some((other) => opacity.of(other).some(({ time }) => time <= run.time));
  const movedBefore = spansAt(gitTimesOf(work), work).some((trip) => trip.end >= span.start && trip.start <= span.end);
  if (!isInDoubt && (hasCause || movedBefore)) return [];
  const from = isInDoubt ? span.start - CLOCK_TICK_MS : span.start;
  const during = found.files.filter(({ at }) => at > from && at <= span.end);
  return during.filter(({ path }) => isInDoubt || !(isFollowed(path) || isRegenerated(path))).map(({ path }) => path);
}

/** Whether something that may write files ran after the check, yet so close that times cannot tell the two apart. */
function hasLaterDoubt({ call, run }: Pick<Attempt, "call" | "run">, { work, opacity }: Disk): boolean {
  const near = overlapping(call, work);
  const gitTimes = gitTimesOf(work).filter((time) => near.some((other) => other.time === Math.floor(time)));
  const times = [...near.flatMap((other) => opacity.of(other)).map(({ time }) => time), ...gitTimes];
  return times.some((time) => time > run.time);
}

/** Folders from which something may have been removed since. Only their own time would show it. */
function thinnedFolders(attempt: Attempt, span: Span, disk: Disk): string[] {
  const { survey: found, work, opacity } = disk;
  const { time } = attempt.run;
  const hasDoubts = doubtsAfter(time, work, opacity).length > 0;
  const from = hasLaterDoubt(attempt, disk) ? span.start - CLOCK_TICK_MS : span.end;
  const laterSpans = work.calls.slice(Math.floor(time)).flatMap((call) => spanOf(call) ?? []);
  const isExplained = (folder: string, at: number): boolean =>
    !hasDoubts && (laterSpans.some((later) => isWithin(at, later)) || hasEntryOfTime(found.root, folder, at));
  return [...found.folders].filter(([folder, at]) => at > from && !isExplained(folder, at)).map(([folder]) => folder);
}

/** The times at which git put other files into the working tree. */
function gitTimesOf({ history: { moves } }: Work): number[] {
  const switches = moves.positions.filter(({ time, tip }) => time !== tip.time);
  const returns = moves.stashes.flatMap(({ returnedAt }) => returnedAt ?? []);
  return [...[...moves.stashes, ...moves.doubts, ...switches].map(({ time }) => time), ...returns];
}

/** The calls in which git may have put files back as the check saw them, which sets their times all the same. */
function roundTripsAfter(time: number, { work, opacity }: Disk): Span[] {
  const { stashes, positions, doubts } = work.history.moves;
  const changes = [...work.ledger.journal, ...opacity.latest].filter((change) => change.time > time);
  const firstChange = changes.reduce((first, change) => Math.min(first, change.time), Number.POSITIVE_INFINITY);
  const times = [
    ...stashes.flatMap((stash) => (stash.time > time ? (stash.returnedAt ?? []) : [])),
    ...positions.flatMap((position) =>
      position.time > time && position.time !== position.tip.time ? position.time : [],
    ),
    ...[...stashes, ...doubts].flatMap((undoing) => (undoing.time > firstChange ? undoing.time : [])),
  ];
  return spansAt(times, work);
}

function spansAt(times: readonly number[], work: Work): Span[] {
  return times
    .flatMap((time) => work.calls[Math.floor(time) - 1] ?? [])
    .flatMap((call) => widestSpan(call, work) ?? []);
}
