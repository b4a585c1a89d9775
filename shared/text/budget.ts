// Spending a budget. Its unit is the caller's: characters, tokens or anything else that adds up.

/** One way to show an item. */
export interface Offer<Value> {
  value: Value;
  cost: number;
  importance: number;
}

/**
 * Chooses at most one offer for each item, the most important first, and gives the choices in the items' order.
 * An item lists its offers from the barest to the fullest, and a fuller one replaces a barer for the difference in cost.
 * An offer that does not fit is passed over.
 */
export function spend<Value>(items: readonly (readonly Offer<Value>[])[], budget: number): (Value | undefined)[] {
  const chosen: ({ offer: Offer<Value>; fullness: number } | undefined)[] = items.map(() => undefined);
  const ranked = items
    .flatMap((offers, item) => offers.map((offer, fullness) => ({ offer, item, fullness })))
    .sort((a, b) => b.offer.importance - a.offer.importance);
  let left = budget;
  for (const choice of ranked) {
    const earlier = chosen[choice.item];
    const extra = choice.offer.cost - (earlier?.offer.cost ?? 0);
    if (extra > left || (earlier && earlier.fullness > choice.fullness)) continue;
    chosen[choice.item] = choice;
    left -= extra;
  }
  return chosen.map((choice) => choice?.offer.value);
}

/** Whole shares of `budget`, none above its size. What a small item does not need is split among the larger ones. */
export function fairShares(sizes: readonly number[], budget: number): number[] {
  const shares = sizes.map(() => 0);
  const smallestFirst = sizes.map((size, position) => ({ size, position })).sort((a, b) => a.size - b.size);
  let left = Math.max(0, Math.floor(budget));
  for (const [done, { size, position }] of smallestFirst.entries()) {
    const share = Math.min(size, Math.floor(left / (sizes.length - done)));
    shares[position] = share;
    left -= share;
  }
  return shares;
}

/** The leading items that fit together. It reads no further than the first that does not. */
export function takeWithin<Item>(items: Iterable<Item>, budget: number, cost: (item: Item) => number): Item[] {
  const taken: Item[] = [];
  let left = budget;
  for (const item of items) {
    left -= cost(item);
    if (left < 0) break;
    taken.push(item);
  }
  return taken;
}
