// Cursor's tools in the shared vocabulary.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { PlanStep, ToolAction } from "../../schema/session.ts";
import { callText, replacementText } from "../../schema/tool-text.ts";
import {
  fileAction,
  OTHER_ACTION,
  patchAction,
  prosePlan,
  remainingAction,
  replayStep,
  shellAction,
} from "../reading/actions.ts";
import { callEvent, type EventBody } from "../reading/events.ts";

const HARMLESS = new Set(
  `Glob Grep rg LS SemanticSearch ReadLints WebSearch WebFetch Await AwaitShell SwitchMode UpdateCurrentStep GetMcpTools
  GetDynamicTools ListMcpResources SearchConversations`.split(/\s+/),
);

/** `todos` holds the steps that earlier calls made. */
export function toolCall(block: JsonObject, todos: Map<string, PlanStep>, home: string | null): EventBody {
  const { server, namespace, toolName, arguments: inner } = objectOf(block.input);
  // A tool of its own whose schema was not sent is called through another.
  const isBridged = block.name === "CallDynamicTool" && (namespace ?? server) === "cursor";
  const name = stringOf(isBridged ? toolName : block.name) ?? "tool";
  const input = !isBridged ? block.input : typeof inner === "string" ? parseJson(inner) : inner;
  const text = name === "StrReplace" ? replacementText(name, input, "old_string", "new_string") : callText(name, input);
  return callEvent(
    name,
    null,
    text,
    name === "TodoWrite" ? todoPlan(objectOf(input), todos) : actionOf(name, input, home),
  );
}

function actionOf(name: string, input: unknown, home: string | null): ToolAction {
  const args = objectOf(input);
  const path = stringOf(args.path ?? args.file_path ?? args.target_notebook);
  switch (name) {
    case "Read":
    case "ReadFile":
      return fileAction("read", path);
    case "Write":
      return fileAction("write", path);
    case "StrReplace":
    case "Edit":
    case "MultiStrReplace":
    case "EditNotebook":
      return fileAction("edit", path);
    case "Delete":
      return path ? { type: "edit", changes: [{ path, change: "deleted" }] } : OTHER_ACTION;
    case "ApplyPatch":
      return patchAction(stringOf(input) ?? args.patch ?? args.input);
    case "Shell":
      return shellAction(args.command, args.working_directory, home);
    case "CreatePlan":
      return prosePlan(args.plan);
    case "Task":
    case "Subagent":
      return { type: "subagent" };
    case "AskQuestion":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

function todoPlan({ merge, todos: given }: JsonObject, todos: Map<string, PlanStep>): ToolAction {
  if (!Array.isArray(given)) return OTHER_ACTION;
  if (merge !== true) todos.clear();
  for (const { id, content, status } of objectsOf(given))
    replayStep(todos, stringOf(id ?? content) ?? "", content || null, status);
  return { type: "plan", steps: [...todos.values()] };
}
