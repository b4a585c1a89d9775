// What Claude Code keeps outside the conversation: its subagents' transcripts, and long or background outputs.
import { basename, dirname, join } from "node:path";
import { integerOf, type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { DelegatedCall, ToolAction } from "../../schema/session.ts";
import { keptOf, type TimedCall, takeUntil, wordsBetweenCalls } from "../reading/delegation.ts";
import { sideRecords } from "../reading/records.ts";
import { isPlainId, namesIn, sideText } from "../reading/side-files.ts";
import { textOf } from "./content.ts";
import { actionOf, outcomeOf } from "./tools.ts";

const TRANSCRIPT_NAME = /^agent-(?!acompact|aprompt_suggestion|aside_question)([\w-]+)\.jsonl$/;
export const LOG_FILE = /Output is being written to: (.{1,500}?\.output)\b/;
/** These filters stand for a cut of unknown size, as when a log is read before its command has ended. */
export const ONLY_THE_START = ["head", "-0"];
const ONLY_THE_END = ["tail", "-0"];
const SAVED_FILE = /Full output saved to: .{0,500}?[\\/]tool-results[\\/]([\w-]{1,128}\.txt)$/m;
/** Blank lines at the ends of an output count towards its size, and are not kept. */
const TRIMMED_BYTES = 16;
const LEADING_SLEEP = /^sleep \d+ ?(?:&&|;) /;
const WORD = /'[^']*'|"[^"]*"|\S+/g;
const SHOWS_LINES = /^(?:cat|head|tail|grep)$/;

export interface Subagents {
  /** Takes a sidechain record of the session's own file. */
  readInline(record: JsonObject): void;
  /** The calls, not yet claimed, that a subagent had made when `report` was written. */
  claim(agentId: unknown, report: JsonObject): DelegatedCall[];
  /** The changes and commands of subagents that never reported. */
  unclaimed(): DelegatedCall[];
}

export function trackSubagents(file: string | null, home: () => string | null): Subagents {
  const folder = file && join(dirname(file), basename(file, ".jsonl"), "subagents");
  const open = new Map<unknown, { name: string; action: ToolAction }>();
  const inline: TimedCall[] = [];
  const byAgent = new Map<string, TimedCall[]>();
  const words = wordsBetweenCalls();

  const collect = (record: JsonObject, calls: TimedCall[]): void => {
    const { content } = objectOf(record.message);
    if (typeof content === "string") words.hear(record.type, content);
    for (const block of objectsOf(content)) {
      if (block.type === "text") words.hear(record.type, stringOf(block.text) ?? "");
      if (block.type === "tool_use") {
        const name = stringOf(block.name) ?? "";
        open.set(block.id, { name, action: actionOf(name, objectOf(block.input), record.cwd, home()) });
      }
      const call = block.type === "tool_result" && open.get(block.tool_use_id);
      if (!call) continue;
      open.delete(block.tool_use_id);
      const text = textOf(block.content);
      const kept = keptOf(call.name, call.action, text);
      if (!kept) continue;
      const outcome = outcomeOf(call.action, block.is_error === true, text, record);
      calls.push({ ...kept, outcome, callId: null, time: stringOf(record.timestamp) ?? "", ...words.take() });
    }
  };

  const load = (agentId: string, folders: readonly string[]): TimedCall[] => {
    const known = byAgent.get(agentId);
    if (known) return known;
    const calls: TimedCall[] = [];
    byAgent.set(agentId, calls);
    for (const place of folders) {
      for (const record of sideRecords(join(place, `agent-${agentId}.jsonl`))) collect(record, calls);
    }
    return calls;
  };

  return {
    readInline: (record) => collect(record, inline),
    claim(agentId, report) {
      const calls = file && folder && isPlainId(agentId) ? load(agentId, [folder, dirname(file)]) : [];
      return inline.splice(0).concat(takeUntil(calls, report.timestamp));
    },
    unclaimed() {
      if (!folder) return inline;
      const runs = join(folder, "workflows");
      for (const place of [folder, ...namesIn(runs).map((run) => join(runs, run))]) {
        for (const [, agentId] of namesIn(place).map((name) => TRANSCRIPT_NAME.exec(name) ?? [])) {
          if (agentId) load(agentId, [place]);
        }
      }
      return inline.concat([...byAgent.values()].flat());
    },
  };
}

interface LogReading {
  path: string;
  /** The words of each command that may have dropped some of its lines. */
  filters: string[][];
}

/** Which file a call only shows, and through what. */
export function logReading(action: ToolAction, output: string, details: JsonObject): LogReading | null {
  if (action.type === "read") {
    const { numLines, totalLines } = objectOf(details.file);
    const isWhole = /^\s*1[\t→]/.test(output) && numLines === totalLines;
    return { path: action.path, filters: isWhole ? [] : [ONLY_THE_END, ONLY_THE_START] };
  }
  if (action.type !== "shell" || !action.command.includes(".output") || action.command.includes("\n")) return null;
  const words = (action.command.replace(LEADING_SLEEP, "").match(WORD) ?? []).filter((word) => !word.startsWith("2>"));
  if (words.some((word) => !/^["']/.test(word) && /[;&<>`]|\|\||\$\(/.test(word))) return null;
  const commands: string[][] = [[]];
  for (const word of words) {
    if (word === "|") commands.push([]);
    else commands.at(-1)?.push(word.replace(/^(["'])(.*)\1$/, "$2"));
  }
  const path = commands[0]?.pop();
  if (!path || commands[0]?.some((word) => word.endsWith(".output"))) return null;
  if (!commands.every(([name = ""]) => SHOWS_LINES.test(name))) return null;
  return { path, filters: commands.filter(([name]) => name !== "cat") };
}

/**
 * The model saw a preview of a long output. The whole is in a folder named after the session, wherever that has been
 * moved to. Failing that, the record keeps more than the preview, though of a very long output only the start.
 */
export function wholeOutput(preview: string, details: JsonObject, sessionFile: string | null): string {
  const name = SAVED_FILE.exec(preview)?.[1];
  const folder = sessionFile && join(dirname(sessionFile), basename(sessionFile, ".jsonl"), "tool-results");
  const saved = name && folder ? sideText(join(folder, name)) : null;
  if (saved) return saved;
  const kept = [details.stdout, details.stderr].flatMap((stream) => stringOf(stream) || []).join("\n");
  if (kept === "" || kept.includes("<persisted-output>")) return preview;
  const missing = (integerOf(details.persistedOutputSize) ?? 0) - Buffer.byteLength(kept);
  return missing > TRIMMED_BYTES ? `${kept}\n[output truncated: ${missing} more bytes were not recorded]` : kept;
}
