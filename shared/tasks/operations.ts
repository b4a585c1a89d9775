import type { Operation } from "../operations/operation.ts";
import * as claims from "./declarations/claims.ts";
import * as lanes from "./declarations/lanes.ts";
import * as records from "./declarations/records.ts";
import * as reviews from "./declarations/reviews.ts";
import * as state from "./declarations/state.ts";
import * as storage from "./declarations/storage.ts";

/** By heading, in the help and in the reference. */
export const TASK_OPERATION_GROUPS: Record<string, readonly Operation[]> = {
  State: [
    state.getState,
    state.setState,
    state.taskStatus,
    state.listTasks,
    state.loadSession,
    state.closeCheck,
    state.render,
    state.metrics,
  ],
  Records: [
    records.event,
    records.actions,
    records.closeSlice,
    records.validateId,
    records.auditIds,
    records.tests,
    records.touch,
    records.touches,
    records.search,
  ],
  Reviews: [reviews.findings, reviews.runs],
  Claims: [claims.claim, claims.renew, claims.release, claims.transfer, claims.inbox, claims.decline, claims.history],
  Lanes: [
    lanes.upsertLane,
    lanes.closeLane,
    lanes.listLanes,
    lanes.laneActivity,
    lanes.recordReport,
    lanes.updateReport,
    lanes.listReports,
    lanes.recordMessage,
    lanes.recordBrief,
    lanes.updateMessage,
    lanes.listMessages,
  ],
  Storage: [
    storage.exportState,
    storage.importState,
    storage.archive,
    storage.archived,
    storage.artifacts,
    storage.ingest,
  ],
};

export const TASK_OPERATIONS: readonly Operation[] = Object.values(TASK_OPERATION_GROUPS).flat();
