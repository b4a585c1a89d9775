const EARLIEST = Date.UTC(2000, 0);
const LATEST = Date.UTC(2100, 0);
/** Nearly every timestamp has this form already, and needs no parsing. */
const SURELY_VALID = /^20\d\d-(?:0[1-9]|1[0-2])-(?:0[1-9]|1\d|2[0-8])T(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d\.\d{3}Z$/;
const ISO_DAY = /^\d{4}-\d\d-\d\d/;

/** ISO 8601 in UTC from a date, its text or epoch milliseconds, and null for anything invalid or absurd. */
export function cleanTimestamp(value: unknown): string | null {
  if (typeof value === "string" && SURELY_VALID.test(value)) return value;
  const time = typeof value === "string" ? parse(value) : value instanceof Date ? value.getTime() : value;
  return typeof time === "number" && time >= EARLIEST && time < LATEST ? new Date(time).toISOString() : null;
}

/** `Date.parse` alone finds a date in "step 2", and takes 31 February for a day in March. */
function parse(text: string): number {
  const day = ISO_DAY.exec(text)?.[0];
  const real = day ? new Date(day).getUTCDate() === Number(day.slice(-2)) : /\d{4}.*\d:\d\d/.test(text.slice(0, 100));
  return real ? Date.parse(text) : Number.NaN;
}
