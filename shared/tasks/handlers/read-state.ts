import type { Call } from "../call/call.ts";
import { currentTask, howToStart, resolveRef } from "../call/select-task.ts";
import { commaList, SUMMARY_CHARACTERS, shaped, shortened } from "../call/shape.ts";
import { currentLane } from "../call/writer.ts";
import { type Claim, liveClaim } from "../claims/lease.ts";
import { WRITE_LIMITS } from "../decision-id.ts";
import type { Input } from "../declarations/fields.ts";
import type { getStateInput, loadSessionInput } from "../declarations/state.ts";
import type { Outcome } from "../envelope.ts";
import { countRows, find, select } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import { type ActiveTask, activeView } from "../views/active.ts";
import { SHORTENED, withinBudget } from "../views/budget.ts";
import { SECTION_NAMES, SECTIONS, type SectionName, type SectionRow } from "../views/sections.ts";

const VERBOSE_CAP = 10_000;
const SESSION_FINDINGS = 100;

type Request = Partial<Input<typeof getStateInput>>;

/** A list is absent when `sections` leaves it out, and a column when `fields` or the budget does. */
export type StateData = { [Name in SectionName]?: Partial<SectionRow<Name>>[] } & {
  active: ActiveTask | null;
  message?: string;
  limits: Record<"blockers" | "actions" | "decisions" | "tests" | "findings", number> & { write?: typeof WRITE_LIMITS };
  claim?: Pick<Claim, "agent" | "worktree" | "lease_expires_at"> | null;
  current_lane?: Partial<Row<"worktree_lanes">> | null;
  /** How many rows each list would have without its cap. */
  totals?: Partial<Record<SectionName, number>>;
};

export interface SessionData {
  state: StateData;
  open_findings: Partial<Row<"review_findings">>[];
  open_findings_count: number;
  touched_files: Row<"touched_files">[];
  touched_files_count: number;
}

export function readState(call: Call, input: Request): Outcome<StateData> {
  const { store, config } = call;
  const cap = (name: SectionName): number => capOf(input, name);
  const limits = {
    blockers: cap("blockers_open"),
    actions: cap("actions_pending"),
    decisions: cap("decisions_recent"),
    tests: cap("tests_recent"),
    findings: cap("findings_open"),
    write: WRITE_LIMITS,
  };

  return store.read((): Outcome<StateData> => {
    const named = input.task_ref !== undefined && store.number("SELECT count(*) FROM task_scopes") > 0;
    const taskRef = named ? resolveRef(call, input.task_ref) : currentTask(call)?.task_ref;
    if (taskRef === undefined)
      return { taskRef: null, data: { active: null, message: `No task is live. ${howToStart()}`, limits } };

    const task = find(store, "tasks", { task_ref: taskRef });
    const active = task && activeView(config, task);
    const state: StateData = active
      ? { active: input.detail === "summary" ? shortened(active, SUMMARY_CHARACTERS) : active, limits }
      : { active: null, message: `${taskRef} is archived, or has only records.`, limits };
    const wanted = commaList(input.sections);
    if (wanted.includes("identity")) return { taskRef, data: state };

    const shows = (name: string): boolean => wanted.length === 0 || wanted.includes(name);
    const claim = liveClaim(store, taskRef);
    if (shows("claim"))
      state.claim = claim
        ? { agent: claim.agent, worktree: claim.worktree, lease_expires_at: claim.lease_expires_at }
        : null;
    if (shows("current_lane")) state.current_lane = currentLane(call, taskRef) ?? null;
    const names = SECTION_NAMES.filter(shows);
    for (const name of names)
      Object.assign(state, { [name]: shaped<object>(SECTIONS[name].rows(store, taskRef, cap(name)), input) });
    state.totals = Object.fromEntries(names.map((name) => [name, SECTIONS[name].total(store, taskRef)]));

    const sized = input.detail || input.fields || names.some((name) => cap(name) > SECTIONS[name].usualCap);
    const data = sized ? state : withinBudget(state);
    if (data !== state) call.warnings.push(SHORTENED);
    return { taskRef, data };
  });
}

export function loadSession(call: Call, input: Input<typeof loadSessionInput>): Outcome<SessionData> {
  const { store } = call;
  return store.read(() => {
    const { taskRef, data: state } = readState(call, input);
    const task_ref = taskRef ?? "";
    const touches = { match: { task_ref }, limit: input.top_n_touched_files };
    const data = {
      state,
      open_findings: shaped(SECTIONS.findings_open.rows(store, task_ref, SESSION_FINDINGS), input),
      open_findings_count: SECTIONS.findings_open.total(store, task_ref),
      touched_files: select(store, "touched_files", touches),
      touched_files_count: countRows(store, "touched_files", touches),
    };
    return { taskRef, data };
  });
}

function capOf(input: Request, name: SectionName): number {
  const asked: Partial<Record<SectionName, number>> = {
    blockers_open: input.top_n_blockers,
    actions_pending: input.top_n_actions,
    decisions_recent: input.top_n_decisions,
    tests_recent: input.top_n_tests,
    findings_open: input.top_n_findings,
  };
  return input.verbose ? VERBOSE_CAP : Math.min(asked[name] ?? SECTIONS[name].usualCap, VERBOSE_CAP);
}
