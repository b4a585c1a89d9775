// Every change to the store goes through here, as one transaction.
import { renewOnWrite } from "../claims/lease.ts";
import type { Actor } from "../declarations/fields.ts";
import type { Outcome } from "../envelope.ts";
import { noteActivity } from "../store/indexing.ts";
import { createStore } from "../store/open.ts";
import { find } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { refreshViews } from "../views/refresh.ts";
import type { Call } from "./call.ts";
import { resolveAnyRef, resolveRef } from "./select-task.ts";
import { checkDrift, type Provenance, type Writer, writerOf } from "./writer.ts";

export interface Change<Data> {
  data: Data;
  entity: string;
  operation: string;
  ids: (number | string)[];
  keys?: string[];
}

export type Work<Data> = (store: Store, by: Provenance) => Change<Data>;

interface Target {
  task_ref?: string;
  actor?: Actor;
}

/** Writes to the task that the input names, or to the current one. */
export async function write<Data>(call: Call, input: Target, work: Work<Data>): Promise<Outcome<Data>> {
  return commit(call, await writerOf(call, resolveRef(call, input.task_ref), input.actor), work);
}

/** Like `write`, but the task need not have been started. */
export async function writeAhead<Data>(call: Call, input: Target, work: Work<Data>): Promise<Outcome<Data>> {
  return commit(call, await writerOf(call, resolveAnyRef(call, input.task_ref), input.actor), work);
}

/** For a write that has more to learn from git before it takes the lock. */
export function commit<Data>(call: Call, writer: Writer, work: Work<Data>): Promise<Outcome<Data>> {
  const { by } = writer;
  return transact(call, by.task_ref, (store) => {
    const task = find(store, "tasks", { task_ref: by.task_ref });
    if (task) checkDrift(call, task, writer);
    renewOnWrite(call, by.task_ref, writer.name);
    return work(store, by);
  });
}

/** A write that no branch rule applies to. */
export async function transact<Data>(
  call: Call,
  taskRef: string,
  work: (store: Store) => Change<Data>,
): Promise<Outcome<Data>> {
  const store = await createStore(call.config.database);
  call.store = store;
  const outcome = store.write(() => {
    noteActivity(store, taskRef);
    const { data, entity, operation, ids, keys } = work(store);
    const task_revision = find(store, "tasks", { task_ref: taskRef })?.revision ?? null;
    const mutation = { entity, operation, affected_ids: ids, ...(keys && { affected_keys: keys }), task_revision };
    return { taskRef, data, mutation };
  });
  return { ...outcome, ...(await refreshViews(call, taskRef)) };
}
