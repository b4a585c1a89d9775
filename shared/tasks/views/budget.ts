import { pick, shortened } from "../call/shape.ts";
import type { StateData } from "../handlers/read-state.ts";
import { SECTION_NAMES, SECTIONS } from "./sections.ts";

/** JSON takes three to four bytes a token, in any script, so a state read stays under 2,000 tokens. */
const STATE_BYTES = 5800;
const TEXT_LIMITS = [Number.POSITIVE_INFINITY, 400, 200, 140, 100, 70];

export const SHORTENED = 'shortened: cut to fit 2,000 tokens. detail="full" gives whole rows.';

/** The state itself if it fits. Otherwise it loses provenance first, then the ends of long texts, then rows. */
export function withinBudget(state: StateData): StateData {
  if (bytes(state) <= STATE_BYTES) return state;
  let lean = state;
  for (const limit of TEXT_LIMITS) {
    lean = leaner(state, limit);
    if (bytes(lean) <= STATE_BYTES) return lean;
  }
  const lists = SECTION_NAMES.map((name): unknown[] => lean[name] ?? []);
  while (bytes(lean) > STATE_BYTES && lists.some((rows) => rows.length > 0)) {
    lists.reduce((longest, rows) => (rows.length > longest.length ? rows : longest)).pop();
  }
  return lean;
}

function leaner(state: StateData, limit: number): StateData {
  const lists = SECTION_NAMES.flatMap((name) => {
    const rows: object[] | undefined = state[name];
    return rows ? [[name, rows.map((row) => shortened(pick(row, SECTIONS[name].essentials), limit))]] : [];
  });
  const { active, current_lane, limits } = state;
  const { write: _, ...caps } = limits;
  return {
    ...state,
    active: active && shortened(active, limit * 4),
    limits: caps,
    ...(current_lane && { current_lane: pick(current_lane, SECTIONS.worktree_lanes.essentials) }),
    ...Object.fromEntries(lists),
  };
}

function bytes(value: unknown): number {
  return Buffer.byteLength(JSON.stringify(value));
}
