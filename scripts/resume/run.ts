// An agent waits for `resume` at the start of every session, so its usual forms skip the command table.
import { resumePacket } from "../../shared/packet/resume.ts";
import { codeOf } from "../../shared/system/errors.ts";
import { findWorkspace, openWorkspace } from "../../shared/system/workspace.ts";
import { print } from "../cli/output.ts";

/** Answers `[packet] [--cwd DIR]`. Any other call, and any failure, is left to the full program. */
export async function quickResume(args: readonly string[]): Promise<boolean> {
  const namesWorkspace = args.at(-2) === "--cwd" || args.at(-2) === "--workspace-root";
  const [packet, extra] = namesWorkspace ? args.slice(0, -2) : args;
  const named = namesWorkspace ? args.at(-1) : process.env.AGENT_HANDOFF_WORKSPACE_ROOT;
  if (extra !== undefined || packet?.startsWith("-")) return false;
  try {
    const { text } = await resumePacket(named ? openWorkspace(named) : findWorkspace(), packet);
    // `handoff resume | head` closes the pipe early, which is no failure.
    process.stdout.on("error", (error) => process.exit(codeOf(error) === "EPIPE" ? 0 : 1));
    print(text);
    return true;
  } catch {
    return false;
  }
}
