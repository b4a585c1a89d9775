import { pick, shortened } from "../call/shape.ts";
import type { StateData } from "../handlers/read-state.ts";
import { SECTION_NAMES, SECTIONS, type SectionName } from "./sections.ts";

/** With room for the envelope, both keep a read under 2,000 tokens. */
const STATE_TOKENS = 1750;
const STATE_BYTES = 6600;
/** Roughly the pieces that a model's tokenizer makes. Ids, paths and code give far more of them than prose does. */
const TOKEN = /_?[A-Z]?[a-z]{1,9}|[A-Z]{1,3}|\d{1,3}|[",:{}[\]]{1,3}|\S/g;
const ORIGIN = ["task_ref", "session", "branch", "commit_sha", "created_at", "updated_at", "verified_at"];
const TEXT_LIMITS = [Number.POSITIVE_INFINITY, 400, 200, 140, 100, 70];

export const SHORTENED = 'shortened: cut to fit 2,000 tokens. detail="full" gives whole rows.';

/** The state itself if it fits. Otherwise it loses provenance, then other columns, then the ends of texts, then rows. */
export function withinBudget(state: StateData): StateData {
  if (fits(state)) return state;
  let lean = { ...state, ...mapRows(state, withoutOrigin) };
  if (fits(lean)) return lean;
  for (const limit of TEXT_LIMITS) {
    lean = leaner(state, limit);
    if (fits(lean)) return lean;
  }
  const lists = SECTION_NAMES.map((name): unknown[] => lean[name] ?? []);
  while (!fits(lean) && lists.some((rows) => rows.length > 0)) {
    lists.reduce((longest, rows) => (rows.length > longest.length ? rows : longest)).pop();
  }
  return lean;
}

function leaner(state: StateData, limit: number): StateData {
  const { active, current_lane, limits } = state;
  const { write: _, ...caps } = limits;
  return {
    ...state,
    active: active && shortened(active, limit * 4),
    limits: caps,
    ...(current_lane && { current_lane: pick(current_lane, SECTIONS.worktree_lanes.essentials) }),
    ...mapRows(state, (row, name) => shortened(pick(row, SECTIONS[name].essentials), limit)),
  };
}

function withoutOrigin(row: object, name: SectionName): object {
  const kept = ([field, value]: [string, unknown]): boolean =>
    SECTIONS[name].essentials.includes(field) || (value !== null && !ORIGIN.includes(field));
  return Object.fromEntries(Object.entries(row).filter(kept));
}

function mapRows(state: StateData, change: (row: object, name: SectionName) => object): Pick<StateData, SectionName> {
  return Object.fromEntries(
    SECTION_NAMES.flatMap((name) => {
      const rows: object[] | undefined = state[name];
      return rows ? [[name, rows.map((row) => change(row, name))]] : [];
    }),
  );
}

function fits(state: StateData): boolean {
  const json = JSON.stringify(state);
  return Buffer.byteLength(json) <= STATE_BYTES && (json.match(TOKEN)?.length ?? 0) <= STATE_TOKENS;
}
