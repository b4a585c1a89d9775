// Whether a check ran on the code as the session left it, going by the log alone.
import type { CheckFact, SinceFact } from "../../schema/work-facts.ts";
import { oneLine } from "../../text/clip.ts";
import type { Work } from "../calls/replay.ts";
import type { Opacity } from "../effects/opaque.ts";
import { changesAfter } from "../files/changes.ts";
import type { Doubt } from "../git/moves.ts";
import type { Run } from "../shell/run.ts";

export const MAX_NAMES = 3;
export const MAX_COMMAND = 200;

export type Freshness = Pick<CheckFact, "since" | "files_changed_since"> & { current: boolean | null };

/** Code that was in the working tree only for a while. */
export interface OtherCode {
  /** The same for all runs on that code. */
  key: string;
  since: SinceFact;
  /** From this time on, the working tree held other code. */
  leftAt: number;
  isSure: boolean;
}

export function otherCodeAt({ time, cwd }: Run, { history, whereabouts, places }: Work): OtherCode | null {
  if (cwd !== null && !places.inProject(cwd)) return null;
  const stash = history.moves.stashes.find((made) => made.time < time && time < (made.returnedAt ?? 0));
  if (stash)
    return {
      key: "stash",
      since: { cause: "stash", names: [] },
      leftAt: stash.returnedAt ?? time,
      isSure: stash.saved,
    };
  const place = whereabouts(time);
  if (place.on !== "other") return null;
  const since: SinceFact = { cause: "branch", names: place.branch === null ? [] : [place.branch] };
  return { key: `branch ${place.branch}`, since, leftAt: place.leftAt, isSure: true };
}

export function freshnessByLog(run: Run, work: Work, opacity: Opacity): Freshness {
  const { ledger, places, history, whereabouts } = work;
  const doubt = doubtsAfter(run.time, work, opacity).at(-1);
  const other = otherCodeAt(run, work);
  if (other) {
    // A merge, or another stash, may have made the two the same.
    const isSettled = other.isSure && doubtsAfter(other.leftAt, work, opacity).length === 0;
    return { current: isSettled ? false : null, since: other.since, files_changed_since: 0 };
  }
  const { sure, possible } = changesAfter(ledger, places, run.time, run.cwd ?? places.root);
  if (sure.length > 0) return changed(sure);
  const stash = history.moves.stashes.find(
    ({ time, returnedAt, saved }) => time > run.time && returnedAt === null && saved,
  );
  if (stash && !doubt) return changed([]);
  if (doubt)
    return unknown({
      cause: "opaque",
      names: [oneLine(doubt.command, MAX_COMMAND)],
      ...(doubt.evidence && { evidence: doubt.evidence }),
    });
  if (possible.length > 0) return unknown({ cause: "touched", names: possible.slice(0, MAX_NAMES) });
  if (whereabouts(run.time).on === "maybe") return unknown({ cause: "touched", names: [] });
  return { current: true, files_changed_since: 0 };
}

export function changed(paths: readonly string[], total = paths.length): Freshness {
  return {
    current: false,
    since: { cause: "changes", names: paths.slice(0, MAX_NAMES) },
    files_changed_since: total,
  };
}

export function unknown(since: SinceFact): Freshness {
  return { current: null, since, files_changed_since: 0 };
}

/** Oldest first. Only the last few opaque calls are among them. */
export function doubtsAfter(time: number, { history: { moves } }: Work, { latest }: Opacity): Doubt[] {
  const unsureStashes = moves.stashes.filter(({ saved, returnedAt }) => !saved && returnedAt === null);
  const isLater = ({ time: end, timeInLine = end }: Doubt): boolean =>
    (Math.floor(timeInLine) === Math.floor(time) ? timeInLine : end) > time;
  return [...latest, ...moves.doubts, ...unsureStashes].filter(isLater).sort((a, b) => a.time - b.time);
}
