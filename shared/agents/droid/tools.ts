// Droid's tools in the shared vocabulary, and how a call ended.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { ToolAction, ToolOutcome } from "../../schema/session.ts";
import { answersText, callText, editText, replacementText } from "../../schema/tool-text.ts";
import {
  checklistPlan,
  ended,
  exited,
  fileAction,
  patchAction,
  planAction,
  prosePlan,
  remainingAction,
  shellAction,
} from "../reading/actions.ts";

const HARMLESS = new Set(
  "LS Glob Grep WebSearch FetchUrl Skill ToolSearch TaskOutput TaskStop WaitForScript".split(" "),
);
/** A result says within these, at its start or its end, how its call ended. */
const VERDICT_LENGTH = 300;
const EXIT_LINE = /\n*\[Process exited with code (-?\d+)\]\s*$/;
const FAILURE_LINE = /^(?:Error: )?Command failed \(exit code: (-?\d+)\)\n?/;
/** A call that the user refused has no "Error:" before these words, and one that was stopped has. */
const NEVER_STARTED =
  /^(?:Tool execution cancelled|Plan not approved|(?:Error: )?(?:Tool cancelled:|Not found: |Tool \w+ is registered but|Execute call rejected|This command is blocked|Tool execution (?:blocked|denied)|Exec ended early))/;
const STOPPED =
  /^(?:Error: )?(?:Tool execution (?:cancelled|was interrupted)|Command (?:timed out|terminated by signal))/;
const IN_BACKGROUND = /^(?:Background process started|Task launched in background)/;
const ANSWERED_QUESTION = /^\d+\. \[question\] /m;

export function actionOf(name: string, input: JsonObject): ToolAction {
  switch (name) {
    case "Read":
      return fileAction("read", input.file_path);
    case "Create":
      return fileAction("write", input.file_path);
    case "Edit":
    case "MultiEdit":
      return fileAction("edit", input.file_path);
    case "ApplyPatch":
      return patchAction(input.input ?? input.patch);
    case "Execute":
      return shellAction(input.command, null, null);
    case "TodoWrite": {
      const items = typeof input.todos === "string" ? parseJson(input.todos) : input.todos;
      return Array.isArray(items) ? planAction(items, "content") : checklistPlan(input.todos);
    }
    case "ExitSpecMode":
      return prosePlan(input.plan);
    case "Task":
      return { type: "subagent" };
    case "AskUser":
      return { type: "question" };
    default:
      return remainingAction(name, HARMLESS);
  }
}

export function describeCall(name: string, input: unknown): string {
  if (name === "Edit") return replacementText(name, input, "old_str", "new_str");
  const { changes, ...others } = objectOf(input);
  if (name !== "MultiEdit" || !Array.isArray(changes)) return callText(name, input);
  const replacements = objectsOf(changes).map((change) => ({
    oldText: stringOf(change.old_str) ?? "",
    newText: stringOf(change.new_str) ?? "",
  }));
  return editText(name, others, replacements);
}

/** Early versions have no `isError`, and start the text of a failure with "Error:". */
export function readResult(
  action: ToolAction,
  text: string,
  isError: unknown,
): { output: string; outcome: ToolOutcome } {
  const run = action.type === "shell" ? exitedRun(text) : undefined;
  if (run) return run;
  const opening = text.slice(0, VERDICT_LENGTH);
  const failed = typeof isError === "boolean" ? isError : /^(?:Error:|Tool execution cancelled)/.test(opening);
  const runsOn = action.type === "shell" || action.type === "subagent";
  if ((failed || action.type === "plan") && NEVER_STARTED.test(opening))
    return { output: text, outcome: ended("not-run") };
  // A command that timed out is no error.
  if ((failed || runsOn) && STOPPED.test(opening)) return { output: text, outcome: ended("interrupted") };
  if (failed || (action.type !== "read" && opening.startsWith('{"success":false')))
    return { output: text, outcome: ended("error") };
  if (runsOn && IN_BACKGROUND.test(opening)) return { output: text, outcome: ended("running") };
  return { output: action.type === "question" ? answersIn(text) : text, outcome: ended("ok") };
}

function exitedRun(text: string): { output: string; outcome: ToolOutcome } | undefined {
  const [lastLine = "", below] = EXIT_LINE.exec(text.slice(-VERDICT_LENGTH)) ?? [];
  const [firstLine = "", above] = below === "0" ? [] : (FAILURE_LINE.exec(text) ?? []);
  const code = below ?? above;
  if (code === undefined) return undefined;
  const printed = text.slice(firstLine.length, text.length - lastLine.length);
  return { output: printed === "Command completed successfully" ? "" : printed, outcome: exited(Number(code)) };
}

function answersIn(text: string): string {
  const answers = text.split(ANSWERED_QUESTION).flatMap((pair) => {
    const [question = "", answer] = pair.split("\n[answer] ");
    return answer === undefined ? [] : { question, answer: answer.trim() };
  });
  return answersText(answers) || text;
}
