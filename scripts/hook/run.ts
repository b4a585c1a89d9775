// Answers an agent's hook. It only ever adds context or a notice: it gives no decision, and always exits 0.
// This runs on every prompt in every project, so all but the check for work to do is loaded on demand.
import { existsSync, writeFileSync } from "node:fs";
import type { HookDialect, Moment } from "../../shared/agents/hooking/dialect.ts";
import { DIALECTS, USUAL_CALLER } from "../../shared/agents/hooking/dialects.ts";
import { adoptRememberedPlaces, isUnderRun, settingsFile } from "../../shared/base/environment.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { readTextFile } from "../../shared/base/files.ts";
import { whereWritable } from "../../shared/base/kept.ts";
import { noteWorktrees } from "../../shared/base/past-worktrees.ts";
import { answerMark } from "../../shared/base/unkept.ts";
import { findWorkspace, isWithin, ownGitFolder, worktreeHolding } from "../../shared/base/workspace.ts";
import { hasMemory } from "../../shared/memory/places.ts";
import { isObject, type JsonObject, parseJson, stringOf } from "../../shared/schema/json.ts";
import { hasTaskStore } from "../../shared/tasks/config.ts";
import { type Answer, printAnswers, type Question } from "./answer.ts";
import type { Saved } from "./packet.ts";

export async function runHook(caller: string = USUAL_CALLER): Promise<void> {
  adoptRememberedPlaces();
  try {
    const dialect = DIALECTS.get(caller);
    if (!dialect) throw new Error(`"${caller}" has no hooks. Use one of: ${[...DIALECTS.keys()].join(", ")}.`);
    const input = parseJson(readTextFile(0));
    if (!isObject(input)) throw new Error('expected the JSON of a hook on standard input. "setup" installs it.');
    const workspace = projectOf(dialect, input);
    // A hook runs outside the sandbox of the agent's commands.
    await answerMark(workspace, async () => (await import("../cli/keep.ts")).keepStoredWork(workspace));
    const answers = await answersTo({ caller, input, workspace }, dialect);
    printAnswers(input, answers, dialect);
  } catch (error) {
    writeFileSync(2, `handoff hook: ${messageOf(error)}\n`);
  }
}

async function answersTo(question: Question, dialect: HookDialect): Promise<Answer[]> {
  const { input } = question;
  const moments = dialect.momentsOf(input);
  const store = memoryOf(question);
  const addsContext = moments.some(({ kind }) => kind === "prompt" || kind === "files");
  const looksBack = addsContext && dialect.lastCompaction && (store || (await savesAutomatically()));
  const compaction = looksBack ? dialect.lastCompaction?.(input) : undefined;
  if (compaction?.answered === false) moments.push({ kind: "compacted" });

  const answers: Answer[] = [];
  if (store) answers.push(...(await (await import("./memory.ts")).answerWithMemory(store, input, moments, compaction)));
  const begins = !input.agent_id && moments.some(({ kind }) => kind === "start" || kind === "compacted");
  if (begins) whereWritable(() => noteWorktrees(question.workspace));
  if (begins && hasTaskStore({ workspace: question.workspace })) {
    answers.push(await (await import("./task.ts")).answerWithTask(question));
  }
  const taken = answers.reduce((sum, { context }) => sum + (context ? `${context}\n\n`.length : 0), 0);
  return [...answers, ...(await answersOfSession(question, moments, taken))];
}

/** `taken` is how many characters of context the memories and the task have used. */
async function answersOfSession(question: Question, moments: readonly Moment[], taken: number): Promise<Answer[]> {
  // A subagent's compaction or limit is not the session's.
  if (question.input.agent_id) return [];
  const save = async (): Promise<Saved> =>
    (await savesAutomatically()) ? (await import("./packet.ts")).savePacket(question) : {};
  const answers: Answer[] = [];
  for (const moment of moments) {
    if (moment.kind === "compacting") answers.push(await save());
    if (moment.kind === "compacted" && (await savesAutomatically())) {
      answers.push(await (await import("./packet.ts")).givePacketBack(question, taken));
    }
    // `run` saves a packet and starts the next agent by itself.
    if (isUnderRun()) continue;
    if (moment.kind === "failed") answers.push(await (await import("./limit.ts")).atFailure(question, moment, save));
    if (moment.kind === "near-limit") answers.push((await import("./limit.ts")).nearLimit(question, moment.percent));
  }
  return answers;
}

async function savesAutomatically(): Promise<boolean> {
  return existsSync(settingsFile()) && (await import("../../shared/base/settings.ts")).loadSettings().auto_export;
}

/** The agent's shell may be anywhere. Only in another worktree of the same repository has the work moved with it. */
function projectOf(dialect: HookDialect, input: JsonObject): string {
  const current = stringOf(input.cwd) ?? undefined;
  const started = dialect.startedIn?.(input);
  if (!started || !existsSync(started)) return findWorkspace(current);
  const project = findWorkspace(started);
  return current && current !== project ? worktreeHolding(project, current) : project;
}

/** A session that started above several repositories gets the memory of the one that it is in. */
function memoryOf({ workspace, input }: Question): string | undefined {
  if (hasMemory(workspace)) return workspace;
  const current = stringOf(input.cwd);
  if (!current || ownGitFolder(workspace)) return undefined;
  const below = findWorkspace(current);
  return isWithin(workspace, below) && hasMemory(below) ? below : undefined;
}
