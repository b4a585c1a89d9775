// The one vocabulary that every reader speaks. Nothing after `agents/` knows which agent wrote a session.

export const ROLES = ["user", "assistant", "context", "system", "other"] as const;
export const KINDS = [
  "message",
  "tool-call",
  "tool-result",
  "bash-execution",
  "compaction-summary",
  "branch-summary",
  "custom-message",
  "system-event",
] as const;

export type Role = (typeof ROLES)[number];
export type Kind = (typeof KINDS)[number];

/** A path is as the agent typed it: absolute, or relative to the session's folder. */
export interface FileChange {
  path: string;
  /** `written`: given whole, so it need not have been there before. */
  change: "changed" | "written" | "deleted";
  movedTo?: string;
}

export interface PlanStep {
  text: string;
  status: "pending" | "in_progress" | "done" | "cancelled";
}

export type WindowsShell = "powershell" | "cmd";

export type ToolAction =
  | { type: "read"; path: string }
  | { type: "write"; path: string }
  | { type: "edit"; changes: FileChange[] }
  /** `cwd` is set when it ran elsewhere than in the session's folder, and `shell` where the record names one of Windows. */
  | { type: "shell"; command: string; cwd?: string; shell?: WindowsShell }
  /** The whole plan as it stands after this call, as steps or as prose. */
  | { type: "plan"; steps: PlanStep[]; text?: string }
  | { type: "subagent" }
  /** A question to the user, whose answer is the result. */
  | { type: "question" }
  /** One of the agent's own tools that is known to leave the workspace as it is: a search, a fetch, a poll. */
  | { type: "inspect" }
  /** Any other tool. It may have changed anything. */
  | { type: "other" };

/**
 * How a call ended, by the harness's account. For a shell, `ok` means that the whole line exited 0, `interrupted` an
 * abort or a timeout, `not-run` a refusal or a cancelled call, `running` that its end was not recorded here, and
 * `unrecorded` that it ended in a way that the session does not tell.
 */
export type ToolStatus = "ok" | "error" | "interrupted" | "not-run" | "running" | "unrecorded";

/** How a packet's `tool.unfinished` is put to a reader. */
export const UNFINISHED = { "not-run": "never ran", "no-result": "no result recorded" } as const;

export interface ToolOutcome {
  status: ToolStatus;
  /** Only a number that the session recorded; a success flag is not an exit code. */
  exitCode: number | null;
  /** The host says that the file which the call wrote was not there before. */
  created?: true;
}

/** A call that a subagent made, which has no message of its own. */
export interface DelegatedCall {
  action: ToolAction;
  outcome: ToolOutcome;
  /** The tool's name, where the action does not say what it is. */
  name?: string;
  /** What it showed. The timeline learns secrets from it, and keeps it only for a command that may have run tests. */
  output?: string;
  /** What the subagent said since its call before. The timeline keeps it only as a step. */
  said?: string | undefined;
}

/**
 * A `tool-call` has an action, a `tool-result` an outcome, and a `bash-execution` both. They pair by `callId`.
 * A call has an outcome only when the reader knows that no result will follow.
 */
export interface ToolFields {
  name: string;
  callId: string | null;
  action?: ToolAction;
  outcome?: ToolOutcome;
  delegated?: DelegatedCall[];
  /** It reports on the latest run of its action's command, and its text adds to that run's output or is all of it. */
  sequel?: "adds" | "replaces";
  /** The words of each filter, such as `tail -5`, through which a sequel shows that output. */
  seenThrough?: string[][];
  /** It tells how a subagent stands, or sets it to work again. This is the id of the call that started it. */
  startedBy?: string | null;
}

/** One message as a reader found it: free of thinking, but not yet redacted. */
export interface SessionEvent {
  /** `user` is only what a person typed. Calls are `assistant`; results, summaries and injected text are `context`. */
  role: Role;
  sourceRole: string;
  kind: Kind;
  /** The record's own value, which the timeline validates. */
  timestamp: unknown;
  sourceId: string | null;
  content: string;
  tool?: ToolFields;
}

/** Why the last turn did not finish. `detail` is the provider's error text. */
export interface CutOff {
  /** `unfinished`: the last words are marked as leading in to more, and the record ends there. */
  reason: "aborted" | "error" | "length" | "unfinished";
  detail: string | null;
  /** Set where the record says so apart from its text: an allowance is spent, or the request got a 429. */
  limit?: "quota" | "rate";
  /** When that limit lifts, in milliseconds, where the record says so apart from its text. */
  resetsAt?: number;
  /** The agent has not given up: it will try the request again by itself. */
  retrying?: boolean;
}

export interface SessionHeader {
  agent: string;
  id: string | null;
  file: string | null;
  cwd: string | null;
  /** The git branch, where the agent recorded one. */
  branch: string | null;
  /** Its shell stays in the folder that a command changed to, also where the record of the next call does not say so. */
  shellKeepsFolder?: boolean;
  /** Where the agent keeps notes of its own, each as the last steps of a path. */
  scratchFolders?: readonly string[] | undefined;
  cutOff: CutOff | null;
}
