// A subagent's calls count among the session's work, though only its task and its report become messages.

import { sourcesOfFile, sourcesOfTool } from "../../redact/sources/calls.ts";
import { type JsonObject, stringOf } from "../../schema/json.ts";
import type { DelegatedCall, SessionEvent, ToolAction, ToolFields } from "../../schema/session.ts";
import { ended } from "./actions.ts";
import { emitAll, systemEvent } from "./events.ts";
import { type EventHandle, eventSink, type OpenReader, type SessionSink } from "./reader.ts";

export interface TimedCall extends DelegatedCall {
  /** ISO 8601, or empty. */
  time: string;
  callId: string | null;
}

/** Reads a subagent's own session with its agent's reader, and keeps only its commands and changes. */
export function callsIn(records: Iterable<JsonObject>, open: OpenReader): TimedCall[] {
  const { calls, sink } = callCollector();
  const reader = open(sink, null);
  for (const record of records) reader.read(record, 0);
  reader.finish();
  return calls;
}

/** A sink for a subagent's events, which adds each of its commands and changes to `calls`. */
export function callCollector(): { calls: TimedCall[]; sink: SessionSink } {
  const calls: TimedCall[] = [];
  const openCalls = new Map<string | null, ToolFields>();
  const latestRuns = new Map<string, TimedCall>();
  const words = wordsBetweenCalls();

  const addRun = (command: string, run: TimedCall, sequel: ToolFields["sequel"]): void => {
    const earlier = sequel && latestRuns.get(command);
    if (earlier) {
      earlier.outcome = run.outcome;
      earlier.output = sequel === "adds" ? `${earlier.output}\n${run.output}` : run.output;
    } else {
      calls.push(Object.assign(run, words.take()));
      latestRuns.set(command, run);
    }
  };

  const collect = ({ role, tool, timestamp, content }: SessionEvent): void => {
    if (!tool) return void words.hear(role, content);
    const { callId, outcome, delegated = [] } = tool;
    const time = stringOf(timestamp) ?? "";
    for (const call of delegated) calls.push({ ...call, time, callId: null });
    const { name, action } = tool.action ? tool : (openCalls.get(callId) ?? tool);
    if (!action) return;
    if (!outcome) openCalls.set(callId, tool);
    else if (action.type === "shell")
      addRun(action.command, { action, outcome, output: content, time, callId }, tool.sequel);
    else {
      const kept = keptOf(name, action, content);
      if (kept) calls.push({ ...kept, outcome, time, callId, ...words.take() });
    }
  };

  return { calls, sink: eventSink(collect) };
}

/** Gathers what a subagent says until its next call. What it says last is its report, which a new prompt drops. */
export function wordsBetweenCalls(): { hear(role: unknown, text: string): void; take(): Pick<DelegatedCall, "said"> } {
  const heard: string[] = [];
  return {
    hear(role, text) {
      if (role === "user") heard.length = 0;
      else if (role === "assistant" && text !== "") heard.push(text);
    },
    take: () => (heard.length > 0 ? { said: heard.splice(0).join("\n\n") } : {}),
  };
}

/** What counts of a subagent's call. A secret that it saw must be known, as its report may repeat it. */
export function keptOf(name: string, action: ToolAction, output: string): Omit<DelegatedCall, "outcome"> | null {
  if (action.type === "shell") return { action, output };
  if (action.type === "read") return sourcesOfFile(action.path).length > 0 ? { action, output } : null;
  if (action.type === "other" && sourcesOfTool(name).length > 0) return { action, name, output };
  return leavesATrace(action) ? { action } : null;
}

export function leavesATrace({ type }: ToolAction): boolean {
  return type === "shell" || type === "edit" || type === "write" || type === "other";
}

export function inTimeOrder(calls: readonly TimedCall[]): TimedCall[] {
  return calls.toSorted((a, b) => Number(a.time > b.time) - Number(a.time < b.time));
}

/** Removes from `calls`, and gives, those that were made by the time of a report. */
export function takeUntil(calls: TimedCall[], timestamp: unknown): TimedCall[] {
  const later = typeof timestamp === "string" ? calls.findIndex((call) => call.time > timestamp) : -1;
  return calls.splice(0, later === -1 ? calls.length : later);
}

export function stepText(action: ToolAction): string {
  if (action.type === "edit") return `edit ${action.changes.map(({ path }) => path).join(", ")}`;
  if (action.type === "write" || action.type === "read") return `${action.type} ${action.path}`;
  return action.type === "shell" ? `$ ${action.command}` : "another tool";
}

/** A session that stops while a subagent is at work still has that work on disk. */
export function emitUnreported(sink: SessionSink, delegated: DelegatedCall[]): EventHandle[] {
  if (delegated.length === 0) return [];
  const lines = delegated.map(({ action }) => stepText(action));
  const body = systemEvent(`Subagents made these calls, and no report of them was recorded:\n${lines.join("\n")}`);
  body.tool = { name: "subagent", callId: null, action: { type: "subagent" }, outcome: ended("running"), delegated };
  return emitAll(sink, [body], { sourceRole: "subagent", timestamp: null, sourceId: null });
}
