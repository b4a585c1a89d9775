import { count } from "../../text/plural.ts";
import type { Call } from "../call/call.ts";
import { need, wrongCall } from "../call/need.ts";
import { repositoryPath } from "../call/paths.ts";
import { requireTask, resolveRef } from "../call/select-task.ts";
import { write } from "../call/write.ts";
import { categoryOf, checkDecision, checkId, type IdCheck, sliceId, sliceParts } from "../decision-id.ts";
import type { Actor, Input } from "../declarations/fields.ts";
import type { auditIdsInput, closeSliceInput, validateIdInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { type Fields, find, insert, select, tally } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import type { IdCategory } from "../vocabulary.ts";
import { emptyAsNull, updateTask } from "./set-state.ts";

type Slice = Input<typeof closeSliceInput>;

export interface SliceData {
  decision: Row<"decisions">;
  task_revision: number;
  /** False when this very slice was stored before. */
  decision_recorded: boolean;
  state_updated: true;
  state_error: null;
  current_task_md_written: boolean;
}

export interface AuditData {
  healthy: boolean;
  total_inspected: number;
  total_decisions: number;
  counts: Record<IdCategory, number>;
  violations: (Pick<Row<"decisions">, "id" | "decision" | "created_at" | "agent"> & { category: IdCategory })[];
  summary: string;
}

interface Decision {
  session: string;
  decision: string;
  rationale?: string;
  changed_files?: string[];
  actor?: Actor;
}

export function decisionFields({
  session,
  decision,
  rationale,
  changed_files = [],
  actor = {},
}: Decision): Fields<"decisions"> {
  const { model, model_label, reasoning_level } = actor;
  const writer = { session, model, model_label, reasoning_level };
  return { ...writer, decision, ...sliceParts(decision), rationale, changed_files: changed_files.map(repositoryPath) };
}

export function validateId(_call: Call, input: Input<typeof validateIdInput>): Outcome<IdCheck> {
  return { taskRef: null, data: checkId(input.decision, input.decision_kind?.startsWith("slice") === true) };
}

export async function closeSlice(call: Call, input: Slice): Promise<Outcome<SliceData>> {
  const id = idOf(input);
  call.warnings.push(...checkDecision(id, input.rationale ?? "", true));
  const { author_tag, work_ref, slug } = { ...sliceParts(id), ...input };
  const fields = { ...decisionFields({ ...input, decision: id }), author_tag, work_ref, slug };
  const outcome = await write(call, input, (store, by) => {
    const changes: Fields<"tasks"> = { status: "in_progress", focus: emptyAsNull(input.focus) };
    const task = updateTask(store, requireTask(store, by.task_ref), input.expected_revision, changes, by);
    const earlier = find(store, "decisions", {
      task_ref: by.task_ref,
      commit_sha: by.commit_sha,
      decision: id,
      rationale: input.rationale,
    });
    const decision = earlier ?? insert(store, "decisions", { ...by, ...fields });
    const data = { decision, task_revision: task.revision, decision_recorded: !earlier };
    return { data, entity: "decision", operation: "close_slice", ids: [decision.id] };
  });
  const current_task_md_written =
    outcome.artifacts?.some(({ type, written }) => type === "current_task" && written) === true;
  return { ...outcome, data: { ...outcome.data, state_updated: true, state_error: null, current_task_md_written } };
}

export function auditIds(call: Call, input: Input<typeof auditIdsInput>): Outcome<AuditData> {
  const task_ref = resolveRef(call, input.task_ref);
  const inspected = select(call.store, "decisions", { match: { task_ref }, limit: input.limit }).map(
    ({ id, decision, created_at, agent }) => ({ id, decision, category: categoryOf(decision), created_at, agent }),
  );
  const counts = { canonical: 0, legacy_slice: 0, malformed_slice: 0, freeform: 0 };
  for (const { category } of inspected) counts[category]++;
  const data = {
    healthy: counts.malformed_slice === 0,
    total_inspected: inspected.length,
    total_decisions: tally(call.store, task_ref, "decisions"),
    counts,
    violations: inspected.filter(({ category }) => input.include_categories.includes(category)),
    summary: `${count(inspected.length, "decision")} inspected: ${counts.malformed_slice} malformed, ${counts.freeform} freeform.`,
  };
  return { taskRef: task_ref, data };
}

function idOf(input: Slice): string {
  if (input.decision === undefined) {
    need(input, "close a slice without a decision id", "author_tag", "work_ref", "slug");
    return sliceId(input);
  }
  const parts = sliceParts(input.decision);
  if (!parts || sliceId({ ...parts, ...input }) === input.decision) return input.decision;
  throw wrongCall(`The id ${input.decision} contradicts author_tag, work_ref and slug. Give the id or the parts.`);
}
