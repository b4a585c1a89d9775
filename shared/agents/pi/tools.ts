// Pi's tools in the shared vocabulary. Stored arguments are the model's raw ones, so any field may be missing.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { DelegatedCall, ToolAction, ToolOutcome } from "../../schema/session.ts";
import { callText, editText, type Replacement } from "../../schema/tool-text.ts";
import { fileAction, remainingAction, shellAction } from "../reading/actions.ts";
import { wordsBetweenCalls } from "../reading/delegation.ts";

/** Pi's own, and those of widely used extensions. */
const HARMLESS = new Set(
  `grep find ls glob todo tool_search web_search web_fetch websearch webfetch fetch_content get_search_content
  handoff_task handoff_evidence handoff_search handoff_memory_query`.split(/\s+/),
);
const EXIT_LINE = /Command exited with code (-?\d+)\s*$/;
const INTERRUPTED = /Command (?:timed out after|aborted|terminated without an exit code)/;
const ENDING_LENGTH = 400;

export function actionOf(name: string, args: JsonObject): ToolAction {
  const path = stringOf(args.path ?? args.file_path ?? args.filePath)?.replace(/^@/, "");
  switch (name.toLowerCase()) {
    case "read":
      return fileAction("read", path);
    case "write":
      return fileAction("write", path);
    case "edit":
      return fileAction("edit", path);
    case "bash":
    case "powershell":
      return shellAction(args.command, null, null, name);
    case "subagent":
    case "subagents":
    case "agent":
    case "delegate":
    case "get_subagent_result":
      return { type: "subagent" };
    case "question":
    case "questionnaire":
    case "ask_user":
    case "ask_user_question":
      return { type: "question" };
    default:
      return remainingAction(name.toLowerCase(), HARMLESS);
  }
}

export function describeCall(name: string, args: unknown): string {
  if (name !== "edit") return callText(name, args);
  const { edits, oldText, newText, ...others } = objectOf(args);
  const listed = objectsOf(typeof edits === "string" ? parseJson(edits) : edits);
  const given = oldText === undefined && newText === undefined ? listed : [...listed, { oldText, newText }];
  const replacements = given.flatMap(({ oldText, newText }): Replacement[] =>
    typeof oldText === "string" && typeof newText === "string" ? [{ oldText, newText }] : [],
  );
  const wellFormed = replacements.length > 0 && replacements.length === given.length;
  return wellFormed ? editText(name, others, replacements) : callText(name, args);
}

/** Pi stores no exit code: a failed shell says how it ended in its last line, and one that says nothing never ran. */
export function outcomeOf(name: string, isError: boolean, output: string): ToolOutcome {
  if (!isError) return { status: "ok", exitCode: null };
  if (name !== "bash" && name !== "powershell") return { status: "error", exitCode: null };
  const ending = output.slice(-ENDING_LENGTH);
  const code = EXIT_LINE.exec(ending)?.[1];
  if (code !== undefined) return { status: "error", exitCode: Number(code) };
  if (INTERRUPTED.test(ending)) return { status: "interrupted", exitCode: null };
  const refused =
    output.length < ENDING_LENGTH && /\b(blocked|not found|validation failed|skipped|denied)\b/i.test(ending);
  return { status: refused && !output.includes("command not found") ? "not-run" : "error", exitCode: null };
}

/** The calls in the child transcripts that a subagent tool keeps in `details`. None of their text becomes a message. */
export function delegatedCalls(details: unknown): DelegatedCall[] {
  return objectsOf(objectOf(details).results).flatMap((result) => callsOfChild(objectsOf(result.messages)));
}

function callsOfChild(messages: readonly JsonObject[]): DelegatedCall[] {
  const words = wordsBetweenCalls();
  const calls = new Map(messages.flatMap((message) => objectsOf(message.content)).map((block) => [block.id, block]));
  return messages.flatMap((message) => {
    for (const block of objectsOf(message.content)) words.hear(message.role, stringOf(block.text) ?? "");
    const call = message.role === "toolResult" && calls.get(message.toolCallId);
    if (!call) return [];
    const name = stringOf(call.name) ?? "";
    const output = stringOf(objectsOf(message.content).at(-1)?.text) ?? "";
    return {
      name,
      action: actionOf(name, objectOf(call.arguments)),
      outcome: outcomeOf(name, message.isError === true, output),
      output,
      ...words.take(),
    };
  });
}
