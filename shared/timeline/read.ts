// The timeline of a session that was found, for a reader that writes no packet.
import { tmpdir } from "node:os";
import { chooseSession, type SessionSource, sessionSource } from "../agents/discovery/choose.ts";
import type { FoundSession } from "../agents/discovery/list-sessions.ts";
import { formatNamed } from "../agents/list.ts";
import { readRecords, readSessionFile } from "../agents/read-session.ts";
import type { SessionSink } from "../agents/reading/reader.ts";
import { loadSettings } from "../base/settings.ts";
import { allWorktrees, workspaceAround } from "../base/workspace.ts";
import type { LearningRedactor } from "../redact/redact.ts";
import { userRedactor } from "../redact/user-redactor.ts";
import type { SessionEvent } from "../schema/session.ts";
import { type FinishedTimeline, startTimeline } from "./builder.ts";
import { encoderThread } from "./second-thread.ts";

export interface UserRedaction {
  /** One of its own for each session, as it learns. */
  redactor: LearningRedactor;
  /** The user's patterns, with which it was made. */
  patterns: readonly string[];
}

export interface SessionById {
  workspace: string;
  id: string;
  /** Only among this project's sessions. */
  confined?: boolean;
}

/** Redacted as its export would be, in the worktree that it ran in. */
export async function withTimelineOf<Result>(
  query: SessionById,
  use: (timeline: FinishedTimeline, session: FoundSession) => Result,
): Promise<Result> {
  const choice = await chooseSession(query);
  if (!("session" in choice)) throw new TypeError("An id names one session, or none.");
  const { session } = choice;
  const patterns = loadSettings().redact_patterns;
  const workspace = workspaceAround(session.cwd, allWorktrees(query.workspace)) ?? query.workspace;
  const redactor = userRedactor(patterns, { workspace });
  return withTimeline(await sessionSource(session), { redactor, patterns }, (timeline) => use(timeline, session));
}

/** The timeline's text can be read only until `use` has ended. With `promptsOnly`, no other message has its own. */
export async function withTimeline<Result>(
  source: SessionSource,
  { redactor, patterns, promptsOnly }: UserRedaction & { promptsOnly?: boolean },
  use: (timeline: FinishedTimeline) => Result | Promise<Result>,
): Promise<Result> {
  const thread = encoderThread(patterns);
  const {
    sink: whole,
    expect,
    finish,
    close,
  } = startTimeline({
    spoolFolder: tmpdir(),
    redactor,
    thread,
    withSteps: !promptsOnly,
    preview: () => ["", ""],
  });
  const sink: SessionSink = promptsOnly ? { ...whole, emit: (event) => whole.emit(promptOrBlank(event)) } : whole;
  try {
    const read =
      "file" in source
        ? await readSessionFile(source.file, sink, { from: source.from, onOpen: expect })
        : await readRecords(source.records, formatNamed(source.from), sink, null);
    return await use(finish(read, null));
  } finally {
    close();
  }
}

/** A blank keeps the message's number, and costs nothing to redact. */
function promptOrBlank(event: SessionEvent): SessionEvent {
  return event.role === "user" ? event : { ...event, content: event.content && "-", tool: undefined };
}
