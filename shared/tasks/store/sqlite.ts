// Opens a SQLite file as a `Store`, and tells why that failed. The history search keeps its index so too.
import { createRequire } from "node:module";
import { codeOf, messageOf } from "../../base/errors.ts";
import { objectOf } from "../../schema/json.ts";
import { Store } from "./store.ts";

export const BUSY_TIMEOUT_MS = 30_000;
/** SQLite's primary result codes. */
export const SQLITE = { busy: 5, readOnly: 8, ioError: 10, corrupt: 11, full: 13, cannotOpen: 14, notADatabase: 26 };
const PRIMARY_CODE_MASK = 0xff;

/** The driver's `all` leaves the result code off its errors. */
const CODE_BY_MESSAGE: [RegExp, number][] = [
  [/is locked/, SQLITE.busy],
  [/I\/O error/, SQLITE.ioError],
  [/malformed|corrupt|not a database/, SQLITE.corrupt],
  [/disk is full/, SQLITE.full],
];

export type Connect = (location: string | URL) => Store;

export async function loadSqlite(): Promise<Connect> {
  // A native library, which a program that only lists or imports the operations has no use for.
  // Its ES module takes twice as long to load.
  const sqlite: typeof import("@photostructure/sqlite") = createRequire(import.meta.url)("@photostructure/sqlite");
  return (location) => new Store(new sqlite.DatabaseSync(location, { timeout: BUSY_TIMEOUT_MS }));
}

export function resultCode(error: unknown): number | undefined {
  const { errcode } = objectOf(error);
  if (typeof errcode === "number") return errcode & PRIMARY_CODE_MASK;
  if (codeOf(error) !== "ERR_SQLITE_ERROR") return undefined;
  return CODE_BY_MESSAGE.find(([words]) => words.test(messageOf(error)))?.[1];
}
