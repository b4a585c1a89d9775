// From the replay of a session's calls: which request changed which file, its commit, and failures that a pipe hid.
import { posix } from "node:path";
import { removedWorktrees } from "../../base/past-worktrees.ts";
import { isWithin, portablePath } from "../../base/workspace.ts";
import { type Prompt, promptsOf } from "../../dialogue/prompts.ts";
import { placesOf } from "../../evidence/calls/places.ts";
import { replay, type Work } from "../../evidence/calls/replay.ts";
import { attemptsIn } from "../../evidence/checks/latest.ts";
import { MAY_CHECK } from "../../evidence/checks/programs.ts";
import { verdictOf } from "../../evidence/checks/verdict.ts";
import { isInToolFolder } from "../../evidence/files/noise.ts";
import { type PathNode, pathOf, type Change as State } from "../../evidence/files/tree.ts";
import type { Commit } from "../../evidence/git/history.ts";
import { ownWorkspace } from "../../evidence/workspace/own.ts";
import type { Timeline } from "../../schema/timeline.ts";
import { oneLine } from "../../text/clip.ts";
import type { Change, Facts } from "../source.ts";

const REQUEST_LENGTH = 200;
const QUESTION_LENGTH = 120;

/** `time` is for a session that records none. */
export async function factsOf(timeline: Timeline, worktree: string | null, time: number): Promise<Facts> {
  const { cwd, scratchFolders } = timeline.session;
  const folder = sessionFolder(worktree, cwd);
  const places = placesOf(cwd, posix.relative(`/${folder}`, "/") || ".", scratchFolders);
  const work = await replay(timeline, places);
  return { changes: changesIn(timeline, work, folder, time), hiddenFailures: hiddenFailuresIn(work) };
}

/** As in `npm test | tail`, whose exit code is that of `tail`. */
function hiddenFailuresIn({ calls, places, runsOf, output }: Work): number[] {
  return calls.flatMap((call) => {
    const { action, status, result } = call;
    if (action.type !== "shell" || status === "error" || !result?.index || !MAY_CHECK.test(action.command)) return [];
    const attempts = attemptsIn(call, runsOf(call), places, () => output(call));
    return attempts.some((attempt) => verdictOf(attempt, output(call))?.outcome === "failed") ? result.index : [];
  });
}

function changesIn(
  timeline: Timeline,
  { ledger, history, calls, places }: Work,
  folder: string,
  time: number,
): Change[] {
  const prompts = promptsOf(timeline).filter(({ request, template }) => request || template);
  const commitsOf = commitsByFile(history.commits);
  const changes = new Map<string, Change>();

  for (const [node, state] of statesOf(ledger.journal)) {
    const absolute = pathOf(node);
    const shown = places.show(absolute);
    if (isInToolFolder(shown) || places.isScratch(absolute)) continue;
    const path = places.inProject(absolute) ? posix.join(folder, shown) : shown;
    const { evidence: index } = state;
    const message = index === null ? calls[Math.floor(state.time) - 1]?.message : timeline.messages[index - 1];
    const prompt = index === null ? undefined : prompts.findLast(({ evidence }) => evidence < index);
    const fact = commitsOf.get(node)?.find(({ after }) => after.time >= state.time)?.fact;
    changes.set(`${prompt?.evidence} ${fact?.evidence} ${path}`, {
      path,
      deleted: state.status === "deleted",
      index,
      time: Date.parse(message?.timestamp ?? "") || time,
      request: prompt ? requestOf(prompt) : null,
      commit: fact ? { sha: fact.sha, subject: fact.subject } : null,
    });
  }
  return [...changes.values()];
}

/** From the worktree's root. The folder may be gone by now. */
function sessionFolder(worktree: string | null, cwd: string | null): string {
  if (worktree === null || cwd === null) return ".";
  const root = removedWorktrees(worktree).find((removed) => isWithin(removed, cwd)) ?? worktree;
  const folder = ownWorkspace(root, cwd)?.sessionFolder ?? portablePath(root, cwd);
  return folder === "" || folder.startsWith("..") ? "." : folder;
}

/** Each state that a call gave a path, oldest first. The journal holds them as what came before the next. */
function statesOf(journal: readonly { node: PathNode; before: State | undefined }[]): [PathNode, State][] {
  const states = new Map<State, PathNode>();
  for (const { node, before } of journal) for (const state of [before, node.change]) if (state) states.set(state, node);
  return [...states].sort(([a], [b]) => a.time - b.time).map(([state, node]) => [node, state]);
}

function commitsByFile(commits: readonly Commit[]): Map<PathNode, { after: State; fact: Commit["fact"] }[]> {
  const byFile = new Map<PathNode, { after: State; fact: Commit["fact"] }[]>();
  for (const { files, fact } of commits) {
    for (const { node, after } of files) if (after) byFile.set(node, [...(byFile.get(node) ?? []), { after, fact }]);
  }
  return byFile;
}

function requestOf({ evidence, request, template = "", answers }: Prompt): Change["request"] {
  return {
    index: evidence,
    text: oneLine(request || template, REQUEST_LENGTH),
    answers: answers && oneLine(answers.text, QUESTION_LENGTH),
  };
}
