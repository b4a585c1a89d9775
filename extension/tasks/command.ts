// `/handoff-task [REF]`, or a step followed by its words.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import { SEVERITIES } from "../../shared/tasks/vocabulary.ts";
import { operationContext } from "../host.ts";
import { runStep, type Step } from "./steps.ts";

/** The field that a step's first word gives. What follows is its text. */
const FIRST_WORD: Record<string, "task" | "id" | "to"> = {
  start: "task",
  state: "task",
  done: "task",
  claim: "task",
  release: "task",
  resolve: "id",
  complete: "id",
  fixed: "id",
  transfer: "to",
};

export function runCommand(args: string, steps: string[], ctx: ExtensionContext): Promise<string> {
  return runStep(typedStep(args, steps), operationContext(ctx));
}

function typedStep(args: string, steps: string[]): Step {
  const [first, rest] = firstWord(args);
  const op = first.toLowerCase();
  if (!steps.includes(op)) {
    if (rest) throw new HandoffError(`Give a task's ref, or one of: ${steps.join(", ")}.`, INVALID_INPUT);
    return { op: "state", task: first };
  }
  const [word, text] = firstWord(rest);
  if (op === "finding") {
    const severity = SEVERITIES.find((known) => known === word.toLowerCase());
    const [file, description] = severity ? firstWord(text) : [word, text];
    return { op, severity, file, text: description };
  }
  const field = FIRST_WORD[op];
  return field ? { op, [field]: word, text } : { op, text: rest };
}

function firstWord(text: string): [word: string, rest: string] {
  const [word = ""] = text.trim().split(/\s/, 1);
  return [word, text.trim().slice(word.length).trim()];
}
