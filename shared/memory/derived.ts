import type { Entry } from "./index-file.ts";

/** Works something out from a store's entries once, and again only when they have changed. */
export function derivedFromEntries<Value>(
  derive: (entries: readonly Entry[]) => Value,
): (entries: readonly Entry[]) => Value {
  // A list of entries only grows. Removing one makes a new list.
  const known = new WeakMap<readonly Entry[], { count: number; value: Value }>();
  return (entries) => {
    const earlier = known.get(entries);
    if (earlier?.count === entries.length) return earlier.value;
    const value = derive(entries);
    known.set(entries, { count: entries.length, value });
    return value;
  };
}
