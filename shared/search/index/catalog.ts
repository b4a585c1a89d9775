// What the index knows of each holder and source. Every search needs all of it, so a server keeps it between calls.
import type { Store } from "../../tasks/store/store.ts";
import type { About, Listing } from "../source.ts";

export interface Source {
  id: number;
  holder: string;
  listing: Listing;
  /** Null until its text is in the index. */
  reading: Reading | null;
}

export interface Reading extends About {
  /** The listing's, when it was read. */
  stamp: string;
  /** The surroundings whose secrets it is known not to hold. */
  cleared: string[];
  hasFacts: boolean;
  passages: number;
  /** Its characters, each counted by its passage's voice. */
  length: number;
  /** The first and last time of each stretch of work. */
  spans: [from: number, to: number][];
}

export interface Catalog {
  stamps: Map<string, string | null>;
  sources: Source[];
}

// One string for a whole table, since the driver takes far longer over thousands of rows than JSON.parse does.
const HOLDERS = "SELECT json_group_array(json_array(path, stamp)) AS json FROM holders";
const SOURCES = `SELECT concat('[', group_concat(concat('{"id":', id, ',"holder":', json_quote(holder), ',"listing":', listing,
  ',"reading":', coalesce(reading, 'null'), '}')), ']') AS json FROM sources`;

const loaded = new WeakMap<Store, { version: string; catalog: Catalog }>();

export function catalogOf(store: Store): Catalog {
  return store.read(() => {
    // The first changes when another process writes, and the second when this one does.
    const version = `${store.number("PRAGMA data_version")} ${store.number("SELECT total_changes()")}`;
    const known = loaded.get(store);
    if (known?.version === version) return known.catalog;
    const stamps = new Map(jsonList<[string, string | null]>(store, HOLDERS));
    const catalog = { stamps, sources: jsonList<Source>(store, SOURCES) };
    loaded.set(store, { version, catalog });
    return catalog;
  });
}

export function isCurrent({ listing, reading }: Source, withFacts: boolean): boolean {
  return reading?.stamp === listing.stamp && (reading.hasFacts || !withFacts || listing.kind !== "session");
}

/** `sql` gives one JSON array, as the column `json`. */
export function jsonList<Item>(store: Store, sql: string, ...values: (string | number)[]): Item[] {
  return JSON.parse(store.raw<{ json: string }>(sql, ...values)[0]?.json ?? "[]");
}
