import { expect, test } from "vitest";
import { callText, replacementText } from "../../shared/schema/tool-text.ts";
import { typeOf } from "../../shared/view/steps.ts";

test.each([
  ["Write", { path: "a.ts", contents: "one" }, "edit"],
  ["create", { path: "a.ts", file_text: "one" }, "edit"],
  ["editor", { path: "a.ts", new_text: "one" }, "edit"],
  ["str_replace_editor", { command: "create", path: "a.ts", file_text: "one" }, "edit"],
  ["str_replace_editor", { command: "view", path: "a.ts" }, "tool"],
  ["create_issue", { title: "Slow", content: "It is slow." }, "tool"],
  ["Bash", { description: "List", command: "ls" }, "command"],
])("%s %j is shown as: %s", (name, args, type) => {
  expect(typeOf({ kind: "tool-call", content: callText(name, args), tool: { name } })).toBe(type);
});

test("An editor's replacement is an edit, though it has a command", () => {
  const name = "str_replace_editor";
  const content = replacementText(name, { command: "str_replace", path: "a.ts", old: "a", new: "b" }, "old", "new");
  expect(typeOf({ kind: "tool-call", content, tool: { name } })).toBe("edit");
});
