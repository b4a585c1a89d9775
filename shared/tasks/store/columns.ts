// SQLite and export files keep a list as JSON text in a `*_json` column, and a boolean as 0 or 1.
import { type JsonObject, parseJson } from "../../schema/json.ts";

const JSON_SUFFIX = "_json";
const BOOLEAN_FIELDS = new Set(["passed", "merge_ready", "forced"]);
const JSON_FIELDS = new Set(
  "changed_files test_commands blockers payload metadata traces files contents snapshot".split(" "),
);

export type Value = string | number | null;

export function columnOf(field: string): string {
  return JSON_FIELDS.has(field) ? field + JSON_SUFFIX : field;
}

export function encodeValue(value: unknown): Value {
  // The driver would end the text at a NUL.
  if (typeof value === "string") return value.replaceAll("\0", "\ufffd");
  if (value === null || typeof value === "number") return value;
  return typeof value === "boolean" ? Number(value) : JSON.stringify(value);
}

export function decodeRow(row: JsonObject): Record<string, unknown> {
  const fields: Record<string, unknown> = {};
  for (const column in row) {
    const value = row[column];
    if (column.endsWith(JSON_SUFFIX)) {
      fields[column.slice(0, -JSON_SUFFIX.length)] = typeof value === "string" ? decodeJson(value) : value;
    } else if (column !== "__proto__") {
      fields[column] = BOOLEAN_FIELDS.has(column) && (value === 0 || value === 1) ? value === 1 : value;
    }
  }
  return fields;
}

/** Text that is not JSON stays text, so that an import's check names the column. */
function decodeJson(text: string): unknown {
  const value = parseJson(text);
  return value === undefined ? text : value;
}
