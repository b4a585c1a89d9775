export type { BriefingModel } from "../briefing/model.ts";
export type { Snapshot } from "../schema/snapshot.ts";
export { exportSession } from "./export-session.ts";
export type { ExportOptions, ExportProgress, ExportResult } from "./options.ts";
