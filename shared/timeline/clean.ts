// The one door through which session text enters: after this it is well formed and holds no thinking or secrets.

import type { Redactor, RuleRedactor } from "../redact/redact.ts";
import type { Source } from "../redact/sources/source.ts";
import { stripThinking } from "../redact/thinking.ts";
import { MEMORY_NOTES_TAG, markedPacket } from "../schema/marker.ts";
import type { DelegatedCall, ToolAction, ToolFields } from "../schema/session.ts";
import type { MessageBody } from "../schema/timeline.ts";
import { clipMiddle } from "../text/clip.ts";

/** A subagent's output is in no message. It is kept only as the proof that its tests ran. */
const MAY_RUN_TESTS = /test|spec|jest|mocha|check|verify|\btox\b/i;
const MAX_DELEGATED_OUTPUT = 16_000;
const REMEMBERED = { fields: 2000, length: 200 };
const SHORTEST_BLOB = 200;
/** A data URL, or the first bytes of a PNG, JPEG, GIF, WebP or PDF. */
const BLOB_STARTS = [";base64,", "iVBORw0KGg", "/9j/4", "/9j/2", "R0lGOD", "UklGR", "JVBERi0"];
const BASE64_BLOB = new RegExp(`(?:${BLOB_STARTS.join("|")})[A-Za-z0-9+/]{${SHORTEST_BLOB - 10}}[A-Za-z0-9+/=]*`, "g");
const NOTES_START = `${MEMORY_NOTES_TAG}>\n`;
const NOTES_END = "</project-notes>";
/** A short id or name has no room for a secret that the rules know, and a UUID alone is none. */
const PLAIN_LABEL = /^(?:[\w-]{0,19}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12})$/;

/** A message as it came. `byModel` marks a model's own text, the only kind that loses its think tags. */
export interface RawMessage {
  body: MessageBody;
  byModel: boolean;
  sources: readonly Source[];
}

/** What cleaning found. A `length` of 0 means that nothing was left. */
export interface Findings {
  length: number;
  secrets: number;
  thinking: number;
  /** The packet whose marker is at its top. */
  packet: string | undefined;
}

/** Cleans the content in place. */
export function cleanMessage({ body, byModel, sources }: RawMessage, redact: RuleRedactor): Findings {
  const original = body.tool || byModel ? body.content : withoutProjectNotes(body.content);
  const { text: spoken, removed: thinking } = byModel ? stripThinking(original) : { text: original, removed: 0 };
  const { text, count: secrets } = redact(withoutBlobs(spoken).toWellFormed(), sources);
  body.content = /\S/.test(text) ? text : body.kind === "tool-result" ? "(no output)" : "";
  cleanLabels(body, redact);
  return {
    length: body.content.length,
    secrets,
    thinking,
    packet: body.role === "assistant" ? undefined : markedPacket(text),
  };
}

function cleanLabels(body: MessageBody, redact: Redactor): void {
  const clean = (label: string): string => (PLAIN_LABEL.test(label) ? label : redact(label.toWellFormed()).text);
  body.source_role = clean(body.source_role);
  body.source_message_id &&= clean(body.source_message_id);
  if (body.tool?.call_id) body.tool.call_id = clean(body.tool.call_id);
}

/** Project notes are injected afresh into each session, so a packet does not carry them. */
function withoutProjectNotes(text: string): string {
  let kept = "";
  let from = 0;
  for (let start = text.indexOf(NOTES_START); start !== -1; start = text.indexOf(NOTES_START, from)) {
    const end = text.indexOf(NOTES_END, start);
    if (end === -1) break;
    kept += text.slice(from, start);
    from = end + NOTES_END.length;
  }
  return from === 0 ? text : (kept + text.slice(from)).trim();
}

/** For `cleanTool`. The same paths, folders and short commands come up again and again, so it remembers them. */
export function fieldCleaner(redact: Redactor): (text: string) => string {
  const cleaned = new Map<string, string>();
  return (text) => {
    const isShort = text.length <= REMEMBERED.length;
    const earlier = isShort ? cleaned.get(text) : undefined;
    if (earlier !== undefined) return earlier;
    const clean = redact(withoutBlobs(text).toWellFormed()).text;
    if (cleaned.size === REMEMBERED.fields) cleaned.clear();
    if (isShort) cleaned.set(text, clean);
    return clean;
  };
}

/** Facts quote these fields, so they are redacted like the text that they came from. */
export function cleanTool(tool: ToolFields, clean: (text: string) => string): ToolFields {
  const { name, callId, action, outcome, delegated, sequel, seenThrough, startedBy } = tool;
  return {
    name: PLAIN_LABEL.test(name) ? name : clean(name),
    callId,
    action: action && cleanAction(action, clean),
    outcome,
    delegated: delegated?.map((call) => cleanDelegated(call, clean)),
    sequel,
    seenThrough,
    startedBy,
  };
}

function cleanDelegated({ action, outcome, output }: DelegatedCall, clean: (text: string) => string): DelegatedCall {
  const call = { action: cleanAction(action, clean), outcome };
  if (output === undefined || action.type !== "shell" || !MAY_RUN_TESTS.test(action.command)) return call;
  return { ...call, output: clipMiddle(clean(output), MAX_DELEGATED_OUTPUT) };
}

function cleanAction(action: ToolAction, clean: (text: string) => string): ToolAction {
  switch (action.type) {
    case "read":
    case "write":
      return { type: action.type, path: clean(action.path) };
    case "edit":
      return {
        type: "edit",
        changes: action.changes.map(({ path, change, movedTo }) => ({
          path: clean(path),
          change,
          movedTo: movedTo && clean(movedTo),
        })),
      };
    case "shell":
      return { ...action, command: clean(action.command), cwd: action.cwd && clean(action.cwd) };
    case "plan":
      return {
        type: "plan",
        steps: action.steps.map(({ text, status }) => ({ text: clean(text), status })),
        text: action.text && clean(action.text),
      };
    default:
      return action;
  }
}

function withoutBlobs(text: string): string {
  if (!mayHoldBlob(text)) return text;
  return text.replace(BASE64_BLOB, (blob) => {
    const lead = blob.startsWith(";") ? ";base64," : "";
    return `${lead}[${blob.length - lead.length} characters of base64]`;
  });
}

/** A blob covers one of these places and the half of its length after it, so most text is barely read. */
function mayHoldBlob(text: string): boolean {
  const half = (SHORTEST_BLOB - 10) / 2;
  for (let start = 0; start + half <= text.length; start += half) {
    let at = start;
    while (at < start + half && isBase64(text.charCodeAt(at))) at++;
    if (at === start + half) return true;
  }
  return false;
}

function isBase64(unit: number): boolean {
  const letter = unit | 0x20;
  return (letter >= 0x61 && letter <= 0x7a) || (unit >= 0x2f && unit <= 0x39) || unit === 0x2b;
}
