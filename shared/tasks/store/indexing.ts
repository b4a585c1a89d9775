// Keeps the word indexes in step with the rows. Triggers remove an entry with its row.
import { chunksOf } from "../search/chunks.ts";
import { shelfRange, taskRange } from "../search/entries.ts";
import { type Columns, indexedPhrases, indexedWords, label } from "../search/words.ts";
import type { RecordType } from "../vocabulary.ts";
import type { RecordTable, Table } from "./rows.ts";
import type { Store } from "./store.ts";

/** Entries that wait for the end of `indexTogether`. Transactions never await, so there is one list at a time. */
let waiting: Map<number, Columns> | undefined;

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

/** For many rows at once: FTS5 writes out its buffer whenever an entry's number is lower than the last. */
export function indexTogether<Result>(store: Store, work: () => Result): Result {
  const entries = new Map<number, Columns>();
  waiting = entries;
  try {
    const result = work();
    for (const [entry, columns] of [...entries].sort(([one], [other]) => one - other)) addWords(store, entry, columns);
    return result;
  } finally {
    waiting = undefined;
  }
}

function indexRecord(store: Store, type: string, { table, text }: Searchable, id: number): void {
  const sql = `SELECT task_ref, lane_id, ${text} AS text FROM ${table} WHERE id = ?`;
  for (const row of store.raw<{ task_ref: string; lane_id: string | null; text: string }>(sql, id)) {
    // An import adds many rows at once, and a DELETE makes FTS5 flush its buffer even when it deletes nothing.
    const earlier = store.number("SELECT id FROM search_entries WHERE record_type = ? AND record_id = ?", type, id);
    if (earlier) store.run("DELETE FROM search_entries WHERE id = ?", earlier);
    waiting?.delete(earlier);
    const labels = [label("type", type), ...(row.lane_id === null ? [] : [label("lane", row.lane_id)])];
    const { columns, length } = indexedPhrases(row.text, labels);
    const [first, last] = shelfRange(taskRange(store, row.task_ref), length);
    const entry =
      earlier > first && earlier <= last
        ? earlier
        : (store.number("SELECT max(id) FROM search_entries WHERE id BETWEEN ? AND ?", first, last) || first) + 1;
    store.run("INSERT INTO search_entries VALUES (?, ?, ?, ?)", entry, type, id, row.lane_id);
    if (waiting) waiting.set(entry, columns);
    else addWords(store, entry, columns);
  }
}

function addWords(store: Store, entry: number, columns: Columns): void {
  store.run("INSERT INTO search_index (rowid, parts, wholes) VALUES (CAST(? AS INTEGER), ?, ?)", entry, ...columns);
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
