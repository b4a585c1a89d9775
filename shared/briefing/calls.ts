// One tool call as an entry: what was asked, how it ended by the record, and the diff or the output.

import { plainText } from "../dialogue/markup.ts";
import { LINE_NUMBER } from "../evidence/calls/list.ts";
import { cite } from "../evidence/statements.ts";
import type { Entry, Quote } from "../schema/outline.ts";
import type { FileChange, ToolAction, ToolFields, ToolOutcome, ToolStatus } from "../schema/session.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { inline, joinedLines, literal } from "../text/inline.ts";
import { backgroundWork } from "./background.ts";
import { diffOf } from "./diff.ts";
import { agentQuote, localText, outputQuote, quoted, relative } from "./quotes.ts";

const LENGTH = {
  command: 110,
  latestCommand: 300,
  description: 100,
  cause: 100,
  path: 140,
  shortestDiff: 170,
};
const PATHS_NAMED = 4;
const ENDINGS: Record<ToolStatus, string> = {
  ok: "",
  error: " (failed)",
  interrupted: " (interrupted)",
  "not-run": " (refused or cancelled, so it never ran)",
  running: " (left running)",
  unrecorded: " (outcome not recorded)",
};
const FATES = { changed: "", written: " (writing it whole)", deleted: " (deleting it)" };
const STARTS_FROM_ANYWHERE = /^cd ["']?(?:[/~]|[A-Za-z]:)/;
/** One of these at the head of a pipe prints lines whose indentation has a meaning: a file's, or git's two columns. */
const PRINTS_FILES = /(?:^|&&|[;\n]) ?(?:cat|bat|sed|nl|head|tail|rg|grep|Get-Content|git (?:diff|show|status)) /;
const NO_RESULT = " (no result was recorded, so it may not have run)";

export type Unweighed = Omit<Entry, "weight">;

/** `call` is a tool call, or a command that the user ran. The latest ones are shown at greater length. */
export function callEntry(call: TimelineMessage, timeline: Timeline, isLatest = false): Unweighed {
  const result = resultOf(call);
  const { action, outcome } = workOf(call);
  const { lastWord, start } = backgroundWork(timeline);
  const last = lastWord.get(call);
  const ending = last ? laterEnding(last, call) : endingOf(outcome);
  // The notice of a command's end holds none of its output, and has an entry of its own.
  const hasOutput = result?.kind !== "custom-message" || outcome?.status === "error";
  // A call that never ran may still say why, as when a hook blocked it.
  const output =
    result && hasOutput && (result !== call || outcome?.status !== "not-run")
      ? outputQuote(localText(result, timeline), printsSource(result.tool?.action ?? action))
      : undefined;
  const entry = (lead: string, quote?: Quote): Unweighed => ({
    evidence: call.index,
    lead: lead + (quote ? ":" : ""),
    quote,
  });
  const named = (path: string): string => literal(relative(path, timeline), LENGTH.path);

  const started = result && start.get(result);
  if (started && started !== call) {
    const origin = cite({ evidence: started.index });
    const polled = result.tool?.action;
    const isStale = outcome?.status === "running" && lastWord.get(started) !== result;
    if (polled?.type === "shell") {
      const command = literal(relative(polled.command, timeline), LENGTH.command);
      const printed =
        action?.type === "read" ? outputQuote(localText(result, timeline).replace(LINE_NUMBER, "")) : output;
      return entry(`Output of ${command}${origin}${isStale ? "" : ending}`, printed);
    }
    if (outcome?.status === "running") return entry(`Resumed the subagent of${origin}`);
  }

  switch (action?.type) {
    case "read":
      return entry(`Read ${named(action.path)}${ending}`, isLatest || ending ? output : undefined);
    case "write":
    case "edit": {
      const changes: FileChange[] =
        action.type === "write" ? [{ path: action.path, change: "written" }] : action.changes;
      const isWhole = changes.every(({ change }) => change === "written");
      const names = changes.slice(0, PATHS_NAMED).map(({ path, change, movedTo }) => {
        const fate = movedTo ? ` (moving it to ${named(movedTo)})` : isWhole ? "" : FATES[change];
        return named(path) + fate;
      });
      const files = names.join(", ") + (changes.length > PATHS_NAMED ? ", …" : "");
      const [verb, tried] = isWhole ? ["Wrote", "Tried to write"] : ["Edited", "Tried to edit"];
      const done = outcome?.created ? "Created" : verb;
      const lead = outcome?.status === "ok" ? `${done} ${files}` : `${tried} ${files}${ending}`;
      if (outcome?.status === "error") return entry(lead, output);
      const cause = outcome?.status !== "ok" && output ? `, ${literal(output.text, LENGTH.cause)}` : "";
      return { ...entry(lead + cause, diffOf(localText(call, timeline), action.type)), least: LENGTH.shortestDiff };
    }
    case "shell": {
      // Paths are shortened only where they still lead to the same files.
      const folder = STARTS_FROM_ANYWHERE.test(action.command) ? undefined : action.cwd;
      const command = folder ? action.command : relative(action.command, timeline);
      const limit = isLatest ? LENGTH.latestCommand : LENGTH.command;
      const purpose = command.length > limit ? purposeOf(localText(call, timeline)) : "";
      const who = call.kind === "bash-execution" ? "The user ran " : "";
      return entry(
        `${who}${joinedLines(command.trim(), limit)}${folder ? ` in ${named(folder)}` : ""}${purpose}${ending}`,
        output,
      );
    }
    case "subagent": {
      const lead = `Subagent${purposeOf(localText(call, timeline))}${ending}`;
      const report = last ?? result;
      return entry(
        lead,
        report?.tool?.outcome?.status === "ok" ? agentQuote(report, timeline) : taskOf(call, timeline),
      );
    }
    default: {
      const polled = result?.tool?.action?.type === "shell" ? result.tool.action.command : undefined;
      const limit = isLatest ? LENGTH.latestCommand : LENGTH.command;
      const asked = polled ? joinedLines(polled.trim(), LENGTH.command) : literal(localText(call, timeline), limit);
      return entry(asked + ending, output);
    }
  }
}

function printsSource(action: ToolAction | undefined): boolean {
  return action?.type === "read" || (action?.type === "shell" && PRINTS_FILES.test(action.command));
}

export function isCall({ kind }: TimelineMessage): boolean {
  return kind === "tool-call" || kind === "bash-execution";
}

/** A command that the user ran, and a call that is known never to have run, hold their own outcome. */
function resultOf(call: TimelineMessage): TimelineMessage | undefined {
  return call.tool?.outcome ? call : call.partner;
}

/** A script that ran no command is told as the patch that it applied. */
function workOf(call: TimelineMessage): Pick<ToolFields, "action" | "outcome"> {
  const { outcome, delegated } = resultOf(call)?.tool ?? {};
  const patch = isWrapper(call) ? delegated?.find(({ action }) => action.type === "edit") : undefined;
  if (!patch) return { action: call.tool?.action, outcome };
  const isInDoubt = outcome?.status === "ok" && patch.outcome.status !== "ok";
  return { action: patch.action, outcome: isInDoubt ? { ...outcome, status: "unrecorded" } : outcome };
}

/** It might have done anything, and its result says that it only made other calls. */
function isWrapper(call: TimelineMessage): boolean {
  return call.tool?.action?.type === "other" && call.partner?.tool?.action?.type === "inspect";
}

/** A script whose calls all have messages of their own. */
export function isToldElsewhere(call: TimelineMessage): boolean {
  return isWrapper(call) && statusOf(call) === "ok" && !call.partner?.tool?.delegated;
}

export function statusOf(call: TimelineMessage): ToolStatus | undefined {
  return resultOf(call)?.tool?.outcome?.status;
}

function endingOf(outcome: ToolOutcome | undefined): string {
  if (!outcome) return NO_RESULT;
  return outcome.status === "error" && outcome.exitCode ? ` (exit ${outcome.exitCode})` : ENDINGS[outcome.status];
}

/** How work in the background stood when it was last heard of. */
function laterEnding(last: TimelineMessage, call: TimelineMessage): string {
  const outcome = last.tool?.outcome;
  const place = cite({ evidence: last.index });
  if (outcome?.status !== "running")
    return ` (in the background, ended by${place})${endingOf(outcome)}`.replace(") (", "; ");
  return last.tool?.startedBy && last.partner !== call ? ` (resumed in${place}, and left running)` : ENDINGS.running;
}

/** What a subagent was asked, without the call's other fields before it. */
function taskOf(call: TimelineMessage, timeline: Timeline): Quote {
  const text = localText(call, timeline);
  return quoted("agent", plainText(/^prompt:\s([\s\S]*)/m.exec(text)?.[1] ?? text));
}

/** Several hosts have the agent say what a call is for. */
function purposeOf(call: string): string {
  const description = /^(?:description|justification): (.+)/m.exec(call)?.[1];
  return description ? ` ("${inline(description, LENGTH.description)}")` : "";
}
