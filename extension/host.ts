import type * as ai from "@mariozechner/pi-ai";
import type { BorderedLoader, ExtensionContext, ExtensionRunner } from "@mariozechner/pi-coding-agent";
import { messageOf } from "../shared/base/errors.ts";
import type { OperationContext } from "../shared/base/operation.ts";
import { findWorkspace, openWorkspace } from "../shared/base/workspace.ts";
import { inert } from "../shared/text/terminal.ts";

/** The parts of the running Pi that the bundle cannot import for itself. */
export interface Host {
  ai: Pick<typeof ai, "completeSimple">;
  BorderedLoader: typeof BorderedLoader;
  ExtensionRunner: typeof ExtensionRunner;
}

export function operationContext({ cwd, sessionManager }: ExtensionContext): OperationContext {
  const session = { id: sessionManager.getSessionId() };
  return { workspace: findWorkspace(cwd), folder: openWorkspace(cwd), caller: "pi", session };
}

/** Shows one message. Print mode drops notifications, so there it goes to stderr. */
export function tell(ctx: ExtensionContext, text: string, level: "info" | "warning" | "error" = "info"): void {
  if (ctx.hasUI) ctx.ui.notify(inert(text), level);
  else process.stderr.write(`${inert(text)}\n`);
}

/** Runs a command's work. Pi exits 0 after a handler throws, so a failure sets the exit code of print mode here. */
export async function reportingFailure(ctx: ExtensionContext, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    tell(ctx, messageOf(error), "error");
    if (!ctx.hasUI) process.exitCode = 1;
  }
}

/** Pi passes a command's arguments as typed, quotes included. */
export function unquoted(typed: string): string {
  return /^"([^"]*)"$|^'([^']*)'$/.exec(typed.trim())?.slice(1).join("") ?? typed;
}
