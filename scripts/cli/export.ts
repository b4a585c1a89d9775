// `handoff export`, whose flags and terminal behaviour `handoff continue` shares.

// The whole of zod would add a tenth to the time of a small export.
import * as z from "zod/mini";
import type { Agent } from "../../shared/agents/agent.ts";
import { HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import { defineOperation, type FlagForm, type OperationContext } from "../../shared/base/operation.ts";
import { exportSession } from "../../shared/export/export-session.ts";
import type { GitignoreChoice } from "../../shared/export/gitignore.ts";
import type { ExportProgress, ExportResult, SessionInput } from "../../shared/export/options.ts";
import { exportReport, exportSummary } from "../../shared/export/report.ts";
import { BUDGET_FLAG } from "../../shared/packet/briefing-text.ts";
import { liveTaskSummary } from "../../shared/tasks/live-summary.ts";
import { size } from "../../shared/text/plural.ts";
import { briefingModelFor } from "./brief-with.ts";
import { offerMemories } from "./memory-offer.ts";
import { note } from "./output.ts";
import { pickSession } from "./session-picker.ts";

const PROGRESS_EVERY_MS = 1000;
const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

const text = z.optional(z.string());

export const exportFlags = z.object({
  input: text,
  from: text,
  session: text,
  latest: z.optional(z.boolean()),
  goal: text,
  budget: z.optional(z.int("expected a whole number")),
  out: text,
  briefWith: text,
  modelCommand: text,
  addGitignore: z.optional(z.enum(["true", "false", "ask"], "expected true, false or ask")),
  strict: z.optional(z.boolean()),
});

type ExportFlags = z.output<typeof exportFlags>;

export const EXPORT_FLAG_FORMS: Record<keyof ExportFlags, FlagForm> = {
  input: { flag: "--input <file>", help: "the session or snapshot file; - is standard input" },
  from: { flag: "--from <agent>", help: "the file's format, which its content otherwise tells" },
  session: {
    flag: "--session <id>",
    help: 'a session from "handoff sessions", by the start of its id',
    conflicts: ["input"],
  },
  latest: { help: "this project's newest session, whoever ran it", conflicts: ["input", "session"] },
  goal: { flag: "--goal <text>", help: "what the next agent should do; it leads the briefing" },
  budget: BUDGET_FLAG,
  out: {
    flag: "--out <dir>",
    help: "the packet's folder, relative to the workspace and inside it (default: a new one in .handoffs/)",
  },
  briefWith: {
    flag: "--brief-with <agent>",
    help: "have this agent's model write the briefing, with no tools; or none; or receiver, where an agent is started",
    conflicts: ["modelCommand"],
  },
  modelCommand: {
    flag: "--model-command <cmd>",
    help: 'a program that writes the briefing from a prompt on stdin, such as "pi -p --no-tools --no-session"',
  },
  addGitignore: {
    flag: "--add-gitignore <choice>",
    help: "add .handoffs/ to .gitignore (default: only if that file exists)",
  },
  strict: { help: "refuse a session that has entries of an unknown type" },
};

export const exportOperation = defineOperation({
  name: "handoff_export_file",
  description: "Write a packet from a session. Prints the path of handoff.json, then that of handoff.md.",
  class: "generator",
  input: z.object({ file: text, ...exportFlags.shape }),
  run({ file, ...flags }, context) {
    return exportInTerminal(file, flags, context);
  },
  cli: {
    name: "export",
    positionals: ["file"],
    fields: { file: { help: "a session or snapshot file (default: this project's session)" }, ...EXPORT_FLAG_FORMS },
    text: ({ jsonFile, markdownFile }) => `${jsonFile}\n${markdownFile}`,
    json: exportSummary,
    hint: (result, { json }) => (json ? undefined : exportReport(result)),
    afterwards: (result) => offerMemories(result, { asks: true }),
  },
});

/** `receiver` is the agent that will be started on the packet, whose model may write the briefing. */
export async function exportInTerminal(
  argument: string | undefined,
  flags: ExportFlags,
  { workspace, overrides }: OperationContext,
  receiver?: Agent,
): Promise<ExportResult> {
  const { out, goal, budget, strict, addGitignore } = flags;
  const session = await sessionToExport(argument, flags, workspace);
  const model = await briefingModelFor(flags, receiver);
  const skip = new AbortController();
  const skipModel = (signal: string): void => skip.abort(signal);
  let lastReport = Date.now();
  const onProgress = (progress: ExportProgress): void => {
    if (progress.stage === "briefing") {
      note(`Asking ${progress.model} for the briefing. Ctrl+C skips it and keeps the packet.`);
      for (const signal of STOP_SIGNALS) process.once(signal, skipModel);
    } else if (Date.now() - lastReport >= PROGRESS_EVERY_MS) {
      note(`Read ${size(progress.bytes)}${progress.total > 0 ? ` of ${size(progress.total)}` : ""}…`);
      lastReport = Date.now();
    }
  };
  try {
    const result = await exportSession({
      ...session,
      out,
      goal,
      budget,
      strict,
      addGitignore: gitignoreChoice(addGitignore),
      model,
      skipModel: skip.signal,
      findTask: (query) => liveTaskSummary(query, overrides),
      onProgress,
    });
    // Only Ctrl+C means "go on without the model". After the other signals, no agent may start.
    if (!receiver || !skip.signal.aborted || skip.signal.reason === "SIGINT") return result;
    throw new HandoffError(`Stopped by ${skip.signal.reason}. The packet is in ${result.folder}.`, "cancelled");
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, skipModel);
  }
}

async function sessionToExport(
  argument: string | undefined,
  flags: ExportFlags,
  workspace: string,
): Promise<SessionInput & { workspace: string }> {
  if (argument !== undefined && flags.input !== undefined) {
    throw new HandoffError("Name the file once: as an argument or with --input.", INVALID_INPUT);
  }
  const file = argument ?? flags.input;
  if (file === undefined) return pickSession(flags, workspace);
  if (flags.session === undefined && !flags.latest) return { file, from: flags.from, workspace };
  throw new HandoffError("Name a file, or pick a session with --session or --latest, but not both.", INVALID_INPUT);
}

function gitignoreChoice(flag: ExportFlags["addGitignore"]): GitignoreChoice {
  if (flag !== "ask") return flag === undefined ? undefined : flag === "true";
  return async () => {
    if (!process.stdin.isTTY || !process.stderr.isTTY) {
      throw new HandoffError("--add-gitignore=ask needs a terminal. Pass true or false instead.", "no_terminal");
    }
    const { confirm } = await import("@clack/prompts");
    return (await confirm({ message: "Add .handoffs/ to .gitignore?", output: process.stderr })) === true;
  };
}
