// Which session an export takes when no file is named. It never guesses: the newest may be someone else's.

import { codeOf, HandoffError } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import { worktreeHolding } from "../../base/workspace.ts";
import type { JsonObject } from "../../schema/json.ts";
import { oneLine } from "../../text/clip.ts";
import { callingAgent } from "../caller.ts";
import { type AgentName, agentNamed } from "../list.ts";
import { type FoundSession, folderTest, type ListSessionsOptions, listSessions } from "./list-sessions.ts";
import { sessionTable } from "./table.ts";

const SESSION_NOT_FOUND = "session_not_found";
const MATCHES_SHOWN = 10;
const LONGEST_ID_SHOWN = 100;

export interface SessionQuery extends Pick<ListSessionsOptions, "agent" | "id" | "onWarning"> {
  workspace: string;
  latest?: boolean | undefined;
  /** For a server's client: only this project's sessions, and an id from the environment only while it is current. */
  confined?: boolean;
}

export type Choice =
  { session: FoundSession; reason: "named" | "the newest" | "your own" } | { candidates: FoundSession[] };

export type SessionSource =
  { file: string; from: AgentName } | { records: JsonObject[]; from: AgentName; sessionFile: string };

export async function chooseSession(query: SessionQuery): Promise<Choice> {
  const problems: string[] = [];
  try {
    return await choose({ ...query, onWarning: (problem) => problems.push(problem) });
  } catch (error) {
    // A store that could not be read may hold the session, so "there is none" would be a guess.
    if (codeOf(error) !== SESSION_NOT_FOUND || problems.length === 0) throw error;
    throw new HandoffError(problems.splice(0).join("\n"), "unreadable_session");
  } finally {
    for (const problem of problems) query.onWarning?.(problem);
  }
}

async function choose(query: SessionQuery): Promise<Choice> {
  const { workspace, agent, id, latest, confined, onWarning } = query;
  if (id !== undefined) return { session: await sessionNamed(id.trim(), query), reason: "named" };
  const caller = latest ? undefined : callingSession(agent);
  if (caller && !confined) {
    const own = (await withId({ workspace, all: true, ...caller })).find((session) => session.id === caller.id);
    if (own) return { session: own, reason: "your own" };
  }
  const candidates = await listSessions({ workspace, agent, onWarning });
  const [newest] = candidates;
  if (!newest) {
    const next = `Name a session file, or see those of other projects: ${cliCommand("sessions", "--all")}`;
    throw new HandoffError(`No ${agent ? `${agent} ` : ""}session ran in ${workspace}. ${next}`, SESSION_NOT_FOUND);
  }
  if (latest) return { session: newest, reason: "the newest" };
  // A server keeps the id that it started with, though its agent may have moved on to another session.
  const isHere = folderTest(workspace);
  const ofCaller = candidates.filter((session) => session.agent === caller?.agent);
  const current = ofCaller.find(({ cwd }) => isHere(cwd ?? "")) ?? ofCaller[0];
  return current && current.id === caller?.id ? { session: current, reason: "your own" } : { candidates };
}

/**
 * Where to export a session: the worktree that it ran in, as only that one's files and git state speak for it.
 * An agent that exports its own session is where its work is, wherever it started.
 */
export function workspaceFor(
  { session, reason }: { session: FoundSession; reason?: string },
  workspace: string,
): string {
  return reason === "your own" || session.cwd === null ? workspace : worktreeHolding(workspace, session.cwd);
}

/** What `exportSession` takes to read a session that was found. */
export async function sessionSource(session: FoundSession): Promise<SessionSource> {
  const { agent: from, file } = session;
  const { sessions } = agentNamed(from);
  if ("files" in sessions) return { file, from };
  const store = await sessions.loadStore();
  return { records: await store.records(session), from, sessionFile: file };
}

async function sessionNamed(
  id: string,
  { workspace, agent, confined, onWarning }: SessionQuery,
): Promise<FoundSession> {
  const found = id === "" ? [] : await withId({ workspace, all: !confined, agent, id, onWarning });
  const inProject = folderTest(workspace);
  const narrowings = [
    found.filter((session) => session.id === id),
    found.filter(({ cwd }) => inProject(cwd ?? "")),
    found,
  ];
  const matches = narrowings.find((sessions) => sessions.length > 0) ?? [];
  if (matches[0] && matches.length === 1) return matches[0];
  if (matches.length > 1) {
    const problem = `${id} is the start of ${matches.length} sessions' ids. Give more of it.`;
    throw new HandoffError(`${problem}\n${sessionTable(matches, { most: MATCHES_SHOWN })}`, "ambiguous_session");
  }
  const problem = `No session${confined ? " of this project" : ""} has the id "${oneLine(id, LONGEST_ID_SHOWN)}"`;
  throw new HandoffError(`${problem}. To see them, run: ${cliCommand("sessions")}`, SESSION_NOT_FOUND);
}

/** A search by id goes by the files' names, so a session in a file of another name needs the whole list. */
async function withId({ id, ...options }: ListSessionsOptions & { id: string }): Promise<FoundSession[]> {
  const byName = await listSessions({ ...options, id });
  if (byName.length > 0) return byName;
  return (await listSessions({ ...options, onWarning: undefined })).filter((session) => session.id.startsWith(id));
}

function callingSession(only: AgentName | undefined): { agent: AgentName; id: string } | undefined {
  const caller = callingAgent(only);
  return caller?.sessionId ? { agent: caller.agent, id: caller.sessionId } : undefined;
}
