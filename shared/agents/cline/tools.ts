// Cline's tools in the shared vocabulary. One call may run several commands or read several files, and each of those
// becomes a call of its own. Its tools answer with `{query, result, error, success}`, or a list of them.
import { isObject, type JsonObject, objectOf, parseJson, stringOf } from "../../schema/json.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { attachmentPlaceholder, callText, replacementText, valueText } from "../../schema/tool-text.ts";
import { ended, exited, fileAction, patchAction, remainingAction, shellAction } from "../reading/actions.ts";
import { callEvent, type EventBody, replyEvent, resultEvent } from "../reading/events.ts";

const HARMLESS = new Set(
  `search_codebase fetch_web_content web_search skills switch_to_act_mode team_spawn_teammate team_shutdown_teammate
  team_status team_task team_list_runs team_cancel_run team_send_message team_broadcast team_read_mailbox
  team_mission_log team_cleanup team_create_outcome team_attach_outcome_fragment team_review_outcome_fragment
  team_finalize_outcome team_list_outcomes`.split(/\s+/),
);
const DELEGATION = /^(?:spawn_agent|ux_verifier|team_run_task|team_await_runs|subagent_.+)$/;
/** Where a call lists its items. Models use all of these, and Cline takes them. */
const ITEM_FIELDS = new Map([
  ["run_commands", ["commands", "command", "cmd"]],
  ["read_files", ["files", "file_paths", "paths"]],
]);
const EXIT_CODE = /^(?:Command failed: )?Command exited with code (-?\d+)/;
const CANCELLED = "Command failed: Command was aborted";
const STOPPED = /^(?:Command failed: )?Command (?:was aborted|timed out|terminated)|^Tool execution was interrupted/;
const STILL_RUNNING = "[Command is still running";
const REFUSED =
  /rejected (?:by the user|before execution)|NOT a tool or system failure|disabled by policy|blocked by a runtime hook|^✖/;
const PLAIN_WORD = /^[\w@%+=:,./-]+$/;

export interface ClineTools {
  call(block: JsonObject): EventBody[];
  result(block: JsonObject): EventBody[];
}

interface OpenCall {
  name: string;
  /** One for each item. None for the call that ends a run, whose summary is the reply. */
  actions: ToolAction[];
}

export function clineTools(): ClineTools {
  const open = new Map<unknown, OpenCall>();
  return {
    call({ id, name, input }) {
      const tool = stringOf(name) ?? "tool";
      const summary = tool === "submit_and_exit" ? stringOf(objectOf(input).summary) : null;
      const items = summary === null ? itemsOf(tool, input) : [];
      const calls = items.map((item, position) =>
        callEvent(tool, itemId(id, position), describeCall(tool, item), actionOf(tool, item)),
      );
      open.set(id, { name: tool, actions: calls.flatMap(({ tool }) => tool?.action ?? []) });
      return summary === null ? calls : [replyEvent(summary)];
    },
    result({ tool_use_id: id, name, content, is_error: isError }) {
      const { name: tool, actions } = open.get(id) ?? { name: stringOf(name) ?? "tool", actions: [undefined] };
      open.delete(id);
      const whole = typeof content === "string" ? structured(content) : content;
      const isPerItem = ITEM_FIELDS.has(tool) && Array.isArray(whole) && whole.length === actions.length;
      return actions.map((action, position) => {
        const answer: unknown = isPerItem ? whole[position] : whole;
        // One list for another number of commands does not tell which of them ended how.
        const isUnclear = !isPerItem && action?.type === "shell" && isError !== true;
        const outcome = isUnclear ? ended("unrecorded") : outcomeOf(answer, isError === true);
        const delegation = action?.type === "subagent" ? action : undefined;
        return resultEvent(tool, itemId(id, position), answerText(answer), outcome, delegation);
      });
    },
  };
}

/** The user stopped the turn while this command ran. */
export function isCancel({ tool, content }: EventBody): boolean {
  return tool?.outcome?.status === "interrupted" && content.endsWith(CANCELLED);
}

function itemId(id: unknown, position: number): string | null {
  return typeof id === "string" && position > 0 ? `${id}.${position + 1}` : stringOf(id);
}

function itemsOf(name: string, input: unknown): unknown[] {
  const fields = ITEM_FIELDS.get(name);
  if (!fields) return [input];
  const args = objectOf(input);
  const given = "args" in args ? input : (fields.map((field) => args[field]).find(Boolean) ?? input);
  const listed = typeof given === "string" && given.startsWith("[") ? (parseJson(given) ?? given) : given;
  const items: unknown[] = Array.isArray(listed) && listed.length > 0 ? listed : [listed];
  if (name === "run_commands") return items.map((item) => ({ command: commandLine(item) }));
  return items.map((item) => (typeof item === "string" ? { path: item } : item));
}

/** A command is a line for the shell, or a program with its arguments. */
function commandLine(item: unknown): unknown {
  const { command, args } = objectOf(item);
  if (!Array.isArray(args) || typeof command !== "string") return command ?? item;
  const quoted = (word: string): string => (PLAIN_WORD.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`);
  return [command, ...args.map((word) => quoted(valueText(word)))].join(" ");
}

function actionOf(name: string, input: unknown): ToolAction {
  const args = objectOf(input);
  if (DELEGATION.test(name)) return { type: "subagent" };
  switch (name) {
    case "run_commands":
      return shellAction(args.command, null, null);
    case "read_files":
      return fileAction("read", args.path ?? args.file_path ?? args.filePath);
    case "editor":
      return fileAction(args.old_text || typeof args.insert_line === "number" ? "edit" : "write", args.path);
    case "apply_patch":
      return patchAction(args.input ?? input);
    case "ask_question":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

function describeCall(name: string, input: unknown): string {
  return name === "editor" ? replacementText(name, input, "old_text", "new_text") : callText(name, input);
}

/** An answer that is no list is stored as JSON in a string. Other JSON is what a tool printed, and stays as it is. */
function structured(content: string): unknown {
  return /^\[?\{"(?:query|error|text)":/.test(content) ? (parseJson(content) ?? content) : content;
}

function answerText(answer: unknown): string {
  if (Array.isArray(answer)) return answer.map(answerText).filter(Boolean).join("\n");
  if (!isObject(answer)) return valueText(answer);
  if (answer.type === "image") return attachmentPlaceholder(stringOf(answer.mediaType ?? answer.mimeType));
  if (typeof answer.text === "string") return answer.text;
  if (!("result" in answer || "error" in answer)) return valueText(answer);
  const [printed, error] = [answerText(answer.result ?? ""), stringOf(answer.error) ?? ""];
  return printed.includes(error) ? printed : `${printed}\n${error}`.trimStart();
}

function outcomeOf(answer: unknown, isError: boolean): ToolOutcome {
  const { success, error = answer, result } = objectOf(answer);
  if (success !== false && !isError) return ended(stringOf(result)?.startsWith(STILL_RUNNING) ? "running" : "ok");
  const message = stringOf(error) ?? "";
  const code = EXIT_CODE.exec(message)?.[1];
  if (code !== undefined) return exited(Number(code));
  if (STOPPED.test(message)) return ended("interrupted");
  return ended(isError && REFUSED.test(message) ? "not-run" : "error");
}
