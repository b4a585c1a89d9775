import { statSync } from "node:fs";
import * as z from "zod/mini";
import type { Agent } from "../../shared/agents/agent.ts";
import { agentArguments, missingAgent, needsPaste, runAgent } from "../../shared/agents/launch.ts";
import { agentChoices, agentNamed } from "../../shared/agents/list.ts";
import { HandoffError, INVALID_INPUT } from "../../shared/base/errors.ts";
import { shellLine } from "../../shared/base/installation.ts";
import { defineOperation, type OperationContext } from "../../shared/base/operation.ts";
import { findProgram } from "../../shared/base/processes.ts";
import { worktreeHolding } from "../../shared/base/workspace.ts";
import type { ExportResult } from "../../shared/export/options.ts";
import { exportRemarks } from "../../shared/export/report.ts";
import { topOf } from "../../shared/packet/publish.ts";
import { splitAtDashes } from "./agent-arguments.ts";
import { EXPORT_FLAG_FORMS, exportFlags, exportInTerminal } from "./export.ts";
import { kebabCase } from "./field-help.ts";
import { keepStoredWork } from "./keep.ts";
import { offerMemories } from "./memory-offer.ts";
import { note } from "./output.ts";
import { offerLine, packetPrompt } from "./packet-prompt.ts";

export const continueOperation = defineOperation({
  name: "handoff_continue",
  description: "Export a session, or take a packet, and start an agent in the workspace with its briefing.",
  class: "action",
  input: z.object({
    words: z.optional(z.array(z.string())),
    agent: z.string(),
    print: z.optional(z.boolean()),
    ...exportFlags.shape,
  }),
  async run({ words = [], agent: agentName, print, ...flags }, context) {
    const { budget } = flags;
    const agent = agentNamed(agentName);
    const { named, extra } = splitArguments(words);
    const program = findProgram(agent.launch.program);
    if (!program && !print) throw missingAgent(agent, "add --print to see the command");

    // A command that is only printed spends nothing unless a flag says so.
    const receiver = print && flags.briefWith === undefined ? undefined : agent;
    const { reference, exported } = await packetToResume(named, flags, context, receiver);
    // A session of another worktree was exported there, and its work goes on there.
    const workspace = named === undefined ? worktreeHolding(context.workspace, reference) : context.workspace;
    const {
      packetId: packet_id,
      prompt,
      line,
      cwd,
    } = await packetPrompt(reference, { agent, program, workspace, budget });
    const args = agentArguments(agent, prompt, extra);
    if (needsPaste(agent, extra)) await offerLine(agent.label, line, !print);
    if (!program || print) return { ok: true, packet_id, cwd, command: agent.launch.program, args };
    note(`Starting ${agent.name} on packet ${packet_id}.`);
    process.exitCode = await runAgent(program, args, cwd);
    // The agent may have had a sandbox.
    await keepStoredWork(workspace);
    // Not before the agent, which would keep the user waiting and then cover the screen.
    if (exported && process.exitCode === 0) await offerMemories(exported, { asks: true });
    return undefined;
  },
  cli: {
    name: "continue",
    usage: "[packet|file] --in <agent> [options] [-- agent arguments]",
    positionals: ["words"],
    fields: {
      words: {
        flag: "[packet|file...]",
        help: "a packet's id or path, or a session file (default: this project's session)",
      },
      agent: { flag: "--in <agent>", help: agentChoices() },
      print: { help: "print the command instead of running it" },
      ...EXPORT_FLAG_FORMS,
    },
    text: ({ cwd, command, args }) =>
      (cwd === process.cwd() ? "" : `${shellLine(["cd", cwd])} && `) + shellLine([command, ...args]),
  },
});

function splitArguments(all: readonly string[]): { named: string | undefined; extra: string[] } {
  const { own, forAgent: extra } = splitAtDashes(all);
  if (own.length <= 1) return { named: own[0], extra };
  throw new HandoffError("Name one packet or file. Arguments for the agent go after --.", INVALID_INPUT);
}

/** The packet that was named, or else a new one. */
async function packetToResume(
  named: string | undefined,
  flags: z.output<typeof exportFlags>,
  context: OperationContext,
  receiver: Agent | undefined,
): Promise<{ reference: string; exported?: ExportResult }> {
  if (named === undefined || isSessionFile(named)) {
    const exported = await exportInTerminal(named, flags, context, receiver);
    const { folder, head } = exported;
    note(`Wrote packet ${head.source.packet_id} in ${folder}.`);
    for (const remark of exportRemarks(head)) note(remark);
    return { reference: folder, exported };
  }
  const misplaced = Object.keys(flags).find((name) => name !== "budget");
  if (!misplaced) return { reference: named };
  const problem = `--${kebabCase(misplaced)} is for an export, and ${named} is not a session file.`;
  throw new HandoffError(`${problem} Leave one out.`, INVALID_INPUT);
}

function isSessionFile(named: string): boolean {
  const stats = statSync(named, { throwIfNoEntry: false });
  if (!stats) return named === "-" || /\.(?:jsonl|zst)$/.test(named);
  if (!stats.isFile()) return !stats.isDirectory();
  return !named.endsWith(".md") && !topOf(named).includes('"handoff_version"');
}
