// Passes the work from one agent to the next, for as long as limits stop them.
import { setTimeout as sleep } from "node:timers/promises";
import { workspaceFor } from "../../shared/agents/discovery/choose.ts";
import type { FoundSession } from "../../shared/agents/discovery/list-sessions.ts";
import { needsPaste, signalExitCode } from "../../shared/agents/launch.ts";
import { type Limit, resetLabel } from "../../shared/agents/limits/limit.ts";
import { agentNamed } from "../../shared/agents/list.ts";
import { codeOf, HandoffError, messageOf } from "../../shared/base/errors.ts";
import { cliCommand } from "../../shared/base/installation.ts";
import type { OperationContext } from "../../shared/base/operation.ts";
import { CAN_PAUSE } from "../../shared/base/process-tree.ts";
import { findProgram } from "../../shared/base/processes.ts";
import { loadSettings } from "../../shared/base/settings.ts";
import { isWithin } from "../../shared/base/workspace.ts";
import type { ExportResult } from "../../shared/export/options.ts";
import { exportRemarks } from "../../shared/export/report.ts";
import { writerNamed } from "../cli/brief-with.ts";
import { exportInTerminal } from "../cli/export.ts";
import { keepStoredWork } from "../cli/keep.ts";
import { offerMemories } from "../cli/memory-offer.ts";
import { note } from "../cli/output.ts";
import { offerLine, packetPrompt } from "../cli/packet-prompt.ts";
import { countDown } from "./countdown.ts";
import { allLimitedSentence, limitSentence, type Member, openRota, type Rota, type Turn } from "./rota.ts";
import { type ShiftEnd, workShift } from "./shift.ts";

const EXIT_FAILURE = 1;
/** A timer stands still while the machine sleeps, so the clock is asked this often. */
const CLOCK_CHECK_MS = 10_000;

export interface Plan {
  members: readonly [Member, ...Member[]];
  /** From the command line, for the first start of the first agent. */
  firstArgs: readonly string[];
  /** Set for an unattended run. */
  task: string | undefined;
  waits: boolean;
  countdownSeconds: number;
  briefWith: string | undefined;
  context: OperationContext;
}

interface Run extends Plan {
  rota: Rota;
  /** Aborted by a signal, whose name is the reason. */
  stopped: AbortController;
  /** The command that carries the work on by hand, for as long as no agent has taken it over. */
  byHand?: string | undefined;
  /** The packet of the last switch. */
  exported?: ExportResult;
}

/** What an agent starts on. */
interface Work {
  cwd: string;
  workspace: string;
  prompt: string | undefined;
}

/** Returns the exit code. */
export async function relay(plan: Plan): Promise<number> {
  const run: Run = { ...plan, rota: openRota(plan.members, plan.waits), stopped: new AbortController() };
  const stop = (signal: NodeJS.Signals): void => run.stopped.abort(signal);
  // In a terminal, Ctrl+C is for the agent, or skips a briefing's model.
  const onInterrupt = plan.task === undefined ? (): void => {} : stop;
  process.on("SIGINT", onInterrupt).on("SIGTERM", stop).on("SIGHUP", stop);
  let exitCode: number;
  try {
    exitCode = await passWorkOn(run);
  } catch (error) {
    if (!run.stopped.signal.aborted) throw withWayOn(error, run);
    exitCode = signalExitCode(run.stopped.signal.reason);
  } finally {
    process.off("SIGINT", onInterrupt).off("SIGTERM", stop).off("SIGHUP", stop);
  }
  if (run.exported && exitCode === 0) await offerMemories(run.exported, { asks: plan.task === undefined });
  if (run.byHand) note(`To carry on by hand, run: ${run.byHand}`);
  return exitCode;
}

function withWayOn(error: unknown, { byHand }: Run): unknown {
  if (!byHand) return error;
  const message = `${messageOf(error)}\nNothing is lost. To carry on by hand, run: ${byHand}`;
  return new HandoffError(message, codeOf(error) ?? "handoff_failed");
}

async function passWorkOn(run: Run): Promise<number> {
  const { workspace } = run.context;
  let work: Work = { workspace, cwd: isWithin(workspace, process.cwd()) ? process.cwd() : workspace, prompt: run.task };
  let member = await firstMember(run);
  let args = member === run.members[0] ? run.firstArgs : [];
  for (;;) {
    const { exitCode, session, limit, endedByUs } = await runMember(run, member, args, work);
    // The agent may have had a sandbox.
    await keepStoredWork(work.workspace);
    if (session || exitCode === 0) run.byHand = undefined;
    if (!session && exitCode !== 0 && run.task !== undefined && !run.stopped.signal.aborted) {
      note(
        `${member.agent.label} left no session that is surely its own, so it is not known whether a limit ended it.`,
      );
    }
    if (!limit) return exitCode;

    note(limitSentence(member.agent, limit));
    await run.rota.noteLimit(member, limit);
    const next = run.rota.next();
    if (session) run.byHand = continueCommand(session, next.member, work.workspace);
    if (next.rest) note(allLimitedSentence(next));
    // A user who leaves the agent, or sends us a signal, wants to stop.
    if (!endedByUs && (run.task === undefined || run.stopped.signal.aborted)) return exitCode;
    if (next.rest && !run.waits) return endedByUs ? EXIT_FAILURE : exitCode || EXIT_FAILURE;

    if (!session) throw new HandoffError(`The session of ${member.agent.label} was not found.`, "session_not_found");
    work = await handOver(run, session, next, work.workspace);
    member = next.member;
    args = [];
  }
}

