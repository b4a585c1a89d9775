import type { Call } from "../call/call.ts";
import { need, wrongCall } from "../call/need.ts";
import { ownRow } from "../call/own-row.ts";
import { resolveRef } from "../call/select-task.ts";
import { type Page, page, shaped, unlessAll } from "../call/shape.ts";
import { write } from "../call/write.ts";
import type { Input } from "../declarations/fields.ts";
import type { actionsInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { BY_PRIORITY, type Fields, insert, update } from "../store/records.ts";
import type { Row } from "../store/rows.ts";

const DEFAULT_PRIORITY = 100;

type Request = Input<typeof actionsInput>;

/** A write gives `operation` and `action`; a list gives the rest. */
export interface ActionsData extends Partial<Page> {
  operation?: Request["operation"];
  action?: Row<"next_actions">;
  actions?: Partial<Row<"next_actions">>[];
}

export async function nextActions(call: Call, input: Request): Promise<Outcome<ActionsData>> {
  const { operation, action_id = 0 } = input;
  if (operation === "list") return listActions(call, input);
  need(input, `${operation} an action`, operation === "add" ? "action" : "action_id");
  const fields = fieldsOf(input);
  return write(call, input, (store, by) => {
    const action =
      operation === "add"
        ? insert(store, "next_actions", { ...by, lane_id: input.lane_id ?? by.lane_id, ...fields })
        : update(store, "next_actions", ownRow(store, "next_actions", "action", action_id, by.task_ref), fields);
    return { data: { operation, action }, entity: "next_action", operation, ids: [action.id] };
  });
}

function fieldsOf({ operation, action, priority, status: asked }: Request): Fields<"next_actions"> {
  const status = unlessAll(asked);
  if (operation === "add") return { action, priority: priority ?? DEFAULT_PRIORITY, status: status ?? "pending" };
  if (operation !== "update") return { status: operation === "complete" ? "done" : "skipped" };
  if (action !== undefined || priority !== undefined || status !== undefined) return { action, priority, status };
  throw wrongCall("To update an action, also give its new action text, priority or status.");
}

function listActions(call: Call, input: Request): Outcome<ActionsData> {
  const { lane_id, limit, offset } = input;
  const task_ref = resolveRef(call, input.task_ref);
  const match = { task_ref, lane_id, status: unlessAll(input.status) };
  const order = match.status ? BY_PRIORITY : `status != 'pending', ${BY_PRIORITY}`;
  const [counts, rows] = page(call.store, "next_actions", { match, order, limit, offset });
  return { taskRef: task_ref, data: { ...counts, actions: shaped(rows, input) } };
}
