import * as z from "zod";
import { FINDING_STATUSES, REVIEW_MODES, SEVERITIES, SUBJECT_KINDS, VERDICTS } from "../vocabulary.ts";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

const reviewMode = z.enum(REVIEW_MODES).optional();
const lineNumber = z.int().min(1).nullish();
const place = { line_start: lineNumber, line_end: lineNumber, fix: field.looseText.nullish() };

export const findingInput = z.object({
  finding_id: field.name,
  severity: z.enum(SEVERITIES),
  file_path: field.path,
  description: field.text,
  details: z.object(place).nullish(),
  review_mode: reviewMode.nullish(),
  review_run_id: field.name.nullish(),
  ...place,
});

export const findingsInput = z.object({
  operation: z.enum(["record", "batch_record", "update", "list"]),
  session: field.optionalName,
  finding_id: field.optionalName,
  severity: z.enum([...SEVERITIES, "all"]).optional(),
  file_path: field.optionalPath,
  description: field.optionalText,
  details: z
    .object({ line_start: field.optionalInteger, line_end: field.optionalInteger, fix: field.looseText })
    .optional(),
  review_mode: reviewMode,
  review_run_id: field.optionalName,
  findings: field.listOf(z.looseObject({}), 100).optional().describe("Up to 100, each with the fields of record"),
  finding_db_id: field.optionalInteger,
  status: z.enum([...FINDING_STATUSES, "all"]).optional(),
  resolution_notes: field.upTo(500).trim().optional(),
  reopen_reason: field.upTo(500).trim().optional(),
  verified_commit_sha: field.optionalName,
  verification_evidence: field.upTo(2000).trim().optional(),
  ...field.pageFields(100, 500),
  ...field.shape,
  ...field.taskAndWriter,
});

export const findings = declareTaskOperation({
  name: "review_findings",
  description:
    "Record, update or list review findings. record needs session, finding_id, severity, file_path, description; batch_record needs session, findings; update needs finding_id, status.",
  class: "action",
  input: findingsInput,
  nestedUnder: "review",
  cli: { name: "review-findings", flags: { findings: "findings-json" }, fileFlags: { findings: "findings-file" } },
  handler: async () => (await import("../handlers/findings.ts")).reviewFindings,
});

export const runsInput = z.object({
  operation: z.enum(["record", "list", "coverage"]),
  review_run_id: field.optionalName,
  session: field.optionalName,
  subject_path: field.optionalPath,
  subject_kind: z.enum(SUBJECT_KINDS).default("task_plan"),
  review_mode: reviewMode,
  verdict: z.enum(VERDICTS).optional(),
  verdict_decision: field.optionalName,
  ...field.pageFields(20, 100),
  ...field.taskAndWriter,
});

export const runs = declareTaskOperation({
  name: "review_runs",
  description: "Record or list review runs, or get their coverage. record needs review_run_id, session, subject_path.",
  class: "action",
  input: runsInput,
  nestedUnder: "review",
  cli: { name: "review-runs" },
  handler: async () => (await import("../handlers/review-runs.ts")).reviewRuns,
});
