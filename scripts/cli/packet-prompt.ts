import type { Agent } from "../../shared/agents/agent.ts";
import { leadingLine, promptFor } from "../../shared/agents/launch.ts";
import { HandoffError } from "../../shared/base/errors.ts";
import { resumePacket } from "../../shared/packet/resume.ts";
import { note } from "./output.ts";

/** The text is one argument, so it is cut to fit. */
const ARGUMENT_LIMIT = process.platform === "win32" ? 28_000 : 40_000;

interface Receiving {
  agent: Agent;
  /** Its file, if it is installed. */
  program: string | undefined;
  workspace: string;
  budget?: number | undefined;
}

/** The first prompt that starts an agent on a packet, the one line that can be pasted in its place, and where. */
export async function packetPrompt(
  reference: string,
  { agent, program, workspace, budget }: Receiving,
): Promise<{ packetId: string; prompt: string; line: string; cwd: string }> {
  const { packet_id: packetId, text, cwd } = await resumePacket(workspace, reference, { budget, cap: ARGUMENT_LIMIT });
  const resumeArguments = ["resume", reference, ...(budget ? ["--budget", String(budget)] : [])];
  return {
    packetId,
    cwd,
    prompt: promptFor(text, { agent, program, packetId, resumeArguments }),
    line: leadingLine(packetId, resumeArguments),
  };
}

/** Shows the line that the user must paste into an agent. Its interface will cover the screen, so `waits` gives time to copy. */
export async function offerLine(label: string, line: string, waits: boolean): Promise<void> {
  note(`${label} takes no first prompt. Copy this line, and paste it there:`);
  note(line);
  if (!waits || !process.stdin.isTTY || !process.stderr.isTTY) return;
  const { confirm } = await import("@clack/prompts");
  if ((await confirm({ message: `Start ${label}?`, output: process.stderr })) === true) return;
  throw new HandoffError(`${label} was not started. The packet is kept.`, "cancelled");
}
