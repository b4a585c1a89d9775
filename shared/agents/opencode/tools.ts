// OpenCode's tools in the shared vocabulary. One part holds both a call and its result.
import { integerOf, type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { attachmentPlaceholder, callText, replacementText } from "../../schema/tool-text.ts";
import {
  ended,
  exited,
  fileAction,
  patchAction,
  planAction,
  remainingAction,
  shellAction,
  succeeded,
} from "../reading/actions.ts";
import { asNeverRun, asSequel, callEvent, type EventBody, promptEvent, resultEvent } from "../reading/events.ts";
import { unwrap } from "../reading/wrappers.ts";

/** An error says at its start that a call was refused, and an output at its end that it was stopped. */
const OPENING_LENGTH = 200;
const ENDING_LENGTH = 1000;
const HARMLESS = new Set(
  `glob grep list lsp webfetch websearch codesearch todoread skill invalid plan_enter plan_exit`.split(/\s+/),
);
const REFUSED =
  /^(?:Error: )?The user (?:rejected permission|has specified a rule|dismissed)|called with invalid arguments/;
/** What OpenCode tells its own model to do about a long output. The next agent would take it for an order. */
const ADVICE = /\nUse (?:the Task tool to have explore agent|Grep to search the full content) [^\n]{1,200}/;
const FEEDBACK = "with the following feedback: ";
const STOPPED = /terminated command after exceeding timeout|User aborted the command|Command timed out after/;

/** `ownAction` is that of a tool which only a fork has. */
export function toolEvents(part: JsonObject, home: string | null, ownAction?: ToolAction): EventBody[] {
  const name = stringOf(part.tool) ?? "tool";
  const id = stringOf(part.callID ?? part.id);
  const state = objectOf(part.state);
  const action = ownAction ?? actionOf(name, objectOf(state.input), home);
  const text =
    name === "edit" ? replacementText(name, state.input, "oldString", "newString") : callText(name, state.input);
  const call = callEvent(name, id, text, action);
  if (state.status === "pending") return [asNeverRun(call)];
  if (state.status !== "completed" && state.status !== "error") return [call];

  const metadata = objectOf(state.metadata);
  const error = state.status === "error" ? (stringOf(state.error) ?? "") : null;
  const printed = stringOf(error === null ? state.output : metadata.output) ?? "";
  const attachments = objectsOf(state.attachments).map(({ mime }) => attachmentPlaceholder(stringOf(mime)));
  const shown = unwrap(printed, (tag) => tag === "system-reminder").rest.replace(ADVICE, "");
  const output = [shown, error, ...attachments].filter(Boolean).join("\n");
  const outcome = name === "invalid" ? ended("not-run") : outcomeOf(action, error, output, metadata);
  if (part.isSequel === true) return [asSequel(resultEvent(name, id, output, outcome), action, "replaces")];
  const feedback =
    outcome.status === "not-run" && error?.includes(FEEDBACK)
      ? error.slice(error.indexOf(FEEDBACK) + FEEDBACK.length)
      : "";
  return [call, resultEvent(name, id, output, outcome), ...(feedback ? [promptEvent(feedback)] : [])];
}

export function isDelegation(tool: unknown): boolean {
  return tool === "task" || tool === "subagent";
}

function actionOf(name: string, input: JsonObject, home: string | null): ToolAction {
  if (isDelegation(name)) return { type: "subagent" };
  switch (name) {
    case "read":
    case "write":
    case "edit":
      return fileAction(name, input.filePath ?? input.path);
    case "multiedit":
      return fileAction("edit", input.filePath);
    case "apply_patch":
    case "patch":
      return patchAction(input.patchText);
    case "bash":
    case "shell":
      return shellAction(input.command, input.workdir, home);
    case "todowrite":
      return planAction(input.todos, "content");
    case "question":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

/** A shell call is `completed` whatever its exit code, and has none when it was stopped. */
function outcomeOf(action: ToolAction, error: string | null, output: string, metadata: JsonObject): ToolOutcome {
  if (error !== null) {
    if (metadata.refused === true || REFUSED.test(error.slice(0, OPENING_LENGTH))) return ended("not-run");
    return ended(
      metadata.interrupted === true || /^(?:Tool execution aborted|Cancelled)/.test(error) ? "interrupted" : "error",
    );
  }
  if (metadata.inBackground === true) return ended("running");
  if (action.type !== "shell") return succeeded(action.type === "write" && metadata.exists === false);
  const code = integerOf(metadata.exit);
  if (code !== null) return exited(code);
  return ended(metadata.exit === null || STOPPED.test(output.slice(-ENDING_LENGTH)) ? "interrupted" : "unrecorded");
}
