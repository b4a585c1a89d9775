// Claude Code's tools in the shared vocabulary. Stored arguments are the model's raw ones, so any field may be missing.
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { callText, editText, replacementText } from "../../schema/tool-text.ts";
import {
  ended,
  exited,
  fileAction,
  planAction,
  prosePlan,
  remainingAction,
  shellAction,
  succeeded,
} from "../reading/actions.ts";

const HARMLESS = new Set(
  `glob grep ls lsp webfetch websearch todoread tasklist taskget skill toolsearch enterplanmode bashoutput bashoutputtool
  taskoutput agentoutputtool killshell killbash taskstop listmcpresourcestool readmcpresourcetool pushnotification
  cronlist schedulewakeup sleep structuredoutput sendusermessage`.split(/\s+/),
);
/** A result says within these how its call ended. */
const OPENING_LENGTH = 400;
/** A poll or a notification says within these how its command stands. */
const REPORT_OPENING_LENGTH = 2000;
const EXIT_LINE = /^(?:Error: )?Exit code:? (-?\d+)/;
const INTERRUPTED = /^(?:<error>)?(?:Command timed out|Command was aborted|\[Request interrupted|Interrupted by user)/m;
const RAN_AND_FAILED = /exit code|^FAIL|\b[1-9]\d{0,5} (?:tests? )?fail(?:ed|ing)\b/im;
const REFUSED =
  /^(?:<tool_use_error>|The user doesn't want to|Claude requested permissions|Permission (?:to use|for this)|This (?:Bash )?command (?:requires|contains)|Output redirection to|Cancelled: |PreToolUse:|Hook PreToolUse|\w+ operation blocked by hook|Answer questions\?)/;

export function actionOf(name: string, input: JsonObject, folder: unknown, home: string | null): ToolAction {
  switch (name.toLowerCase()) {
    case "read":
    case "notebookread":
      return fileAction("read", input.file_path ?? input.notebook_path);
    case "write":
      return fileAction("write", input.file_path);
    case "edit":
    case "multiedit":
    case "notebookedit":
      return fileAction("edit", input.file_path ?? input.notebook_path);
    case "bash":
    case "powershell":
      return shellAction(input.command, folder, home, name);
    case "todowrite":
      return planAction(input.todos, "content");
    case "exitplanmode":
    case "exit_plan_mode":
      return prosePlan(input.plan);
    case "task":
    case "agent":
      return { type: "subagent" };
    case "askuserquestion":
      return { type: "question" };
    default:
      return remainingAction(name.toLowerCase(), HARMLESS);
  }
}

export function describeCall(name: string, input: unknown): string {
  if (name === "Edit") return replacementText(name, input, "old_string", "new_string");
  if (name !== "MultiEdit") return callText(name, input);
  const { edits, ...others } = objectOf(input);
  const replacements = objectsOf(edits).map((edit) => ({
    oldText: stringOf(edit.old_string) ?? "",
    newText: stringOf(edit.new_string) ?? "",
  }));
  return replacements.length > 0 ? editText(name, others, replacements) : callText(name, input);
}

/** `record` is the line that holds the result. `is_error` also covers calls that never ran. */
export function outcomeOf(action: ToolAction, isError: boolean, output: string, record: JsonObject): ToolOutcome {
  const details = objectOf(record.toolUseResult);
  const opening = output.slice(0, OPENING_LENGTH);
  // A call that the user stops is worded and marked as refused too.
  if (details.interrupted === true || record.toolCallEnded === "stopped_during_run") return ended("interrupted");
  if (!isError) {
    if (backgroundId(output, record) !== null) return ended("running");
    // A non-zero exit is excused by the line's last command alone, though an earlier one may have failed.
    const excused = details.returnCodeInterpretation && action.type === "shell" && action.command.includes("&&");
    return excused ? ended("unrecorded") : succeeded(action.type === "write" && opening.startsWith("File created"));
  }
  const isShell = action.type === "shell";
  const code = EXIT_LINE.exec(opening)?.[1];
  if (INTERRUPTED.test(opening)) return { status: "interrupted", exitCode: code === undefined ? null : Number(code) };
  if (code !== undefined) return exited(Number(code));
  if (record.toolDenialKind) return ended(record.toolDenialAfterRun ? "unrecorded" : "not-run");
  if (!isShell && opening.startsWith("<tool_use_error>")) {
    return ended(/Sibling tool call|Cancelled: /.test(opening) ? "not-run" : "error");
  }
  // From 2.1 a command that ran and failed names its exit code, so text with no sign of a run is a hook's refusal.
  const namesCodes =
    isShell && /^(?:2\.[1-9]|[3-9]\.)/.test(stringOf(record.version) ?? "") && !RAN_AND_FAILED.test(opening);
  return ended(namesCodes || REFUSED.test(opening) ? "not-run" : "error");
}

/** The id under which a command or a subagent goes on in the background. */
export function backgroundId(output: string, record: JsonObject): string | null {
  const details = objectOf(record.toolUseResult);
  if (details.isAsync === true || details.status === "async_launched") return stringOf(details.agentId);
  const announced =
    /^Command (?:running in background|was manually backgrounded by user|[^\n]{0,100} moved to the background) \(?(?:with )?ID: ([\w-]+)/;
  return stringOf(details.backgroundTaskId) ?? announced.exec(output)?.[1] ?? null;
}

/** How a background command ended, by a poll's result or a notification. Null while it runs. */
export function lateOutcome(report: string): ToolOutcome | null {
  const opening = report.slice(0, REPORT_OPENING_LENGTH);
  const status = /<status>(\w+)<\/status>/.exec(opening)?.[1];
  const code = /<exit_code>(-?\d+)<|exit code (-?\d+)\)?\.?<\/summary>/.exec(opening);
  if (status === "killed" || status === "stopped") return ended("interrupted");
  if (status !== "completed" && status !== "failed") return null;
  return code ? exited(Number(code[1] ?? code[2])) : ended(status === "failed" ? "error" : "ok");
}
