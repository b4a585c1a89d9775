import { grouped } from "../../text/plural.ts";
import { howToStart } from "../call/select-task.ts";
import type { CloseData } from "../handlers/close-check.ts";
import type { TaskList } from "../handlers/overview.ts";
import type { StateData } from "../handlers/read-state.ts";
import { overviewTable } from "./overview.ts";
import type { SectionName } from "./sections.ts";

type Piece = string | number | false | null | undefined;

/** Reads as plain text and as Markdown. Each user's text is one list item, so it cannot pose as a heading. */
export function stateText(state: StateData): string {
  const { active, claim, totals } = state;
  const list = <Item>(
    title: string,
    name: SectionName,
    rows: Item[] | undefined,
    pieces: (row: Item) => Piece[],
  ): string[] => {
    const total = totals?.[name] ?? 0;
    if (!rows || total === 0) return [];
    const shown = rows.length < total ? `${rows.length} of ${grouped(total)}` : total;
    return ["", `${title} (${shown}):`, ...rows.map((row) => `- ${line(pieces(row))}`)];
  };
  const field = (label: string, value: Piece): string[] => (value ? [line([`${label}:`, value])] : []);
  const lease = claim?.lease_expires_at ? `until ${claim.lease_expires_at}` : "who has not read the inbox yet";
  return [
    active ? `Task ${active.task_ref}: ${active.status}, revision ${active.revision}` : (state.message ?? ""),
    ...field("Objective", active?.objective),
    ...field("Focus", active?.focus),
    ...field("Branch", active?.target_branch),
    ...field("Worktree", active?.target_worktree_path),
    ...field(
      "Plan",
      active?.task_plan_path && `${active.task_plan_path}${active.task_plan_exists ? "" : " (missing)"}`,
    ),
    ...field("Held by", claim && `${claim.agent}, ${lease}`),
    ...field("This lane", state.current_lane?.lane_id),
    ...list("Open blockers", "blockers_open", state.blockers_open, (row) => [numbered(row), row.description]),
    ...list("Next actions", "actions_pending", state.actions_pending, (row) => [numbered(row), row.action]),
    ...list("Open findings", "findings_open", state.findings_open, (row) => [
      row.finding_id,
      row.severity && `[${row.severity}]`,
      row.file_path && `${row.file_path}${row.line_start ? `:${row.line_start}` : ""}:`,
      row.description,
    ]),
    ...list("Recent decisions", "decisions_recent", state.decisions_recent, (row) => [
      row.decision,
      row.rationale && `- ${row.rationale}`,
    ]),
    ...list("Recent tests", "tests_recent", state.tests_recent, (row) => [
      row.passed !== undefined && (row.passed ? "passed:" : "FAILED:"),
      row.command,
      row.result && `(${row.result})`,
    ]),
    ...list("Lanes", "worktree_lanes", state.worktree_lanes, (row) => [
      row.lane_id,
      row.status && `[${row.status}]`,
      row.branch,
    ]),
    ...list("Worker reports", "worker_reports_recent", state.worker_reports_recent, (row) => [
      numbered(row),
      row.lane_id,
      row.merge_ready && "[ready to merge]",
      row.summary,
    ]),
    ...list("Open lane messages", "lane_messages_open", state.lane_messages_open, (row) => [
      numbered(row),
      row.direction && (row.direction === "orchestrator_to_worker" ? "to" : "from"),
      row.lane_id && `${row.lane_id}:`,
      row.message,
    ]),
  ].join("\n");
}

export function taskListText({ tasks, total_matching, has_more }: TaskList): string {
  if (tasks.length === 0) return `No tasks. ${howToStart()}`;
  return [
    ...overviewTable(tasks),
    ...(has_more ? [`${tasks.length} of ${grouped(total_matching)}; --offset shows more.`] : []),
  ].join("\n");
}

export function closeCheckText({ ready_to_close, skipped, failures }: CloseData): string {
  if (skipped) return "There is no task to check.";
  return ready_to_close
    ? "Ready to close."
    : ["Not ready to close:", ...failures.map((failure) => `- ${failure}`)].join("\n");
}

function numbered({ id }: { id?: number }): Piece {
  return id && `#${id}`;
}

function line(pieces: Piece[]): string {
  return pieces.filter(Boolean).join(" ").replace(/\s+/g, " ").trim();
}
