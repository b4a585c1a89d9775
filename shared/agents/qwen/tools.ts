// Qwen Code's tools in the shared vocabulary. Their results are worded as Gemini CLI's, with more beside them.
import { integerOf, type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import { MEMORY_NOTES_TAG } from "../../schema/marker.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { answersText } from "../../schema/tool-text.ts";
import { readResponse, responseOf } from "../gemini/tools.ts";
import { ended, exited, fileAction, planAction, prosePlan, remainingAction, shellAction } from "../reading/actions.ts";
import type { Call } from "../reading/background.ts";
import { unwrap } from "../reading/wrappers.ts";

const HARMLESS = new Set(
  `glob grep_search search_file_content list_directory read_many_files zoom_image display_image lsp web_fetch web_search
  skill tool_search enter_plan_mode list_agents task_stop task_list task_create task_update cron_list get_goal
  update_goal propose_goal read_mcp_resource structured_output report_findings record_source`.split(/\s+/),
);
/** Older versions have only these to show that a call never started. */
const NEVER_STARTED = new Set<unknown>(["tool_not_registered", "invalid_tool_params", "execution_denied"]);
const IN_BACKGROUND =
  /^(?:Background (?:shell|command|agent) (?:started|launched)|Foreground command [^\n]{0,300}promoted to background)/;
const HOW_TO_WAIT = / \(internal ID — .*/s;
const ANSWERS = "User has provided the following answers:";
const ANSWER_START = /^\*\*(.+?)\*\*: /m;

export function actionOf(name: string, args: JsonObject, home: string | null): ToolAction {
  switch (name) {
    case "read_file":
      return fileAction("read", args.file_path ?? args.absolute_path);
    case "write_file":
      return fileAction("write", args.file_path);
    case "edit":
    case "replace":
    case "notebook_edit":
      return fileAction("edit", args.file_path ?? args.notebook_path);
    case "run_shell_command":
      return shellAction(args.command, args.directory, home);
    case "todo_write":
      return planAction(args.todos, "content");
    case "exit_plan_mode":
      return prosePlan(args.plan);
    case "agent":
    case "task":
      return { type: "subagent" };
    case "ask_user_question":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

export function readResult(
  { id, action }: Call,
  args: JsonObject,
  parts: JsonObject[],
  { status, executionStatus, errorType, resultDisplay }: JsonObject,
): { output: string; outcome: ToolOutcome } {
  const response = responseOf({ id, result: parts, resultDisplay });
  const text = withoutNotes(unwrap(response.text, (tag) => tag === "system-reminder").rest, action);
  if (executionStatus === "not_started" || NEVER_STARTED.has(errorType))
    return { output: text, outcome: ended("not-run") };
  const display = objectOf(resultDisplay);
  if (display.type === "shell_result" && !IN_BACKGROUND.test(text)) return readRun(display);
  if (action.type === "shell" || action.type === "subagent") {
    if (IN_BACKGROUND.test(text)) return { output: text.replace(HOW_TO_WAIT, ""), outcome: ended("running") };
    if (text.startsWith("Command timed out")) return { output: text, outcome: ended("interrupted") };
    if (display.status === "failed") return { output: text, outcome: ended("error") };
  }
  if (action.type === "question" && !response.failed) return readAnswers(text, args);
  return readResponse({ ...response, text }, status, action);
}

/** It adds our hook's project notes to the result of a read or an edit, with their tags escaped. */
function withoutNotes(text: string, { type }: Call["action"]): string {
  const hasNotes = ["read", "write", "edit"].includes(type) && text.trimEnd().endsWith("&lt;/project-notes&gt;");
  const start = hasNotes ? text.lastIndexOf(MEMORY_NOTES_TAG.replace("<", "\n\n&lt;")) : -1;
  return start === -1 ? text : text.slice(0, start);
}

/** Newer versions record a command's end as data, with more of its output than the model saw. */
function readRun({ output, error, exitCode, signal, outcome }: JsonObject): { output: string; outcome: ToolOutcome } {
  const printed = [output, error].flatMap((text) => stringOf(text) || []).join("\n");
  const code = integerOf(exitCode);
  if (outcome === "timed_out" || outcome === "cancelled" || signal)
    return { output: printed, outcome: ended("interrupted") };
  if (code !== null) return { output: printed, outcome: exited(code) };
  return { output: printed, outcome: ended(outcome === "failed" ? "error" : "unrecorded") };
}

/** Each answer follows the short heading of its question. Any other text says that the user gave none. */
function readAnswers(text: string, { questions }: JsonObject): { output: string; outcome: ToolOutcome } {
  if (!text.startsWith(ANSWERS)) return { output: text, outcome: ended("not-run") };
  const [, ...pieces] = text.split(ANSWER_START);
  const answers = pieces.flatMap((heading, at) => {
    if (at % 2 === 1) return [];
    const asked = objectsOf(questions).find(({ header }) => header === heading);
    return { question: stringOf(asked?.question) ?? heading, answer: pieces[at + 1]?.trim() ?? "" };
  });
  return { output: answersText(answers) || text, outcome: ended("ok") };
}
