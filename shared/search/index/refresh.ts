// Brings the index up to date for one search: lists the holders that changed, and reads the sources that did.
import { existsSync } from "node:fs";
import type { Store } from "../../tasks/store/store.ts";
import type { Holder, Listing } from "../source.ts";
import type { SourceReader } from "../sources/read.ts";
import { catalogOf, isCurrent, jsonList, type Source } from "./catalog.ts";
import { firstId } from "./passage-id.ts";
import { type Job, type ReadOptions, readAll } from "./read-all.ts";
import { surroundingsOf } from "./surroundings.ts";
import { forgetText, markCleared, putListings } from "./write.ts";

export interface RefreshOptions extends ReadOptions {
  worktreeOf(source: Source): string | null;
}

/** Gives the sources of these holders. A holder that is not among them is forgotten once it is gone from the disk. */
export async function listSources(store: Store, holders: readonly Holder[]): Promise<Source[]> {
  const { stamps } = catalogOf(store);
  const paths = new Set(holders.map(({ path }) => path));
  const listed: [Pick<Holder, "path" | "stamp">, Listing[] | null][] = [];
  for (const holder of holders) {
    if (holder.stamp !== null && holder.stamp === stamps.get(holder.path)) continue;
    const listings = await holder.list();
    if (listings) listed.push([holder, listings]);
    else paths.delete(holder.path);
  }
  for (const path of stamps.keys())
    if (!paths.has(path) && !existsSync(path)) listed.push([{ path, stamp: null }, null]);
  if (listed.length > 0) store.write(() => putListings(store, listed));
  return catalogOf(store).sources.filter(({ holder }) => paths.has(holder));
}

/** Gives the ids of the sources that can be searched now. */
export async function readSources(
  store: Store,
  sources: readonly Source[],
  options: RefreshOptions,
): Promise<Set<number>> {
  const ready = new Set(sources.map(({ id }) => id));
  const surroundingsIn = new Map<string | null, string>();
  const [stale, unchecked]: [Job[], Job[]] = [[], []];
  for (const source of sources) {
    const worktree = options.worktreeOf(source);
    const surroundings = surroundingsIn.get(worktree) ?? (await surroundingsOf(store, worktree));
    surroundingsIn.set(worktree, surroundings);
    if (!isCurrent(source, options.withFacts)) stale.push({ source, worktree, surroundings });
    else if (!source.reading?.cleared.includes(surroundings)) unchecked.push({ source, worktree, surroundings });
  }
  if (stale.length + unchecked.length === 0) return ready;

  const reader = (await import("../sources/read.ts")).sourceReader(options.patterns);
  const failed = await readAll(store, [...stale, ...holdingSecrets(store, unchecked, reader)], reader, options);
  for (const { id } of failed) ready.delete(id);
  // What was read of it earlier may be what the user has since taken out.
  const outdated = failed.filter(({ reading }) => reading).map(({ id }) => id);
  if (outdated.length > 0) store.write(() => forgetText(store, outdated));
  // Forgetting much, here or in another searcher, empties the index.
  const emptied = catalogOf(store).sources.filter(({ id, reading }) => ready.has(id) && !reading);
  if (emptied.length > 0) await readSources(store, emptied, options);
  return ready;
}

/** Looks through the stored text for the values of new surroundings, which takes far less than reading it again. */
function holdingSecrets(store: Store, jobs: readonly Job[], reader: SourceReader): Job[] {
  const redactors = new Map(
    [...new Set(jobs.map(({ worktree }) => worktree))].map((worktree) => [worktree, reader.redactorFor(worktree)]),
  );
  const sql = "SELECT json_group_array(text) AS json FROM passages WHERE id >= ? AND id < ?";
  const holding = new Set(
    jobs.filter(({ source: { id }, worktree }) => {
      const redactor = redactors.get(worktree);
      if (!redactor || redactor.known.isEmpty()) return false;
      return redactor.byValue(jsonList<string>(store, sql, firstId(id), firstId(id + 1)).join("\n")).count > 0;
    }),
  );
  const clean = jobs.filter((job) => !holding.has(job));
  if (clean.length === 0) return [...holding];
  store.write(() => {
    for (const { source, surroundings } of clean) markCleared(store, source, surroundings);
  });
  return [...holding];
}
