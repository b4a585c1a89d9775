// Gemini CLI's tools in the shared vocabulary. One record holds both a call and its result.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { PlanStep, ToolAction, ToolOutcome } from "../../schema/session.ts";
import { callText, replacementText, valueText } from "../../schema/tool-text.ts";
import {
  ended,
  exited,
  fileAction,
  INSPECT_ACTION,
  planAction,
  remainingAction,
  replayStep,
  shellAction,
  succeeded,
} from "../reading/actions.ts";
import { asNeverRun, callEvent, type EventBody, resultEvent } from "../reading/events.ts";
import { unwrap } from "../reading/wrappers.ts";
import { partsOf, textOf } from "./content.ts";

/** A result says within these, at its start or its end, how its call ended. */
const VERDICT_LENGTH = 300;
const SUBAGENT_TOOLS = new Set([
  "invoke_agent",
  "delegate_to_agent",
  "codebase_investigator",
  "generalist",
  "cli_help",
]);
const HARMLESS = new Set(
  `glob grep_search search_file_content list_directory read_many_files web_fetch google_web_search activate_skill
  get_internal_docs enter_plan_mode exit_plan_mode update_topic tracker_get_task tracker_list_tasks tracker_visualize
  tracker_add_dependency list_background_processes read_background_output list_mcp_resources read_mcp_resource`.split(
    /\s+/,
  ),
);
const NOT_STARTED = new Set<unknown>(["validating", "scheduled", "awaiting_approval"]);
const FOOTER_LINE = /^(Error|Exit Code|Signal|Background PIDs|Process Group PGID): (.*)$/;
const FOOTER_ORDER = ["Error", "Exit Code", "Signal", "Background PIDs", "Process Group PGID"];
const CREATED = /^(?:Successfully created and wrote to|Created) new file: /;
const REFUSED =
  /^(?:Tool execution (?:for [^\n]{1,100} )?(?:denied|blocked)|Tool "[^"]{1,100}" not found|Command rejected|params )/;

/** `tracker` holds the steps that earlier calls made. */
export function toolEvents(call: JsonObject, tracker: Map<string, PlanStep>): EventBody[] {
  const name = stringOf(call.name) ?? "tool";
  const id = stringOf(call.id);
  const response = responseOf(call);
  const action = call.agentId
    ? { type: "subagent" as const }
    : actionOf(name, objectOf(call.args), response.text, tracker);
  const text =
    name === "replace" ? replacementText(name, call.args, "old_string", "new_string") : callText(name, call.args);
  const event = callEvent(name, id, text, action);
  const isOver = call.status === "success" || call.status === "error" || call.status === "cancelled";
  if (!isOver && !call.result) return [NOT_STARTED.has(call.status) ? asNeverRun(event) : event];
  const { output, outcome } = readResponse(response, call.status, action);
  return [event, resultEvent(name, id, output, outcome)];
}

/** What a finished call gave, without the harness's lines around a command's output, and how it ended. */
export function readResponse(
  response: Response,
  status: unknown,
  action: ToolAction,
): { output: string; outcome: ToolOutcome } {
  const failure = failureOf(status, response);
  const isNew = (action.type === "write" || action.type === "edit") && CREATED.test(response.text);
  if (action.type !== "shell") return { output: response.text, outcome: failure ?? succeeded(isNew) };
  const { output, outcome } = readShellOutput(response.text);
  const unstated = ended(/\bbackground\b/i.test(output.slice(0, VERDICT_LENGTH)) ? "running" : "unrecorded");
  return { output, outcome: outcome?.exitCode ? outcome : (failure ?? outcome ?? unstated) };
}

interface Response {
  text: string;
  failed: boolean;
}

export function responseOf({ id, result, resultDisplay }: JsonObject): Response {
  const parts = partsOf(result);
  const responses = objectsOf(parts.map((part) => part.functionResponse));
  // The record of one call may hold the results of its siblings too.
  const own = responses.find((response) => response.id === id) ?? responses[0];
  const { output, error, content } = objectOf(own?.response);
  const stated = error ?? output ?? (content ? textOf(content) : own?.response);
  const whole = [stated === undefined ? "" : valueText(stated), textOf(own?.parts), textOf(parts)]
    .filter(Boolean)
    .join("\n");
  const text = unwrap(whole, (tag) => tag === "hook_context").rest;
  const bare = /^<untrusted_context[^<>\n]{0,100}>\n/.exec(text)?.[0];
  const closing = bare ? text.lastIndexOf("\n</untrusted_context>") : -1;
  const unwrapped = bare && closing !== -1 ? text.slice(bare.length, closing) : text;
  return { text: unwrapped || (stringOf(resultDisplay) ?? ""), failed: error !== undefined };
}

