import { setFlagsFromString } from "node:v8";
import type { Command } from "commander";
import { exportReport, exportSummary } from "../../../shared/export/report.ts";
import { contextOf } from "../context.ts";
import { addExportFlags, exportFromFlags } from "../export-flow.ts";
import { note, print, printJson } from "../output.ts";

export function define(command: Command): void {
  command
    .description("Write a packet from a session. Prints the path of handoff.json, then that of handoff.md.")
    .argument("[file]", "a session or snapshot file (default: this project's session)");
  addExportFlags(command);
  // An export runs hundreds of expressions a few times each, which V8 would otherwise compile twice.
  setFlagsFromString("--no-regexp-tier-up");
  command.action(async (file: string | undefined) => {
    const result = await exportFromFlags(command, file);
    if (contextOf(command).json) return printJson(exportSummary(result));
    print(`${result.jsonFile}\n${result.markdownFile}`);
    note(exportReport(result));
  });
}
