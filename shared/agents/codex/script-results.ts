// A script is not itself a call: each command that it ran gets a result of its own, with its output and exit code.
import type { DelegatedCall, ToolAction, ToolOutcome } from "../../schema/session.ts";
import { ended, INSPECT_ACTION, OTHER_ACTION } from "../reading/actions.ts";
import { asSequel, type EventBody, resultEvent } from "../reading/events.ts";
import { outputsOfSteps, type Printed, type Script, type Step } from "./code-mode.ts";
import { afterCtrlC, type Output, type Processes, readOutput, type Started } from "./tools.ts";

/** Codex rounds a script's time, and its own clock starts a little later than that of a command. */
const CLOCK_SLACK_MS = 200;

/** A script from its call to its end, which may be several `wait` calls later. */
export interface Cell {
  script: Script;
  /** What it has printed that no command has been given yet. */
  blocks: string[];
  milliseconds: number;
  /** Its only command, once that has been reported as running. */
  started?: Started;
}

interface Answer {
  name: string;
  id: string | null;
  /** The whole output, as recorded. */
  text: string;
  printed: Printed;
}

export function scriptResults(cell: Cell, answer: Answer, processes: Processes): EventBody[] {
  const { name, id, text, printed } = answer;
  const { script } = cell;
  const { steps } = script;
  cell.blocks = steps.length === 1 ? printed.blocks : [...cell.blocks, ...printed.blocks];
  cell.milliseconds += printed.milliseconds;
  const whole = (outcome: ToolOutcome, action: ToolAction): EventBody => resultEvent(name, id, text, outcome, action);
  const ofStep = (step: Step, stated: Output): EventBody => {
    const output = step.interrupts ? { ...stated, outcome: afterCtrlC(stated.outcome) } : stated;
    const event = resultEvent(name, id, output.text, output.outcome, step.reported ? INSPECT_ACTION : step.action);
    const earlier = step.polls === undefined ? cell.started : processes.withId(step.polls);
    if (step.reported) return event;
    const started = earlier ?? { name, id, action: step.action };
    processes.update(started, output);
    if (steps.length === 1) cell.started = started;
    return earlier ? asSequel(event, earlier.action, "adds") : event;
  };

  const open = steps.filter(({ reported }) => !reported);
  const outputs = open.length > 0 ? outputsOf(cell, printed) : null;
  let events: EventBody[];
  if (outputs) events = steps.flatMap((step, at) => (outputs[at] ? ofStep(step, outputs[at]) : []));
  else if (open.length === 0)
    events = [whole(outcomeOf(printed), script.rest.type === "plan" ? INSPECT_ACTION : script.rest)];
  else if (printed.state !== "completed") events = [whole(outcomeOf(printed), OTHER_ACTION)];
  else events = [whole(ended("unrecorded"), asOneLine(open) ?? INSPECT_ACTION)];
  if (printed.state === "running") return events;

  const { patch } = script;
  const applied = ended(printed.state === "completed" && !text.includes("verification failed") ? "ok" : "running");
  const withoutOutput = !outputs && printed.state === "completed" && !asOneLine(open) ? open : [];
  const besides = callsWithoutResult(script, withoutOutput, applied);
  // The event of a later patch came before this output, so the commands would seem to have run on the patched files.
  if (patch && !patch.isFirst && !(patch.reported && open.length === 0))
    events.push(resultEvent(name, id, "", applied, patch.reported ? OTHER_ACTION : patch.action));
  const first = events[0]?.tool;
  if (first && besides.length > 0) first.delegated = besides;
  return events;
}

/** How the patch ended that was all that a script did. `reported` is by Codex's event of it. */
export function patchOutcome({ state, blocks }: Printed, reported: ToolOutcome | undefined): ToolOutcome {
  if (reported) return reported;
  if (state === "running") return ended("unrecorded");
  if (state === "terminated") return ended("interrupted");
  return ended(state === "failed" || blocks.some((block) => block.includes("verification failed")) ? "error" : "ok");
}

/** What a script did that has no message of its own: a leading patch, commands whose output is lost, other tools. */
function callsWithoutResult(
  { steps, patch, rest }: Script,
  lost: readonly Step[],
  applied: ToolOutcome,
): DelegatedCall[] {
  const calls: DelegatedCall[] = [];
  if (patch?.isFirst && !patch.reported) calls.push({ action: patch.action, outcome: applied });
  for (const { action } of lost) calls.push({ action, outcome: ended("unrecorded") });
  if (rest.type === "other" && steps.some(({ reported }) => !reported))
    calls.push({ action: OTHER_ACTION, outcome: ended("ok") });
  return calls;
}

/** Until a result says more, a script that runs commands or patches may have done anything. */
export function scriptAction({ steps, patch, rest }: Script): ToolAction {
  if (rest.type === "plan") return rest;
  return patch || steps.some(({ polls }) => polls === undefined) ? OTHER_ACTION : rest;
}

function outputsOf({ script, blocks, milliseconds }: Cell, printed: Printed): Output[] | null {
  const [step, second] = script.steps;
  if (!step || second) return printed.state === "completed" ? outputsOfSteps(blocks, script) : null;
  const [output] = outputsOfSteps(blocks, script) ?? [];
  if (output?.outcome.status !== "unrecorded") return output ? [output] : null;
  if (printed.state === "terminated") return [{ ...output, outcome: ended("interrupted") }];
  if (printed.state === "running")
    return [{ ...output, text: output.text || "(still running)", outcome: ended("running") }];
  if (printed.state === "failed") {
    const thrown = readOutput(printed.error ?? output.text, step.action);
    return thrown.outcome.exitCode !== null || thrown.outcome.status === "not-run" ? [thrown] : null;
  }
  // A script that prints only the output does not say that its command outlived the wait.
  const outlived = !script.reads.session && milliseconds >= step.yieldsAfterMs - CLOCK_SLACK_MS;
  return [outlived ? { ...output, outcome: ended("running") } : output];
}

function outcomeOf({ state }: Printed): ToolOutcome {
  if (state === "running" || state === "terminated") return ended(state === "running" ? "running" : "interrupted");
  return ended(state === "failed" ? "error" : "ok");
}

/** Commands whose outputs ran together read as the lines of one shell script. */
function asOneLine(steps: readonly Step[]): ToolAction | undefined {
  const commands = steps.flatMap(({ action }) => (action.type === "shell" ? action : []));
  const [first] = commands;
  if (!first || commands.length < steps.length || commands.some(({ cwd }) => cwd !== first.cwd)) return undefined;
  // Each had a shell of its own, so a `cd` in one did not move the next.
  const lines = commands.map(({ command }) => (/\bcd /.test(command) ? `(${command}\n)` : command));
  return { ...first, command: lines.join("\n") };
}
