// The pieces that the results of the memory tools share.
import type { Memory } from "./record.ts";
import type { Match } from "./search.ts";
import type { DamagedFile, Store } from "./store.ts";

export type ShortMemory = Pick<Memory, "id" | "text" | "kind">;
export type ScoredMemory = ShortMemory & { score: number };

export interface Damage {
  /** Files in the memory folder that could not be used: the first twenty, except in a listing. */
  damaged?: DamagedFile[];
}

export interface Disabled {
  /** Set when `memory_enabled` is false, and nothing was done. */
  disabled?: true;
}

const DAMAGED_SHOWN = 20;

export function short({ id, text, kind }: Memory): ShortMemory {
  return { id, text, kind };
}

export function scored({ memory, score }: Match): ScoredMemory {
  return { ...short(memory), score: rounded(score) };
}

export function rounded(score: number): number {
  return Math.round(score * 100) / 100;
}

export function damageOf({ damaged }: Store): Damage {
  return damaged.length > 0 ? { damaged: damaged.slice(0, DAMAGED_SHOWN) } : {};
}
