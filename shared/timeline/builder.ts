// Takes a reader's events, cleans and stores each once, and numbers the active ones when the reader has finished.

import type { ReadSession } from "../agents/read-session.ts";
import type { SessionSink } from "../agents/reading/reader.ts";
import type { Redactor } from "../redact/redact.ts";
import { splitPasted } from "../schema/marker.ts";
import type { PacketMessage, PacketStats } from "../schema/packet.ts";
import type { Kind, SessionEvent, SessionHeader, ToolFields } from "../schema/session.ts";
import type { StoredMessage, Timeline } from "../schema/timeline.ts";
import { cleanTool, fieldCleaner } from "./clean.ts";
import { type LateFields, lateFields } from "./late-fields.ts";
import { type HeldMessage, type MessageStore, openMessageStore, type StoreOptions } from "./message-store.ts";
import { numberMessages } from "./numbering.ts";
import { sourcesOfDelegated, trackSources } from "./sources.ts";
import { stepEvents } from "./steps.ts";
import { cleanTimestamp } from "./timestamp.ts";
import { collectWarnings } from "./warnings.ts";

export const UNKNOWN_ENTRIES = "Entries of an unknown type were left out";
const INSTRUCTION_FILES_CAP = 12;

export interface FinishedTimeline extends Timeline {
  stats: PacketStats;
  warnings(): string[];
  warn(problem: string): void;
  /** The messages with their text, in order. By default, all. */
  stored(from?: number, to?: number): Iterable<StoredMessage>;
  /** The steps of the subagents behind a message, numbered from 1. They are kept only with `withSteps`. */
  steps(index: number): PacketMessage[];
}

export interface TimelineBuilder {
  sink: SessionSink;
  expect: MessageStore["expect"];
  finish(read: ReadSession, file: string | null): FinishedTimeline;
  /** Frees the spool, after which no text can be read. */
  close(): void;
}