async function firstMember(run: Run): Promise<Member> {
  const first = run.rota.next();
  if (first.rest && !run.waits) {
    const next = "Add --wait to start it then, or --forget to try now.";
    throw new HandoffError(`${allLimitedSentence(first)} ${next}`, "all_limited");
  }
  for (const { member, rest } of run.rota.turns()) {
    if (member === first.member) break;
    if (rest) note(`Skipping ${member.agent.label}, whose limit resets ${resetLabel(rest.until)}.`);
  }
  if (first.member !== run.members[0] && run.firstArgs.length > 0) note("The arguments after -- were for it alone.");
  await waitFor(first, run);
  return first.member;
}

function runMember(run: Run, member: Member, more: readonly string[], work: Work): Promise<ShiftEnd> {
  run.stopped.signal.throwIfAborted();
  return workShift({
    ...work,
    member: { ...member, args: [...more, ...member.args] },
    unattended: run.task !== undefined,
    signal: run.stopped.signal,
    shouldEnd: (limit) => offerSwitch(run, member, limit),
  });
}

/** With no agent to go to, the user is only told, and stays where they are. */
async function offerSwitch(run: Run, member: Member, limit: Limit): Promise<boolean> {
  const next = run.rota.next({ member, limit });
  const { label } = next.member.agent;
  const canSwitch = !next.rest || run.waits;
  const lines = (seconds: number): string[] => {
    if (!canSwitch) return [limitSentence(member.agent, limit), allLimitedSentence(next)];
    const action = next.rest
      ? `Closing it in ${seconds} s to wait for ${label}.`
      : `${label} takes over in ${seconds} s.`;
    return [limitSentence(member.agent, limit), `${action} To stay, ${CAN_PAUSE ? "press any key" : "send a prompt"}.`];
  };
  return (await countDown(run.countdownSeconds, lines, run.stopped.signal)) && canSwitch;
}

async function handOver(run: Run, session: FoundSession, next: Turn, from: string): Promise<Work> {
  const { agent, program } = next.member;
  // First, since the receiver may be the one to write the briefing, and the workspace may change meanwhile.
  await waitFor(next, run);
  const workspace = workspaceFor({ session }, from);
  const [file, flags] = isFile(session) ? [session.file, {}] : [undefined, { session: session.id }];
  const context = { ...run.context, workspace };
  const briefWith = writerFor(run);
  run.exported = await exportInTerminal(file, { ...flags, from: session.agent, briefWith }, context, agent);
  const { folder, head } = run.exported;
  run.byHand = commandIn(workspace, head.source.packet_id, "--in", agent.name);
  for (const remark of exportRemarks(head)) note(remark);
  const { packetId, prompt, line, cwd } = await packetPrompt(folder, { agent, program, workspace });
  if (run.task === undefined && needsPaste(agent, next.member.args)) await offerLine(agent.label, line, true);
  note(`Starting ${agent.label} on packet ${packetId}.`);
  return { workspace, cwd, prompt };
}

/** A model that is limited, or gone, must not hold the work up. */
function writerFor({ briefWith, rota }: Run): string {
  const chosen = briefWith ?? loadSettings().brief_with ?? "none";
  const writer = writerNamed(chosen);
  if (typeof writer === "string") return chosen;
  const isLimited = rota.turns().some(({ member, rest }) => rest && member.agent === writer);
  if (!isLimited && findProgram(writer.launch.program)) return chosen;
  note(`${writer.label} is ${isLimited ? "limited" : "not on PATH"}, so the briefing is written without a model.`);
  return "none";
}

async function waitFor({ member, rest }: Turn, { stopped }: Run): Promise<void> {
  if (!rest) return;
  note(`Waiting to start ${member.agent.label} ${resetLabel(rest.until)}. Ctrl+C stops.`);
  const stop = (): void => stopped.abort("SIGINT");
  process.on("SIGINT", stop);
  try {
    while (Date.now() < rest.until) {
      await sleep(Math.min(rest.until - Date.now(), CLOCK_CHECK_MS), undefined, { signal: stopped.signal });
    }
  } finally {
    process.off("SIGINT", stop);
  }
}

function continueCommand(session: FoundSession, { agent }: Member, workspace: string): string {
  const named = isFile(session) ? [session.file] : ["--session", session.id];
  return commandIn(workspaceFor({ session }, workspace), ...named, "--in", agent.name);
}

function commandIn(workspace: string, ...args: string[]): string {
  return cliCommand("continue", ...args, ...(isWithin(workspace, process.cwd()) ? [] : ["--cwd", workspace]));
}

function isFile({ agent }: FoundSession): boolean {
  return "files" in agentNamed(agent).sessions;
}
