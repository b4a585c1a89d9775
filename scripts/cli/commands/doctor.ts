import type { Command } from "commander";
import { taskConfig } from "../../../shared/tasks/config.ts";
import { attempt, type Check } from "../../doctor/check.ts";
import { checkPaths, checkStore } from "../../doctor/store.ts";
import { checkAgents, checkMemory, checkServer, checkSettings } from "../../doctor/wiring.ts";
import { contextOf } from "../context.ts";
import { print, printJson } from "../output.ts";

export function define(command: Command): void {
  command.action(async () => {
    const context = contextOf(command);
    const config = taskConfig(context);
    const groups = await Promise.all([
      attempt("task store", () => checkStore(config)),
      attempt("paths", () => checkPaths(config)),
      attempt("settings", checkSettings),
      attempt("memory", () => checkMemory(context.workspace)),
      attempt("mcp server", () => checkServer(context.workspace)),
      attempt("agents", checkAgents),
    ]);
    const checks = groups.flat();
    const ok = checks.every(({ status }) => status !== "fail");
    const paths = {
      workspace_root: config.workspace,
      state_dir: config.stateDir,
      db_path: config.database,
      exports_dir: config.exportsDir,
      current_task_path: config.currentTaskPath,
      dashboard_path: config.dashboardPath,
    };
    // As `handoff task doctor`, it follows the other task commands, which give a script JSON.
    if (context.json || (command.parent?.name() === "task" && !process.stdout.isTTY))
      printJson({ ok, ...paths, checks });
    else print(checks.map(checkText).join("\n"));
    if (!ok) process.exitCode = 1;
  });
}

function checkText({ name, status, detail, fix }: Check): string {
  return `${status.padEnd(4)}  ${name}: ${detail}${fix ? `\n      ${fix}` : ""}`;
}
