// Crush's tools in the shared vocabulary. A call's input and a result's metadata are JSON in a string.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { attachmentPlaceholder, callText, editText, replacementText } from "../../schema/tool-text.ts";
import { ended, exited, fileAction, planAction, remainingAction, shellAction } from "../reading/actions.ts";
import { trackBackground } from "../reading/background.ts";
import { asNeverRun, callEvent, type EventBody, resultEvent } from "../reading/events.ts";

const HARMLESS = new Set(
  `ls glob grep fetch agentic_fetch web_fetch web_search sourcegraph diagnostics job_output job_kill crush_info crush_logs
  lsp_diagnostics lsp_references lsp_restart lsp_symbols lsp_definition lsp_call_hierarchy list_mcp_resources
  read_mcp_resource`.split(/\s+/),
);
const ENDING_LENGTH = 100;
const OPENING_LENGTH = 300;
const FOLDER_LINE = /\n\n<cwd>[^\n]{0,4096}<\/cwd>$/;
/** Crush adds these with no line break after them, which tells them from what a command printed. */
const EXIT_LINE = /\nExit code (\d+)$/;
const ABORT_LINE = /\nCommand was aborted before completion$/;
const NEVER_RAN =
  /^(?:(?:user denied permission|permission denied)$|tool not found|missing |tool call (?:failed: arguments|blocked))|the call was never run/i;
const INTERRUPTED = /^(?:tool execution canceled|tool call was interrupted|context canceled|there was an error while)/i;

export interface CrushTools {
  call(fields: JsonObject, home: string | null): EventBody;
  result(fields: JsonObject): EventBody;
}

export function crushTools(): CrushTools {
  const commands = new Map<unknown, ToolAction>();
  const jobs = trackBackground(() => []);
  return {
    call({ id, name, input, finished }, home) {
      const tool = stringOf(name) ?? "tool";
      const args = parseJson(stringOf(input) ?? "") ?? input;
      const action = actionOf(tool, objectOf(args), home);
      if (action.type === "shell") commands.set(id, action);
      const call = callEvent(tool, stringOf(id), describeCall(tool, args), action);
      return finished === false ? asNeverRun(call) : call;
    },
    result({ tool_call_id: id, name, content, mime_type: mediaType, metadata, is_error: isError }) {
      const tool = stringOf(name) ?? "tool";
      const text = (stringOf(content) ?? "").replace(FOLDER_LINE, "");
      const shown = mediaType ? `${text}\n${attachmentPlaceholder(stringOf(mediaType))}`.trimStart() : text;
      const endedAs = (outcome: ToolOutcome): EventBody => resultEvent(tool, stringOf(id), shown, outcome);
      const command = commands.get(id);
      commands.delete(id);
      if (isError === true) return endedAs(failure(text.slice(0, OPENING_LENGTH)));
      if (tool !== "bash" && !tool.startsWith("job_")) return endedAs(ended("ok"));

      const { shell_id: jobId, done } = objectOf(parseJson(stringOf(metadata) ?? ""));
      if (tool === "bash") {
        if (command) jobs.start(jobId, { name: tool, id: stringOf(id), action: command });
        return endedAs(jobId ? ended("running") : endingOf(text));
      }
      const result = endedAs(ended("ok"));
      if (tool === "job_kill") jobs.report(result, jobId, ended("interrupted"));
      else jobs.report(result, jobId, done === true ? endingOf(text) : null, "replaces");
      return result;
    },
  };
}

function actionOf(name: string, args: JsonObject, home: string | null): ToolAction {
  switch (name) {
    case "view":
      return fileAction("read", args.file_path);
    case "write":
    case "download":
      return fileAction("write", args.file_path);
    case "edit":
    case "multiedit":
    case "lsp_replace_symbol":
      return fileAction("edit", args.file_path);
    case "bash":
      return shellAction(args.command, args.working_dir, home);
    case "todos":
      return planAction(args.todos, "content");
    case "agent":
      return { type: "subagent" };
    case "question":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

function describeCall(name: string, args: unknown): string {
  if (name === "edit") return replacementText(name, args, "old_string", "new_string");
  const { edits, ...others } = objectOf(args);
  if (name !== "multiedit" || !Array.isArray(edits)) return callText(name, args);
  const replacements = objectsOf(edits).map((edit) => ({
    oldText: stringOf(edit.old_string) ?? "",
    newText: stringOf(edit.new_string) ?? "",
  }));
  return editText(name, others, replacements);
}

/** A command's result is no error, whatever its exit code. */
function endingOf(output: string): ToolOutcome {
  const ending = output.slice(-ENDING_LENGTH);
  const code = EXIT_LINE.exec(ending)?.[1];
  if (code !== undefined) return exited(Number(code));
  return ended(ABORT_LINE.test(ending) ? "interrupted" : "ok");
}

function failure(message: string): ToolOutcome {
  if (NEVER_RAN.test(message)) return ended("not-run");
  return ended(INTERRUPTED.test(message) ? "interrupted" : "error");
}
