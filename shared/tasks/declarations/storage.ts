import * as z from "zod";
import { declareTaskOperation } from "./declare.ts";
import * as field from "./fields.ts";

export const exportInput = z.object({ ...field.task, output_path: field.optionalPath, include_markdown: field.off });

export const exportState = declareTaskOperation({
  name: "export_handoff_state",
  description: "Write a task and all its records to a JSON file.",
  class: "generator",
  input: exportInput,
  cli: { name: "export", flags: { include_markdown: "markdown" } },
  handler: async () => (await import("../handlers/export.ts")).exportState,
});

export const importInput = z.object({
  input_path: field.path,
  mode: z.enum(["merge", "replace_task"]).default("merge"),
  set_active: field.off.describe("Overwrite the task's own fields if it exists"),
  allow_destructive_clear: field.off,
});

export const importState = declareTaskOperation({
  name: "import_handoff_state",
  description: "Read a task's export. A repeated merge adds nothing.",
  class: "action",
  destructive: true,
  input: importInput,
  cli: { name: "import" },
  handler: async () => (await import("../handlers/import.ts")).importState,
});

export const archiveInput = z.object({
  notes: field.looseText,
  clear_active_if_matches: field.on,
  prune_working_rows: field.off,
  allow_destructive_clear: field.off,
  ...field.taskAndWriter,
});

export const archive = declareTaskOperation({
  name: "archive_task_state",
  description: "Keep a snapshot of a task and take it off the list.",
  class: "action",
  destructive: true,
  input: archiveInput,
  cli: { name: "archive" },
  handler: async () => (await import("../handlers/archive.ts")).archiveTask,
});

export const archivedInput = z.object({ task_ref: field.name, include_snapshot: field.on });

export const archived = declareTaskOperation({
  name: "get_archived_task",
  description: "Read an archived task.",
  class: "query",
  input: archivedInput,
  cli: { name: "get-archived-task", flags: { include_snapshot: "snapshot" } },
  handler: async () => (await import("../handlers/archive.ts")).readArchive,
});

export const ingestInput = z.object({
  packet: field.optionalPath.describe("Id or path; default: the newest"),
  ...field.taskAndWriter,
});

export const ingest = declareTaskOperation({
  name: "ingest_packet",
  description: "Record a handoff packet's checks and changed files in a task, once.",
  class: "action",
  input: ingestInput,
  cli: { name: "ingest", positionals: ["packet"], jsonWhenPiped: false },
  handler: async () => (await import("../handlers/ingest.ts")).ingestPacket,
});

export const artifactsInput = z.object({
  operation: z.enum(["record", "search", "get", "purge"]),
  source_kind: field.optionalName,
  source_label: field.optionalPath,
  content: field.output.optional(),
  content_type: field.optionalName,
  summary: field.looseText,
  metadata: field.jsonObject.optional(),
  lane_id: field.optionalName,
  app_root: field.optionalPath,
  queries: field.listOf(field.upTo(500), 20).optional(),
  source_id: field.optionalInteger,
  include_terms: field.off,
  top_n_terms: field.rowCap(10, 200),
  older_than_days: z.number().nonnegative().optional(),
  ...field.pageFields(10, 200),
  ...field.shape,
  ...field.taskAndWriter,
});

const artifactHandlers = () => import("../handlers/artifacts.ts");

export const artifacts = declareTaskOperation({
  name: "artifacts",
  description:
    "Keep large text out of context: record it (needs source_kind, source_label, content), search it (queries; none lists sources), get it (source_id) or purge it.",
  class: "action",
  destructive: true,
  input: artifactsInput,
  nestedUnder: "artifact",
  cli: {
    name: "artifacts",
    flags: { queries: "query", metadata: "metadata-json" },
    fileFlags: { content: "content-file" },
  },
  handler: async () => (await artifactHandlers()).artifacts,
});

/** Shorthands that mcp-agent-handoff has only as commands. */
export const ARTIFACT_COMMANDS = [
  declareTaskOperation({
    name: "artifacts",
    description: "List stored artifacts.",
    class: "query",
    input: artifactsInput.pick({
      task_ref: true,
      lane_id: true,
      app_root: true,
      source_kind: true,
      limit: true,
      offset: true,
      fields: true,
    }),
    cli: { name: "artifact-list" },
    handler: async () => (await import("../handlers/artifact-search.ts")).searchArtifacts,
  }),
  declareTaskOperation({
    name: "artifacts",
    description: "List an artifact's most frequent terms.",
    class: "query",
    input: artifactsInput.pick({ source_id: true, task_ref: true, source_label: true, top_n_terms: true }),
    cli: { name: "artifact-terms" },
    handler: async () => (await artifactHandlers()).artifactTerms,
  }),
];
