import fc from "fast-check";
import { expect, test } from "vitest";
import { splitWords, tokenize } from "../../shared/text/tokenize.ts";

test.each([
  ["Run the TESTS!", ["run", "the", "tests"]],
  ["parseHTTPHeader", ["parsehttpheader", "parse", "http", "header"]],
  ["max_retry-count.ts", ["maxretrycountts", "max", "retry", "count", "ts"]],
  ["two URLs", ["two", "urls"]],
  ["ＡＰＩの認証", ["api", "の認", "認", "認証", "証"]],
  ["ﾃｽﾄ", ["テス", "スト"]],
  ["배포는", ["배포", "포는"]],
  ["ภาษา", ["ภา", "าษ", "ษา"]],
  ["Миграция, cafe\u0301 ❤️ परीक्षण", ["миграция", "café", "परीक्षण"]],
])("%s is split by its shape", (text, tokens) => {
  expect(tokenize(text)).toEqual(tokens);
});

test("ASCII words are split the same way beside other scripts", () => {
  const property = fc.property(fc.string({ unit: fc.constantFrom(..."abAB1_.- /") }), (text) => {
    expect(splitWords(`${text} é`).slice(0, -1)).toEqual(splitWords(text));
  });
  fc.assert(property, { seed: 7 });
});

test("a token holds nothing that a query language would read as syntax", () => {
  const property = fc.property(fc.string({ unit: "binary" }), (text) => {
    for (const token of tokenize(text)) expect(token).toMatch(/^[^\s"'*():^+_.-]+$/);
  });
  fc.assert(property, { seed: 7 });
});

test("a line of ten megabytes is split into bounded tokens", () => {
  expect(tokenize("a".repeat(10_240_000))).toHaveLength(80_000);
});
