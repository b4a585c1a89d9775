import type { Command } from "commander";
import { runHook } from "../../hook/run.ts";

export function define(command: Command): void {
  command
    .addHelpText("after", "\nEvents: UserPromptSubmit, PreToolUse, SessionStart and PreCompact. It always exits 0.")
    .action(runHook);
}
