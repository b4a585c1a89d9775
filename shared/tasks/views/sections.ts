// The lists of a state read. Each comes from an index in order, and its total from a tally.
import { BY_PRIORITY, type Fields, NEWEST_FIRST, select, tally, WORST_FIRST } from "../store/records.ts";
import type { Row, Table } from "../store/rows.ts";
import type { Store } from "../store/store.ts";

interface Section<Name extends Table> {
  rows(store: Store, taskRef: string, limit: number): Row<Name>[];
  total(store: Store, taskRef: string): number;
  usualCap: number;
  /** The columns that remain when a read must be small. */
  essentials: string[];
}

export const SECTIONS = {
  blockers_open: section("blockers", { status: "open" }, 5, "id description"),
  actions_pending: section("next_actions", { status: "pending" }, 5, "id action priority", BY_PRIORITY),
  decisions_recent: section("decisions", {}, 3, "id decision rationale"),
  tests_recent: section("verified_tests", {}, 3, "id command passed result"),
  findings_open: section(
    "review_findings",
    { status: "open" },
    10,
    "finding_id severity file_path description",
    WORST_FIRST,
  ),
  worktree_lanes: section("worktree_lanes", {}, 5, "lane_id status branch"),
  worker_reports_recent: section("worker_reports", {}, 3, "id lane_id merge_ready summary"),
  lane_messages_open: section("lane_messages", { status: "open" }, 5, "id lane_id direction message"),
};

export const DEFERRED_FINDINGS = section("review_findings", { status: "deferred" }, 10, "finding_id", WORST_FIRST);

export type SectionName = keyof typeof SECTIONS;
export type SectionRow<Name extends SectionName> = ReturnType<(typeof SECTIONS)[Name]["rows"]>[number];

export const SECTION_NAMES = Object.keys(SECTIONS).filter((name): name is SectionName => name in SECTIONS);

function section<Name extends Table>(
  table: Name,
  match: Fields<Name> & { status?: string },
  usualCap: number,
  essentials: string,
  order = NEWEST_FIRST,
): Section<Name> {
  return {
    rows: (store, task_ref, limit) => select(store, table, { match: { task_ref, ...match }, order, limit }),
    total: (store, taskRef) => tally(store, taskRef, table, match.status),
    usualCap,
    essentials: essentials.split(" "),
  };
}
