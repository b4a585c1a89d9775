// Codex logs a conversation twice: as response items, which the model saw, and as events, which the interface did.

import { integerOf, type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import type { CutOff } from "../../schema/session.ts";
import {
  contextEvent,
  type EventBody,
  promptEvent,
  replyEvent,
  summaryEvent,
  systemEvent,
  userCommand,
} from "../reading/events.ts";
import type { SessionSink } from "../reading/reader.ts";
import { inside } from "../reading/wrappers.ts";
import { blocksOf, injectedEvents, splitUserContent, textOf } from "./content.ts";
import { failedTurn, fullUntil } from "./limits.ts";
import type { Thread } from "./thread.ts";

const BOOKKEEPING = new Set(
  `ghost_snapshot compaction compaction_summary context_compaction world_state token_usage_record retained_context
  inter_agent_communication_metadata configuration_update security_risk_score realtime_item additional_tools`.split(
    /\s+/,
  ),
);
const SUMMARY_LEAD = /^Another language model started to solve this problem[^\n]{0,600}\n/;

export function readItem(item: JsonObject, metadata: JsonObject, thread: Thread): void {
  const { sink, calls, turns, emit } = thread;
  const type = stringOf(item.type) ?? "untyped";
  if (type === "message") readMessage(item, metadata, thread);
  else if (type === "reasoning") sink.omit("thinking");
  else if (type.endsWith("_call")) {
    thread.cutOff = null;
    turns.add(emit(calls.call(item), type));
  } else if (type.endsWith("_output") && "call_id" in item) readOutput(item, type, thread);
  else if (type === "compacted") turns.add(emit([summaryEvent(summaryText(item.message))], type));
  else if (type === "agent_message" || type === "inter_agent_communication") {
    const event = contextEvent(textOf(item.content));
    if (event.content !== "") thread.report(event);
    turns.add(emit([event], type));
  } else if (BOOKKEEPING.has(type) || item.record_type) sink.omit("non-context");
  else sink.unknown(`${type} entry`);
}

function readOutput(item: JsonObject, type: string, thread: Thread): void {
  const action = thread.calls.actionOf(item.call_id);
  const bodies = thread.calls.output(item);
  for (const event of bodies) {
    if (action?.type === "question") event.content = answersText(event.content);
    if (action?.type !== "subagent") continue;
    thread.adopt(/"agent_id": ?"([\w-]+)"/.exec(event.content)?.[1]);
    thread.report(event);
  }
  thread.turns.add(thread.emit(bodies, type));
}

function readMessage(message: JsonObject, metadata: JsonObject, thread: Thread): void {
  const { sink, turns, emit } = thread;
  const role = stringOf(message.role) ?? "roleless";
  if (role === "assistant") {
    const text = textOf(message.content);
    // The `compacted` record that follows holds the same summary.
    if (metadata.compaction_output === true) sink.omit("non-context");
    else if (message.phase === "analysis" || message.channel === "analysis") sink.omit("thinking");
    else {
      thread.cutOff = null;
      thread.isMidTurn = message.phase === "commentary";
      turns.addOnce("reply", "model", text, () => emit([replyEvent(text)], role));
    }
  } else if (role === "user") {
    const { typed, words, injected, added } = splitUserContent(message.content, message);
    for (const text of injected) {
      if (text.startsWith("<environment_context>")) readEnvironment(text, thread);
      const bodies = noticeEvents(text, sink);
      if (bodies[0] && text.startsWith("<subagent_notification>")) thread.report(bodies[0]);
      turns.add(emit(bodies, role));
    }
    turns.add(emit(added.map(contextEvent), role));
    if (typed === "") return;
    thread.cutOff = null;
    turns.addOnce("prompt", "model", words, () => emit([promptEvent(typed)], role));
  } else {
    const bodies = blocksOf(message.content).flatMap((block) => injectedEvents(textOf(block), sink));
    turns.add(emit(bodies, role));
  }
}

function readEnvironment(context: string, thread: Thread): void {
  if (thread.folders.home === null) thread.enter(inside(context, "cwd"));
  thread.folders.shell = inside(context, "shell") ?? thread.folders.shell;
}

/** Events repeat the response items, and add what those lack. */
export function readEvent(event: JsonObject, thread: Thread): void {
  const { sink, turns, emit } = thread;
  const item = event.type === "item_completed" ? objectOf(event.item) : event;
  const type = stringOf(item.type) ?? "untyped";
  switch (type) {
    case "user_message":
    case "UserMessage": {
      const isInjected = item.kind === "user_instructions" || item.kind === "environment_context";
      const { typed, words } = splitUserContent(isInjected ? "" : (item.message ?? item.content));
      if (typed === "") break;
      thread.cutOff = null;
      turns.addOnce("prompt", "interface", words, () => emit([promptEvent(typed)], "user"));
      return;
    }
    case "agent_message":
    case "AgentMessage": {
      const text = textOf(item.message ?? item.content);
      thread.isMidTurn = item.phase === "commentary";
      turns.addOnce("reply", "interface", text, () => emit([replyEvent(text)], "assistant"));
      return;
    }
    case "exec_command_end":
    case "patch_apply_end":
    case "CommandExecution":
    case "FileChange":
      turns.add(emit(thread.calls.ending(item), type));
      return;
    case "thread_rolled_back":
      turns.rollBack(integerOf(item.num_turns) ?? 0);
      thread.isMidTurn = false;
      thread.cutOff = null;
      break;
    case "turn_aborted":
      stop(
        { reason: "aborted", detail: null },
        `The turn was aborted (${stringOf(item.reason) ?? "no reason given"}).`,
      );
      return;
    case "error":
    case "task_complete":
    case "turn_complete": {
      const error = type === "error" ? item : objectOf(item.error);
      const detail = stringOf(error.message);
      thread.isMidTurn = false;
      // A turn that ended with an answer went past its limit, on credits.
      if (detail === null && item.last_agent_message) thread.cutOff = null;
      if (detail === null || detail === thread.cutOff?.detail) break;
      stop(failedTurn(detail, error, thread.fullUntil), detail);
      return;
    }
    case "token_count": {
      thread.fullUntil = fullUntil(objectOf(item.rate_limits));
      // Some versions keep no error event, and this is then the only sign of a limit.
      const limit = stringOf(objectOf(item.rate_limits).rate_limit_reached_type);
      if (limit !== null) thread.cutOff ??= { reason: "error", detail: limit.replaceAll("_", " ") };
      break;
    }
    case "thread_goal_updated": {
      const objective = stringOf(objectOf(item.goal).objective);
      if (objective === null || objective === thread.goal) break;
      thread.goal = objective;
      // Inside a turn, it is the model that sets a goal.
      const body = item.turnId ? contextEvent(`Goal: ${objective}`) : promptEvent(`/goal ${objective}`);
      turns.add(emit([body], type));
      return;
    }
    default:
      for (const id of spawnedThreads(item)) thread.adopt(id);
  }
  sink.omit("non-context");

  function stop(cutOff: CutOff, text: string): void {
    thread.cutOff = cutOff;
    turns.add(emit([systemEvent(text)], type));
  }
}

function noticeEvents(notice: string, sink: SessionSink): EventBody[] {
  const text = notice.trim();
  if (text.startsWith("<subagent_notification>") || text.startsWith("<user_action>")) return [contextEvent(text)];
  if (!text.startsWith("<user_shell_command>")) return injectedEvents(text, sink);
  const result = text.slice(text.indexOf("<result>") + "<result>".length, text.lastIndexOf("</result>")).trim();
  const code = /^Exit code: (-?\d+)/.exec(result)?.[1];
  return [
    userCommand({
      command: inside(text, "command")?.trim(),
      output: result.replace(/^Exit code: [^\n]*\n(?:Duration: [^\n]*\n)?Output:\n?/, ""),
      exitCode: code === undefined ? undefined : Number(code),
    }),
  ];
}

function summaryText(message: unknown): string {
  const summary = (stringOf(message) ?? "").replace(SUMMARY_LEAD, "");
  return summary.trim() === "" ? "(Codex compacted the conversation here, and kept no readable summary.)" : summary;
}

/** The answers to `request_user_input`, which Codex stores as JSON by question id. */
function answersText(output: string): string {
  const answers = Object.entries(objectOf(objectOf(parseJson(output)).answers)).map(([question, given]) => {
    const chosen = objectOf(given).answers;
    return `${question}: ${Array.isArray(chosen) ? chosen.map(stringOf).join("; ") : ""}`;
  });
  return answers.length > 0 ? answers.join("\n") : output;
}

/** The threads that an event says were started as subagents. */
function spawnedThreads(event: JsonObject): unknown[] {
  const receivers = Array.isArray(event.receiver_thread_ids) ? event.receiver_thread_ids : [];
  const agents = objectsOf(event.receiver_agents).map((agent) => agent.thread_id);
  return [event.new_thread_id, event.agent_thread_id, ...receivers, ...agents];
}
