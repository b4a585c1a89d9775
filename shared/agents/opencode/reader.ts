// The document of `opencode export`. One read from OpenCode's own store also has its subagents' sessions, as `children`.

import { stripThinking } from "../../redact/thinking.ts";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import { startsWithMarker } from "../../schema/marker.ts";
import type { CutOff, DelegatedCall } from "../../schema/session.ts";
import { attachmentPlaceholder } from "../../schema/tool-text.ts";
import { ended, fileAction } from "../reading/actions.ts";
import { callsIn, emitUnreported } from "../reading/delegation.ts";
import {
  contextEvent,
  type EventBody,
  emitAll,
  noteInstructions,
  packetEvents,
  promptEvent,
  replyEvent,
  summaryEvent,
  systemEvent,
  userCommand,
} from "../reading/events.ts";
import { type SplitPrompt, splitPluginText } from "../reading/plugins.ts";
import type { ActiveHistory, OpenReader, SessionReader, SessionSink } from "../reading/reader.ts";
import { failedRequest } from "./limits.ts";
import { isDelegation, toolEvents } from "./tools.ts";
import { withParts } from "./version-2.ts";

const INSTRUCTION_FILE = /^Instructions from: ([^\n]{1,500})$/gm;
const BOOKKEEPING = new Set<unknown>([
  "step-start",
  "step-finish",
  "patch",
  "snapshot",
  "retry",
  "agent",
  "compaction",
]);
/** A subagent that ran in the background reports in a synthetic prompt. */
const BACKGROUND_REPORT = /^<task id="[\w-]+" state="\w+">/;
/** What these do is followed from the line itself, and a pull or a checkout is no work of the session's. */
const FOLLOWED = /\b(?:git|gh|mv|cp|rm)\b/;
const USER_RAN_A_TOOL = "The following tool was executed by the user";

/** What a fork does in its own way. */
export interface Dialect {
  /** Opens the reader of a subagent's session. */
  open: OpenReader;
  toolEvents(part: JsonObject, home: string | null): EventBody[];
  /** A message as OpenCode would have stored it. */
  restate?(message: JsonObject, previous: JsonObject | undefined): JsonObject;
}

export function openReader(sink: SessionSink): SessionReader {
  return exportReader(sink, { open: openReader, toolEvents });
}

export function exportReader(sink: SessionSink, dialect: Dialect): SessionReader {
  let history: ActiveHistory | undefined;
  return {
    read(document, line) {
      if (history) sink.warn("Records after the export were left out", `line ${line}`);
      else history = readExport(document, sink, dialect);
    },
    finish: () => history ?? readExport({}, sink, dialect),
  };
}

