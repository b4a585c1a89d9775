import { expect, test } from "vitest";
import { stripThinking } from "../../shared/text/thinking.ts";

test.each([
  ["a block", "<think>why</think>\nAnswer", "Answer"],
  ["several blocks in any case", "A<THINKING>x</THINKING>B<think>y</think>C", "ABC"],
  ["a block that was cut off", "Start <think>never closed", "Start"],
  ["reasoning with only a closing tag", "let me see</think>Answer", "Answer"],
  ["a block that mentions its own tag", "<think>it ends at `</think>` here</think>Answer", "Answer"],
  ["a block that starts with code", "<think>`add` is wrong</think>Answer", "Answer"],
  ["a block that ends with code", "<think>look at `add`</think>`add` is fixed", "`add` is fixed"],
])("%s is removed", (_, text, kept) => {
  expect(stripThinking(text).text).toBe(kept);
});

test("tags that are only mentioned stay", () => {
  const text = "The parser strips `<think>` and `</think>`, as in `<think>x</think>`.";
  expect(stripThinking(text)).toEqual({ text, removed: 0 });
});
