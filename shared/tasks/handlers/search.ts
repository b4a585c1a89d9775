// BM25 must visit every match. A query with more matches than RANKED_MATCHES says little about any one record,
// so its hits come newest first, after those of the other queries, and a search costs the same in a store of any size.
import { grouped } from "../../text/plural.ts";
import type { Call } from "../call/call.ts";
import { wrongCall } from "../call/need.ts";
import { resolveRef } from "../call/select-task.ts";
import { cutText, shaped } from "../call/shape.ts";
import type { Input } from "../declarations/fields.ts";
import type { searchInput } from "../declarations/records.ts";
import type { Outcome } from "../envelope.ts";
import { snippetOf } from "../search/snippet.ts";
import { anyOf, phraseMatch } from "../search/words.ts";
import { entryRange, SEARCHABLE } from "../store/indexing.ts";
import type { Store } from "../store/store.ts";
import { RECORD_TYPES, type RecordType } from "../vocabulary.ts";

const RANKED_MATCHES = 1000;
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

interface Index {
  count(expression: string): number;
  best(expressions: string[], order: string, limit: number): number[];
}

export function searchRecords(call: Call, input: Input<typeof searchInput>): Outcome<SearchData> {
  const { store } = call;
  const { queries, limit } = input;
  const phrases = [...new Set(queries.map(phraseMatch))].filter(Boolean);
  if (phrases.length === 0) throw wrongCall("The queries hold no letter or digit. Give a word to search for.");
  const task_ref = resolveRef(call, input.task_ref);
  const types = RECORD_TYPES.filter((type) => !input.record_types?.length || input.record_types.includes(type));

  return store.read(() => {
    const index = scopedIndex(store, task_ref, types, input.lane_id);
    const total = index.count(anyOf(phrases));
    const tooMany = total > RANKED_MATCHES;
    const common = tooMany
      ? phrases.filter((phrase) => phrases.length === 1 || index.count(phrase) > RANKED_MATCHES)
      : [];
    const rare = phrases.filter((phrase) => !common.includes(phrase));
    const ids = new Set([
      ...index.best(rare, "bm25(search_index), id DESC", limit),
      ...index.best(common, "id DESC", limit),
    ]);
    if (tooMany) {
      const order = common.length > 0 ? ", and the commonest words' hits come newest first" : "";
      call.warnings.push(`broad_query: over ${grouped(RANKED_MATCHES)} records match. The count stops there${order}.`);
    }
    const hits = [...ids].slice(0, limit).flatMap((id) => hitOf(store, id, task_ref, queries));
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

function scopedIndex(store: Store, taskRef: string, types: RecordType[], lane: string | undefined): Index {
  const filtered = types.length < RECORD_TYPES.length || lane !== undefined;
  const filter = `AND EXISTS (SELECT 1 FROM search_entries AS entry WHERE entry.id = search_index.rowid
    AND instr(?, record_type) AND lane_id IS ifnull(?, lane_id))`;
  // FTS5 narrows its scan only for bounds that are integers, and the driver binds a large number as a float.
  const matches = `SELECT search_index.rowid AS id FROM search_index WHERE search_index MATCH ?
    AND search_index.rowid BETWEEN CAST(? AS INTEGER) AND CAST(? AS INTEGER) ${filtered ? filter : ""}`;
  const scope = [...entryRange(store, taskRef), ...(filtered ? [types.join(), lane ?? null] : [])];
  return {
    count: (expression) =>
      store.number(`SELECT count(*) FROM (${matches} LIMIT ${RANKED_MATCHES + 1})`, expression, ...scope),
    best: (expressions, order, limit) =>
      expressions.length === 0
        ? []
        : store
            .raw<{ id: number }>(`${matches} ORDER BY ${order} LIMIT +?`, anyOf(expressions), ...scope, limit)
            .map(({ id }) => id),
  };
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
