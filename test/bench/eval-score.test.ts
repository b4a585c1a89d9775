import { expect, test } from "vitest";
import { scoreText } from "../../bench/eval/score.ts";

const labels = {
  present: ["src/new.ts"],
  gone: ["src/old.ts"],
  never_written: ["draft.ts"],
  checks: [{ command: "npm test", outcome: "failed" }],
  commits: ["abc1234"],
  rules: [["never", "vendor"]],
};

test("a text that states each fact scores them all", () => {
  const text = "- Deleted:\n  - `old.ts` (now `new.ts`)\n- `npm test`: FAILED\n- abc1234\n- Never edit vendor/.";
  expect(scoreText(text, labels)).toMatchObject({ right: { length: 5 }, missed: [], wrong: [] });
});

test("a deleted file shown as present, a refused write and a wrong outcome are false statements", () => {
  expect(scoreText("- Changed: `old.ts`, `draft.ts`\n- `npm test`: passed", labels)).toEqual({
    right: [],
    missed: ["present src/new.ts", "commit abc1234", "rule never vendor"],
    wrong: ["gone src/old.ts", "never written draft.ts", "failed npm test"],
  });
});