function readExport(document: JsonObject, sink: SessionSink, dialect: Dialect): ActiveHistory {
  const { id, directory, location, revert } = objectOf(document.info);
  const { messageID, partID } = objectOf(revert);
  const listed = objectsOf(document.messages)
    .map((message, at, all) => withParts(message, all[at - 1]))
    .map((message, at, all) => dialect.restate?.(message, all[at - 1]) ?? message);
  const messages = [...new Map(listed.map((message) => [objectOf(message.info).id ?? message, message])).values()];
  if (messages.length < listed.length) sink.warn("Repeated entries, each kept once");
  const home = stringOf(directory ?? objectOf(location).directory ?? objectOf(objectOf(messages[1]?.info).path).cwd);
  const children = new Map(objectsOf(document.children).map((child) => [objectOf(child.info).id, child]));
  const history: ActiveHistory = {
    session: { id: stringOf(id), cwd: home, branch: null, cutOff: null },
    active: [],
    rewound: [],
    entries: listed.length,
  };
  /** From the message or the part that the user reverted to, events go to `rewound`. */
  let kept = history.active;
  /** How each file stood at the end of the turn in hand, against its start. */
  let turn: JsonObject[] = [];

  /** The calls of the subagent that a `task` part started. */
  const delegatedBy = (part: JsonObject, parts: JsonObject[]): DelegatedCall[] => {
    const childId = objectOf(objectOf(part.state).metadata).sessionId;
    const child = children.get(childId);
    children.delete(childId);
    if (child) return callsIn([child], dialect.open);
    return document.children ? [] : patchedFiles(parts);
  };

  for (const [position, message] of messages.entries()) {
    const info = objectOf(message.info);
    const parts = objectsOf(message.parts);
    const role = stringOf(info.role) ?? "roleless";
    const stamp = { sourceRole: role, timestamp: objectOf(info.time).created, sourceId: stringOf(info.id) };
    const isReverted = messageID !== undefined && info.id === messageID;
    if (isReverted && (!partID || role === "user")) kept = history.rewound;
    const cutOff = role === "assistant" ? cutOffOf(info) : null;
    if (role === "user") turn = objectsOf(objectOf(info.summary).diffs);
    if (role === "user") kept.push(...emitAll(sink, userEvents(parts, objectOf(document.info), sink), stamp));
    else if (role !== "assistant") sink.unknown(`${role} message`);
    const reply = { info, home, dialect, ranByUser: info.ranByUser === true || isUserCommand(messages[position - 1]) };
    for (const part of role === "assistant" ? parts : []) {
      if (isReverted && part.id === partID) kept = history.rewound;
      const bodies = replyEvents(part, reply, sink);
      const [call, result] = bodies.map(({ tool }) => tool);
      if (result && isDelegation(part.tool)) result.delegated = delegatedBy(part, parts);
      else if (result && call?.action?.type === "shell") result.delegated = writtenBy(call.action.command, parts, turn);
      kept.push(...emitAll(sink, bodies, stamp));
    }
    if (cutOff?.reason === "error") kept.push(...emitAll(sink, [systemEvent(cutOff.detail ?? "")], stamp));
    const isAside = info.isAside === true || reply.ranByUser || isUserCommand(message);
    if (kept === history.active && !isAside) history.session.cutOff = cutOff;
    if (isReverted) kept = history.rewound;
  }
  const unreported = [...children.values()].flatMap((child) => callsIn([child], dialect.open));
  history.active.push(...emitUnreported(sink, unreported));
  return history;
}

/** An export lacks the subagent's session, but lists the files that changed during the step that waited for it. */
function patchedFiles(parts: readonly JsonObject[]): DelegatedCall[] {
  if (parts.find((part) => part.type === "tool" && part.tool !== "task" && part.tool !== "todowrite")) return [];
  return patchedPaths(parts).map(edited);
}

/** The files that changed during a step of one command, such as an install or a formatter, and that are still there. */
function writtenBy(
  command: string,
  parts: readonly JsonObject[],
  turn: readonly JsonObject[],
): DelegatedCall[] | undefined {
  const paths = patchedPaths(parts);
  if (paths.length === 0 || FOLLOWED.test(command) || parts.filter(({ type }) => type === "tool").length > 1) return;
  const standing = new Set(
    turn.flatMap(({ file, status }) => (status === "added" || status === "modified" ? file : [])),
  );
  // The turn's files are named from the repository's root, which an export does not give.
  const stands = (names: string[]): boolean => names.some((_, at) => standing.has(names.slice(at).join("/")));
  return paths.filter((path) => stands(path.split(/[\\/]/))).map(edited);
}

function patchedPaths(parts: readonly JsonObject[]): string[] {
  const listed = parts.flatMap(({ type, files }) => (type === "patch" && Array.isArray(files) ? files : []));
  return listed.filter((path) => typeof path === "string");
}

function edited(path: string): DelegatedCall {
  return { action: fileAction("edit", path), outcome: ended("ok") };
}

function cutOffOf({ error, finish }: JsonObject): CutOff | null {
  const { name } = objectOf(error);
  if (name === "MessageAbortedError") return { reason: "aborted", detail: null };
  if (name === "MessageOutputLengthError" || finish === "length") return { reason: "length", detail: null };
  return error ? failedRequest(objectOf(error)) : null;
}

