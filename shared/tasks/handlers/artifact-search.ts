import type { Call } from "../call/call.ts";
import { wrongCall } from "../call/need.ts";
import { page, shaped } from "../call/shape.ts";
import type { Outcome } from "../envelope.ts";
import { snippetOf } from "../search/snippet.ts";
import { allWordsMatch, anyOf } from "../search/words.ts";
import { conditionOf, find } from "../store/records.ts";
import type { Row } from "../store/rows.ts";
import type { Store } from "../store/store.ts";
import type { ArtifactsRequest } from "./artifacts.ts";

const SNIPPET_WORDS = 20;

export interface Source extends Row<"artifacts"> {
  source_id: number;
  chunk_count: number;
}

interface Match {
  source_id: number;
  chunk_order: number;
  title: string;
  rank: number;
}

interface Hit
  extends Match,
    Pick<Source, "source_label" | "source_kind" | "content_type" | "task_ref" | "lane_id" | "app_root"> {
  source_summary: string | null;
  snippet: string;
}

export interface ArtifactSearch {
  mode: "search" | "sources";
  hits?: Partial<Hit>[];
  sources?: Partial<Source>[];
  total: number;
  has_more: boolean;
}

export function searchArtifacts(
  { store }: Call,
  input: Pick<ArtifactsRequest, "limit" | "offset"> & Partial<ArtifactsRequest>,
): Outcome<ArtifactSearch> {
  const { task_ref, lane_id, app_root, source_kind, content_type, queries = [], limit, offset } = input;
  const match = { task_ref, lane_id, app_root, source_kind, content_type };
  const taskRef = task_ref ?? null;
  if (queries.length === 0) {
    const [{ total_matching: total, has_more }, rows] = page(store, "artifacts", { match, limit, offset });
    const sources = shaped(
      rows.map((row) => sourceView(store, row)),
      input,
    );
    return { taskRef, data: { mode: "sources", sources, total, has_more } };
  }

  const expressions = queries.map(allWordsMatch).filter(Boolean);
  if (expressions.length === 0) throw wrongCall("The queries hold no letter or digit. Give a word to search for.");
  const [scope, ...values] = conditionOf<"artifacts">({ match });
  const matches = `FROM artifact_index CROSS JOIN artifact_chunks AS chunk ON chunk.id = artifact_index.rowid
    WHERE artifact_index MATCH ? AND +source_id IN (SELECT id FROM artifacts WHERE ${scope})`;
  const bound = [anyOf(expressions), ...values];
  return store.read(() => {
    const total = store.number(`SELECT count(*) ${matches}`, ...bound);
    const sql = `SELECT source_id, chunk_order, title, bm25(artifact_index) AS rank ${matches} ORDER BY 4, chunk.id LIMIT ? OFFSET ?`;
    const hits = store.all<Match>(sql, ...bound, limit, offset).flatMap((found) => hitOf(store, found, queries));
    return {
      taskRef,
      data: { mode: "search", hits: shaped(hits, input), total, has_more: offset + hits.length < total },
    };
  });
}

export function sourceView(store: Store, row: Row<"artifacts">): Source {
  return {
    source_id: row.id,
    ...row,
    chunk_count: store.number("SELECT count(*) FROM artifact_chunks WHERE source_id = ?", row.id),
  };
}

function hitOf(store: Store, match: Match, queries: string[]): Hit[] {
  const source = find(store, "artifacts", { id: match.source_id });
  const sql = "SELECT body FROM artifact_chunks WHERE source_id = ? AND chunk_order = ?";
  const chunk = store.get<{ body: string }>(sql, match.source_id, match.chunk_order);
  if (!source || !chunk) return [];
  const { source_label, source_kind, content_type, task_ref, lane_id, app_root } = source;
  const snippet = snippetOf(chunk.body, queries, SNIPPET_WORDS, "**");
  return [
    {
      ...match,
      source_label,
      source_summary: source.summary,
      snippet,
      source_kind,
      content_type,
      task_ref,
      lane_id,
      app_root,
    },
  ];
}
