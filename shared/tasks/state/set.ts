import { resolve } from "node:path";
import * as z from "zod";
import { HandoffError } from "../../base/errors.ts";
import { objectOf } from "../../schema/json.ts";
import { endClaim } from "../claims/lease.ts";
import { type Call, callersFile, invalidInput, requireFields } from "../operation/call.ts";
import { requireTask, resolveOwnRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import * as field from "../operation/fields.ts";
import { setHome } from "../operation/home.ts";
import { type Provenance, write, writeAs, writerOf } from "../operation/write.ts";
import { type Fields, find, insert, loadField, update } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { Task } from "../store/tables.ts";
import {
  forEachTaskField,
  LIMITS,
  NO_TASK,
  TASK_FIELD_NAMES,
  TASK_FIELDS,
  TASK_STATUSES,
  type TaskFieldSpec,
} from "../vocabulary.ts";
import { type ActiveTask, activeView } from "./sections.ts";

interface SetStateData {
  inserted?: true;
  updated?: true;
  active: ActiveTask;
}

interface StatusData {
  status: Task["status"];
  updated_scope: "active" | "archived";
  active?: ActiveTask;
}

const STATUS_WORDS = { in_progress: "in progress", blocked: "blocked", review: "in review", done: "done" };

export const setHandoffState = defineTask({
  name: "set_handoff_state",
  heading: "State",
  description: "Create or update a task. Omitted fields keep their value; an empty string clears one.",
  class: "action",
  input: z.object({
    ...field.task,
    objective: field.optionalText().describe("Needed to create"),
    status: z.enum(TASK_STATUSES).optional(),
    expected_revision: field.revision.describe("Needed to update a task that you name"),
    ...forEachTaskField((name) => taskFieldInput(TASK_FIELDS[name])),
    ...field.writer,
  }),
  keepsEmpty: Object.keys(TASK_FIELDS),
  cli: { name: "set" },
  async run(call, input) {
    const { objective, status } = input;
    // An objective with no ref is more likely a new task than a change to the current one.
    if (objective !== undefined) requireFields(input, "set an objective", "task_ref");
    // Models send "" for what they leave out, and that alone must not clear the current task.
    if (status === undefined && TASK_FIELD_NAMES.every((name) => !input[name]))
      requireFields(input, "start a task", "task_ref");
    const task_ref = input.task_ref ?? resolveOwnRef(call, undefined);
    if (task_ref === NO_TASK)
      throw invalidInput(`${NO_TASK} holds the records that have no task. Choose another task_ref.`);
    // Checked before the write as well, so that a refused call makes no store.
    if (!find(call.store, "tasks", { task_ref })) requireFields(input, `create task ${task_ref}`, "objective");
    const fields = { objective, status, ...forEachTaskField((name) => emptyAsNull(input[name])) };
    if (fields.target_worktree_path)
      fields.target_worktree_path = resolve(call.config.worktree, fields.target_worktree_path);
    if (fields.task_plan_path) callersFile(call, fields.task_plan_path);

    const writer = await writerOf(call, task_ref, input.actor);
    // Moving a task to the branch that the writer is on, or to none, is how a mismatch is mended.
    const branches =
      fields.target_branch === null ? [] : writer.branches.filter((branch) => branch !== fields.target_branch);
    return writeAs<SetStateData>(call, { ...writer, branches }, (store, by) => {
      const change = { entity: "handoff_state", ids: [task_ref] };
      const task = find(store, "tasks", { task_ref });
      const sentAway = Boolean(fields.target_branch) && !writer.branches.includes(fields.target_branch ?? "");
      if (sentAway || !task) setHome(store, task_ref, sentAway ? null : call.config.worktree);
      if (task) {
        const expected = objective === undefined ? expectedRevision(call, input, task) : input.expected_revision;
        const active = activeView(call.config, updateTask(store, task, expected, fields, by));
        return { ...change, operation: "update", data: { updated: true, active } };
      }
      requireFields(input, `create task ${task_ref}`, "objective");
      const start = { task_ref, status: status ?? "in_progress", revision: 0 };
      const created = insert(store, "tasks", { ...fields, ...start, ...signature(by) });
      return { ...change, operation: "insert", data: { inserted: true, active: activeView(call.config, created) } };
    });
  },
  text: ({ inserted, active }) =>
    inserted
      ? `Started ${active.task_ref}.`
      : `Changed ${active.task_ref}, which is now at revision ${active.revision}.`,
});

export const updateTaskStatus = defineTask({
  name: "update_task_status",
  heading: "State",
  description: "Change a task's status.",
  class: "action",
  input: z.object({
    ...field.task,
    status: z.enum(TASK_STATUSES),
    expected_revision: field.revision.describe("Needed with task_ref, unless the status is done"),
    ...field.writer,
  }),
  cli: { name: "task-status" },
  run: (call, input) =>
    write<StatusData>(call, { ...input, task_ref: resolveOwnRef(call, input.task_ref) }, (store, by) => {
      const { status } = input;
      const { task_ref } = by;
      const change = { entity: "handoff_state", operation: "update_status", ids: [task_ref] };
      const archive = find(store, "tasks", { task_ref }) ? undefined : find(store, "archives", { task_ref });
      if (archive) {
        const snapshot = loadField(store, "archives", archive.id, "snapshot");
        const active = { ...objectOf(snapshot.active), status };
        update(store, "archives", archive, { snapshot: { ...snapshot, active } });
        return { ...change, data: { status, updated_scope: "archived" } };
      }
      const task = requireTask(store, task_ref);
      const expected = expectedRevision(call, input, task) ?? (status === "done" ? task.revision : undefined);
      const active = activeView(call.config, updateTask(store, task, expected, { status }, by));
      return { ...change, data: { status, updated_scope: "active", active } };
    }),
  text: ({ status, active }) => `${active?.task_ref ?? "The archived task"} is ${STATUS_WORDS[status]}.`,
});

/** Programs name the task in its field, and are promised the guard. Any other caller means the task as it stands. */
function expectedRevision(
  { context }: Call,
  input: { task_ref?: string; expected_revision?: number },
  task: Task,
): number | undefined {
  const guarded = input.task_ref !== undefined && !context.byArgument;
  return input.expected_revision ?? (guarded ? undefined : task.revision);
}

/** The revision guard: only a writer that has seen the task as it stands may change it. */
export function updateTask(
  store: Store,
  task: Task,
  expected: number | undefined,
  fields: Fields<"tasks">,
  by: Provenance,
): Task {
  const details = { task_ref: task.task_ref, expected_revision: expected ?? null, current_revision: task.revision };
  if (expected === undefined) {
    const message = `Task ${task.task_ref} exists, at revision ${task.revision}. To change it, give expected_revision (--expected-revision).`;
    throw new HandoffError(message, "revision_required", details);
  }
  if (expected !== task.revision) {
    const message = `Revision conflict. Task ${task.task_ref} is at revision ${task.revision}, not ${expected}. Read it again, then retry.`;
    throw new HandoffError(message, "revision_conflict", details);
  }
  if (fields.status === "done") endClaim(store, task.task_ref, "completed");
  return update(store, "tasks", task, { ...fields, revision: task.revision + 1, ...signature(by) });
}

export function emptyAsNull(text: string | undefined): string | null | undefined {
  return text?.trim() === "" ? null : text;
}

function signature({ agent, branch, commit_sha }: Provenance): Fields<"tasks"> {
  return { updated_by: agent, updated_branch: branch, updated_commit_sha: commit_sha };
}

function taskFieldInput({ kind, help }: TaskFieldSpec): z.ZodOptional<z.ZodString> {
  const value = field.upTo(LIMITS[kind]);
  return field.withHelp((kind === "name" ? value.trim() : value).optional(), help);
}
