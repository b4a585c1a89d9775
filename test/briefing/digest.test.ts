import { expect, test } from "vitest";
import { digester } from "../../shared/briefing/digest.ts";
import { statementsOf } from "../../shared/text/prose.ts";

test("a sentence cut down to its bold lead does not run into the next one", () => {
  const item = `- **Slow start**: every worker ${"loads the whole index and ".repeat(6)}waits. It is never cached.`;
  const passages = digester(statementsOf(`One weak point stands out.\n\n${item}`), () => 0)(100);
  expect(passages.at(-1).text).toBe("Slow start … It is never cached.");
});
