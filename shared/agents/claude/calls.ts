// Joins each result to its call, and the end of a background command or subagent to its start.

import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { PlanStep, ToolAction, ToolOutcome } from "../../schema/session.ts";
import { valueText } from "../../schema/tool-text.ts";
import { ended, OTHER_ACTION, prosePlan, replayStep } from "../reading/actions.ts";
import { asSequel, callEvent, contextEvent, type EventBody, promptEvent, resultEvent } from "../reading/events.ts";
import type { SessionSink } from "../reading/reader.ts";
import { inside } from "../reading/wrappers.ts";
import { injectedEvents, textOf, unwrapBlocks } from "./content.ts";
import { LOG_FILE, logReading, ONLY_THE_START, type Subagents, wholeOutput } from "./side-files.ts";
import { actionOf, backgroundId, describeCall, lateOutcome, outcomeOf } from "./tools.ts";

const POLLS = new Set(["BashOutput", "TaskOutput", "AgentOutputTool", "BashOutputTool"]);
const STOPS = new Set(["KillShell", "KillBash", "TaskStop"]);
const RESUMED = /"resumedAgentId": ?"([\w-]+)"/;
const USER_SAID = /^The user doesn't want to [\s\S]{0,400}?the user said:\n/;
/** After "the user said", Claude Code puts a text of its own when a question's dialog is left for the chat. */
const DIALOG_REPORT = /^The user wants to clarify these questions\.|^ *Questions asked[^\n]{0,40}:$/m;
const ENTERED = /^ +(?:Answer|User notes): (.*(?:\n(?!- "| +User notes: ).*)*)/gm;

interface Call {
  name: string;
  id: string | null;
  action: ToolAction;
  /** Kept only for the few tools whose result cannot be read without it. */
  input: JsonObject | undefined;
  /** How a command in the background was last known to stand. */
  outcome?: ToolOutcome;
}

export interface Calls {
  call(block: JsonObject, record: JsonObject): EventBody[];
  result(block: JsonObject, record: JsonObject): EventBody[];
  notification(text: string, record: JsonObject): EventBody;
}

export function trackCalls(
  sink: SessionSink,
  subagents: Subagents,
  home: () => string | null,
  file: string | null,
): Calls {
  const open = new Map<string | null, Call>();
  const answered = new Set<string>();
  const background = new Map<unknown, Call>();
  /** Background commands by the file that takes their output, each with how it stands. */
  const logs = new Map<string, Call>();
  const tasks = new Map<string, PlanStep>();
  let lastTaskId = 0;

  /** The id of a new task is only known from its result, so the call shows the plan that it asks for. */
  const taskPlan = (name: string, input: JsonObject, steps: Map<string, PlanStep>, id: unknown): ToolAction =>
    replayStep(steps, valueText(name === "TaskCreate" ? id : (input.taskId ?? input.id)), input.subject, input.status);

  const laterAction = ({ name, input }: Call, output: string, details: JsonObject): ToolAction | undefined => {
    if (name === "ExitPlanMode" && details.plan) return prosePlan(details.plan);
    if (!input || !isTaskStep(name)) return undefined;
    if (name === "TaskCreate") lastTaskId = Number(/^Task #(\d+)/.exec(output)?.[1] ?? lastTaskId + 1);
    return taskPlan(name, input, tasks, objectOf(details.task).id ?? lastTaskId);
  };

  /** Makes `event` speak for the background work that it reports the end of. */
  const settle = (event: EventBody, taskId: unknown, record: JsonObject, stopped = false): void => {
    const started = background.get(taskId);
    if (!started) return;
    const { name, id, action } = started;
    const known = started.outcome?.status === "running" ? undefined : started.outcome;
    const outcome = known ?? (stopped ? ended("interrupted") : lateOutcome(event.content));
    if (action.type === "subagent") {
      if (!outcome) return;
      const delegated = subagents.claim(taskId, record);
      event.tool = { name, callId: id, ...event.tool, action, outcome, delegated, startedBy: id };
      return;
    }
    // A notification holds no output, so it counts only where it is the first to tell of the end.
    if (!event.tool && (known || !outcome)) return;
    started.outcome = outcome ?? ended("running");
    // `TaskOutput` gives all the output so far, and `BashOutput` what is new.
    const sequel = event.tool?.name === "TaskOutput" && event.content.includes("<output>") ? "replaces" : "adds";
    event.tool = { name, callId: id, ...event.tool, outcome: started.outcome };
    asSequel(event, action, sequel);
  };

  /** Reading the file that a background command writes to is how the agent sees that command's output. */
  const readLog = (event: EventBody, { action }: Call, details: JsonObject): void => {
    const reading = logReading(action, event.content, details);
    const started = reading && logs.get(reading.path);
    if (!reading || !started?.outcome || !event.tool) return;
    const filters = started.outcome.status === "running" ? [ONLY_THE_START, ...reading.filters] : reading.filters;
    event.tool = { ...event.tool, outcome: started.outcome, seenThrough: filters };
    asSequel(event, started.action, filters.length === 0 ? "replaces" : "adds");
  };

  /** A result may start background work, bring a subagent's report, or tell of a command that started earlier. */
  const linkToOtherWork = (event: EventBody, call: Call, output: string, record: JsonObject): void => {
    const details = objectOf(record.toolUseResult);
    const outcome = event.tool?.outcome;
    const resumed = call.name === "SendMessage" && background.get(RESUMED.exec(output)?.[1]);
    if (resumed && event.tool) {
      event.tool = { ...event.tool, outcome: ended("running"), startedBy: resumed.id };
    } else if (outcome?.status === "running") {
      background.set(backgroundId(output, record) ?? "", call);
      const log = call.action.type === "shell" ? LOG_FILE.exec(output)?.[1] : undefined;
      if (log) logs.set(log, Object.assign(call, { outcome }));
    } else if (event.tool && (call.action.type === "subagent" || details.agentId)) {
      event.tool.delegated = subagents.claim(details.agentId, record);
      // A message can set it to work again, in the background.
      if (details.agentId && call.action.type === "subagent") background.set(details.agentId, call);
    } else if (outcome?.status === "ok" && call.input) {
      const { task_id, bash_id, shell_id, agentId } = call.input;
      settle(event, task_id ?? bash_id ?? shell_id ?? agentId, record, STOPS.has(call.name));
    } else if (outcome?.status === "ok") readLog(event, call, details);
  };

  return {
    call(block, record) {
      const name = stringOf(block.name) ?? "tool";
      const id = stringOf(block.id);
      if (id !== null && (open.has(id) || answered.has(id))) return [];
      const input = objectOf(block.input);
      const action = isTaskStep(name)
        ? taskPlan(name, input, new Map(tasks), "new")
        : actionOf(name, input, record.cwd, home());
      const needsInput = isTaskStep(name) || POLLS.has(name) || STOPS.has(name) || action.type === "question";
      open.set(id, { name, id, action, input: needsInput ? input : undefined });
      return [callEvent(name, id, describeCall(name, block.input), action)];
    },
    result(block, record) {
      const id = stringOf(block.tool_use_id);
      if (id !== null && answered.has(id)) return [];
      if (id !== null) answered.add(id);
      const call = open.get(id) ?? { name: "tool", id, action: OTHER_ACTION, input: undefined };
      open.delete(id);
      const { rest: output, wrappers } = unwrapBlocks(block.content, (tag) => tag === "system-reminder", sink);
      const details = objectOf(record.toolUseResult);
      const outcome = outcomeOf(call.action, block.is_error === true, output, record);
      const action = outcome.status === "ok" ? laterAction(call, output, details) : undefined;
      const event = resultEvent(call.name, id, reportText(call, output, details, file), outcome, action);
      linkToOtherWork(event, call, output, record);
      const reason = outcome.status === "not-run" ? refusalReason(output, call) : null;
      const reminders = wrappers.flatMap(({ body }) => {
        const typed = typedMidTurn(body);
        return typed === null ? injectedEvents(body, sink) : [promptEvent(typed)];
      });
      return reason === null ? [event, ...reminders] : [event, promptEvent(reason), ...reminders];
    },
    notification(text, record) {
      const event = contextEvent(text);
      settle(event, inside(text, "task-id") ?? inside(text, "shell-id"), record);
      return event;
    },
  };
}

/** What the user typed when they refused a call. */
function refusalReason(output: string, { action, input }: Call): string | null {
  const lead = USER_SAID.exec(output)?.[0];
  if (lead === undefined) return null;
  const reason = output.slice(lead.length).split("\n\nNote: The user's next message")[0] ?? "";
  if (action.type === "shell" || !DIALOG_REPORT.test(reason)) return reason;
  // An option that was picked is the model's wording, and stays in the result beside its question.
  const options = objectsOf(input?.questions).flatMap(({ options }) => objectsOf(options).map(({ label }) => label));
  const entered = [...reason.matchAll(ENTERED)].map(([, words = ""]) => words.trim());
  return entered.filter((words) => !words.split(", ").every((pick) => options.includes(pick))).join("\n") || null;
}

/** Before prompts typed mid-turn had a record of their own, they rode on a tool result. */
function typedMidTurn(reminder: string): string | null {
  const lead = /^\s*The user sent (?:the following message|a new message while you were working):\n/.exec(reminder);
  if (!lead) return null;
  const end = reminder.search(/\n\n(?:Please address this message|IMPORTANT: After completing)/);
  return reminder.slice(lead[0].length, end === -1 ? undefined : end).trim();
}

/** A subagent's report comes inside the harness's notes, and a poll of one can return its transcript, thinking included. */
function reportText({ name, action }: Call, output: string, details: JsonObject, file: string | null): string {
  if (output === "(Bash completed with no output)") return "";
  if (output.includes("<persisted-output>") && action.type === "shell") return wholeOutput(output, details, file);
  if (action.type === "subagent" && output.includes("[Subagent hand-back]")) return textOf(details.content) || output;
  const isRaw = POLLS.has(name) && output.includes('"isSidechain":true');
  if (!isRaw) return output;
  const report = stringOf(objectOf(details.task).result) ?? "[the subagent's raw transcript]";
  return `${output.slice(0, Math.max(0, output.indexOf("<output>")))}${report}`;
}

function isTaskStep(name: string): boolean {
  return name === "TaskCreate" || name === "TaskUpdate";
}
