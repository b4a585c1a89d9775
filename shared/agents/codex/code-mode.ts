// In code mode the model writes a script that calls the tools. This reads which calls it makes, and takes what it
// printed apart into the output and the ending of each. Nothing is run.
import { integerOf, isObject, objectOf, parseJson, stringOf } from "../../schema/json.ts";
import type { ToolAction } from "../../schema/session.ts";
import { ended, exited, INSPECT_ACTION, OTHER_ACTION, planAction } from "../reading/actions.ts";
import { blocksOf, textOf } from "./content.ts";
import {
  actionOf,
  CTRL_C,
  commandAction,
  type Folders,
  type Output,
  patchIn,
  readOutput,
  stillRunning,
} from "./tools.ts";

const TOOL_CALL = /\btools\.(\w{1,100})\(/g;
const LONGEST_ARGUMENTS = 20_000;
const MOST_CALLS = 200;
/** How long Codex waits for a command when the call does not say. */
const DEFAULT_YIELD_MS = 10_000;
const SHORTEST_POLL_MS = 5_000;
const HEADER =
  /^Script (completed|failed|terminated|running with cell ID (\S+))(?:\nWall time:? ([\d.]+) seconds)?(?:\nOutput:)?\n?/;
const ENDED_STATES = ["completed", "failed", "terminated"] as const;
const MS_PER_SECOND = 1000;
/** A script prints an exit code and a process id, at most, after an output. */
const TRAILING_NOTES = 2;
const SCRIPT_ERROR = "Script error:\n";
/** Scripts print these two fields under names of their own choice. */
const EXIT_NOTE =
  /^\W{0,5}(?:exit(?:[ _]?(?:code|status))?|code|rc|status)\W{0,3}?(-?\d{1,10}|undefined|null)\W{0,5}$/i;
const SESSION_NOTE = /^\W{0,5}session(?:[ _]?id)?\W{1,3}(\d{1,10}|undefined|null)\W{0,5}$/i;
/** What stands before and after the patch in a script that only applies it, and perhaps prints the result. */
const AROUND_PATCH =
  /^(?:(?:const|let) (\w+) = PATCH;?\s+)?(?:text\(|(?:const|let) \w+ = )?await tools\.apply_patch\((?:\1|PATCH)\)\)?;?\s*(?:text\(\w+\);?)?$/;
const PATCH_END = "*** End Patch";
const COMPUTED_PATH = /^\*\*\* .*(?:\$\{|["'`] ?\+).*$/gm;
const SHELL = { type: "shell", command: "" } as const;

/** A command that the script starts or polls. */
export interface Step {
  /** `other` for a command that the script computes. */
  action: ToolAction;
  /** The process that it polls. */
  polls?: string;
  /** It sends Ctrl-C to that process. */
  interrupts?: boolean;
  /** After this long it returns, whether or not the command has ended. */
  yieldsAfterMs: number;
  /** Codex kept an event of it, which says more than the script can. */
  reported?: boolean;
}

export interface Script {
  steps: Step[];
  patch?: { action: ToolAction; isFirst: boolean; reported?: boolean };
  /** What it does besides: a plan, `other` where it calls a tool that may change files, or else `inspect`. */
  rest: ToolAction;
  /** Whether it looks at these fields of a result, and so may print them. */
  reads: { exitCode: boolean; session: boolean };
}

export function readScript(source: string, folders: Folders): Script {
  const reads = {
    exitCode: source.includes("exit_code"),
    session: /\.session_id|\{[\w, ]{0,80}session_id[, }]/.test(source),
  };
  const script: Script = { steps: [], rest: INSPECT_ACTION, reads };
  const parts = source.split(TOOL_CALL, 2 * MOST_CALLS + 1);
  let callsUnknown = parts.length > 2 * MOST_CALLS || /\btools\s{0,20}\[/.test(source);
  for (let at = 1; at < parts.length; at += 2) {
    const [name = "", args = ""] = [parts[at], parts[at + 1]?.slice(0, LONGEST_ARGUMENTS)];
    const yieldsAfterMs = Number(/\byield_time_ms"?: ?(\d+)/.exec(args)?.[1] ?? DEFAULT_YIELD_MS);
    if (name === "exec_command" || name === "shell_command") {
      const shell = literal(args, "shell") ?? folders.shell;
      const action = commandAction(literal(args, "(?:cmd|command)"), literal(args, "workdir"), { ...folders, shell });
      script.steps.push({ action, yieldsAfterMs: name === "exec_command" ? yieldsAfterMs : Number.POSITIVE_INFINITY });
    } else if (name === "write_stdin") {
      const chars = /\bchars\b/.test(args) ? (literal(args, "chars") ?? "computed") : "";
      const polls = /\bsession_id"?: ?(\d+)/.exec(args)?.[1];
      // A poll of a computed id waits for a command of this same script.
      if (polls !== undefined)
        script.steps.push({
          action: INSPECT_ACTION,
          polls,
          interrupts: chars.includes(CTRL_C),
          yieldsAfterMs: Math.max(yieldsAfterMs, SHORTEST_POLL_MS),
        });
      callsUnknown ||= actionOf(name, { chars }, folders).type === "other";
    } else if (name === "apply_patch") {
      script.patch ??= { action: patchOf(source, folders), isFirst: true };
      script.patch.isFirst &&= script.steps.length === 0;
    } else if (name === "update_plan") script.rest = planOf(args) ?? script.rest;
    else callsUnknown ||= actionOf(name, {}, folders).type === "other";
  }
  if (callsUnknown && script.rest.type !== "plan") script.rest = OTHER_ACTION;
  return script;
}

/** The patch of a script that does nothing but apply it, where no part of it is computed. */
export function onlyPatchOf(source: string): string | null {
  const start = source.indexOf("*** Begin Patch") - 1;
  const quote = source.charAt(start);
  if (quote !== '"' && quote !== "`") return null;
  const end = source.indexOf(quote, source.lastIndexOf(PATCH_END)) + 1;
  if (end <= start + 1 || !AROUND_PATCH.test(`${source.slice(0, start)}PATCH${source.slice(end)}`.trim())) return null;
  if (quote === '"') return stringOf(parseJson(source.slice(start, end)));
  const template = source.slice(start + 1, end - 1);
  return /[\\`]|\$\{/.test(template) ? null : template;
}

/** A patch is a string or a template, which may be named before the call that applies it. */
function patchOf(source: string, { current, home }: Folders): ToolAction {
  const patch = source.replace(/(?<!\\)\\n/g, "\n").replace(COMPUTED_PATH, "");
  return patchIn(patch, current, home);
}

function planOf(args: string): ToolAction | undefined {
  const steps = args
    .split("{")
    .map((item) => ({ step: literal(item, "step"), status: literal(item, "status") }))
    .filter(({ step }) => step !== null);
  return steps.length > 0 ? planAction(steps, "step") : undefined;
}

/** The value of a property, where that is a string with nothing computed in it. */
function literal(args: string, key: string): string | null {
  const strings = String.raw`"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\x60(?:[^\x60\\$]|\\.|\$(?!\{))*\x60`;
  const quoted = new RegExp(String.raw`\b${key}["']?: ?(${strings})\s*(?:[,}]|$)`).exec(args)?.[1];
  if (quoted === undefined) return null;
  const asJson = quoted.slice(1, -1).replace(/\\.|["\n\r\t]/g, (found) => {
    if (found.length === 1) return JSON.stringify(found).slice(1, -1);
    return /["\\/bfnrtu]/.test(found.charAt(1)) ? found : found.charAt(1);
  });
  return stringOf(parseJson(`"${asJson}"`));
}

export interface Printed {
  state: "completed" | "failed" | "terminated" | "running";
  /** The id by which a script that has not ended is waited for. */
  cell: string | undefined;
  milliseconds: number;
  /** One for each time that it printed. */
  blocks: string[];
  /** Why it failed. */
  error: string | undefined;
}

export function readPrinted(output: unknown): Printed {
  const [first = "", ...others] = blocksOf(output).map((block) => textOf(block));
  const [header = "", word, cell, seconds] = HEADER.exec(first) ?? [];
  const state = cell ? "running" : (ENDED_STATES.find((known) => known === word) ?? stateWithoutHeader(first));
  const blocks = first === header ? others : [first.slice(header.length), ...others];
  const errorAt = state === "failed" ? (blocks.at(-1)?.lastIndexOf(SCRIPT_ERROR) ?? -1) : -1;
  const error = errorAt === -1 ? undefined : blocks.at(-1)?.slice(errorAt + SCRIPT_ERROR.length);
  return { state, cell, milliseconds: Number(seconds ?? 0) * MS_PER_SECOND, blocks, error };
}

/** Codex writes no header when it refused a script or broke it off. */
function stateWithoutHeader(opening: string): Printed["state"] {
  if (opening.startsWith("aborted")) return "terminated";
  return /^(?:failed|unsupported|execution error)/.test(opening) ? "failed" : "completed";
}

/** One output for each step of the script, or null when they cannot be told apart. */
export function outputsOfSteps(blocks: readonly string[], script: Script): Output[] | null {
  // A patch that was applied prints an empty object.
  const outputs = outputsIn(script.patch ? blocks.filter((block) => block !== "{}") : blocks, script);
  const wanted = script.steps.length;
  if (outputs.length === wanted) return outputs;
  // One command that was polled within the script: its last word on how it ended holds.
  if (wanted === 1) return [joined(outputs)];
  const groups: Output[][] = [[]];
  for (const output of outputs) {
    groups.at(-1)?.push(output);
    if (!isHeading(output)) groups.push([]);
  }
  return groups.length === wanted + 1 && groups.pop()?.length === 0 ? groups.map(joined) : null;
}

/** A line with no end of line, which a script prints to name the output that follows. */
function isHeading({ text, outcome }: Output): boolean {
  return text !== "" && !text.includes("\n") && outcome.status === "unrecorded";
}

function joined(outputs: readonly Output[]): Output {
  const last = outputs.findLast(({ outcome }) => outcome.status !== "unrecorded");
  const text = outputs.map((output) => output.text).join("\n");
  return { text, outcome: last?.outcome ?? ended("unrecorded"), process: last?.process };
}

function outputsIn(blocks: readonly string[], { reads }: Script): Output[] {
  const outputs: Output[] = [];
  /** Notes that came before the output which they are about. */
  let waiting: string[] = [];
  const isNote = (line: string): boolean =>
    (reads.exitCode && EXIT_NOTE.test(line)) || (reads.session && SESSION_NOTE.test(line));
  const notesLead = isNote(blocks[0] ?? "") && blocks.length > 1;
  for (const block of blocks) {
    const results = resultsIn(block);
    const last = outputs.at(-1);
    if (results) outputs.push(...results);
    else if (isNote(block) && notesLead) waiting.push(block);
    else if (isNote(block) && last) outputs[outputs.length - 1] = noted(last, block);
    else {
      const lines = block.trim().split("\n");
      const notes = [...waiting, ...[lines[0] ?? "", ...lines.slice(-TRAILING_NOTES)].filter(isNote)];
      // Only a whole header is believed here: the block may be anything that a command printed.
      const read = readOutput(block, SHELL);
      const hasHeader = /^(?:Exit code|Chunk ID|Wall time|Command):/.test(block);
      outputs.push(
        notes.reduce(noted, hasHeader ? read : { text: block, outcome: ended("unrecorded"), process: undefined }),
      );
      waiting = [];
    }
  }
  return outputs;
}

function noted(output: Output, note: string): Output {
  const code = Number(EXIT_NOTE.exec(note)?.[1]);
  if (Number.isInteger(code)) return { ...output, outcome: exited(code), process: undefined };
  const process = SESSION_NOTE.exec(note)?.[1];
  return process && /^\d/.test(process) ? stillRunning(output.text, process) : output;
}

/** Results that were printed whole, as JSON: one, a list, or one to a line. */
function resultsIn(block: string): Output[] | null {
  if (!/^\s{0,20}[[{]/.test(block)) return null;
  const values = [parseJson(block) ?? block.trim().split("\n").map(parseJson)].flat();
  // `Promise.allSettled` wraps each.
  const results = values.map((value) =>
    objectOf(isObject(value) && value.status === "fulfilled" ? value.value : value),
  );
  const isResult = results.every(
    (result) =>
      ("exit_code" in result || "session_id" in result) &&
      (typeof result.output === "string" || Object.keys(result).length === 1),
  );
  if (results.length === 0 || !isResult) return null;
  return results.map(({ output, exit_code, session_id }) => {
    const [text, code, process] = [stringOf(output) ?? "", integerOf(exit_code), integerOf(session_id)];
    if (code === null && process !== null) return stillRunning(text, String(process));
    return { text, outcome: code === null ? ended("unrecorded") : exited(code), process: undefined };
  });
}
