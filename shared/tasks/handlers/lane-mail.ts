import type { Call } from "../call/call.ts";
import { ownRow } from "../call/own-row.ts";
import { repositoryPath } from "../call/paths.ts";
import { resolveRef } from "../call/select-task.ts";
import { type Page, page, shaped, unlessAll } from "../call/shape.ts";
import { write } from "../call/write.ts";
import type { Input } from "../declarations/fields.ts";
import type * as declared from "../declarations/lanes.ts";
import type { Outcome } from "../envelope.ts";
import { insert, update } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import { requireLane } from "./lanes.ts";

type Report = Row<"worker_reports">;
type Message = Row<"lane_messages">;

export function recordReport(
  call: Call,
  input: Input<typeof declared.recordReportInput>,
): Promise<Outcome<{ report: Report }>> {
  const { lane_id, session, summary, merge_ready, status, test_commands = [], blockers = [] } = input;
  const changed_files = (input.changed_files ?? []).map(repositoryPath);
  const fields = { lane_id, session, summary, merge_ready, status, changed_files, test_commands, blockers };
  return write(call, input, (store, by) => {
    requireLane(store, by.task_ref, lane_id);
    const report = insert(store, "worker_reports", { ...by, ...fields });
    return { data: { report }, entity: "worker_report", operation: "insert", ids: [report.id] };
  });
}

export function updateReport(
  call: Call,
  input: Input<typeof declared.updateReportInput>,
): Promise<Outcome<{ report: Report }>> {
  return write(call, input, (store, by) => {
    const earlier = ownRow(store, "worker_reports", "report", input.report_id, by.task_ref);
    const report = update(store, "worker_reports", earlier, { status: input.status });
    return { data: { report }, entity: "worker_report", operation: "update", ids: [report.id] };
  });
}

export function listReports(
  call: Call,
  input: Input<typeof declared.listReportsInput>,
): Outcome<Page & { reports: Partial<Report>[] }> {
  const { lane_id, limit, offset } = input;
  const task_ref = resolveRef(call, input.task_ref);
  const [counts, rows] = page(call.store, "worker_reports", { match: { task_ref, lane_id }, limit, offset });
  return { taskRef: task_ref, data: { ...counts, reports: shaped(rows, input) } };
}

export function recordMessage(
  call: Call,
  input: Input<typeof declared.recordMessageInput>,
): Promise<Outcome<{ message: Message }>> {
  const { task_ref: _, actor: __, ...fields } = input;
  return write(call, input, (store, by) => {
    requireLane(store, by.task_ref, input.lane_id);
    const message = insert(store, "lane_messages", { ...by, ...fields });
    return { data: { message }, entity: "lane_message", operation: "insert", ids: [message.id] };
  });
}

export function recordBrief(
  call: Call,
  input: Input<typeof declared.recordBriefInput>,
): Promise<Outcome<{ message: Message }>> {
  const { task_ref, actor, lane_id, session, ...payload } = input;
  const message = { subject: `brief:${input.reason}`, message: input.summary, payload };
  return recordMessage(call, {
    task_ref,
    actor,
    lane_id,
    session,
    direction: "orchestrator_to_worker",
    status: "open",
    ...message,
  });
}

export function updateMessage(
  call: Call,
  input: Input<typeof declared.updateMessageInput>,
): Promise<Outcome<{ message: Message }>> {
  return write(call, input, (store, by) => {
    const earlier = ownRow(store, "lane_messages", "message", input.message_id, by.task_ref);
    const message = update(store, "lane_messages", earlier, { status: input.status });
    return { data: { message }, entity: "lane_message", operation: "update", ids: [message.id] };
  });
}

export function listMessages(
  call: Call,
  input: Input<typeof declared.listMessagesInput>,
): Outcome<Page & { messages: Partial<Message>[] }> {
  const { lane_id, direction, limit, offset } = input;
  const match = { task_ref: resolveRef(call, input.task_ref), lane_id, direction, status: unlessAll(input.status) };
  const [counts, rows] = page(call.store, "lane_messages", { match, limit, offset });
  return { taskRef: match.task_ref, data: { ...counts, messages: shaped(rows, input) } };
}