export function startTimeline(options: StoreOptions & { withSteps?: boolean | undefined }): TimelineBuilder {
  const { redact, byRules, known } = options.redactor;
  const ownSources = trackSources();
  const store = openMessageStore(options);
  const warnings = collectWarnings(redact);
  const omitted = { thinking: 0, "non-context": 0, empty: 0, unknown: 0 };
  const held: HeldMessage[] = [];
  const stepsOf = new Map<HeldMessage | undefined, HeldMessage[]>();
  const instructionFiles = new Set<string>();
  const subagentCalls = new Set<string | null | undefined>();

  const asSpeech = fieldCleaner((text) => byRules(text, ["speech"]));
  const asCommand = fieldCleaner((text) => byRules(text, ["command"]));

  const hold = (event: SessionEvent, sourcesOf = ownSources): HeldMessage => {
    const { role, kind, sourceRole, sourceId, content } = event;
    const pasted = role === "user" && splitPasted(content);
    if (pasted) {
      const briefing = hold({ ...event, role: "context", kind: "custom-message", content: pasted.briefing });
      if (pasted.typed) briefing.followedBy = hold({ ...event, content: pasted.typed });
      return briefing;
    }
    if (event.tool?.action?.type === "subagent") subagentCalls.add(event.tool.callId);
    // What a subagent's calls printed is in no message, but its report may repeat it.
    for (const call of event.tool?.delegated ?? []) {
      const isStep = options.withSteps && call.action.type === "shell";
      if (call.output && !isStep) byRules(call.output, sourcesOfDelegated(call));
    }
    const byModel =
      kind === "tool-result"
        ? subagentCalls.has(event.tool?.callId)
        : kind.endsWith("-summary") || (role === "assistant" && kind === "message");
    const timestamp = cleanTimestamp(event.timestamp);
    const tool = event.tool && cleanTool(event.tool, event.tool.action?.type === "plan" ? asSpeech : asCommand);
    const body = {
      role,
      source_role: sourceRole,
      kind,
      timestamp,
      source_message_id: sourceId,
      content,
      tool: tool && packetTool(tool, kind),
    };
    const message = store.hold({ body, byModel, sources: sourcesOf(event) }, tool);
    if (options.withSteps && tool?.delegated) {
      const sourcesOfSteps = trackSources();
      stepsOf.set(
        message,
        stepEvents(event).map((step) => hold(step, sourcesOfSteps)),
      );
    }
    return message;
  };

  return {
    sink: {
      emit: (event) => held.push(hold(event)) - 1,
      omit(what, amount = 1) {
        omitted[what] += amount;
      },
      unknown(type) {
        omitted.unknown++;
        warnings.add(UNKNOWN_ENTRIES, type);
      },
      instructions(path) {
        if (instructionFiles.size < INSTRUCTION_FILES_CAP) instructionFiles.add(path.toWellFormed());
      },
      warn: warnings.add,
    },
    expect: store.expect,
    finish(read, file) {
      known.spare(read.session.cwd ?? "");
      store.settle();
      for (const handle of read.active) {
        omitted.thinking += held[handle]?.thinking ?? 0;
        if (held[handle]?.length === 0) omitted.empty++;
      }
      const { messages, rewound } = numberMessages(held.splice(0), read);
      const late = lateFields(messages);
      const ofKind = (kind: string): number =>
        messages.reduce((sum, message) => sum + Number(message.kind === kind), 0);
      return {
        session: cleanHeader({ ...read.session, file: read.file ?? file }, redact),
        messages,
        rewound,
        packetsSeen: messages.filter(({ packet }) => packet).map(({ packet = "", index }) => ({ id: packet, index })),
        instructionFiles: [...instructionFiles].map((path) => redact(path).text),
        text: store.text,
        *stored(from = 1, to = messages.length) {
          for (const message of messages.slice(from - 1, to))
            yield withToolFields(store.stored(message), late.get(message));
        },
        steps(index) {
          const report = messages[index - 1];
          const steps = report?.tool?.action?.type === "subagent" ? (stepsOf.get(report) ?? []) : [];
          const kept = steps.filter(({ length }) => length > 0);
          return kept.map((step, at) => ({ ...messageIn(store.stored(step)), index: at + 1 }));
        },
        warnings: warnings.list,
        warn: warnings.add,
        stats: {
          source_entries_seen: read.entries,
          messages_written: messages.length,
          omitted_empty_messages: omitted.empty,
          omitted_non_context_entries: omitted["non-context"],
          tool_calls_preserved: ofKind("tool-call"),
          tool_results_preserved: ofKind("tool-result"),
          bash_executions_preserved: ofKind("bash-execution"),
          thinking_blocks_removed: omitted.thinking,
          unknown_entries_seen: omitted.unknown,
          secrets_redacted: messages.reduce((sum, message) => sum + message.secrets, 0),
        },
      };
    },
    close: store.close,
  };
}

export function messageIn(stored: StoredMessage): PacketMessage {
  if ("message" in stored) return stored.message;
  return { index: stored.index, ...JSON.parse(new TextDecoder().decode(stored.bodyJson)) };
}

/** The message's text may be encoded already. */
function withToolFields(stored: StoredMessage, fields: LateFields | undefined): StoredMessage {
  if (!fields) return stored;
  const message = messageIn(stored);
  return { message: { ...message, tool: message.tool && { ...message.tool, ...fields } } };
}

function packetTool({ name, callId, outcome }: ToolFields, kind: Kind): PacketMessage["tool"] {
  if (kind === "tool-call") return { name, call_id: callId, is_error: null, exit_code: null };
  const isError =
    !outcome || outcome.status === "running" || outcome.status === "unrecorded" ? null : outcome.status !== "ok";
  const tool = { name, call_id: callId, is_error: isError, exit_code: outcome?.exitCode ?? null };
  return outcome?.status === "not-run" ? { ...tool, unfinished: "not-run" } : tool;
}

function cleanHeader(header: SessionHeader, redact: Redactor): SessionHeader {
  const { agent, id, file, cwd, branch, shellKeepsFolder, scratchFolders, cutOff } = header;
  const clean = (text: string | null): string | null => text && redact(text.toWellFormed()).text;
  return {
    agent: clean(agent) ?? "",
    id: clean(id),
    file: clean(file),
    cwd: clean(cwd),
    branch: clean(branch),
    shellKeepsFolder,
    scratchFolders,
    cutOff: cutOff && { reason: cutOff.reason, detail: clean(cutOff.detail) },
  };
}
