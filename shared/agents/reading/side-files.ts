// What lies around a session: the folders that hold it, settings, and outputs that were saved beside it.
import { existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { join, sep } from "node:path";
import { readTextFile } from "../../base/files.ts";
import { type JsonObject, objectOf, parseJson } from "../../schema/json.ts";

/** A larger output is left in its file. */
const MAX_TEXT_BYTES = 4 * 1024 * 1024;

/** The text of a regular file. A link is not followed, as its target would end up in the packet. */
export function sideText(path: string): string | null {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_TEXT_BYTES ? readFileSync(path, "utf8") : null;
  } catch {
    return null;
  }
}

/** The names in a folder, and none when it is missing or unreadable. */
export function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** An id from a session may become part of a file name only if it cannot lead to another folder. */
export function isPlainId(id: unknown): id is string {
  return typeof id === "string" && /^[\w-]{1,128}$/.test(id);
}

export function pathsIn(folder: string): string[] {
  // A folder may hold thousands, and `join` would tidy its path for each.
  const start = join(folder, sep);
  return namesIn(folder).map((name) => start + name);
}

/** For a folder whose path is tidy. It may hold thousands of names, and `join` would tidy it again for each. */
export function pathIn(folder: string, ...names: string[]): string {
  return [folder, ...names].join(sep);
}

/** A document that is a list is taken as the record `{list}`. */
export function asRecord(document: unknown): JsonObject {
  return Array.isArray(document) ? { list: document } : objectOf(document);
}

export function jsonFile(path: string): JsonObject {
  return existsSync(path) ? asRecord(parseJson(readTextFile(path))) : {};
}
