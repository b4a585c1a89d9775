// The messages of a task in Cline's earlier format, `api_conversation_history.json`. Results, notices and prompts are
// all text with the role `user`. A result has a heading, and what was typed stands in a tag.
import { type JsonObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import { callText, imagePlaceholder } from "../../schema/tool-text.ts";
import { checklistPlan, ended } from "../reading/actions.ts";
import {
  asNeverRun,
  callEvent,
  type EventBody,
  packetEvents,
  promptEvent,
  replyEvent,
  resultEvent,
  summaryEvent,
  systemEvent,
} from "../reading/events.ts";
import type { SessionSink } from "../reading/reader.ts";
import { unwrap } from "../reading/wrappers.ts";
import { blocksOf, leaveOut } from "./messages.ts";
import { isTool, SPEECH, splitReply, type TaskCall, taskAction, taskOutcome } from "./task-calls.ts";

const HEADING = /^\[([a-z_]+)[\] ]/;
const HEADING_END = "] Result:";
const NOT_RUN = /^(?:Tool|Skipping tool) \[([a-z_]+)[\] ]/;
/** The tag opens a block, or follows some lines of Cline's that lead up to it. */
const TYPED_OPENING = /^(?:[^<]{0,2000}(?:<response>[^<]{0,20})?\n)?<(task|feedback|answer|user_message)>\n?/;
/** Only a result that starts so holds words of the user's. Any other may merely show such a tag, as from a file. */
const ABOUT_THE_USER = /^The user (?:denied|provided|approved)/;
const STILL_RUNNING = "Command is still running";
const FEEDBACK = "\n\nThe user provided the following feedback:\n<feedback>";
/** This stands before the result of a call that the user approved with a remark. */
const REMARK = /^The user (?:provided|approved this operation and provided)/;
const INTERRUPTION = /\s*\[Response interrupted by [^\]]{1,200}\]$/;
const LONGEST_INTERRUPTION = 250;

interface OpenCall {
  name: string;
  id: string;
}

/** Gives the function that takes each message in turn. */
export function taskMessageReader(sink: SessionSink): (message: JsonObject) => EventBody[] {
  let open: OpenCall[] = [];
  let count = 0;
  let checklist: string | undefined;

  const callEvents = (call: TaskCall, givenId: string | null): EventBody[] => {
    const { task_progress: progress, ...input } = call.input;
    const { name } = call;
    const id = givenId ?? `call-${++count}`;
    open.push({ name, id });
    const events = SPEECH.has(name)
      ? speechEvents(name, input)
      : [callEvent(name, id, callText(name, input), taskAction(call))];
    if (call.isCut) return events.map(asNeverRun);
    if (typeof progress !== "string" || progress === "" || progress === checklist) return events;
    checklist = progress;
    const tool = { name: "task_progress", callId: null, action: checklistPlan(progress), outcome: ended("ok") };
    return [{ ...systemEvent(`To-do list:\n${progress}`), tool }, ...events];
  };

  const resultEvents = (call: OpenCall | undefined, text: string): EventBody[] => {
    if (!call || SPEECH.has(call.name)) return promptIn(call || ABOUT_THE_USER.test(text) ? text : "", sink);
    if (REMARK.test(text)) return promptIn(text, sink);
    open = open.filter((other) => other !== call);
    const answer = call.name === "ask_followup_question" ? typedIn(text) : null;
    const feedbackAt = text.startsWith(STILL_RUNNING) ? text.lastIndexOf(FEEDBACK) : ABOUT_THE_USER.test(text) ? 0 : -1;
    const feedback = feedbackAt === -1 ? null : typedIn(text.slice(feedbackAt));
    const result = resultEvent(call.name, call.id, answer ?? text, taskOutcome(call.name, text));
    return feedback ? [result, promptEvent(feedback)] : [result];
  };

  const textEvents = (text: string): EventBody[] => {
    const { name, body } = splitHeading(text);
    if (name === undefined) return promptIn(text, sink);
    // The heading of a subagent's or an MCP tool's result need not name the call.
    return resultEvents(isTool(name) ? open.find((call) => call.name === name) : open[0], body);
  };

  const blockEvents = (block: JsonObject, isReply: boolean): EventBody[] => {
    switch (block.type) {
      case "text": {
        const text = stringOf(block.text) ?? "";
        if (!isReply) return textEvents(text);
        return splitReply(withoutInterruption(text)).flatMap((piece) =>
          typeof piece === "string" ? [piece.trim()].filter(Boolean).map(replyEvent) : callEvents(piece, null),
        );
      }
      case "tool_use":
        return callEvents({ name: stringOf(block.name) ?? "tool", input: objectOf(block.input) }, stringOf(block.id));
      case "tool_result": {
        const call = open.find(({ id }) => id === block.tool_use_id);
        return resultEvents(call, splitHeading(resultText(block.content)).body);
      }
      case "image":
        return [systemEvent(imagePlaceholder(stringOf(objectOf(block.source).media_type ?? block.mediaType)))];
      default:
        return leaveOut(block, sink);
    }
  };

  return (message) => {
    const isReply = message.role === "assistant";
    if (isReply) open = [];
    return withHeadingsJoined(blocksOf(message)).flatMap((block) => blockEvents(block, isReply));
  };
}

