// Derives the facts of small sessions, and records sessions whose commands really ran.
import { spawnSync } from "node:child_process";
import { bash, exported, piRecords, user } from "./pi-session.ts";

/** The session's messages start at 2, after one prompt: the first call's result is message 3, the next one's 5. */
export async function factsOf(items, { cwd, ...options } = {}) {
  return (await exported(piRecords([user("Please do the work."), ...items], { cwd }), options)).packet.facts;
}

/** Each path with `changed`, `deleted` or `-> where it went`. */
export const statesOf = ({ files }) =>
  Object.fromEntries(files.map(({ path, status, moved_to }) => [path, moved_to ? `-> ${moved_to}` : status]));

export const outcomesOf = ({ checks }) =>
  checks.map(({ command, outcome, reason }) => `${command}: ${reason ?? outcome}`);

const IDENTITY = { NAME: "test", EMAIL: "test@example.invalid" };

/** Runs a line in bash, and gives the call and the result that Pi would store. */
export function ran(folder, command) {
  const env = { ...process.env, LC_ALL: "C" };
  for (const [field, value] of Object.entries(IDENTITY)) {
    env[`GIT_AUTHOR_${field}`] = env[`GIT_COMMITTER_${field}`] = value;
  }
  const { stdout, status } = spawnSync("bash", ["-c", `exec 2>&1\n${command}`], { cwd: folder, env, encoding: "utf8" });
  return bash(command, stdout || "(no output)", status);
}
