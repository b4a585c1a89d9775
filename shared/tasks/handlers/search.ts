import { grouped } from "../../text/plural.ts";
import type { Call } from "../call/call.ts";
import { wrongCall } from "../call/need.ts";
import { resolveRef } from "../call/select-task.ts";
import { cutText, shaped } from "../call/shape.ts";
import type { Input } from "../declarations/fields.ts";
import type { searchInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { taskRange } from "../search/entries.ts";
import { COUNTED_MATCHES, rank } from "../search/ranking.ts";
import { snippetOf } from "../search/snippet.ts";
import { anyOf, label, phraseMatch } from "../search/words.ts";
import { SEARCHABLE } from "../store/indexing.ts";
import type { Store } from "../store/store.ts";
import { RECORD_TYPES, type RecordType } from "../vocabulary.ts";

const SNIPPET_WORDS = 12;
const SUMMARY_SNIPPET = 80;

interface Entry {
  record_type: RecordType;
  record_id: number;
  lane_id: string | null;
}

export interface SearchHit extends Entry {
  task_ref: string;
  status: string | null;
  snippet: string;
}

export interface SearchData {
  results: Partial<SearchHit>[];
  /** How many records match, counted up to just past 1,000. */
  total: number;
  has_more: boolean;
  query: string;
  record_types_searched: RecordType[];
}

export function searchRecords(call: Call, input: Input<typeof searchInput>): Outcome<SearchData> {
  const { store } = call;
  const { queries, limit } = input;
  const phrases = [...new Map(queries.map((query) => [phraseMatch(query), query]))].filter(([match]) => match);
  if (phrases.length === 0) throw wrongCall("The queries hold no letter or digit. Give a word to search for.");
  const task_ref = resolveRef(call, input.task_ref);
  const types = RECORD_TYPES.filter((type) => !input.record_types?.length || input.record_types.includes(type));
  const filters = [
    ...(types.length < RECORD_TYPES.length ? [anyOf(types.map((type) => label("type", type)))] : []),
    ...(input.lane_id === undefined ? [] : [label("lane", input.lane_id)]),
  ];

  return store.read(() => {
    const range = taskRange(store, task_ref);
    const { best, total } = rank(store, { range, queries: phrases.map(([, query]) => query), filters, limit });
    if (total > COUNTED_MATCHES)
      call.warnings.push(`broad_query: over ${grouped(COUNTED_MATCHES)} records match, and the count stops there.`);
    const hits = best.flatMap((id) => hitOf(store, id, task_ref, queries));
    const results = hits.map((hit) =>
      input.detail === "summary" ? { ...hit, snippet: cutText(hit.snippet, SUMMARY_SNIPPET) } : hit,
    );
    const query = queries.map((phrase) => JSON.stringify(phrase)).join(" OR ");
    return {
      taskRef: task_ref,
      data: {
        results: shaped(results, input),
        total,
        has_more: total > hits.length,
        query,
        record_types_searched: types,
      },
    };
  });
}

function hitOf(store: Store, id: number, task_ref: string, queries: string[]): SearchHit[] {
  const entry = store.get<Entry>("SELECT record_type, record_id, lane_id FROM search_entries WHERE id = ?", id);
  if (!entry) return [];
  const { table, text, status } = SEARCHABLE[entry.record_type];
  return store
    .raw<{ text: string; status: string | null }>(
      `SELECT ${text} AS text, ${status} AS status FROM ${table} WHERE id = ?`,
      entry.record_id,
    )
    .map((row) => ({ ...entry, task_ref, status: row.status, snippet: snippetOf(row.text, queries, SNIPPET_WORDS) }));
}