/** What Cline added to a reply that did not come to its end. */
export function interruptionOf(text: string): string {
  return INTERRUPTION.exec(text.slice(-LONGEST_INTERRUPTION))?.[0] ?? "";
}

function withoutInterruption(text: string): string {
  return text.slice(0, text.length - interruptionOf(text).length);
}

function speechEvents(name: string, input: JsonObject): EventBody[] {
  const words = stringOf(input[SPEECH.get(name) ?? ""]);
  if (!words) return [];
  return [name === "condense" || name === "summarize_task" ? summaryEvent(words) : replyEvent(words)];
}

/** Earlier versions give a result's heading a block of its own. */
function withHeadingsJoined(blocks: readonly JsonObject[]): JsonObject[] {
  const joined: JsonObject[] = [];
  for (const block of blocks) {
    const before = stringOf(joined.at(-1)?.text) ?? "";
    const isBody = typeof block.text === "string" && before.endsWith(HEADING_END) && HEADING.test(before);
    if (isBody) joined.pop();
    joined.push(isBody ? { type: "text", text: `${before}\n${block.text}` } : block);
  }
  return joined;
}

function splitHeading(text: string): { name: string | undefined; body: string } {
  const end = text.indexOf(HEADING_END);
  const name = end === -1 ? undefined : HEADING.exec(text)?.[1];
  if (name === undefined) return { name: NOT_RUN.exec(text)?.[1], body: text };
  return { name, body: text.slice(end + HEADING_END.length).trimStart() };
}

/** A task that was carried into the present format has its lists of blocks as JSON in a string. */
function resultText(content: unknown): string {
  const blocks = typeof content === "string" && content.startsWith('[{"type"') ? parseJson(content) : content;
  if (!Array.isArray(blocks)) return stringOf(content) ?? "";
  return objectsOf(blocks)
    .map(({ text }) => stringOf(text) ?? imagePlaceholder(null))
    .join("\n");
}

function promptIn(text: string, sink: SessionSink): EventBody[] {
  const typed = typedIn(text);
  return typed ? [promptEvent(typed)] : packetEvents(text, sink);
}

/** A slash command puts its instructions before the tag. */
function typedIn(block: string): string | null {
  const text = unwrap(block, (tag) => tag === "explicit_instructions").rest;
  const [opening, tag] = TYPED_OPENING.exec(text) ?? [];
  const end = opening === undefined ? -1 : text.indexOf(`\n</${tag}>`, opening.length - 1);
  return end === -1 ? null : text.slice(opening?.length, end).trim();
}
