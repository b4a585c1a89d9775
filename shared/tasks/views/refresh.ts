import { basename, dirname } from "node:path";
import { messageOf } from "../../system/errors.ts";
import { makePrivateFolder, OWNER_ONLY_FILE } from "../../system/private-folder.ts";
import { replaceFile } from "../../system/replace-file.ts";
import type { Call } from "../call/call.ts";
import { STATE_FOLDER, switchedOn } from "../config.ts";
import type { WriteReport } from "../envelope.ts";
import { NO_TASK } from "../vocabulary.ts";
import { currentTaskJson } from "./current-task.ts";
import { dashboardText } from "./dashboard.ts";

/** Rewrites the generated files after a write. A failure here never undoes it. */
export function refreshViews(call: Call, taskRef: string): WriteReport {
  const { store, config } = call;
  // Under the write lock, a slow writer cannot put an older view over a newer one.
  const attempt = (path: string, content: () => string): string | undefined => {
    try {
      store.write(() => writeView(path, content()));
      return undefined;
    } catch (error) {
      return messageOf(error);
    }
  };
  const report: WriteReport = { dashboard_md_regen: "skipped" };
  if (taskRef !== NO_TASK && switchedOn("CURRENT_TASK_AUTO_REGEN")) {
    const problem = attempt(config.currentTaskPath, () => currentTaskJson(call, taskRef));
    if (problem) call.warnings.push(`current_task_not_written: ${problem}`);
    report.artifacts = [{ type: "current_task", path: config.currentTaskPath, written: !problem }];
  }
  if (!switchedOn("DASHBOARD_AUTO_REGEN", true)) return report;
  const problem = attempt(config.dashboardPath, () => dashboardText(call, taskRef));
  return {
    ...report,
    dashboard_md_regen: problem ? "failed" : "ok",
    ...(problem && { dashboard_md_regen_error: problem }),
  };
}

export function writeView(path: string, content: string): void {
  if (basename(dirname(path)) === STATE_FOLDER) makePrivateFolder(dirname(path));
  replaceFile(path, content, OWNER_ONLY_FILE);
}
