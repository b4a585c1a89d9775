// Joins each output to its call, and the end of a command that outlived its call to that command.
import { integerOf, isObject, type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { FileChange, ToolAction, ToolOutcome } from "../../schema/session.ts";
import { callText, imagePlaceholder, valueText } from "../../schema/tool-text.ts";
import { changeNamed, ended, exited, moved, OTHER_ACTION } from "../reading/actions.ts";
import { asSequel, callEvent, contextEvent, type EventBody, resultEvent } from "../reading/events.ts";
import { onlyPatchOf, readPrinted, readScript, type Script } from "./code-mode.ts";
import { textOf } from "./content.ts";
import { type Cell, patchOutcome, scriptAction, scriptResults } from "./script-results.ts";
import {
  actionOf,
  afterCtrlC,
  CTRL_C,
  commandAction,
  commandLine,
  type Folders,
  readOutput,
  type Started,
  trackProcesses,
} from "./tools.ts";

/** Fernet tokens, in which newer versions store what one agent tells another. */
const CIPHERTEXT = /gAAAAA[\w-]{60}[\w=-]*/g;
/** These never get an output. */
const RUN_BY_PROVIDER = new Set<unknown>(["web_search_call", "image_generation_call"]);

interface Call extends Started {
  /** The process that this call polls. */
  polls?: string;
  /** It sends Ctrl-C to that process. */
  interrupts?: boolean;
  /** The script that it starts or waits for. */
  cell?: Cell;
  /** It is a script that only applies a patch, and is read as that patch. */
  isPatchScript?: boolean;
  /** How it ended, by an event that came before its output. */
  reported?: ToolOutcome;
}

export interface Calls {
  call(item: JsonObject): EventBody[];
  output(item: JsonObject): EventBody[];
  /** Takes an event, or an item, that reports the end of a command or of a patch. */
  ending(event: JsonObject): EventBody[];
  has(callId: string | null): boolean;
  /** The action of a call that has no output yet. */
  actionOf(callId: unknown): ToolAction | undefined;
}

export function trackCalls(folders: Folders): Calls {
  const open = new Map<string | null, Call>();
  const answered = new Set<string | null>();
  const processes = trackProcesses();
  /** Scripts that have yielded, by the id that `wait` names. */
  const cells = new Map<unknown, Cell>();
  let hasScripts = false;
  let script: Script | undefined;
  let lastPoll: Call | undefined;
  /** The latest script, if it only applies a patch. */
  let patchScript: Call | undefined;

  /** An event of a call that a script made. */
  const nested = (id: string | null, event: JsonObject, outcome: ToolOutcome, output: string): EventBody[] => {
    const isPatch = isObject(event.changes);
    const name = isPatch ? "apply_patch" : "exec_command";
    const action = isPatch ? changesAction(objectOf(event.changes)) : commandAction(event.command, event.cwd, folders);
    const args = isPatch ? patchOfEvent(objectOf(event.changes)) : { cmd: commandLine(event.command) };
    return [callEvent(name, id, callText(name, args), action), resultEvent(name, id, output, outcome)];
  };

  const resultOf = (call: Call, recorded: unknown): EventBody => {
    const output = readOutput(recorded, call.action);
    const { text, outcome: stated } = output;
    const isVague = stated.exitCode === null && stated.status !== "interrupted";
    const outcome = isVague ? (call.reported ?? stated) : stated;
    const event = resultEvent(call.name, call.id, text, outcome);
    const polled = call.polls === undefined ? undefined : processes.withId(call.polls);
    // A poll that failed or was aborted says nothing of its command.
    if (polled && outcome.exitCode === null && outcome.status !== "running") return event;
    processes.update(polled ?? call, { ...output, outcome });
    if (!polled) return event;
    if (event.tool && call.interrupts) event.tool.outcome = afterCtrlC(outcome);
    if (event.tool && call.action.type === "other")
      event.tool.delegated = [{ action: call.action, outcome: ended("ok") }];
    return asSequel(event, polled.action, "adds");
  };

  return {
    has: (callId) => callId !== null && (open.has(callId) || answered.has(callId)),
    actionOf: (callId) => open.get(stringOf(callId))?.action,
    call(item) {
      const id = stringOf(item.call_id ?? item.id);
      if (id !== null && (open.has(id) || answered.has(id))) return [];
      const patch = item.name === "exec" ? onlyPatchOf(stringOf(item.input) ?? "") : null;
      const name = patch ? "apply_patch" : (stringOf(item.name) ?? String(item.type).replace(/_call$/, ""));
      const given = patch ?? item.arguments ?? item.input ?? item.action ?? item.revised_prompt;
      const input = typeof given === "string" && given.startsWith("{") ? (parseJson(given) ?? given) : given;
      const call: Call = { name, id, action: actionOf(name, input, folders), isPatchScript: patch !== null };
      if (item.name === "exec") [hasScripts, patchScript] = [true, patch ? call : undefined];
      if (name === "write_stdin") {
        call.polls = valueText(objectOf(input).session_id);
        call.interrupts = stringOf(objectOf(input).chars)?.includes(CTRL_C);
        lastPoll = call;
      } else if (name === "wait") call.cell = cells.get(valueText(objectOf(input).cell_id));
      else if (name === "exec" && typeof input === "string") {
        script = readScript(input, folders);
        call.cell = { script, blocks: [], milliseconds: 0 };
        call.action = scriptAction(script);
      }
      const shown =
        typeof item.namespace === "string" && item.namespace.startsWith("mcp") ? `${item.namespace} ${name}` : name;
      const event = withoutCiphertext(callEvent(name, id, callText(shown, withCommandAsText(input)), call.action));
      if (item.type === "image_generation_call") event.content += `\n${imagePlaceholder(null)}`;
      if (event.tool && RUN_BY_PROVIDER.has(item.type)) event.tool.outcome = ended("unrecorded");
      open.set(id, call);
      return [event];
    },
    output(item) {
      const id = stringOf(item.call_id);
      if (id !== null && answered.has(id)) return [];
      const call = open.get(id) ?? { name: "tool", id, action: OTHER_ACTION };
      open.delete(id);
      answered.add(id);
      const listed = item.tools
        ? objectsOf(item.tools)
            .map(({ name }) => stringOf(name))
            .join("\n")
        : undefined;
      const recorded = item.output ?? listed;
      if (call.isPatchScript) {
        const printed = readPrinted(recorded);
        // Once the script has yielded, the event of its patch stands by itself.
        const isPending = printed.state === "running" && !call.reported;
        if (isPending) patchScript = undefined;
        const [text, outcome] = [printed.error ?? textOf(recorded), patchOutcome(printed, call.reported)];
        return [resultEvent(call.name, id, text, outcome, isPending ? OTHER_ACTION : call.action)];
      }
      if (!call.cell) return [withoutCiphertext(resultOf(call, recorded))];
      const printed = readPrinted(recorded);
      if (printed.cell !== undefined) cells.set(printed.cell, call.cell);
      const answer = { name: call.name, id, text: textOf(recorded), printed };
      return scriptResults(call.cell, answer, processes).map(withoutCiphertext);
    },
    ending(event) {
      const id = stringOf(event.call_id ?? event.id);
      if (event.source === "user_shell" || event.source === "unified_exec_interaction") return [];
      const outcome = reportedOutcome(event);
      const call = open.get(id) ?? (isObject(event.changes) && !answered.has(id) ? patchScript : undefined);
      if (call) call.reported = outcome;
      const isOfScript = !call && !answered.has(id);
      const command = isOfScript && !isObject(event.changes) ? commandLine(event.command) : null;
      const started = call ? undefined : processes.ofEvent(id, command);
      if (!started && !isOfScript) return [];
      answered.add(id);
      if (script && isOfScript) markReported(script, command);
      const output = stringOf(event.aggregated_output) ?? [event.stdout, event.stderr].map(stringOf).join("");
      if (!started) return hasScripts ? nested(id, event, outcome, output) : [];
      // A poll that is waiting for this command will report its end.
      if (lastPoll?.polls && open.has(lastPoll.id) && processes.withId(lastPoll.polls) === started) return [];
      processes.update(started, { outcome, process: undefined });
      const isWhole = output.trim() !== "";
      if (isWhole) processes.forget(started);
      const ending = {
        ...contextEvent(isWhole ? output : "(no output)"),
        tool: { name: started.name, callId: started.id, outcome },
      };
      return [asSequel(ending, started.action, isWhole ? "replaces" : "adds")];
    },
  };
}

/** `command` is null for a patch. */
function markReported({ steps, patch }: Script, command: string | null): void {
  const open = steps.filter(({ reported, polls }) => !reported && polls === undefined);
  const named = open.find(({ action }) => action.type === "shell" && action.command === command);
  const reported = command === null ? patch : (named ?? open.find(({ action }) => action.type !== "shell"));
  if (reported) reported.reported = true;
}

function withoutCiphertext(event: EventBody): EventBody {
  return { ...event, content: event.content.replace(CIPHERTEXT, "[encrypted]") };
}

function reportedOutcome({ status, exit_code, success }: JsonObject): ToolOutcome {
  const code = integerOf(exit_code);
  if (status === "declined") return ended("not-run");
  // Codex writes -1 for a process that it ended itself.
  if (code !== null) return code === -1 ? ended("interrupted") : exited(code);
  return ended(status === "failed" || success === false ? "error" : status === "in_progress" ? "running" : "ok");
}

function changesAction(changes: JsonObject): ToolAction {
  const listed = Object.entries(changes).flatMap(([path, change]): FileChange[] => {
    const { type, move_path } = objectOf(change);
    if (typeof move_path === "string") return moved(path, move_path);
    return [{ path, change: changeNamed(type) }];
  });
  return { type: "edit", changes: listed };
}

/** The patch as it was applied, whatever the script computed. Of an event without the lines, only its files. */
function patchOfEvent(changes: JsonObject): unknown {
  const files = Object.entries(changes).map(([path, change]) => {
    const { type, move_path, unified_diff, content } = objectOf(change);
    if (type === "delete") return `*** Delete File: ${path}`;
    const lines = stringOf(type === "add" ? content : unified_diff)?.replace(/\n$/, "");
    if (lines === undefined) return null;
    if (type === "add") return `*** Add File: ${path}\n+${lines.replaceAll("\n", "\n+")}`;
    return `*** Update File: ${path}\n${typeof move_path === "string" ? `*** Move to: ${move_path}\n` : ""}${lines}`;
  });
  return files.includes(null) ? { files: Object.keys(changes) } : `*** Begin Patch\n${files.join("\n")}\n*** End Patch`;
}

/** A command that came as a list of words is shown as it would be typed, not as JSON. */
function withCommandAsText(input: unknown): unknown {
  if (!isObject(input) || !Array.isArray(input.command)) return input;
  return {
    ...input,
    command: input.command[0] === "apply_patch" ? input.command.join("\n") : commandLine(input.command),
  };
}
