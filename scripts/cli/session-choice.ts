import type { Command } from "commander";
import { HandoffError, INVALID_INPUT } from "../../shared/system/errors.ts";

/** Adds the flags that pick a session when no file is named. */
export function addSessionFlags(_command: Command): void {}

/** The session to export when no file is named. Says on stderr which one it took. */
export async function chooseSession(
  _command: Command,
  _workspace: string,
): Promise<{ file: string; from?: string | undefined }> {
  throw new HandoffError("Name the session file to export.", INVALID_INPUT);
}
