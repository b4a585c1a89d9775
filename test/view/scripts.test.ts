import fc from "fast-check";
import { expect, test } from "vitest";
import { commandOf } from "../../shared/view/call-text.ts";
import { withScriptsRead } from "../../shared/view/scripts.ts";
import { typeOf } from "../../shared/view/steps.ts";

const PATCH = '*** Begin Patch\n*** Update File: /app/a.ts\n@@\n-"old"\n+`new`\n*** End Patch';
const PATCHING = `exec\nconst patch = ${JSON.stringify(PATCH)};\ntext(await tools.apply_patch(patch));`;

const read = (...contents) =>
  withScriptsRead(
    contents.map((content) => ({ kind: "tool-call", content, tool: { name: content.split("\n")[0] } })),
  ).map((call) => [typeOf(call), call.content]);

test("A script's commands come out as it spelt them", () => {
  const commands = fc.stringMatching(/^[a-z][a-z"'`$\\{}, ]{0,30}$/);
  fc.assert(
    fc.property(commands, (cmd) => {
      const content = `exec\nconst r = await tools.exec_command(${JSON.stringify({ cmd, workdir: "/app" })}); text(r);`;
      const [call] = withScriptsRead([{ kind: "tool-call", content, tool: { name: "exec" } }]);
      expect(commandOf(call)).toEqual({ command: cmd, others: ["workdir: /app"] });
    }),
    { seed: 1 },
  );
});

test.each([
  ["await tools.exec_command({ cmd: 'echo \\'a\\'' })", "cmd: echo 'a'"],
  ["await Promise.all([tools.bash({command: `ls`}), tools.bash({command: `pwd`})])", "cmd:\nls\npwd"],
])("Every kind of string is read: %s", (source, text) => {
  expect(read(`exec\n${source}`)).toEqual([["command", `exec\n${text}`]]);
});

test.each([
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the source of a script
  "exec\nawait tools.exec_command({ cmd: `rm ${name}` })",
  'exec\nawait tools.exec_command({ cmd: "rm " + name })',
  'grep\npattern: await tools.exec_command({ cmd: "ls" })',
])("A computed command, or one that is only mentioned, is not guessed at: %s", (content) => {
  expect(read(content)).toEqual([["tool", content]]);
});

test("A script's patch is an edit, and only one where the patch was also recorded by itself", () => {
  expect(read(PATCHING)).toEqual([["edit", `exec\n${PATCH}`]]);
  expect(read(PATCHING, 'apply_patch\nfiles: ["/app/a.ts"]')).toEqual([
    ["tool", PATCHING],
    ["edit", `apply_patch\n${PATCH}`],
  ]);
});
