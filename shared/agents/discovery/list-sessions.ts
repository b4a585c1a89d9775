// Lists every agent's sessions of a project.

import { realpathSync, statSync } from "node:fs";
import { isAbsolute } from "node:path";
import { removedWorktrees } from "../../base/past-worktrees.ts";
import { allWorktrees, chooseWorkspace, isWithin } from "../../base/workspace.ts";
import { loadRedactor } from "../../redact/user-redactor.ts";
import { BRIEFING_REQUEST, markedPacket, startsWithMarker } from "../../schema/marker.ts";
import { head, oneLine } from "../../text/clip.ts";
import type { Agent, SessionSearch, StoredSession } from "../agent.ts";
import { AGENTS, type AgentName } from "../list.ts";
import { peek } from "./peek.ts";

const PROMPT_LENGTH = 200;
/** Far more than is shown, so that a secret is never cut before it is redacted. */
const REDACTED_LENGTH = 8000;

export interface FoundSession extends StoredSession {
  agent: AgentName;
}

export interface ListSessionsOptions {
  /** By default, the git root of the current folder, else that folder. */
  workspace?: string | undefined;
  /** Lists the sessions of every project. */
  all?: boolean | undefined;
  agent?: AgentName | undefined;
  /** Only sessions whose id starts with this. */
  id?: string | undefined;
  /** In milliseconds. A session file that has not changed since then is not opened, and not listed. */
  changedSince?: number | undefined;
  /** Told of a store that could not be read. The other agents' sessions are still listed. */
  onWarning?(problem: string): void;
}

/**
 * The sessions that ran in any worktree of the workspace's repository, by their last activity, newest first. Subagents,
 * sessions with no prompt and those in which a model wrote a briefing are left out.
 */
export async function listSessions(options: ListSessionsOptions = {}): Promise<FoundSession[]> {
  const workspace = chooseWorkspace(options.workspace);
  // A session of a removed worktree cannot be carried on, but a search may have named it.
  const worktrees = [...allWorktrees(workspace), ...(options.id ? removedWorktrees(workspace) : [])];
  const search: SessionSearch = {
    worktrees,
    id: options.id ?? "",
    inFolder: options.all ? () => true : folderTest(...worktrees),
    warn: (problem) => options.onWarning?.(problem),
  };
  const found: FoundSession[] = [];
  for (const agent of AGENTS) {
    if (options.agent !== undefined && options.agent !== agent.name) continue;
    for (const session of await sessionsOf(agent, search, options.changedSince)) {
      if (session.id === search.id || !asksForBriefing(session.prompt)) found.push({ agent: agent.name, ...session });
    }
  }
  const redact = await loadRedactor({ sources: ["speech"] });
  return newestFirst(found).map((session) => {
    const typed = head(session.prompt.trimStart(), REDACTED_LENGTH).toWellFormed();
    const prompt = startsWithMarker(typed) ? `(continues packet ${markedPacket(typed)})` : redact(typed).text;
    return { ...session, prompt: oneLine(prompt, PROMPT_LENGTH) };
  });
}

/** One agent's sessions, with their first prompts not yet redacted. */
export async function sessionsOf(
  { sessions, loadReader }: Agent,
  search: SessionSearch,
  changedSince?: number,
): Promise<StoredSession[]> {
  if ("loadStore" in sessions) return (await sessions.loadStore()).list(search);
  const all = await sessions.files(search);
  const files = changedSince ? all.filter(({ file }) => changeTimeOf(file) >= changedSince) : all;
  if (files.length === 0) return [];
  const open = await loadReader();
  return files
    .flatMap((file) => peek(file, open, search) ?? [])
    .filter(({ id, cwd }) => id.startsWith(search.id) && search.inFolder(cwd ?? ""));
}

function changeTimeOf(file: string): number {
  try {
    return statSync(file).ctimeMs;
  } catch {
    return 0;
  }
}

/** The command may have put words of its own, a tag or a quote before the request. */
export function asksForBriefing(prompt: string): boolean {
  const lines = prompt.slice(0, REDACTED_LENGTH).split("\n");
  return lines.some((line) => line.replace(/^(?:<\w+>|")/, "").startsWith(BRIEFING_REQUEST));
}

/** A session that was moved or migrated may have several files, of which the newest is the live one. */
function newestFirst(found: readonly FoundSession[]): FoundSession[] {
  const oldestFirst = found.toSorted((a, b) => Number(a.modified > b.modified) - Number(a.modified < b.modified));
  const live = new Map<string, FoundSession>();
  for (const session of oldestFirst.reverse()) {
    const key = `${session.agent} ${session.id}`;
    if (!live.has(key)) live.set(key, session);
  }
  return [...live.values()];
}

/** An agent may have recorded the folder by way of a symbolic link. */
export function folderTest(...roots: string[]): (cwd: string) => boolean {
  const known = new Map<string, boolean>();
  return (cwd) => {
    const inside = known.get(cwd) ?? (isAbsolute(cwd) && isInAny(roots, realFolder(cwd)));
    known.set(cwd, inside);
    return inside;
  };
}

function isInAny(roots: readonly string[], folder: string): boolean {
  return roots.some((root) => isWithin(root, folder));
}

function realFolder(folder: string): string {
  try {
    return realpathSync.native(folder);
  } catch {
    return folder;
  }
}
