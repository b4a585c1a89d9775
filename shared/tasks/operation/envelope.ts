// Every task operation answers in the envelope of mcp-agent-handoff. Handlers return an `Outcome`, or throw.

import { codeOf, HandoffError, messageOf } from "../../base/errors.ts";
import type { OperationContext, ToolCall } from "../../base/operation.ts";
import { isObject, objectOf, stringOf } from "../../schema/json.ts";

export const SHORTENED = 'shortened: cut to fit 2,000 tokens. detail="full" gives whole rows.';

interface Mutation {
  entity: string;
  operation: string;
  affected_ids: (number | string)[];
  affected_keys?: string[];
  task_revision: number | null;
}

interface ProducedFile {
  type: string;
  path: string;
  written: boolean;
}

/** What a write adds to its envelope. */
export interface WriteReport {
  mutation?: Mutation;
  artifacts?: ProducedFile[];
  dashboard_md_regen?: "ok" | "skipped" | "failed";
  dashboard_md_regen_error?: string;
}

/** What a handler returns. */
export interface Outcome<Data> extends WriteReport {
  taskRef: string | null;
  data: Data;
}

interface Frame {
  schema_version: 2;
  tool: string;
  scope: { task_ref: string | null };
  warnings?: string[];
  task_ref?: string;
}

export interface Success<Data> extends Frame, WriteReport {
  ok: true;
  data: Data;
  /** Over MCP: the call that gives what this result left out. */
  next_call?: ToolCall;
}

interface Failure extends Frame {
  ok: false;
  data: { error: string; code: string; [context: string]: unknown };
}

export type Envelope<Data = unknown> = Success<Data> | Failure;

/** Thrown by the library when `AGENT_HANDOFF_ENFORCE_BRANCH` stops a write. Other hosts get a failed envelope. */
export class BranchMismatchError extends HandoffError {
  override name = "BranchMismatchError";
  readonly taskRef: string;
  readonly expectedBranch: string;
  readonly actualBranch: string;

  constructor(taskRef: string, expected: string, actual: string) {
    super(
      `Task ${taskRef} belongs on branch ${expected}, but this write comes from ${actual}. Switch branches, or change the task's target_branch.`,
      "branch_mismatch",
      { task_ref: taskRef, expected_branch: expected, actual_branch: actual },
    );
    this.taskRef = taskRef;
    this.expectedBranch = expected;
    this.actualBranch = actual;
  }
}

export function success<Data>(tool: string, { taskRef, ...rest }: Outcome<Data>, warnings: string[]): Success<Data> {
  return {
    ok: true,
    schema_version: 2,
    tool,
    scope: { task_ref: taskRef },
    ...rest,
    ...(warnings.length > 0 && { warnings }),
    ...(taskRef !== null && { task_ref: taskRef }),
  };
}

export function failure(tool: string, error: unknown, input: unknown, { caller }: OperationContext): Failure {
  if (caller === "library" && error instanceof BranchMismatchError) throw error;
  const details = error instanceof HandoffError ? error.details : undefined;
  const taskRef = stringOf(details?.task_ref) ?? stringOf(objectOf(input).task_ref);
  return {
    ok: false,
    schema_version: 2,
    tool,
    scope: { task_ref: taskRef },
    data: { error: messageOf(error), code: codeOf(error) ?? "unexpected_error", ...details },
    ...(taskRef !== null && { task_ref: taskRef }),
  };
}

/** An envelope for people. */
export function envelopeText<Data>(envelope: Envelope<Data>, text?: (data: Data) => string | undefined): string {
  const worded = (data: Data): string => text?.(data) ?? outline(data).join("\n");
  const lines = [envelope.ok ? worded(envelope.data) : `Failed (${envelope.data.code}): ${envelope.data.error}`];
  for (const warning of envelope.warnings ?? []) {
    lines.push(warning === SHORTENED ? "Long text may be cut; --detail full shows it whole." : `Warning: ${warning}`);
  }
  if (envelope.ok && envelope.dashboard_md_regen_error) lines.push(`Warning: ${envelope.dashboard_md_regen_error}`);
  return lines.join("\n");
}

/** Nested values by indentation, without those that are empty. */
function outline(value: unknown): string[] {
  if (value === null || value === undefined || value === "") return [];
  if (Array.isArray(value)) {
    return value.flatMap((item) => outline(item).map((line, position) => (position === 0 ? "- " : "  ") + line));
  }
  if (!isObject(value)) return String(value).split("\n");
  return Object.entries(value).flatMap(([key, child]) => {
    const lines = outline(child);
    const label = key.replaceAll("_", " ");
    if (lines.length === 0) return [];
    if (lines.length === 1 && typeof child !== "object") return [`${label}: ${lines[0]}`];
    return [`${label}:`, ...lines.map((line) => `  ${line}`)];
  });
}