/** What a person typed or attached in a user message. `session` is the session's `info`. */
export function typedText(parts: readonly JsonObject[], session: JsonObject): string {
  const typed = parts
    .flatMap((part) => {
      const { type, mime, command, prompt } = part;
      if (type === "text") return splitPart(part).typed || [];
      if (type === "subtask") return `${typeof command === "string" ? `/${command} ` : ""}${stringOf(prompt) ?? ""}`;
      // A text file is named in the prompt already.
      const isMedia = type === "file" && !/^text\/|directory/.test(stringOf(mime) ?? "");
      return isMedia ? attachmentPlaceholder(stringOf(mime)) : [];
    })
    .join("\n");
  return typed.startsWith('"') && (isUnattended(session) || startsWithMarker(typed.slice(1))) ? unquoted(typed) : typed;
}

/** `opencode run` makes a session in which nobody can be asked. */
function isUnattended({ permission: rules }: JsonObject): boolean {
  return objectsOf(rules).some(({ permission, action }) => permission === "question" && action === "deny");
}

/** `opencode run` puts quotes around an argument that has a space, and its standard input on the lines below. */
function unquoted(prompt: string): string {
  const end = prompt.slice(1).search(/(?<!\\)"/) + 1;
  const [argument, rest] = [prompt.slice(1, end), prompt.slice(end + 1).trimEnd()];
  return argument.includes(" ") && /^(?:\n|$)/.test(rest) ? argument.replaceAll('\\"', '"') + rest : prompt;
}

function splitPart({ text, synthetic, ignored }: JsonObject): SplitPrompt {
  return splitPluginText(synthetic === true || ignored === true ? "" : (stringOf(text) ?? ""));
}

function userEvents(parts: readonly JsonObject[], session: JsonObject, sink: SessionSink): EventBody[] {
  const injected = parts.flatMap((part) => {
    if (part.type === "text" && (part.synthetic === true || part.ignored === true)) {
      const text = stringOf(part.text) ?? "";
      return BACKGROUND_REPORT.test(text) ? [contextEvent(stripThinking(text).text)] : injectedEvents(text, sink);
    }
    if (part.type === "text") return [splitPart(part).added].filter(Boolean).map(contextEvent);
    return part.type === "file" || part.type === "subtask" ? [] : leaveOut(part, sink);
  });
  const typed = typedText(parts, session);
  return typed === "" ? injected : [...injected, promptEvent(typed)];
}

function isUserCommand(message: JsonObject | undefined): boolean {
  return objectsOf(message?.parts).some((part) => part.synthetic === true && part.text === USER_RAN_A_TOOL);
}

export interface Reply {
  info: JsonObject;
  home: string | null;
  dialect: Dialect;
  /** A command that the user typed with `!` is stored as a reply. */
  ranByUser: boolean;
}

function replyEvents(part: JsonObject, { info, home, dialect, ranByUser }: Reply, sink: SessionSink): EventBody[] {
  if (part.type === "text") {
    const text = stringOf(part.text) ?? "";
    if (part.synthetic === true || part.ignored === true) return injectedEvents(text, sink);
    return [info.summary === true ? summaryEvent(text) : replyEvent(text)];
  }
  if (part.type === "report") return [contextEvent(stringOf(part.text) ?? "")];
  if (part.type === "file") return [replyEvent(attachmentPlaceholder(stringOf(part.mime)))];
  if (part.type !== "tool") return leaveOut(part, sink);
  const { input, output, metadata } = objectOf(part.state);
  if (!ranByUser || typeof objectOf(input).command !== "string") return dialect.toolEvents(part, home);
  return [userCommand({ command: objectOf(input).command, output, exitCode: objectOf(metadata).exit })];
}

function leaveOut({ type }: JsonObject, sink: SessionSink): EventBody[] {
  if (type === "reasoning") sink.omit("thinking");
  else if (BOOKKEEPING.has(type)) sink.omit("non-context");
  else sink.unknown(`${stringOf(type) ?? "untyped"} part`);
  return [];
}

function injectedEvents(text: string, sink: SessionSink): EventBody[] {
  noteInstructions(text, INSTRUCTION_FILE, sink);
  return packetEvents(text, sink);
}
