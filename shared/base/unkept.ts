// A sandbox lets nothing be written outside its worktree. A mark there asks a process outside it to catch up.
import { existsSync, lstatSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { makePrivateFolder } from "./files.ts";
import { whereWritable } from "./kept.ts";
import { resolveInside, STORE_FOLDER } from "./workspace.ts";

const MARK = `${STORE_FOLDER}/unkept`;
/** Added to the mark's name while it is answered, so that a new mark can be left meanwhile. */
const TAKEN = "-taken";
/** How often a server looks for a mark. */
export const MARK_CHECK_MS = 200;
const WAIT_MS = { toBeTaken: 1000, toBeKept: 5000, step: 20 };
const MS_IN_A_SECOND = 1000;

export function keepOrMark(worktree: string, keep: () => void): void {
  try {
    keep();
  } catch {
    whereWritable(() => {
      const mark = resolveInside(worktree, MARK);
      if (!mark) return;
      makePrivateFolder(dirname(mark));
      writeFileSync(mark, "", { flag: "wx" });
    });
  }
}

/** Runs `keep` if a mark has been left since this was last called. */
export async function answerMark(worktree: string, keep: () => Promise<void>): Promise<void> {
  const mark = join(worktree, MARK);
  if (!existsSync(mark) || !resolveInside(worktree, MARK)) return;
  whereWritable(() => renameSync(mark, mark + TAKEN));
  if (existsSync(mark)) return;
  await keep();
  whereWritable(() => rmSync(mark + TAKEN));
}

/**
 * An agent may quit and kill its server right after a command, so the command that left a mark waits for the answer.
 * An older mark shows that nobody answers.
 */
export async function awaitAnswer(worktree: string): Promise<void> {
  const mark = join(worktree, MARK);
  await waitWhileOurs(mark, WAIT_MS.toBeTaken);
  await waitWhileOurs(mark + TAKEN, WAIT_MS.toBeKept);
}

async function waitWhileOurs(mark: string, mostMs: number): Promise<void> {
  const startedAt = Date.now() - process.uptime() * MS_IN_A_SECOND;
  const isOurs = (): boolean =>
    existsSync(mark) && (lstatSync(mark, { throwIfNoEntry: false })?.mtimeMs ?? 0) >= startedAt;
  const deadline = Date.now() + mostMs;
  while (isOurs() && Date.now() < deadline) await sleep(WAIT_MS.step);
}
