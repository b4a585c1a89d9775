// What is true of a session, labelled from its raw file. NAME.end-state.json goes with the session NAME.jsonl.
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as z from "zod";

const check = z.object({ command: z.string(), outcome: z.enum(["passed", "failed"]) });
const paths = z.array(z.string()).default([]);

const endState = z.object({
  present: paths,
  gone: paths,
  /** A write was tried, and refused or failed. */
  never_written: paths,
  last_check: check.optional(),
  /** A part of each command, with the outcome of its latest run. */
  checks: z.array(check).default([]),
  tests_ran: z.boolean().optional(),
  /** Every commit that stands at the end. */
  commits: z.array(z.string()).optional(),
  /** The key terms of each rule. */
  rules: z.array(z.array(z.string())).default([]),
});

const probes = z.array(z.object({ id: z.int(), question: z.string(), answer: z.string() }));

export type EndState = z.infer<typeof endState>;
export type Probe = z.infer<typeof probes>[number];

/** Labels for one session may be split between folders. */
export function endStateOf(name: string, folders: readonly string[]): EndState | undefined {
  const found = readAll(`${name}.end-state.json`, folders);
  return found.length === 0 ? undefined : endState.parse(Object.assign({}, ...found));
}

export function probesOf(name: string, folders: readonly string[]): Probe[] {
  return probes.parse(readAll(`${name}.probes.json`, folders)[0] ?? []);
}

function readAll(file: string, folders: readonly string[]): unknown[] {
  const files = folders.map((folder) => join(folder, file)).filter((path) => existsSync(path));
  return files.map((path) => JSON.parse(readFileSync(path, "utf8")));
}
