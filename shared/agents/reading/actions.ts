// What a tool call did and how it ended, in the one vocabulary that all readers share.

import { objectsOf, stringOf } from "../../schema/json.ts";
import type { FileChange, PlanStep, ToolAction, ToolOutcome, ToolStatus, WindowsShell } from "../../schema/session.ts";

const FILE_LINE = /^\*\*\* (Add File|Update File|Delete File|Move to): (.+)$/gm;
const CHECKLIST_LINE = /^[ \t]*(?:\d+[.)] ?|[-*] )?\[([ xX]?|pending|in_progress|completed|cancelled)\](.+)/gm;
/** Each plan call carries the whole plan, so a list that is built step by step is capped at its latest steps. */
const REPLAYED_STEPS = 100;
const STATUSES = new Map<unknown, PlanStep["status"]>([
  ["in_progress", "in_progress"],
  ["completed", "done"],
  ["closed", "done"],
  ["cancelled", "cancelled"],
]);
export const OTHER_ACTION: ToolAction = { type: "other" };
export const INSPECT_ACTION: ToolAction = { type: "inspect" };

/** The files that an `apply_patch` text names. `place` makes a path relative to the session's folder, or absolute. */
export function patchAction(patch: unknown, place: (path: string) => string = (path) => path): ToolAction {
  const changes: FileChange[] = [];
  for (const [, verb, name = ""] of typeof patch === "string" ? patch.matchAll(FILE_LINE) : []) {
    const path = place(name.trim());
    const last = changes.at(-1);
    if (verb !== "Move to") changes.push({ path, change: changeNamed(verb) });
    else if (last && last.path !== path) changes.splice(-1, 1, ...moved(last.path, path));
  }
  return changes.length > 0 ? { type: "edit", changes } : OTHER_ACTION;
}

/** A patch's "add" also overwrites a file that is there. */
export function changeNamed(verb: unknown): FileChange["change"] {
  const word = stringOf(verb) ?? "";
  return /^delete/i.test(word) ? "deleted" : /^(?:add|create)/i.test(word) ? "written" : "changed";
}

export function moved(from: string, to: string): FileChange[] {
  return [
    { path: from, change: "deleted", movedTo: to },
    { path: to, change: "changed" },
  ];
}

/** A to-do list that is given whole. `textKey` names the field that holds a step's words. */
export function planAction(items: unknown, textKey: string): ToolAction {
  if (!Array.isArray(items)) return OTHER_ACTION;
  const steps = objectsOf(items).map((item) => ({
    text: stringOf(item[textKey]) ?? "",
    status: STATUSES.get(item.status) ?? "pending",
  }));
  return { type: "plan", steps: steps.filter((step) => step.text !== "") };
}

/** A to-do list that is given whole as text, with a step on each line: `- [x] Build`, or `2. [in_progress] Test`. */
export function checklistPlan(text: unknown): ToolAction {
  if (typeof text !== "string") return OTHER_ACTION;
  const items = [...text.matchAll(CHECKLIST_LINE)].map(([, mark = "", words = ""]) => ({
    words: words.trim(),
    status: mark.toLowerCase() === "x" ? "completed" : mark,
  }));
  return items.length > 0 ? planAction(items, "words") : prosePlan(text);
}

export function prosePlan(text: unknown): ToolAction {
  return typeof text === "string" && text !== "" ? { type: "plan", steps: [], text } : OTHER_ACTION;
}

/** Adds, changes or deletes one step of a list that is built step by step, and gives the whole plan. */
export function replayStep(steps: Map<string, PlanStep>, id: string, text: unknown, status: unknown): ToolAction {
  const known = steps.get(id);
  const words = stringOf(text) ?? known?.text;
  if (status === "deleted") steps.delete(id);
  else if (words !== undefined) {
    const keepsStatus = known && !status;
    steps.set(id, { text: words, status: keepsStatus ? known.status : (STATUSES.get(status) ?? "pending") });
  }
  for (const oldest of steps.keys()) {
    if (steps.size <= REPLAYED_STEPS) break;
    steps.delete(oldest);
  }
  return words === undefined ? OTHER_ACTION : { type: "plan", steps: [...steps.values()] };
}

export function ended(status: ToolStatus): ToolOutcome {
  return { status, exitCode: null };
}

/** A call that ended well. `isNew` is the host's word that it made the file which it wrote. */
export function succeeded(isNew: boolean): ToolOutcome {
  return isNew ? { ...ended("ok"), created: true } : ended("ok");
}

export function exited(exitCode: number): ToolOutcome {
  return { status: exitCode === 0 ? "ok" : "error", exitCode };
}

export function fileAction(type: "read" | "write" | "edit", path: unknown): ToolAction {
  if (typeof path !== "string" || path === "") return type === "read" ? INSPECT_ACTION : OTHER_ACTION;
  return type === "edit" ? { type, changes: [{ path, change: "changed" }] } : { type, path };
}

/** `folder` is where the command ran, and `home` the session's own folder. `program` is the shell's name or path. */
export function shellAction(command: unknown, folder: unknown, home: string | null, program?: unknown): ToolAction {
  if (typeof command !== "string" || command === "") return OTHER_ACTION;
  const elsewhere = typeof folder === "string" && folder !== "" && folder !== "." && folder !== home;
  const shell = windowsShell(program);
  return { type: "shell", command, ...(elsewhere && { cwd: folder }), ...(shell && { shell }) };
}

function windowsShell(program: unknown): WindowsShell | undefined {
  if (typeof program !== "string") return undefined;
  const name = /(?:^|[\\/])(pwsh|powershell|cmd)(?:\.exe)?$/i.exec(program)?.[1]?.toLowerCase();
  if (name === undefined) return undefined;
  return name === "cmd" ? "cmd" : "powershell";
}

/** The action of a tool that has no other: `harmless` lists those of the agent that change no file. */
export function remainingAction(name: string, harmless: ReadonlySet<string>): ToolAction {
  return harmless.has(name) ? INSPECT_ACTION : OTHER_ACTION;
}
