// Builds small Pi sessions, and exports them through the library.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { exportSession } from "../../shared/export/export-session.ts";
import { isObject } from "../../shared/schema/json.ts";
import { scratch } from "./scratch.ts";

let calls = 0;

export const user = (text: string) => ({ role: "user", content: [{ type: "text", text }] });

export const assistant = (text: string, fields = {}) => ({
  role: "assistant",
  content: [{ type: "text", text }],
  stopReason: "stop",
  ...fields,
});

/** A call and its result. */
export function tool(name: string, args: object, output = "done", fields = {}) {
  const id = `call_${++calls}`;
  return [
    { role: "assistant", content: [{ type: "toolCall", id, name, arguments: args }], stopReason: "toolUse" },
    {
      role: "toolResult",
      toolCallId: id,
      toolName: name,
      content: [{ type: "text", text: output }],
      isError: false,
      ...fields,
    },
  ];
}

export function bash(command: string, output = "(no output)", exitCode = 0) {
  const ending = exitCode === 0 ? "" : `\n\nCommand exited with code ${exitCode}`;
  return tool("bash", { command }, output + ending, { isError: exitCode !== 0 });
}

export const write = (path: string, content = "text\n") =>
  tool("write", { path, content }, `Successfully wrote to ${path}`);

export const edit = (path: string, oldText = "old", newText = "new") =>
  tool("edit", { path, edits: [{ oldText, newText }] }, `Successfully replaced 1 block(s) in ${path}.`);

/** A call of the subagent tool, whose result keeps the child's transcript. */
export const subagent = (steps: readonly unknown[], report: string) =>
  tool("subagent", { task: "Do it." }, report, { details: { results: [{ messages: steps.flat(2) }] } });

/** A header and a chain of entries `e1`, `e2`, …. An item with a `type` is an entry, and may set its own `parentId`. */
export function piRecords(
  items: readonly unknown[],
  { cwd = "/home/dev/app", id = "session-1", start = Date.UTC(2026, 5, 1, 9), stepMs = 1000 } = {},
) {
  const at = (step: number) => new Date(start + step * stepMs).toISOString();
  const entries = items.flat(2).map((item, position) => ({
    type: "message",
    id: `e${position + 1}`,
    parentId: position === 0 ? null : `e${position}`,
    timestamp: at(position + 1),
    ...(isObject(item) && item.type ? item : { message: item }),
  }));
  return [{ type: "session", version: 3, id, timestamp: at(0), cwd }, ...entries];
}

export const jsonl = (records: readonly unknown[]) => records.map((record) => `${JSON.stringify(record)}\n`).join("");

/** Saves a session outside any workspace. */
export function sessionFile(content: string | Buffer | unknown[], name = "session.jsonl") {
  const file = join(scratch(), name);
  writeFileSync(file, Array.isArray(content) ? jsonl(content) : content);
  return file;
}

export const readPacket = (file: string) => JSON.parse(readFileSync(file, "utf8"));

/** Exports records, or a file's text, and gives the result with the whole `packet`. */
export async function exported(content: string | Buffer | unknown[], options = {}) {
  const result = await exportSession({ file: sessionFile(content), workspace: scratch(), ...options });
  return { ...result, packet: readPacket(result.jsonFile) };
}
