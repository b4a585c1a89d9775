import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { callingAgent } from "../../agents/caller.ts";
import { variable } from "../../base/environment.ts";
import { HandoffError, INVALID_INPUT } from "../../base/errors.ts";
import { cliCommand } from "../../base/installation.ts";
import type { OperationContext } from "../../base/operation.ts";
import { allWorktrees, resolveInside } from "../../base/workspace.ts";
import type { TaskConfig } from "../config.ts";
import { select } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import type { RecordTable, Row } from "../store/tables.ts";

/** One call of one operation. */
export interface Call {
  context: OperationContext;
  config: TaskConfig;
  store: Store;
  warnings: string[];
}

/** For a caller that gives no name. Only a command's variables tell its agent: a server may inherit another's. */
export function defaultName({ context }: Call): string | undefined {
  return variable("DEFAULT_AGENT") ?? (context.caller === "cli" ? callingAgent()?.agent : undefined);
}

/** For a tool with several operations, whose schema cannot say which fields each one needs. */
export function requireFields<Input extends object, Field extends keyof Input & string>(
  input: Input,
  purpose: string,
  ...fields: Field[]
): asserts input is Input & { [Name in Field]-?: NonNullable<Input[Name]> } {
  const missing = fields.filter((name) => input[name] === undefined);
  if (missing.length > 0) throw invalidInput(`To ${purpose}, also give ${missing.join(", ")}.`, { missing });
}

export function invalidInput(message: string, details?: Record<string, unknown>): HandoffError {
  return new HandoffError(message, INVALID_INPUT, details);
}

/** A row that the caller named by its number. It must be of the task that is being written to. */
export function requireRow<Name extends RecordTable>(
  store: Store,
  table: Name,
  noun: string,
  id: number,
  taskRef: string,
): Row<Name> {
  const [row] = select(store, table, { where: [["id = ? AND task_ref = ?", id, taskRef]] });
  if (row) return row;
  const owner = store.get<{ task_ref: string }>(`SELECT task_ref FROM ${table} WHERE id = ?`, id)?.task_ref;
  const advice = owner ? `It belongs to task ${owner}: give that as task_ref.` : "Read the task to see its ids.";
  throw new HandoffError(`Task ${taskRef} has no ${noun} ${id}. ${advice}`, "record_not_found", { task_ref: taskRef });
}

/** A file that the caller names. A model's or a client's must be in this repository or its exports folder. */
export function callersFile({ context, config }: Call, path: string): string {
  if (context.caller === "cli") return resolve(path);
  const absolute = resolve(config.worktree, path);
  if (context.caller === "library") return absolute;
  for (const root of [...allWorktrees(config.workspace), config.exportsDir]) {
    // A checkout can make the exports folder a link, so only the user's own choice of it counts.
    if (root === config.exportsDir && !config.customExportsDir) continue;
    const inside = existsSync(root) && resolveInside(root, absolute);
    if (inside && !/(^|[\\/])\.git([\\/]|$)/i.test(relative(root, inside))) return inside;
  }
  throw new HandoffError(
    `${path} is outside the workspace, or inside .git. Name a file in it.`,
    "path_outside_workspace",
  );
}

/** How to bring over the tasks of mcp-agent-handoff, where its database is found. We never open that file. */
export function otherStoreAdvice({ stateDir }: TaskConfig): string | undefined {
  const path = join(stateDir, "handoff.db");
  if (!existsSync(path)) return undefined;
  return `${path} belongs to mcp-agent-handoff and is left alone. To bring a task over, run \`mcp-agent-handoff export --task-ref REF --output-path FILE\`, then \`${cliCommand("task", "import", "--input-path", "FILE")}\`.`;
}
