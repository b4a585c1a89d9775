// What a session was given: a folder for the session, with an empty file for each text. Making that file is the claim,
// so of many hooks that run at once, exactly one gives the memory.
import { existsSync, lstatSync, mkdirSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { objectOf, parseJson } from "../schema/json.ts";
import { codeOf } from "../system/errors.ts";
import { readTextFile } from "../system/text-file.ts";
import { MEMORY_FOLDER, makeStateFolder, projectPath, statePath } from "./places.ts";
import { type Memory, shortDigest } from "./record.ts";

export function wasGiven(workspace: string, session: string, memory: Memory): boolean {
  return existsSync(join(sessionFolder(workspace, session), memory.content_hash));
}

/** Records that the session gets this memory. False if it has it already. */
export function claimForSession(workspace: string, session: string, memory: Memory): boolean {
  const folder = sessionFolder(workspace, session);
  try {
    if (!existsSync(folder)) {
      makeStateFolder(workspace);
      mkdirSync(folder, { recursive: true });
    }
    writeFileSync(join(folder, memory.content_hash), "", { flag: "wx" });
    return true;
  } catch (error) {
    // On a full or read-only disk, a repeated memory is better than none.
    return codeOf(error) !== "EEXIST";
  }
}

export function forgetSession(workspace: string, session: string): void {
  rmSync(sessionFolder(workspace, session), { recursive: true, force: true });
}

/** Removes the records last added to before `cutoff`, ours and those that handoff-mcp left. Returns how many. */
export function removeOldRecords(workspace: string, cutoff: number): number {
  const ours = pathsIn(statePath(workspace, "injected")).filter((path) => lstatSync(path).mtimeMs <= cutoff);
  const theirs = pathsIn(projectPath(workspace, `${MEMORY_FOLDER}/injected`)).filter((path) => {
    const record = objectOf(lstatSync(path).isFile() && parseJson(readTextFile(path)));
    return "session_id" in record && Date.parse(String(record.updated_at)) <= cutoff;
  });
  for (const path of [...ours, ...theirs]) rmSync(path, { recursive: true, force: true });
  return ours.length + theirs.length;
}

export function pathsIn(folder: string): string[] {
  return existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];
}

function sessionFolder(workspace: string, session: string): string {
  return statePath(workspace, `injected/${shortDigest(session)}`);
}
