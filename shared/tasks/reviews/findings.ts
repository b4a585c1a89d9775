import * as z from "zod";
import { withoutBlanks } from "../../base/blanks.ts";
import { describeIssues } from "../../base/errors.ts";
import type { CallOptions } from "../../base/library-call.ts";
import { isToolCall } from "../../base/operation.ts";
import { typedPath } from "../../base/typed-path.ts";
import { type Head, headOf } from "../git.ts";
import { type Call, invalidInput, requireFields } from "../operation/call.ts";
import { resolveAnyRef } from "../operation/choose-task.ts";
import { defineTask } from "../operation/define.ts";
import type { Outcome } from "../operation/envelope.ts";
import * as field from "../operation/fields.ts";
import { trimRows, unlessAll } from "../operation/free-text.ts";
import { type Provenance, writeBeforeStart } from "../operation/write.ts";
import { countFindings } from "../state/sections.ts";
import { find, insert, type Page, type Query, selectPage, update, WORST_FIRST } from "../store/records.ts";
import type { Store } from "../store/store.ts";
import { FINDING_STATUSES, LIMITS, PAGE, REVIEW_MODES, SEVERITIES } from "../vocabulary.ts";
import {
  type CommitGuard,
  type Finding,
  locateFinding,
  reopening,
  statusChangeInput,
  updateFinding,
} from "./finding-status.ts";

const LIST_ORDER = `CASE status ${FINDING_STATUSES.map((status, rank) => `WHEN '${status}' THEN ${rank}`).join(" ")} END, ${WORST_FIRST}`;

const reviewMode = z.enum(REVIEW_MODES).optional();
const lineNumber = z.int().min(1).nullish();
const location = { line_start: lineNumber, line_end: lineNumber, fix: field.clearableText().nullish() };

/** One finding, of a single record or of a batch. */
const findingInput = z.object({
  finding_id: field.name().nullish(),
  severity: z.enum(SEVERITIES),
  file_path: field.path(),
  description: field.text(),
  details: z.object(location).nullish(),
  review_mode: reviewMode.nullish(),
  review_run_id: field.name().nullish(),
  ...location,
});

const detailsInput = z.object({
  line_start: field.optionalInteger("The finding's first line"),
  line_end: field.optionalInteger("The finding's last line"),
  fix: field.clearableText("The fix that you suggest"),
});

const findingsInput = z.object({
  operation: z.enum(["record", "batch_record", "update", "list"]),
  session: field.optionalSession,
  severity: z.enum([...SEVERITIES, "all"]).optional(),
  file_path: field.optionalPath("A path relative to the repository"),
  description: field.optionalText("What is wrong"),
  details: field.withHelp(detailsInput.optional(), "line_start, line_end and fix; each is a flag too"),
  review_mode: reviewMode,
  review_run_id: field.optionalName("The review's name, unique in the store"),
  findings: field
    .listOf(z.looseObject({}), LIMITS.findingsInBatch)
    .optional()
    .describe(`Up to ${LIMITS.findingsInBatch}, each with the fields of record`),
  ...statusChangeInput.shape,
  ...field.paging(PAGE.openWork),
  ...field.trimming,
});

type Request = z.output<typeof findingsInput>;
type NewFinding = z.output<typeof findingInput>;

interface Recorded {
  finding_id: string;
  action: "inserted" | "updated";
  reopened?: true;
}

interface FindingList extends Page {
  findings: Partial<Finding>[];
  counts: { status: Record<string, number>; severity: Record<string, number> };
  filters: Record<string, string | number | null>;
  workspace_git: { branch: Head["branch"]; commit_sha: Head["commit"] };
}

/** Each operation gives its own keys. */
interface FindingsData extends Partial<FindingList> {
  finding?: Finding;
  reopened?: true;
  commit_guard?: CommitGuard;
  written?: number;
  results?: Recorded[];
}

export const reviewFindings = defineTask({
  name: "review_findings",
  heading: "Reviews",
  description:
    "Record, update or list review findings. record needs severity, file_path, description; batch_record needs findings; update needs finding_id, status.",
  class: "action",
  input: findingsInput,
  nestedUnder: "review",
  cli: { name: "review-findings", fields: { findings: { flag: "--findings-json", fileFlag: "--findings-file" } } },
  run(call, input): Promise<Outcome<FindingsData>> {
    const handlers = { record: recordOne, batch_record: recordBatch, update: updateFinding, list: listFindings };
    return handlers[input.operation](call, input);
  },
  text: ({ finding }) =>
    finding && `Finding ${finding.finding_id} (${finding.severity}) of ${finding.task_ref} is ${finding.status}.`,
});

