// How a read is cut down to what the caller asked for.
import { head } from "../../text/clip.ts";
import { countRows, type Query, select } from "../store/records.ts";
import type { Row, Table } from "../store/rows.ts";
import type { Store } from "../store/store.ts";

export const SUMMARY_CHARACTERS = 200;

/** Names, paths and stamps are never cut, since a caller passes them back. */
const LONG_TEXT = new Set(
  `objective focus rationale command result description action fix resolution_notes last_reopen_reason
  verification_evidence notes title summary source_summary subject message body`.split(/\s+/),
);
const IDENTITY = ["id", "task_ref", "finding_id", "record_type", "record_id", "source_id", "source_label"];

export interface Shape {
  detail?: "full" | "summary";
  fields?: string;
}

export interface Page {
  total_matching: number;
  returned: number;
  has_more: boolean;
}

export function page<Name extends Table>(store: Store, table: Name, query: Query<Name>): [Page, Row<Name>[]] {
  return store.read(() => {
    const rows = select(store, table, query);
    const total = countRows(store, table, query);
    return [
      { total_matching: total, returned: rows.length, has_more: (query.offset ?? 0) + rows.length < total },
      rows,
    ];
  });
}

export function shaped<Item extends object>(rows: Item[], { detail, fields }: Shape): Partial<Item>[] {
  const wanted = commaList(fields);
  return rows.map((row) => {
    const cut = detail === "summary" ? shortened(row, SUMMARY_CHARACTERS) : row;
    if (wanted.length === 0) return cut;
    return pick(cut, wanted.some((field) => Object.hasOwn(row, field)) ? wanted : IDENTITY);
  });
}

export function shortened<Item extends object>(row: Item, limit: number): Item {
  const cuts = Object.entries(row).flatMap(([field, value]) =>
    LONG_TEXT.has(field) && typeof value === "string" && value.length > limit ? [[field, cutText(value, limit)]] : [],
  );
  return { ...row, ...Object.fromEntries(cuts) };
}

export function cutText(text: string, limit: number): string {
  return text.length > limit ? `${head(text, limit)}...` : text;
}

export function pick<Item extends object>(row: Item, fields: readonly string[]): Partial<Item> {
  const kept: Partial<Item> = {};
  for (const field in row) if (fields.includes(field)) kept[field] = row[field];
  return kept;
}

export function commaList(text: string | undefined): string[] {
  return (text ?? "").split(",").flatMap((name) => name.trim().toLowerCase() || []);
}

/** A filter's value, where `all` means no filter. */
export function unlessAll<Value extends string>(value: Value | "all" | undefined): Value | undefined {
  return value === "all" ? undefined : value;
}
