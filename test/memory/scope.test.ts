import { join } from "node:path";
import { expect, test } from "vitest";
import { projectRelative } from "../../shared/memory/scope.ts";
import { scratch } from "../support/scratch.ts";

test("a path in folders with decomposed names, as macOS makes them, becomes relative and composed", () => {
  const [project, file] = ["café", "résumé/a.ts"].map((name) => name.normalize("NFD"));
  const workspace = join(scratch({ [`${project}/${file}`]: "" }), project);
  expect(projectRelative(workspace, join(workspace, file))).toBe("résumé/a.ts");
});
