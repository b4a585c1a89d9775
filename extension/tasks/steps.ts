// The tool and the command share these steps. Each is one of the task operations, with most fields filled in.

import { existsSync } from "node:fs";
import { basename, isAbsolute, resolve } from "node:path";
import * as z from "zod";
import { HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import { defineOperation, type OperationContext, toolText } from "../../shared/base/operation.ts";
import { allWorktrees, isWithin, portablePath } from "../../shared/base/workspace.ts";
import { loadRedactor } from "../../shared/redact/user-redactor.ts";
import { integerOf } from "../../shared/schema/json.ts";
import {
  claimTask,
  declineTransfer,
  getHandoffState,
  listTasks,
  nextActions,
  readInbox,
  recordEvent,
  releaseClaim,
  reviewFindings,
  searchHandoff,
  setHandoffState,
  transferTask,
  updateTaskStatus,
} from "../../shared/tasks/api.ts";
import { headOf } from "../../shared/tasks/git.ts";
import type { TaskOperation } from "../../shared/tasks/operation/define.ts";
import { envelopeText } from "../../shared/tasks/operation/envelope.ts";
import { taskListText } from "../../shared/tasks/state/list.ts";
import { stateText } from "../../shared/tasks/state/view.ts";
import { SEVERITIES } from "../../shared/tasks/vocabulary.ts";
import { oneLine } from "../../shared/text/clip.ts";
import { ownName, standingIn } from "./notice.ts";

const DECISION_ID_CHARACTERS = 60;
const SEARCH_HITS = 10;
const NO_TASK = "No task is live. Start one with: /handoff-task start REF OBJECTIVE";

export interface Step extends Omit<z.output<typeof stepInput>, "op"> {
  op: string;
}

const stepInput = z.object({
  op: z.enum([
    "state",
    "search",
    "decision",
    "blocker",
    "action",
    "test",
    "finding",
    "resolve",
    "complete",
    "fixed",
    "claim",
    "transfer",
    "inbox",
  ]),
  text: z.string().optional(),
  id: z.string().optional(),
  passed: z.boolean().optional(),
  file: z.string().optional(),
  severity: z.enum(SEVERITIES).optional(),
  to: z.string().optional(),
  task: z.string().optional(),
});

/** One small tool stands for the task operations, whose own schemas would cost each request thousands of tokens. */
export const taskTool = defineOperation({
  name: "handoff_task",
  description:
    "The live task, shared with other agents. Record a decision, blocker, action, test (text: command) or finding. By id: resolve a blocker, complete an action, mark a finding fixed.",
  class: "action",
  input: stepInput,
  run: runStep,
  present: (text) => text,
  pi: { label: "Task", explained: ["op", "severity"] },
});

export async function runStep(
  { op, passed, ...given }: Step,
  { workspace, folder = workspace, session }: OperationContext,
): Promise<string> {
  const named = given.task || undefined;
  const task_ref = op === "start" ? named : (named ?? (await standingIn(workspace)).ref);
  const text = (): string => needed(given.text?.trim(), `${op} needs text.`);
  const id = (): number =>
    needed(integerOf(Number(given.id?.replace("#", ""))), `${op} needs an id, as the task's state shows it.`);
  const target = { task_ref, actor: { agent: ownName() } };
  const holder = { task_ref, agent: ownName() };
  const run = async <Input extends z.ZodObject, Data>(
    { operation }: { operation: TaskOperation<Input, Data> },
    input: object,
    show?: (data: Data) => string,
  ): Promise<string> => {
    const envelope = await operation.call(input, { workspace, caller: "pi", session });
    if (!envelope.ok) throw new HandoffError(envelope.data.error, envelope.data.code);
    return show ? envelopeText(envelope, show) : toolText(operation, envelope);
  };

  switch (op) {
    case "list":
      return run(listTasks, {}, (data) => (data.tasks.length > 0 ? taskListText(data) : NO_TASK));
    case "start":
      needed(task_ref, "start needs a ref and an objective.");
      return run(setHandoffState, { ...target, objective: text() });
    case "done":
      needed(task_ref, "Name the task: /handoff-task done REF");
      return run(updateTaskStatus, { ...target, status: "done" });
    case "search":
      return run(searchHandoff, { task_ref, queries: [text()], limit: SEARCH_HITS }, ({ results }) => {
        const lines = results.map((hit) => `${hit.record_type} #${hit.record_id}: ${hit.snippet}`);
        return lines.join("\n") || "Nothing matches that phrase.";
      });
    case "decision": {
      // The id is cut from the text, so the text is redacted first: half a secret would not be recognised.
      const redact = await loadRedactor();
      const decision = oneLine(redact(text()).text, DECISION_ID_CHARACTERS);
      const rationale = decision === text() ? undefined : text();
      return run(recordEvent, { ...target, event_kind: "decision", decision, rationale });
    }
    case "test":
      return run(recordEvent, { ...target, event_kind: "test_result", command: text(), passed });
    case "blocker":
      return run(recordEvent, { ...target, event_kind: "blocker", operation: "add", description: text() });
    case "resolve":
      return run(recordEvent, { ...target, event_kind: "blocker", operation: "resolve", blocker_id: id() });
    case "action":
      return run(nextActions, { ...target, operation: "add", action: text() });
    case "complete":
      return run(nextActions, { ...target, operation: "complete", action_id: id() });
    case "finding": {
      const place = placeOf(needed(given.file, "finding needs a file and text."), workspace, folder);
      const finding = { ...place, severity: given.severity ?? "medium", description: text() };
      return run(reviewFindings, { ...target, operation: "record", ...finding });
    }
    case "fixed": {
      const finding_id = needed(given.id, "fixed needs a finding's id, as the task's state shows it.");
      const proof = { resolution_notes: text(), verified_commit_sha: (await headOf(workspace)).commit };
      return run(reviewFindings, { ...target, operation: "update", status: "fixed", finding_id, ...proof });
    }
    case "claim":
      return run(claimTask, holder);
    case "release":
      return run(releaseClaim, holder);
    case "transfer": {
      const to = receiverNamed(needed(given.to, "transfer needs the name of the agent to send it to."), workspace);
      return run(transferTask, { ...holder, to, note: given.text });
    }
    case "inbox":
      return run(readInbox, { agent: holder.agent });
    case "decline":
      return run(declineTransfer, { ...holder, task_ref: named, reason: text() });
    default:
      return run(getHandoffState, { task_ref }, (state) => (state.active || task_ref ? stateText(state) : NO_TASK));
  }
}

function needed<Value>(value: Value | null | undefined, message: string): Value {
  if (value) return value;
  throw new HandoffError(message, INVALID_INPUT);
}

/** A finding's file, as in `src/cart.ts:12`. It is stored relative to the repository. */
function placeOf(file: string, workspace: string, folder: string): { file_path: string; line_start?: number } {
  const [, path = file, line] = /^@?(.+?)(?::([1-9]\d*))?$/.exec(file) ?? [];
  const inFolder = resolve(folder, path);
  const isThere = (isAbsolute(path) || existsSync(inFolder)) && isWithin(workspace, inFolder);
  const file_path = (isThere && portablePath(workspace, inFolder)) || path;
  return { file_path, line_start: line ? Number(line) : undefined };
}

/** Every Pi has the same name, so a transfer to that name alone would come straight back. */
function receiverNamed(to: string, workspace: string): string {
  const others = allWorktrees(workspace).slice(1);
  if (to.toLowerCase() !== ownName().toLowerCase() || others.length === 0) return to;
  const choices = others.map((worktree) => `${to}@${basename(worktree)}`).join(", ");
  throw new HandoffError(`${to} is your own name. Say which worktree's: ${choices}.`, INVALID_INPUT);
}