function failureOf(status: unknown, { text, failed }: Response): ToolOutcome | undefined {
  const opening = text.slice(0, VERDICT_LENGTH);
  if (/^Command was (?:automatically )?cancelled/.test(opening)) return ended("interrupted");
  if (status === "cancelled") return ended(/did not allow|denied/.test(opening) ? "not-run" : "interrupted");
  if (status === "error" || failed) return ended(REFUSED.test(opening) ? "not-run" : "error");
  return undefined;
}

/** A shell call is a `success` whatever its exit code. The code is in the last lines, and newer versions omit a 0. */
function readShellOutput(text: string): { output: string; outcome?: ToolOutcome } {
  const start = /^(?:Command: [\s\S]*?\nDirectory: [^\n]*\n)?(?:Output|Stdout): /.exec(text)?.[0].length;
  if (start === undefined) {
    const code = /^Exit Code: (-?\d+)$/m.exec(text.slice(-VERDICT_LENGTH))?.[1];
    return { output: text, outcome: code === undefined ? undefined : exited(Number(code)) };
  }
  const { footer, end, note } = readFooter(text, start);
  const printed = text.slice(start, end);
  const output = (printed === "(empty)" ? "" : printed) + note;
  const code = Number(footer.get("Exit Code"));
  if (Number(footer.get("Signal")) > 0 || footer.get("Signal")?.startsWith("SIG"))
    return { output, outcome: ended("interrupted") };
  if (Number.isInteger(code)) return { output, outcome: exited(code) };
  return { output, outcome: footer.has("Exit Code") ? undefined : ended("ok") };
}

/** The fields below an output that begins at `start`, where that output ends, and the harness's note below them. */
function readFooter(text: string, start: number): { footer: Map<string, string>; end: number; note: string } {
  const footer = new Map<string, string>();
  const lastField = text.lastIndexOf("\nProcess Group PGID: ");
  const noteAt = lastField < start ? -1 : text.indexOf("\n", lastField + 1);
  let end = noteAt === -1 ? text.trimEnd().length : noteAt;
  let placeBelow = FOOTER_ORDER.length;
  while (end > start) {
    const lineStart = text.lastIndexOf("\n", end - 1);
    if (lineStart < start) break;
    const [, key = "", value = ""] = FOOTER_LINE.exec(text.slice(lineStart + 1, end)) ?? [];
    const place = FOOTER_ORDER.indexOf(key);
    // A line of the output itself may start with "Error:".
    if (place === -1 || place >= placeBelow || (key === "Error" && value !== "(none)")) break;
    footer.set(key, value);
    placeBelow = place;
    end = lineStart;
  }
  return { footer, end, note: noteAt === -1 ? "" : text.slice(noteAt).trimEnd() };
}

function actionOf(name: string, args: JsonObject, output: string, tracker: Map<string, PlanStep>): ToolAction {
  switch (name) {
    case "read_file":
      return fileAction("read", args.file_path ?? args.absolute_path);
    case "write_file":
      return fileAction("write", args.file_path);
    case "replace":
    case "edit":
      return fileAction("edit", args.file_path);
    case "run_shell_command":
      return shellAction(args.command, args.dir_path ?? args.directory, null);
    case "write_todos":
      return planAction(args.todos, "description");
    case "tracker_create_task":
    case "tracker_update_task": {
      const id = /^(?:Created|Updated) task ([\w-]+)/.exec(output)?.[1];
      return id ? replayStep(tracker, id, args.title, args.status) : INSPECT_ACTION;
    }
    case "ask_user":
      return { type: "question" };
    default:
      return SUBAGENT_TOOLS.has(name) ? { type: "subagent" } : remainingAction(name, HARMLESS);
  }
}
