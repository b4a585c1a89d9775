import { codeOf } from "../../system/errors.ts";
import type { Call } from "../call/call.ts";
import { currentTask, resolveRef } from "../call/select-task.ts";
import type { Input } from "../declarations/fields.ts";
import type { renderInput } from "../declarations/state.ts";
import type { Outcome } from "../envelope.ts";
import { currentTaskJson } from "../views/current-task.ts";
import { dashboardText } from "../views/dashboard.ts";
import { writeView } from "../views/refresh.ts";

export interface RenderData {
  path: string;
  written: boolean;
  current_task_json?: string;
  markdown?: string;
}

export function render(
  call: Call,
  { kind, task_ref, write_file: written }: Input<typeof renderInput>,
): Outcome<RenderData> {
  const isDashboard = kind === "dashboard";
  const taskRef = task_ref === undefined ? currentRef(call, isDashboard) : resolveRef(call, task_ref);
  const path = isDashboard ? call.config.dashboardPath : call.config.currentTaskPath;
  const content = call.store.read(() =>
    isDashboard ? dashboardText(call, taskRef ?? undefined) : currentTaskJson(call, taskRef),
  );
  if (written) writeView(path, content);
  const shown = written ? {} : isDashboard ? { markdown: content } : { current_task_json: content };
  return { taskRef, data: { path, written, ...shown }, artifacts: [{ type: kind, path, written }] };
}

function currentRef(call: Call, mayBeUnclear: boolean): string | null {
  try {
    return currentTask(call)?.task_ref ?? null;
  } catch (error) {
    if (mayBeUnclear && codeOf(error) === "ambiguous_task") return null;
    throw error;
  }
}
