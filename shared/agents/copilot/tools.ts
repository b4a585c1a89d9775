// Copilot CLI's tools in the shared vocabulary.
import { objectOf, stringOf } from "../../schema/json.ts";
import type { ToolAction } from "../../schema/session.ts";
import { callText, replacementText } from "../../schema/tool-text.ts";
import { checklistPlan, fileAction, patchAction, prosePlan, remainingAction, shellAction } from "../reading/actions.ts";

/** `sql` works on a database of the session's own. */
const HARMLESS = new Set(
  `grep rg glob lsp web_fetch web_search fetch_copilot_cli_documentation report_intent skill sql session_store_sql
  read_bash stop_bash list_bash read_powershell stop_powershell list_powershell read_agent list_agents task_complete
  store_memory vote_memory show_file tool_search_tool_regex`.split(/\s+/),
);

export interface Folders {
  /** Where the session began. */
  home: string | null;
  current: string | null;
}

export function actionOf(name: string, input: unknown, { home, current }: Folders): ToolAction {
  const args = objectOf(input);
  // Early versions had one tool for files, whose first argument says what it does.
  switch (name === "str_replace_editor" ? args.command : name) {
    case "view":
      return fileAction("read", args.path);
    case "create":
      return fileAction("write", args.path);
    case "edit":
    case "str_replace":
    case "insert":
      return fileAction("edit", args.path);
    case "apply_patch":
      return patchAction(stringOf(input) ?? args.input ?? args.patch);
    case "bash":
    case "powershell":
    case "local_shell":
      return shellAction(args.command, current, home, name);
    case "update_todo":
      return checklistPlan(args.todos);
    case "exit_plan_mode":
      return prosePlan(args.summary);
    case "task":
      return { type: "subagent" };
    case "ask_user":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

export function describeCall(name: string, args: unknown): string {
  const replaces = name === "edit" || name.startsWith("str_replace");
  return replaces ? replacementText(name, args, "old_str", "new_str") : callText(name, args);
}
