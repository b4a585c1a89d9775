import * as z from "zod";
import { type Call, invalidInput, requireFields, requireRow } from "../operation/call.ts";
import { resolveRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import type { Outcome } from "../operation/envelope.ts";
import * as field from "../operation/fields.ts";
import { trimRows, unlessAll } from "../operation/free-text.ts";
import { write } from "../operation/write.ts";
import { BY_PRIORITY, type Fields, insert, type Page, selectPage, update } from "../store/records.ts";
import type { Row } from "../store/tables.ts";
import { ACTION_STATUSES, DEFAULT_PRIORITY, PAGE } from "../vocabulary.ts";

const actionsInput = z.object({
  operation: z.enum(["add", "update", "complete", "skip", "list"]),
  action: field.optionalText("What is to be done"),
  action_id: field.optionalInteger("The action to change"),
  priority: field.optionalInteger().describe(`Lower first; ${DEFAULT_PRIORITY} by default`),
  status: z.enum([...ACTION_STATUSES, "all"]).optional(),
  lane_id: field.optionalLaneId,
  ...field.paging(PAGE.openWork),
  ...field.trimming,
  ...field.taskAndWriter,
});

type Request = z.output<typeof actionsInput>;

/** A write gives `operation` and `action`; a list gives the rest. */
interface ActionsData extends Partial<Page> {
  operation?: Request["operation"];
  action?: Row<"next_actions">;
  actions?: Partial<Row<"next_actions">>[];
}

export const nextActions = defineTask({
  name: "next_actions",
  heading: "Records",
  description: "Add, change or list next actions. add needs action; update, complete and skip need action_id.",
  class: "action",
  input: actionsInput,
  nestedUnder: "action",
  cli: { name: "next-actions", fields: { action: { flag: "--text" } } },
  run(call, input) {
    if (input.operation === "list") return listActions(call, input);
    return input.operation === "add" ? addAction(call, input) : changeAction(call, input);
  },
  text({ operation, action }) {
    if (!action) return undefined;
    const { id, task_ref, status } = action;
    return operation === "add" ? `Added action #${id} to ${task_ref}.` : `Action #${id} of ${task_ref} is ${status}.`;
  },
});

function addAction(call: Call, input: Request): Promise<Outcome<ActionsData>> {
  requireFields(input, "add an action", "action");
  const { operation, priority = DEFAULT_PRIORITY } = input;
  const fields = { action: input.action, priority, status: unlessAll(input.status) ?? "pending" };
  return write(call, input, (store, by) => {
    const action = insert(store, "next_actions", { ...by, ...fields, lane_id: input.lane_id ?? by.lane_id });
    return { data: { operation, action }, entity: "next_action", operation, ids: [action.id] };
  });
}

function changeAction(call: Call, input: Request): Promise<Outcome<ActionsData>> {
  const { operation } = input;
  requireFields(input, `${operation} an action`, "action_id");
  const changes = changesOf(input);
  return write(call, input, (store, by) => {
    const earlier = requireRow(store, "next_actions", "action", input.action_id, by.task_ref);
    const action = update(store, "next_actions", earlier, changes);
    return { data: { operation, action }, entity: "next_action", operation, ids: [action.id] };
  });
}

function changesOf({ operation, action, priority, status }: Request): Fields<"next_actions"> {
  if (operation === "complete") return { status: "done" };
  if (operation === "skip") return { status: "skipped" };
  const changes = { action, priority, status: unlessAll(status) };
  if (Object.values(changes).some((value) => value !== undefined)) return changes;
  throw invalidInput("To update an action, also give its new action text, priority or status.");
}

function listActions(call: Call, input: Request): Outcome<ActionsData> {
  const { lane_id, limit, offset } = input;
  const task_ref = resolveRef(call, input.task_ref);
  const match = { task_ref, lane_id, status: unlessAll(input.status) };
  const order = match.status ? BY_PRIORITY : `status != 'pending', ${BY_PRIORITY}`;
  const [page, rows] = selectPage(call.store, "next_actions", { match, order, limit, offset });
  return { taskRef: task_ref, data: { ...page, actions: trimRows(rows, input) } };
}
