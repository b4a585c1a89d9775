import { expect, test } from "vitest";
import { parseChange } from "../../page/change.ts";
import { callText } from "../../shared/schema/tool-text.ts";

test.each([
  [{ file_path: "a.yml", content: "one\npath: two\n" }],
  [{ content: "one\npath: two\n", file_path: "a.yml" }],
])("a written file shows its own lines only, in whatever order its arguments came: %j", (args) => {
  const { preamble, lines } = parseChange(callText("write_file", args));
  expect([preamble.trim(), lines.map(({ text }) => text)]).toEqual([
    "write_file\nfile_path: a.yml",
    ["one", "path: two"],
  ]);
});
