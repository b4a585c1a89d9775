// oh-my-pi's tools in the shared vocabulary. A path may be an address, such as `local://plan.md`, which is no file of
// the project. A write to `xd://NAME` calls the tool of that name.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { FileChange, ToolAction } from "../../schema/session.ts";
import { replacementText } from "../../schema/tool-text.ts";
import { describeCall, actionOf as piActionOf } from "../pi/tools.ts";
import {
  changeNamed,
  fileAction,
  INSPECT_ACTION,
  moved,
  OTHER_ACTION,
  patchAction,
  planAction,
  prosePlan,
  shellAction,
} from "../reading/actions.ts";
import { callEvent, type EventBody } from "../reading/events.ts";

/** With the names that earlier versions had. */
const HARMLESS = new Set(
  `ast_grep search fetch checkpoint rewind context_notes new_context todo_write job await wait poll cancel_job irc yield goal
  submit_result memory_edit retain recall reflect learn inspect_image calc search_tool_bm25 report_tool_issue
  report_finding exit_plan_mode propose reject`.split(/\s+/),
);
const LSP_CHANGES = new Set<unknown>(["rename", "rename_file", "code_actions", "request"]);
const HUB_STARTS = new Set<unknown>(["start", "restart"]);
const ADDRESS = /^([a-z][a-z-]{1,20}):\/\/(.*)/;
const READ_SELECTORS = /(?::(?:L?\d[\dL,+-]{0,200}|raw|conflicts)){1,3}$/;
/** Each file of an edit has a heading with a hash of its content. */
const FILE_HEADING = /^[[¶]([^\n#]{1,4096})#[0-9A-Fa-f]{2,8}\]?$/gm;

export function ownCallEvent(name: string, callId: string | null, args: unknown): EventBody {
  const isReplacement = name === "edit" && "old_string" in objectOf(args);
  const text = isReplacement ? replacementText(name, args, "old_string", "new_string") : describeCall(name, args);
  return callEvent(name, callId, text, actionOf(name, objectOf(args)));
}

/** What the details of a result tell that its call did, where that is more than the call's arguments do. */
export function recordedAction(name: string, details: JsonObject): ToolAction | undefined {
  const { tool, inner } = objectOf(details.xdev);
  if (typeof tool === "string") return recordedAction(tool, objectOf(inner));
  if (name === "resolve") {
    const { action, sourceToolName, sourceResultDetails } = details;
    return action === "apply" ? recordedAction(String(sourceToolName), objectOf(sourceResultDetails)) : undefined;
  }
  if (name === "ast_edit" && details.applied === false) return INSPECT_ACTION;
  if (name === "ast_edit") return editAction(objectsOf(details.fileReplacements).flatMap(changesOf));
  if (name === "edit" || name === "apply_patch") {
    return editAction(objectsOf(details.perFileResults ?? [details]).flatMap(changesOf));
  }
  return /^todo(?:_write)?$/.test(name) && details.phases ? todoAction(details.phases) : undefined;
}

export function todoAction(phases: unknown): ToolAction {
  const tasks = objectsOf(phases).flatMap((phase) => objectsOf(phase.tasks));
  return planAction(
    tasks.map((task) => (task.status === "abandoned" ? { ...task, status: "cancelled" } : task)),
    "content",
  );
}

function actionOf(name: string, args: JsonObject): ToolAction {
  const [, scheme, place = ""] = ADDRESS.exec(stringOf(args.path) ?? "") ?? [];
  switch (name) {
    case "read":
      return scheme ? INSPECT_ACTION : fileAction("read", stringOf(args.path)?.replace(READ_SELECTORS, ""));
    case "write":
      if (scheme === "xd") return actionOf(place, objectOf(parseJson(stringOf(args.content) ?? "")));
      if (scheme === "local") return /plan\.md$/i.test(place) ? prosePlan(args.content) : INSPECT_ACTION;
      if (scheme === "agent") return INSPECT_ACTION;
      return scheme ? OTHER_ACTION : fileAction("write", args.path);
    case "edit":
    case "apply_patch":
      return scheme === "local" ? INSPECT_ACTION : requestedEdit(args);
    case "notebook":
      return fileAction("edit", args.notebook_path);
    case "bash":
      return shellAction(args.command, args.cwd, null);
    case "task":
      return { type: "subagent" };
    case "ask":
      return { type: "question" };
    case "lsp":
      return LSP_CHANGES.has(args.action) ? OTHER_ACTION : INSPECT_ACTION;
    case "hub":
      return HUB_STARTS.has(args.op) ? OTHER_ACTION : INSPECT_ACTION;
    default:
      return HARMLESS.has(name) ? INSPECT_ACTION : piActionOf(name, args);
  }
}

/** Its edit tool has had many forms: a path with replacements, a list of them, a patch, and lines with headings. */
function requestedEdit({ path, edits, input }: JsonObject): ToolAction {
  const headed = [...(stringOf(input) ?? "").matchAll(FILE_HEADING)].map(([, name]) => name);
  const paths = new Set([path, ...objectsOf(edits).map((edit) => edit.path), ...headed]);
  return editAction([...paths].flatMap((each) => changesOf({ path: each }))) ?? patchAction(input);
}

function changesOf({ path, op, move, sourcePath, isError }: JsonObject): FileChange[] {
  if (typeof path !== "string" || path === "" || isError === true || ADDRESS.test(path)) return [];
  const [from, to] = [stringOf(sourcePath) ?? path, stringOf(move) ?? path];
  return from === to ? [{ path, change: changeNamed(op) }] : moved(from, to);
}

function editAction(changes: FileChange[]): ToolAction | undefined {
  return changes.length > 0 ? { type: "edit", changes } : undefined;
}
