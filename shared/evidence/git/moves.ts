// Git can put other code into the working tree for a while: a stash does, and so does another branch. This keeps
// enough of those moves to say whether a moment of the session saw the code that the session ended on.
import type { Change, PathNode, Stamp } from "../files/tree.ts";

/** A command that may have changed files in ways that are not known. */
export interface Doubt extends Stamp {
  command: string;
  /** Its place in its own line, when that line ran on in the background until `time`. */
  timeInLine?: number;
}

export interface Stash extends Doubt {
  changes: Map<PathNode, Change>;
  /** False when some of `changes` may have stayed in the working tree. */
  holdsAll: boolean;
  /** It surely took something. */
  saved: boolean;
  returnedAt: number | null;
}

/** A commit that the session made or, with no parent, one that a branch was at already. */
export interface Tip {
  parent: Tip | null;
  time: number;
}

/** From `time` on, HEAD was at `tip`. */
interface Position {
  time: number;
  tip: Tip;
  branch: string | null;
}

export interface Moves {
  stashes: Stash[];
  /** Those that git still holds, the newest last. */
  stashStack: Stash[];
  doubts: Doubt[];
  positions: Position[];
  tips: Map<string, Tip>;
  /** The first branch that the session switched to, and so did not start on. */
  firstVisited: Tip | null;
}

/** `maybe` is the branch that the session started on without naming it, when it ends on one that may be the same. */
export type Whereabouts = { on: "this" | "maybe" } | { on: "other"; branch: string | null; leftAt: number };

export function newMoves(): Moves {
  const positions = [{ time: 0, tip: { parent: null, time: 0 }, branch: null }];
  return { stashes: [], stashStack: [], doubts: [], positions, tips: new Map(), firstVisited: null };
}

/** Git named the branch. Gives false when that is not the one we took it to be, as somebody switched unseen. */
export function seeBranch(moves: Moves, branch: string): boolean {
  const here = lastPosition(moves);
  if (here.branch === branch) return true;
  const wasUnnamed = here.branch === null;
  for (let at = moves.positions.length - 1; wasUnnamed && at >= 0; at--) {
    const position = moves.positions[at];
    if (position?.branch !== null) break;
    position.branch = branch;
    if (position.tip.parent === null) break;
  }
  here.branch = branch;
  moves.tips.set(branch, here.tip);
  return wasUnnamed;
}

/** A new branch starts where HEAD is. A null branch is a detached HEAD. */
export function switchBranch(moves: Moves, branch: string | null, time: number, isNew: boolean): void {
  const known = isNew ? lastPosition(moves).tip : branch !== null && moves.tips.get(branch);
  const tip = known || { parent: null, time: 0 };
  if (!known && moves.positions.every((position) => position.branch === null)) moves.firstVisited ??= tip;
  moveTo(moves, { time, tip, branch });
}

/** `git switch -`. Git's answer tells which branch the session was on before. */
export function switchBack(moves: Moves, branch: string | null, time: number): void {
  const here = lastPosition(moves);
  const earlier = moves.positions.findLast((position) => position.branch !== here.branch);
  if (earlier && (earlier.branch ?? branch) === branch) moveTo(moves, { time, tip: earlier.tip, branch });
  else switchBranch(moves, branch, time, false);
}

/** `git branch NAME`. */
export function markBranch(moves: Moves, branch: string): void {
  moves.tips.set(branch, lastPosition(moves).tip);
}

/** Another branch that is at the same commit as HEAD, and so keeps what a reset would drop. */
export function twinBranch(moves: Moves): string | undefined {
  const here = lastPosition(moves);
  return [...moves.tips].find(([branch, tip]) => tip === here.tip && branch !== here.branch)?.[0];
}

/** HEAD goes back, and the commits that it leaves are now those of `keeper`. */
export function stepBack(moves: Moves, commits: number, keeper: string, time: number): void {
  const { branch } = lastPosition(moves);
  let { tip } = lastPosition(moves);
  for (let step = 0; step < commits && tip.parent; step++) {
    for (const position of moves.positions) if (position.tip === tip) position.branch = keeper;
    tip = tip.parent;
  }
  moveTo(moves, { time, tip, branch });
}

export function addCommit(moves: Moves, time: number): void {
  const { tip, branch } = lastPosition(moves);
  moveTo(moves, { time, tip: { parent: tip, time }, branch });
}

/** Call it after the replay. It tells, for any time, whether HEAD was on the line of commits that the session ends on. */
export function whereaboutsReader(moves: Moves): (time: number) => Whereabouts {
  const { positions, firstVisited } = moves;
  /** Each commit of the final line, with the time at which the next one was made. */
  const outgrownAt = new Map<Tip, number>();
  let [root, nextTime] = [lastPosition(moves).tip, Number.POSITIVE_INFINITY];
  for (let tip: Tip | null = root; tip; tip = tip.parent) {
    outgrownAt.set(tip, nextTime);
    [root, nextTime] = [tip, tip.time];
  }
  const isOnLine = ({ tip }: Position, time: number): boolean => time < (outgrownAt.get(tip) ?? 0);
  const firstSwitch = positions.find(({ branch }) => branch !== null)?.time ?? 0;
  return (time) => {
    const at = positions.findLastIndex((position) => position.time <= time);
    const position = positions[at];
    if (!position || isOnLine(position, time)) return { on: "this" };
    if (time < firstSwitch && root !== firstVisited && position.branch === null) return { on: "maybe" };
    const left = positions.slice(at).find(({ branch }) => branch !== position.branch);
    return { on: "other", branch: position.branch, leftAt: left?.time ?? time };
  };
}

export function currentBranch(moves: Moves): string | null {
  return lastPosition(moves).branch;
}

function lastPosition({ positions }: Moves): Position {
  return positions.at(-1) ?? { time: 0, tip: { parent: null, time: 0 }, branch: null };
}

function moveTo(moves: Moves, position: Position): void {
  moves.positions.push(position);
  if (position.branch !== null) moves.tips.set(position.branch, position.tip);
}
