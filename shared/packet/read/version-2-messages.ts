// Version 2 has no tool fields. Its calls and results are blocks of text, and one message may hold a reply and several
// calls, none with an id.
import { isObject, objectsOf, parseJson } from "../../schema/json.ts";
import type { PacketMessage } from "../../schema/packet.ts";
import { callText, editText, type Replacement, shellText } from "../../schema/tool-text.ts";

const CALL = /(?:^|\n\n)\[tool_call\]\nname: ([\w.:-]{1,128})(?:\narguments: ([^\n]*))?(?=\n\n|$)/g;
const ENDINGS = { "[tool_result]": "tool-result", "[bash_execution]": "bash-execution" } as const;
const OUTPUT_START = "\noutput:\n";
/** The only field whose value can span lines, up to the next one. */
const USER_COMMAND = /\ncommand: ([\s\S]*?)(?=\n(?:exit_code|cancelled|truncated|full_output_path): |$)/;

type Tool = NonNullable<PacketMessage["tool"]>;

/** The messages as an export writes them today. The parts of one message all keep its number. */
export function upgradeMessages(messages: Iterable<PacketMessage>, agent: string): PacketMessage[] {
  const upgraded: PacketMessage[] = [];
  let waiting: Tool[] = [];
  for (const message of messages) {
    const ending = endingOf(message);
    if (ending?.tool) {
      // Results come in the order of their calls.
      const { name } = ending.tool;
      const call = ending.kind === "tool-result" && waiting.find((tool) => name === "" || tool.name === name);
      if (call) {
        waiting = waiting.filter((tool) => tool !== call);
        delete call.unfinished;
        Object.assign(ending.tool, { name: call.name, call_id: call.call_id });
      }
      upgraded.push(ending);
      continue;
    }
    // Pi answers all the calls of a message before the next. Claude Code gives each call a message of its own.
    if (message.role === "user" || (message.role === "assistant" && agent === "pi-agent")) waiting = [];
    for (const part of partsOf(message)) {
      if (part.tool && !message.tool) waiting.push(part.tool);
      upgraded.push(part);
    }
  }
  return upgraded;
}

export function isVersion2Failure(message: PacketMessage): boolean {
  return endingOf(message)?.tool?.is_error === true;
}

/** A result, or a command that the user ran. */
function endingOf(message: PacketMessage): PacketMessage | undefined {
  const { content } = message;
  const [, kind] = Object.entries(ENDINGS).find(([opening]) => content.startsWith(`${opening}\n`)) ?? [];
  if (!kind || message.tool) return undefined;
  const [header = ""] = content.split(OUTPUT_START, 1);
  const output = content.slice(header.length + OUTPUT_START.length);
  const field = (key: string): string | undefined => new RegExp(`^${key}: ([\\w.:-]{1,128})$`, "m").exec(header)?.[1];
  if (kind === "tool-result") {
    const tool = { name: field("tool") ?? "", call_id: null, is_error: field("is_error") === "true", exit_code: null };
    return { ...message, role: "context", kind, content: output || "(no output)", tool };
  }
  const code = Number.parseInt(field("exit_code") ?? "", 10);
  const tool: Tool = { name: "bash", call_id: null, is_error: null, exit_code: null };
  if (!Number.isNaN(code)) Object.assign(tool, { is_error: code !== 0, exit_code: code });
  const text = shellText(
    USER_COMMAND.exec(header)?.[1] ?? "",
    output,
    field("cancelled") === "true" ? "cancelled" : null,
  );
  return { ...message, role: "context", kind, content: text, tool };
}

/** What was said, and each call. A call counts as unanswered until its result is met. */
function partsOf(message: PacketMessage): PacketMessage[] {
  if (message.tool || (message.role !== "assistant" && message.kind !== "tool-call")) return [message];
  const parts: PacketMessage[] = [];
  const addWords = (content: string): void => {
    if (content.trim() !== "") parts.push({ ...message, content });
  };
  let end = 0;
  for (const { 0: block, 1: name = "", 2: json, index } of message.content.matchAll(CALL)) {
    addWords(message.content.slice(end, index));
    end = index + block.length;
    const content = wordedCall(name, json && (parseJson(json) ?? json));
    const id = `${message.index}.${parts.length}`;
    const tool: Tool = { name, call_id: id, is_error: null, exit_code: null, unfinished: "no-result" };
    parts.push({ ...message, role: "assistant", kind: "tool-call", content, tool });
  }
  addWords(message.content.slice(end));
  return parts;
}

/** Pi and Claude Code, the two agents of version 2, each have their own names for the texts of an edit. */
function wordedCall(name: string, args: unknown): string {
  if (!isObject(args)) return callText(name, args);
  const { edits, oldText, newText, old_string, new_string, ...others } = args;
  const listed = objectsOf(typeof edits === "string" ? parseJson(edits) : edits);
  const given = (oldText ?? old_string) === undefined ? listed : [...listed, args];
  const replacements = given.flatMap((edit): Replacement[] => {
    const [before, after] = [edit.oldText ?? edit.old_string, edit.newText ?? edit.new_string];
    return typeof before === "string" && typeof after === "string" ? [{ oldText: before, newText: after }] : [];
  });
  return given.length > 0 && replacements.length === given.length
    ? editText(name, others, replacements)
    : callText(name, args);
}
