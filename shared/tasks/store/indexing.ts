// Keeps the word indexes in step with the rows. Triggers remove an entry with its row.
import { chunksOf } from "../search/chunks.ts";
import { indexedPhrases, indexedWords } from "../search/words.ts";
import type { RecordType } from "../vocabulary.ts";
import type { RecordTable, Table } from "./rows.ts";
import type { Store } from "./store.ts";

/** A task's entries are numbered in a range of their own, so that a search never walks another task's matches. */
const SCOPE_SIZE = 2 ** 32;

interface Searchable {
  table: RecordTable;
  /** SQL for the text that is indexed, and for the status that a hit shows. */
  text: string;
  status: string;
}

export const SEARCHABLE: Record<RecordType, Searchable> = {
  decision: { table: "decisions", text: "concat_ws(' ', decision, rationale)", status: "NULL" },
  finding: { table: "review_findings", text: "concat_ws(' ', description, fix)", status: "status" },
  blocker: { table: "blockers", text: "description", status: "status" },
  action: { table: "next_actions", text: "action", status: "status" },
  verified_test: {
    table: "verified_tests",
    text: "concat_ws(' ', command, result)",
    status: "iif(passed, 'passed', 'failed')",
  },
};

export function reindex(store: Store, table: Table, id: number): void {
  if (table === "artifacts") indexArtifact(store, id);
  const entry = Object.entries(SEARCHABLE).find(([, searchable]) => searchable.table === table);
  if (entry) indexRecord(store, entry[0], entry[1], id);
}

/** Notes the time of a task's latest write, and gives the task its range of entries. */
export function noteActivity(store: Store, taskRef: string): void {
  store.run(
    "INSERT INTO task_scopes (task_ref, last_activity_at) VALUES (?1, ?2) ON CONFLICT DO UPDATE SET last_activity_at = ?2",
    taskRef,
    new Date().toISOString(),
  );
}

export function entryRange(store: Store, taskRef: string): [first: number, last: number] {
  const first = store.number("SELECT id FROM task_scopes WHERE task_ref = ?", taskRef) * SCOPE_SIZE;
  return [first, first + SCOPE_SIZE - 1];
}

function indexRecord(store: Store, type: string, { table, text }: Searchable, id: number): void {
  const sql = `SELECT task_ref, lane_id, ${text} AS text FROM ${table} WHERE id = ?`;
  for (const row of store.raw<{ task_ref: string; lane_id: string | null; text: string }>(sql, id)) {
    // An import adds many rows at once, and a DELETE makes FTS5 flush its buffer even when it deletes nothing.
    const earlier = store.number("SELECT id FROM search_entries WHERE record_type = ? AND record_id = ?", type, id);
    if (earlier) store.run("DELETE FROM search_entries WHERE id = ?", earlier);
    const [first, last] = entryRange(store, row.task_ref);
    const entry =
      (store.number("SELECT max(id) FROM search_entries WHERE id BETWEEN ? AND ?", first, last) || first) + 1;
    store.run("INSERT INTO search_entries VALUES (?, ?, ?, ?)", entry, type, id, row.lane_id);
    store.run(
      "INSERT INTO search_index (rowid, parts, wholes) VALUES (CAST(? AS INTEGER), ?, ?)",
      entry,
      ...indexedPhrases(row.text),
    );
  }
}

function indexArtifact(store: Store, id: number): void {
  store.run("DELETE FROM artifact_chunks WHERE source_id = ?", id);
  const sql = "SELECT content, content_type, source_label FROM artifacts WHERE id = ?";
  for (const source of store.raw<{ content: string; content_type: string; source_label: string }>(sql, id)) {
    for (const [order, { title, body }] of chunksOf(
      source.content,
      source.content_type,
      source.source_label,
    ).entries()) {
      const chunk = store.run("INSERT INTO artifact_chunks VALUES (NULL, ?, ?, ?, ?)", id, order, title, body);
      const words = indexedWords(`${title}\n${body}`);
      store.run("INSERT INTO artifact_index (rowid, parts, wholes) VALUES (?, ?, ?)", chunk.id, ...words);
    }
  }
}
