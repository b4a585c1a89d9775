import type { Memory } from "./record.ts";
import { dropMemory, putMemory, type Store } from "./store.ts";
import { forgetUsage, latest, withUsage } from "./usage.ts";

/** Writes `survivor` with the tags, scopes and counts of `others`, and only then removes them. Call under the lock. */
export function absorb(store: Store, survivor: Memory, others: readonly Memory[]): void {
  const all = [survivor, ...withUsage(store.workspace, others)];
  // A merge that was cut short has counted some of them already.
  const uncounted = all.filter((memory) => memory === survivor || !survivor.superseded_ids.includes(memory.id));
  putMemory(store, {
    ...survivor,
    tags: union(all.map(({ tags }) => tags)),
    scope_paths: union(all.map(({ scope_paths }) => scope_paths)),
    last_referenced_at: latest(all.map(({ last_referenced_at }) => last_referenced_at)),
    hit_count: uncounted.reduce((sum, { hit_count }) => sum + hit_count, 0),
    superseded_ids: union([...all.map(({ superseded_ids }) => superseded_ids), others.map(({ id }) => id)]),
  });
  for (const { id } of others) {
    dropMemory(store, id);
    forgetUsage(store.workspace, id);
  }
}

export function union(lists: readonly (readonly string[])[]): string[] {
  return [...new Set(lists.flat())];
}
