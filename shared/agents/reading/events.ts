// The events that every reader builds, before they are stamped with their record's role, time and id.

import { integerOf, type JsonObject, stringOf } from "../../schema/json.ts";
import { markedPacket, packetMarker } from "../../schema/marker.ts";
import type { SessionEvent, ToolAction, ToolFields, ToolOutcome, ToolStatus } from "../../schema/session.ts";
import { shellText } from "../../schema/tool-text.ts";
import { ended } from "./actions.ts";
import type { EventHandle, SessionSink } from "./reader.ts";

export type EventBody = Pick<SessionEvent, "role" | "kind" | "content" | "tool">;

export type Stamp = Pick<SessionEvent, "sourceRole" | "timestamp" | "sourceId">;

export function emitAll(sink: SessionSink, bodies: readonly EventBody[], stamp: Stamp): EventHandle[] {
  const { sourceRole, timestamp, sourceId } = stamp;
  return bodies.map(({ role, kind, content, tool }) =>
    sink.emit({ role, sourceRole, kind, timestamp, sourceId, content, tool }),
  );
}

export function promptEvent(content: string): EventBody {
  return { role: "user", kind: "message", content };
}

export function replyEvent(content: string): EventBody {
  return { role: "assistant", kind: "message", content };
}

export function contextEvent(content: string): EventBody {
  return { role: "context", kind: "custom-message", content };
}

export function summaryEvent(content: string): EventBody {
  return { role: "context", kind: "compaction-summary", content };
}

export function systemEvent(content: string): EventBody {
  return { role: "system", kind: "system-event", content };
}

export function callEvent(name: string, callId: string | null, content: string, action: ToolAction): EventBody {
  return { role: "assistant", kind: "tool-call", content, tool: { name, callId, action } };
}

/** `action` stands in for that of the call, where the result tells more of what was done. */
export function resultEvent(
  name: string,
  callId: string | null,
  content: string,
  outcome: ToolOutcome,
  action?: ToolAction,
): EventBody {
  return { role: "context", kind: "tool-result", content, tool: { name, callId, action, outcome } };
}

/** Makes a poll's result, or a notification, speak for the command that `action` started earlier. */
export function asSequel(event: EventBody, action: ToolAction, sequel: ToolFields["sequel"]): EventBody {
  if (event.tool) event.tool = { ...event.tool, action, sequel };
  return event;
}

/** For a call that has no result because the agent never started it. */
export function asNeverRun(event: EventBody): EventBody {
  if (event.tool) event.tool.outcome = ended("not-run");
  return event;
}

/** Text that a harness injected is left out, unless it carries a packet's resume text. */
export function packetEvents(text: string, sink: SessionSink): EventBody[] {
  const markerLine = text.search(/^handoff-packet: /m);
  const candidate = markerLine === -1 ? text : text.slice(markerLine);
  const packet = markedPacket(candidate);
  if (packet) return [contextEvent(candidate.slice(candidate.indexOf(packetMarker(packet))).trimEnd())];
  sink.omit("non-context");
  return [];
}

/** A command that the user ran, from `{command, output, exitCode, cancelled, truncated, fullOutputPath}`. */
export function userCommand(run: JsonObject): EventBody {
  const command = stringOf(run.command) ?? "";
  const exitCode = integerOf(run.exitCode);
  const fullOutput = stringOf(run.fullOutputPath);
  const ending = [
    run.cancelled === true && "cancelled",
    exitCode !== null && exitCode !== 0 && `exit code ${exitCode}`,
    run.truncated === true && `the agent cut this output${fullOutput ? `; all of it was in ${fullOutput}` : ""}`,
  ].filter(Boolean);
  return {
    role: "context",
    kind: "bash-execution",
    content: shellText(command, stringOf(run.output) ?? "", ending.join("; ")),
    tool: {
      name: "bash",
      callId: null,
      action: { type: "shell", command },
      outcome: { status: statusOf(run), exitCode },
    },
  };
}

function statusOf({ cancelled, exitCode }: JsonObject): ToolStatus {
  if (cancelled === true) return "interrupted";
  if (typeof exitCode !== "number") return "unrecorded";
  return exitCode === 0 ? "ok" : "error";
}

/** Notes each file of instructions that `pattern` finds in a host's own text, never in a person's or a tool's. */
export function noteInstructions(text: string, pattern: RegExp, sink: SessionSink): void {
  for (const [, ...paths] of text.matchAll(pattern)) sink.instructions(paths.join(""));
}
