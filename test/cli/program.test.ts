import { expect, test } from "vitest";
import { handoff } from "../support/cli.ts";

test("the help lists the commands by purpose", async () => {
  const { code, stdout } = await handoff(["--help"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/Hand off:\n\s+export\s+Write a packet from a session/);
});

test("a mistyped command exits 2 and suggests the right one", async () => {
  const { code, stderr } = await handoff(["exprot"]);
  expect(code).toBe(2);
  expect(stderr).toContain("Did you mean export?");
});
