// Cuts messages into passages, and says how much each counts.
import { markedPacket } from "../../schema/marker.ts";
import type { PacketMessage } from "../../schema/packet.ts";
import type { ToolAction } from "../../schema/session.ts";
import { head } from "../../text/clip.ts";
import type { Passage, Voice } from "../source.ts";

const PASSAGE_LENGTH = 1000;
/** What a cut inside a line says again, so that a phrase across it is found. */
const OVERLAP = 120;
/** A call of ours whose result only repeats what is indexed elsewhere: by a tool's name, or as a shell's command. */
const OUR_TOOL = /handoff_(search|evidence)$/;
const OUR_COMMAND =
  /(?:^|command: |cmd: |[;&|$] )(?:npx |node )?\S{0,300}(?:handoff|handoff-kit|dist[\\/]cli\.js)["']? (search|show) /m;
const COMMAND_START = 500;

/** A message of a packet, or of a timeline, which also knows what a call did. */
export interface Spoken extends Pick<PacketMessage, "index" | "role" | "kind" | "timestamp" | "content" | "tool"> {
  action?: ToolAction["type"] | undefined;
  /** Of the subagents whose report it is. */
  steps?: readonly Spoken[] | undefined;
}

/** `time` is for messages that come before any with a time of its own. */
export function passagesOf(messages: Iterable<Spoken>, time: number): Passage[] {
  const passages: Passage[] = [];
  const ourCalls = new Set<string | null>();
  let prompt: Passage[] = [];
  let latest = time;
  for (const message of messages) {
    const { index, role, kind, timestamp, content, tool } = message;
    latest = (timestamp && Date.parse(timestamp)) || latest;
    const ours = tool && kind !== "tool-result" ? ourCall(tool.name, content) : undefined;
    if (ours && tool?.call_id) ourCalls.add(tool.call_id);
    if (ours === "search") for (const passage of prompt) passage.voice = "asking";
    if (ours || (tool && ourCalls.has(tool.call_id))) continue;
    if (message.steps) for (const step of stepsOf(message, latest)) passages.push(step);
    const by = kind === "message" ? role : kind;
    const pieces = cut(content, {
      message: index,
      by,
      role,
      voice: voiceOf(message),
      failed: tool?.is_error === true,
      time: latest,
    });
    if (by === "user") prompt = pieces;
    for (const piece of pieces) passages.push(piece);
  }
  return passages;
}

/** A subagent's steps are no messages, so they stand with its report. Its words count as that report does. */
function stepsOf({ index, steps = [] }: Spoken, time: number): Passage[] {
  return passagesOf(steps, time).map((passage) => ({
    ...passage,
    message: index,
    step: passage.message,
    by: "subagent",
    voice: passage.voice === "speech" ? "summary" : passage.voice,
  }));
}

/** Cuts at a line's end where it can. */
export function cut(
  text: string,
  { message, by, role, voice, failed, time }: Omit<Passage, "text" | "start" | "step">,
): Passage[] {
  const pieces: Passage[] = [];
  for (let start = 0; start < text.length; ) {
    const most = head(text.slice(start, start + PASSAGE_LENGTH + 1), PASSAGE_LENGTH);
    const isLast = start + most.length === text.length;
    const line = isLast ? most.length : lengthThrough("\n", most);
    const piece = most.slice(0, line ?? lengthThrough(" ", most));
    pieces.push({ message, step: 0, start, by, role, voice, failed, time, text: piece });
    const again = head(piece, piece.length - OVERLAP);
    start += line ?? lengthThrough(" ", again) ?? again.length;
  }
  return pieces;
}

/** Up to the last separator, if that is in the text's second half. */
function lengthThrough(separator: string, text: string): number | undefined {
  const at = text.lastIndexOf(separator);
  return at > text.length / 2 ? at + 1 : undefined;
}

function ourCall(name: string, content: string): string | undefined {
  const start = content.slice(0, COMMAND_START);
  const mayRun = start.includes(" search ") || start.includes(" show ");
  return (OUR_TOOL.exec(name) ?? (mayRun ? OUR_COMMAND.exec(start) : null))?.[1];
}

function voiceOf({ role, kind, content, action }: Spoken): Voice {
  if (role !== "assistant" && markedPacket(content)) return "repeated";
  if (action === "question" || (kind === "message" && (role === "user" || role === "assistant"))) return "speech";
  if (action === "subagent" || action === "plan" || kind.endsWith("-summary")) return "summary";
  if (kind === "tool-call") return "call";
  return action === "read" ? "file" : "output";
}
