// We fail in one way: by throwing a HandoffError.
import { accessSync, constants, existsSync } from "node:fs";
import { dirname } from "node:path";
import type { core } from "zod";

const ISSUES_SHOWN = 5;
const FULL = "the disk is full, or a file would pass its size limit. Free some space";
const DENIED = "permission is denied. Change the permissions, or choose another place";
const READ_ONLY = "that place is read-only, as it is inside an agent's sandbox. Allow writing there";
const NOT_A_FOLDER = "a part of that path is a file. Choose another place";
const DISK_FAILURES: Record<string, string> = {
  ENOSPC: FULL,
  EDQUOT: FULL,
  EFBIG: FULL,
  EACCES: DENIED,
  EPERM: DENIED,
  EROFS: READ_ONLY,
  ENOTDIR: NOT_A_FOLDER,
  EEXIST: NOT_A_FOLDER,
};

/** An expected failure. Its message names the cause and the next step, and `code` is stable for programs to test. */
export class HandoffError extends Error {
  override name = "HandoffError";
  readonly code: string;
  readonly details: Record<string, unknown> | undefined;

  constructor(message: string, code: string, details?: Record<string, unknown>) {
    super(message);
    this.code = code;
    this.details = details;
  }
}

/** The code of a wrong call, for which the CLI exits 2. */
export const INVALID_INPUT = "invalid_input";

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of one of our errors or of a system error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

/** Turns a failure of the disk into a cause and a next step. Other errors pass through. */
export function explainDiskFailure(error: unknown, place: string): unknown {
  const systemCode = refusalAbove(error) ?? codeOf(error) ?? "";
  const cause = DISK_FAILURES[systemCode];
  if (!cause) return error;
  return new HandoffError(`Cannot write ${place}: ${cause}, and try again.`, "write_failed", { systemCode });
}

/** Making several folders at once on a read-only disk fails with ENOENT. The nearest one that exists tells why. */
function refusalAbove(error: unknown): string | undefined {
  if (codeOf(error) !== "ENOENT" || !(error instanceof Error && "path" in error)) return undefined;
  let folder = String(error.path);
  while (!existsSync(folder) && folder !== dirname(folder)) folder = dirname(folder);
  try {
    accessSync(folder, constants.W_OK);
    return undefined;
  } catch (refusal) {
    return codeOf(refusal);
  }
}

/** A parser's complaint on one line, with its line number, and without the excerpt that could hold a secret. */
export function parseProblem(error: unknown): string {
  const line = error instanceof Error && "line" in error ? error.line : undefined;
  const [complaint = ""] = messageOf(error).split("\n");
  const withoutExcerpt = error instanceof SyntaxError ? complaint.replace(/, (?:\.\.\.)?".*/, "") : complaint;
  return `${withoutExcerpt}${typeof line === "number" ? ` (line ${line})` : ""}`;
}

/** Any zod schema. */
export interface Schema<Value> {
  safeParse(input: unknown): { success: true; data: Value } | { success: false; error: core.$ZodError };
}

/** Checks a caller's input, and names each field that is wrong. */
export function parseInput<Value>(schema: Schema<Value>, input: unknown, nameOf?: FieldNamer): Value {
  const result = schema.safeParse(input);
  if (result.success) return result.data;
  throw new HandoffError(`Invalid input. ${describeIssues(result.error, nameOf)}.`, INVALID_INPUT);
}

/** A field as its caller knows it. */
export type FieldNamer = (field: string) => string;

export function describeIssues(error: core.$ZodError, nameOf: FieldNamer = String): string {
  return error.issues
    .slice(0, ISSUES_SHOWN)
    .map(({ path, message }) => `${path.length > 0 ? `${nameOf(path.join("."))}: ` : ""}${plainly(message)}`)
    .join("; ");
}

/** zod's own messages speak of types, where a person left out a flag or mistyped a word. */
function plainly(message: string): string {
  if (message.endsWith("received undefined")) return "is missing";
  if (message.includes("expected boolean")) return message.replace(/.*expected boolean/, "expected true or false");
  return message.replace(/^(?:Invalid input|Invalid option|Too big|Too small): /, "").replaceAll('"|"', '", "');
}
