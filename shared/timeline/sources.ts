// Says where each message's text came from, which takes the messages before it: a result's call, an answer's question.
import { sourcesOfFile, sourcesOfOutput, sourcesOfTool } from "../redact/sources/calls.ts";
import type { Source } from "../redact/sources/source.ts";
import { answerTo } from "../redact/sources/speech.ts";
import type { DelegatedCall, SessionEvent, ToolFields } from "../schema/session.ts";

const NONE: readonly Source[] = [];
const SPEECH: readonly Source[] = ["speech"];
const COMMAND: readonly Source[] = ["command"];
/** A program that waits for a password says so in its last line. */
const PASSWORD_PROMPT = /pass(?:word|phrase)[^\n:]{0,60}: ?$/i;
const PROMPT_LENGTH = 80;

/** Takes the events in the order in which they were recorded. */
export function trackSources(): (event: SessionEvent) => readonly Source[] {
  const ofResults = new Map<string | null, readonly Source[]>();
  /** The last that the user was told: the agent's words, or a program's prompt for a password. */
  let asked = "";
  let prompted = false;

  return ({ role, kind, content, tool }) => {
    if (!tool) {
      if (role === "assistant") asked = content;
      const answer = role === "user" && answerTo(asked);
      return answer ? ["speech", answer] : SPEECH;
    }
    if (kind === "bash-execution") return [...COMMAND, ...sourcesOfResult(tool, content)];
    if (kind === "tool-call") {
      const sources = sourcesOfResult(tool, content);
      if (sources.length > 0) ofResults.set(tool.callId, sources);
      else ofResults.delete(tool.callId);
      return prompted && tool.action?.type === "other" ? ["speech", "answer"] : sourcesOfCall(tool);
    }
    prompted = PASSWORD_PROMPT.test(content.slice(-PROMPT_LENGTH));
    if (prompted) asked = "Password:";
    const sources = ofResults.get(tool.callId) ?? (tool.action ? sourcesOfResult(tool) : NONE);
    return unlessFailed(sources, tool.outcome);
  };
}

export function sourcesOfDelegated({ name = "", action, outcome }: DelegatedCall): readonly Source[] {
  return unlessFailed(sourcesOfResult({ name, action }), outcome);
}

/** What a failed call printed is an error, and not the value. */
function unlessFailed(sources: readonly Source[], outcome: ToolFields["outcome"]): readonly Source[] {
  return outcome?.status === "error" ? sources.filter((source) => source !== "value") : sources;
}

function sourcesOfCall({ name, action }: ToolFields): readonly Source[] {
  switch (action?.type) {
    case "shell":
      return COMMAND;
    case "read":
      return NONE;
    case "write":
      return sourcesOfFile(action.path);
    case "edit":
      return [...new Set(action.changes.flatMap(({ path }) => sourcesOfFile(path)))];
    default:
      return [...SPEECH, ...sourcesOfTool(name).filter((source) => source !== "value")];
  }
}

/** `call` is the text of the call. */
function sourcesOfResult({ name, action }: Pick<ToolFields, "name" | "action">, call = ""): readonly Source[] {
  switch (action?.type) {
    case "shell":
      return sourcesOfOutput(action.command);
    case "read":
      return sourcesOfFile(action.path);
    case "subagent":
      return SPEECH;
    case "question":
      return answerTo(`${call}?`) ? ["speech", "answer"] : SPEECH;
    case "other":
      return sourcesOfTool(name);
    default:
      return NONE;
  }
}
