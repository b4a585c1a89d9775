import type { Call } from "../call/call.ts";
import { type Page, page, unlessAll } from "../call/shape.ts";
import type { Input } from "../declarations/fields.ts";
import type { listTasksInput } from "../declarations/state.ts";
import type { Outcome } from "../envelope.ts";
import { OVERVIEW_ORDER, type Overview, overviewOf } from "../views/overview.ts";

export interface TaskList extends Page {
  tasks: Overview[];
}

export function listTasks({ store }: Call, { status, limit, offset }: Input<typeof listTasksInput>): Outcome<TaskList> {
  const [counts, tasks] = page(store, "tasks", {
    match: { status: unlessAll(status) },
    order: OVERVIEW_ORDER,
    limit,
    offset,
  });
  return { taskRef: null, data: { ...counts, tasks: tasks.map((task) => overviewOf(store, task)) } };
}
