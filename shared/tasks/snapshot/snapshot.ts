// A snapshot holds raw rows, in the form that mcp-agent-handoff exports, so each tool reads the other's files.
import { type JsonObject, parseJson, stringOf } from "../../schema/json.ts";
import { countRows } from "../store/records.ts";
import { RECORD_ROWS, type RecordTable } from "../store/rows.ts";
import type { Store } from "../store/store.ts";

export const EXPORT_VERSION = 1;
export const RECORD_TABLES = Object.keys(RECORD_ROWS).filter((name): name is RecordTable => name in RECORD_ROWS);
/** What an archive keeps, and what pruning removes. */
export const WORKING_TABLES = RECORD_TABLES.filter((table) => table !== "archives");

export function takeSnapshot(store: Store, taskRef: string, tables: readonly RecordTable[]): JsonObject {
  const rows = (table: string): JsonObject[] =>
    store.raw(`SELECT * FROM ${table} WHERE task_ref = ? ORDER BY id`, taskRef);
  return store.read(() => ({
    task_ref: taskRef,
    active: rows("tasks").map(({ id: _, ...task }) => task)[0] ?? null,
    ...Object.fromEntries(
      tables.map((table) => [table, table === "verified_tests" ? rows(table).map(withTraces) : rows(table)]),
    ),
  }));
}

export function rowCounts(store: Store, task_ref: string, tables: readonly RecordTable[]): Record<string, number> {
  return Object.fromEntries(tables.map((table) => [table, countRows(store, table, { match: { task_ref } })]));
}

function withTraces({ traces_json, ...test }: JsonObject): JsonObject {
  return { ...test, traces: parseJson(stringOf(traces_json) ?? "[]") };
}