export function listReviewFindings(
  filters: Omit<z.input<typeof findingsInput>, "operation"> = {},
  options?: CallOptions,
): ReturnType<typeof reviewFindings> {
  return reviewFindings({ ...filters, operation: "list" }, options);
}

function recordOne(call: Call, input: Request): Promise<Outcome<FindingsData>> {
  requireFields(input, "record a finding", "severity", "file_path", "description");
  const file_path = call.context.caller === "cli" ? typedPath(call.context, input.file_path) : input.file_path;
  const item = parseFinding({ ...input, file_path }, "");
  return writeBeforeStart(call, input, (store, by) => {
    const [finding, { reopened }] = storeFinding(store, by, input, item);
    const data = reopened ? { finding, reopened } : { finding };
    return { data, entity: "finding", operation: "record", ids: [finding.finding_id] };
  });
}

function recordBatch(call: Call, input: Request): Promise<Outcome<FindingsData>> {
  requireFields(input, "record findings", "findings");
  const given = input.findings.map((item) => (isToolCall(call.context) ? withoutBlanks(findingInput, item) : item));
  const items = given.map((item, position) => parseFinding(item, `findings.${position}.`));
  const named = items.flatMap(({ finding_id }) => finding_id ?? []);
  const repeated = named.find((id, position) => named.indexOf(id) < position);
  if (repeated) throw invalidInput(`Two findings have the id ${repeated}. Give each its own. Nothing was recorded.`);
  return writeBeforeStart(call, input, (store, by) => {
    const results = items.map((item) => storeFinding(store, by, input, item, named)[1]);
    const ids = results.map(({ finding_id }) => finding_id);
    return { data: { written: results.length, results }, entity: "finding", operation: "batch_record", ids };
  });
}

function parseFinding(item: object, where: string): NewFinding {
  const result = findingInput.safeParse(item);
  if (result.success) return result.data;
  throw invalidInput(`Invalid input. ${where}${describeIssues(result.error)}. Nothing was recorded.`);
}

/** Recording again keeps whatever the new record does not mention, the notes of its last resolution too. */
function storeFinding(
  store: Store,
  by: Provenance,
  request: Request,
  item: NewFinding,
  reserved: string[] = [],
): [Finding, Recorded] {
  const { details, ...own } = item;
  const finding_id = item.finding_id ?? freeId(store, reserved);
  const fields = {
    ...by,
    ...own,
    ...details,
    finding_id,
    session: request.session,
    review_mode: item.review_mode ?? request.review_mode,
    review_run_id: item.review_run_id ?? request.review_run_id,
  };
  const earlier = find(store, "review_findings", { task_ref: by.task_ref, finding_id });
  if (!earlier) {
    return [insert(store, "review_findings", { ...fields, status: "open" }), { finding_id, action: "inserted" }];
  }
  if (earlier.status === "open") {
    return [update(store, "review_findings", earlier, fields), { finding_id, action: "updated" }];
  }
  const reopened = { ...fields, ...reopening(earlier, "Recorded again by a review.") };
  return [update(store, "review_findings", earlier, reopened), { finding_id, action: "updated", reopened: true }];
}

/** Free in every task, so that the id alone finds it. */
function freeId(store: Store, reserved: string[]): string {
  const used = store.all<{ finding_id: string }>("SELECT finding_id FROM review_findings WHERE finding_id GLOB 'F-*'");
  const taken = new Set([...reserved, ...used.map(({ finding_id }) => finding_id)]);
  let number = 1;
  while (taken.has(`F-${number}`)) number++;
  return `F-${number}`;
}

async function listFindings(call: Call, input: Request): Promise<Outcome<FindingList>> {
  const { store } = call;
  const { status = "all", severity = "all", review_mode, review_run_id, limit, offset } = input;
  const namesOne = input.finding_id !== undefined || input.finding_db_id !== undefined;
  const one = namesOne ? locateFinding(call, input) : undefined;
  const task_ref = one?.task_ref ?? resolveAnyRef(call, input.task_ref);
  const query: Query<"review_findings"> = {
    match: { task_ref, id: one?.id, status: unlessAll(status), severity: unlessAll(severity), review_run_id },
    where: [review_mode && ["ifnull(review_mode, 'branch') = ?", review_mode]],
  };
  const { branch, commit } = await headOf(call.config.worktree);
  const order = status === "all" ? LIST_ORDER : WORST_FIRST;
  const [page, rows] = selectPage(store, "review_findings", { ...query, order, limit, offset });
  const data = {
    ...page,
    findings: trimRows(rows, input),
    counts: { status: countFindings(store, query, "status"), severity: countFindings(store, query, "severity") },
    filters: { status, severity, review_mode: review_mode ?? null, limit, offset },
    workspace_git: { branch, commit_sha: commit },
  };
  return { taskRef: task_ref, data };
}
