const EARLIEST = Date.UTC(2000, 0);
const LATEST = Date.UTC(2100, 0);
const ISO_DATE = /^\d{4}-\d\d-\d\d/;

/** ISO 8601 in UTC from such a string or from epoch milliseconds, and null for anything invalid or absurd. */
export function cleanTimestamp(value: unknown): string | null {
  const time =
    typeof value === "string" && ISO_DATE.test(value)
      ? Date.parse(value)
      : value instanceof Date
        ? value.getTime()
        : value;
  if (typeof time !== "number" || !(time >= EARLIEST && time < LATEST)) return null;
  return typeof value === "string" && value.length === 24 && value.endsWith("Z") ? value : new Date(time).toISOString();
}
