import * as z from "zod";
import { DIRECTIONS, LANE_STATUSES, MESSAGE_STATUSES, REPORT_STATUSES } from "../vocabulary.ts";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

const lanes = () => import("../handlers/lanes.ts");
const mail = () => import("../handlers/lane-mail.ts");

const texts = field.listOf(field.text).optional();
const named = { ...field.task, actor: field.actor.pick({ agent: true }).optional() };
const toLane = { lane_id: field.name, session: field.name };
const listing = { ...field.task, lane_id: field.optionalName, ...field.pageFields(20, 200), detail: field.detail };
const brief = {
  source_lane: field.optionalName,
  required_actions: texts,
  artifacts: texts,
  owned_paths_override: field.paths,
};

export const upsertLaneInput = z.object({
  lane_id: field.name,
  worktree_path: field.optionalPath,
  branch: field.optionalName,
  title: field.looseText,
  objective: field.looseText,
  owner_agent: field.optionalName,
  model: field.optionalName,
  backend: field.optionalName,
  reasoning_effort: field.optionalName,
  notes: field.looseText,
  status: z.enum(LANE_STATUSES).optional(),
  ...named,
});

export const upsertLane = declareTaskOperation({
  name: "upsert_worktree_lane",
  description: "Create or update a lane: one worker's share of a task. A new one needs worktree_path and branch.",
  class: "action",
  input: upsertLaneInput,
  cli: { name: "lane-upsert" },
  handler: async () => (await lanes()).upsertLane,
});

export const closeLaneInput = z.object({
  lane_id: field.name,
  status: z.enum(["closed", "merged"]).default("closed"),
  notes: field.looseText,
  ...named,
});

export const closeLane = declareTaskOperation({
  name: "close_worktree_lane",
  description: "Close a lane.",
  class: "action",
  input: closeLaneInput,
  cli: { name: "lane-close" },
  handler: async () => (await lanes()).closeLane,
});

export const listLanesInput = z.object({
  ...field.task,
  status: field.orAll(LANE_STATUSES),
  ...field.pageFields(100, 200),
});

export const listLanes = declareTaskOperation({
  name: "list_worktree_lanes",
  description: "List a task's lanes.",
  class: "query",
  input: listLanesInput,
  cli: { name: "lane-list" },
  handler: async () => (await lanes()).listLanes,
});

export const laneActivityInput = z.object({
  lane_id: field.name,
  ...field.task,
  format: z.enum(["full", "archival"]).default("full"),
  detail: field.detail,
});

export const laneActivity = declareTaskOperation({
  name: "get_lane_activity",
  description: "Read a lane's latest records, or only their counts.",
  class: "query",
  input: laneActivityInput,
  cli: { name: "lane-activity" },
  handler: async () => (await lanes()).laneActivity,
});

export const recordReportInput = z.object({
  ...toLane,
  summary: field.text,
  changed_files: field.paths,
  test_commands: texts,
  blockers: texts,
  merge_ready: field.off,
  status: z.enum(REPORT_STATUSES).default("submitted"),
  ...named,
});

export const recordReport = declareTaskOperation({
  name: "record_worker_report",
  description: "Report on a lane's work.",
  class: "action",
  input: recordReportInput,
  cli: { name: "lane-report" },
  handler: async () => (await mail()).recordReport,
});

export const updateReportInput = z.object({ report_id: z.int(), status: z.enum(REPORT_STATUSES), ...named });

export const updateReport = declareTaskOperation({
  name: "update_worker_report",
  description: "Change a report's status.",
  class: "action",
  input: updateReportInput,
  cli: { name: "lane-report-update" },
  handler: async () => (await mail()).updateReport,
});

export const listReportsInput = z.object(listing);

export const listReports = declareTaskOperation({
  name: "list_worker_reports",
  description: "List worker reports, newest first.",
  class: "query",
  input: listReportsInput,
  cli: { name: "lane-report-list" },
  handler: async () => (await mail()).listReports,
});

export const recordMessageInput = z.object({
  ...toLane,
  direction: z.enum(DIRECTIONS),
  message: field.text,
  subject: field.optionalName,
  status: z.enum(MESSAGE_STATUSES).default("open"),
  payload: field.jsonObject.optional(),
  ...named,
});

export const recordMessage = declareTaskOperation({
  name: "record_lane_message",
  description: "Send a message to or from a lane's worker.",
  class: "action",
  input: recordMessageInput,
  cli: { name: "lane-message" },
  handler: async () => (await mail()).recordMessage,
});

export const recordBriefInput = z.object({ ...toLane, reason: field.name, summary: field.text, ...brief, ...named });

export const recordBrief = declareTaskOperation({
  name: "record_lane_brief",
  description: "Brief a lane's worker.",
  class: "action",
  input: recordBriefInput,
  cli: { name: "lane-brief" },
  handler: async () => (await mail()).recordBrief,
});

export const updateMessageInput = z.object({ message_id: z.int(), status: z.enum(MESSAGE_STATUSES), ...named });

export const updateMessage = declareTaskOperation({
  name: "update_lane_message",
  description: "Change a lane message's status.",
  class: "action",
  input: updateMessageInput,
  cli: { name: "lane-message-update" },
  handler: async () => (await mail()).updateMessage,
});

export const listMessagesInput = z.object({
  ...listing,
  status: field.orAll(MESSAGE_STATUSES),
  direction: z.enum(DIRECTIONS).optional(),
});

export const listMessages = declareTaskOperation({
  name: "list_lane_messages",
  description: "List lane messages, newest first.",
  class: "query",
  input: listMessagesInput,
  cli: { name: "lane-message-list" },
  handler: async () => (await mail()).listMessages,
});
