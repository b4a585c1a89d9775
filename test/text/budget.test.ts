import fc from "fast-check";
import { expect, test } from "vitest";
import { fairShares, spend, takeWithin } from "../../shared/text/budget.ts";

const offer = (value, importance) => ({ value, cost: value.length, importance });
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test("the most important offers are taken, and one that does not fit is passed over", () => {
  const items = [[offer("aa", 1)], [offer("bbbbbbbb", 5)], [offer("cccc", 9)]];
  expect(spend(items, 7)).toEqual(["aa", undefined, "cccc"]);
});

test("a longer form replaces the short one only after more important items have their room", () => {
  const items = [[offer("a", 9), offer("aaaa", 2)], [offer("bb", 5)]];
  expect(spend(items, 5)).toEqual(["a", "bb"]);
  expect(spend(items, 6)).toEqual(["aaaa", "bb"]);
});

test("what a small item does not need goes to the larger ones", () => {
  expect(fairShares([100, 2, 50], 32)).toEqual([15, 2, 15]);
  expect(fairShares([3, 4], 100)).toEqual([3, 4]);
});

test("items are taken in order until one does not fit", () => {
  expect(takeWithin(["ab", "cde", "fghi", "j"], 6, (item) => item.length)).toEqual(["ab", "cde"]);
});

test("no budget is ever overspent", () => {
  const offers = fc.array(fc.array(fc.tuple(fc.string(), fc.nat(9)).map(([value, rank]) => offer(value, rank))));
  fc.assert(
    fc.property(offers, fc.array(fc.nat(50)), fc.nat(60), (items, sizes, budget) => {
      expect(spend(items, budget).join("").length).toBeLessThanOrEqual(budget);
      expect(sum(fairShares(sizes, budget))).toBe(Math.min(budget, sum(sizes)));
    }),
    { seed: 1 },
  );
});
