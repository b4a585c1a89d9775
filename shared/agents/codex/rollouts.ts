// Where Codex keeps its rollouts: those that are listed, and those that a fork or a subagent points to.
import { basename, dirname, join } from "node:path";
import { integerOf, isObject, type JsonObject, objectOf } from "../../schema/json.ts";
import { sideRecords } from "../reading/records.ts";
import { isPlainId, namesIn, pathIn } from "../reading/side-files.ts";
import { unpacked } from "../reading/zstd.ts";

export const ROLLOUT_FOLDERS = ["sessions", "archived_sessions"];
/** Year, month and day. */
const DATE_FOLDERS = 3;
const ROLLOUT_NAME = /^rollout-.*?([0-9a-f]{8}-[0-9a-f-]{27})\.jsonl(?:\.zst)?$/;
const THREAD_IN_NAME = /([0-9a-f]{8}-[0-9a-f-]{27})(_[0-9a-f-]{36})?\.jsonl/;
export const MOST_NESTED_THREADS = 200;

/** The rollouts in a folder and in its YYYY/MM/DD folders. */
export function rolloutsIn(folder: string, depth = DATE_FOLDERS): string[] {
  const names = new Set(namesIn(folder));
  return [...names].flatMap((name) => {
    if (!name.startsWith("rollout-"))
      return depth > 0 && /^\d+$/.test(name) ? rolloutsIn(join(folder, name), depth - 1) : [];
    const isTwin = name.endsWith(".zst") && names.has(basename(name, ".zst"));
    return /\.jsonl(?:\.zst)?$/.test(name) && !isTwin ? [pathIn(folder, name)] : [];
  });
}

/** Each revert gives a thread a new rollout, named after the thread and then itself. The last one is the thread. */
export function liveRollouts(paths: readonly string[]): string[] {
  const live = new Map<string, { path: string; rank: string }>();
  for (const path of paths) {
    const name = basename(path);
    const [, thread = path, revert] = THREAD_IN_NAME.exec(name) ?? [];
    // Codex's ids are of version 7, which start with the time in UTC. The time in a name is local.
    const rank = revert === undefined ? `0${name}` : `1${/^_.{14}7/.test(revert) ? revert : name}`;
    if (rank > (live.get(thread)?.rank ?? "")) live.set(thread, { path, rank });
  }
  return [...live.values()].map(({ path }) => path);
}

/** Puts what a revert or a fork takes over from one of `paths` after its header, reading no further than is asked. */
export function inheritance(paths: readonly string[]): (records: Iterable<JsonObject>) => Iterable<JsonObject> {
  let byId: Map<unknown, string> | undefined;
  function* expanded(records: Iterable<JsonObject>, followed: Set<string>): Generator<JsonObject> {
    for (const record of records) {
      yield record;
      const base = record.type === "session_meta" ? objectOf(record.payload).history_base : undefined;
      if (!isObject(base) || followed.size >= MOST_NESTED_THREADS) continue;
      byId ??= rolloutsById(paths);
      const path = byId.get(base.thread_id);
      if (path !== undefined && !followed.has(path)) yield* expanded(baseRecords(path, base), followed.add(path));
    }
  }
  return (records) => expanded(records, new Set());
}

/** The records of the rollout at `path` that a `history_base` takes. */
export function* baseRecords(path: string, { end_ordinal_exclusive }: JsonObject): Generator<JsonObject> {
  const end = integerOf(end_ordinal_exclusive) ?? Number.POSITIVE_INFINITY;
  for (const record of rolloutRecords(path)) {
    if ((integerOf(record.ordinal) ?? 0) >= end) return;
    yield record;
  }
}

export function rolloutRecords(path: string): Iterable<JsonObject> {
  return sideRecords(path, path.endsWith(".zst") ? unpacked : undefined);
}

/** Looks in the Codex home that holds `file`, else beside it. Each rollout is given once, so that no loop can form. */
export function rolloutFinder(file: string | null): (id: unknown) => string | undefined {
  let byId: Map<unknown, string> | undefined;
  return (id) => {
    if (file === null || !isPlainId(id)) return undefined;
    byId ??= rolloutsById(neighbours(file));
    const path = byId.get(id);
    byId.delete(id);
    return path;
  };
}

function rolloutsById(paths: readonly string[]): Map<unknown, string> {
  return new Map(paths.map((path) => [ROLLOUT_NAME.exec(basename(path))?.[1] ?? path, path]));
}

function neighbours(file: string): string[] {
  let folder = dirname(file);
  while (/^\d+$/.test(basename(folder))) folder = dirname(folder);
  const roots = ROLLOUT_FOLDERS.includes(basename(folder))
    ? ROLLOUT_FOLDERS.map((name) => join(folder, "..", name))
    : [folder];
  return roots.flatMap((root) => rolloutsIn(root)).filter((path) => basename(path) !== basename(file));
}
