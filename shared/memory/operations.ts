import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import * as z from "zod";
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { defineOperation, type Operation, type OperationContext } from "../base/operation.ts";
import { typedPath } from "../base/typed-path.ts";
import { allWorktrees, findWorkspace, isWithin, openWorkspace } from "../base/workspace.ts";
import { grouped } from "../text/plural.ts";
import { cleanup } from "./cleanup.ts";
import { change, remove, save } from "./edit.ts";
import { hasMemory } from "./places.ts";
import {
  presentChange,
  presentCleanup,
  presentDelete,
  presentList,
  presentQuery,
  presentSave,
  presentSuggestions,
  presentTrust,
} from "./present.ts";
import { list, query } from "./recall.ts";
import { LABEL_LIMIT, LIST_LIMIT, MEMORY_KINDS, TEXT_LIMIT } from "./record.ts";
import { updateMemorySettings } from "./settings.ts";
import { recordDecision } from "./trust.ts";

const project = { project_dir: z.string().optional().describe("Default: this project") };
const id = z.string().trim().min(1);
const idOrPrefix = id.describe("The id, or a unique prefix");
const text = z
  .string()
  .trim()
  .min(1, "give the text to remember")
  .max(TEXT_LIMIT, `a memory holds at most ${grouped(TEXT_LIMIT)} characters; split it, or keep it in a file`);
// Refinements stay out of the schema that models read on every request.
const labels = z
  .array(z.string().refine((label) => label.length <= LABEL_LIMIT, `at most ${grouped(LABEL_LIMIT)} characters`))
  .refine((items) => items.length <= LIST_LIMIT, `at most ${LIST_LIMIT} items`)
  .optional();

export const saveOperation = defineOperation({
  name: "handoff_memory_save",
  description: "Save a lasting lesson or rule of this project. A near duplicate comes back as a conflict.",
  class: "action",
  // `absorb_ids` removes memories.
  destructive: true,
  input: z.strictObject({
    text,
    kind: z.enum(MEMORY_KINDS).optional().describe("Default: lesson"),
    tags: labels.describe("Other words of the requests that it applies to"),
    scope_paths: labels.describe("Folders, files or globs that it applies to"),
    pin: z.boolean().optional().describe("Give it to every session"),
    force: z.boolean().optional().describe("Save despite a conflict"),
    merge_into: z.string().trim().optional().describe("Id of the memory whose text this replaces"),
    absorb_ids: labels
      .refine((ids) => !ids?.includes(""), "an id cannot be empty")
      .describe("Memories to fold into it"),
    ...project,
  }),
  run(input, context) {
    const workspace = projectOf(input.project_dir, context);
    return save(workspace, { ...input, scope_paths: typedPaths({ ...context, workspace }, input.scope_paths) });
  },
  cli: {
    name: "save",
    positionals: ["text"],
    fields: {
      text: { help: "What to remember, in quotes" },
      kind: { help: "Default: lesson, or rule when it is pinned" },
      pin: { help: "Give it to every session and in every briefing" },
      tags: { flag: "--tag" },
      scope_paths: { flag: "--scope" },
      absorb_ids: { flag: "--absorb" },
    },
    text: presentSave,
    failed: ({ status }) => status === "conflict",
  },
  pi: {
    label: "Memory save",
    description: "Save a lasting project lesson or rule.",
    fields: ["text", "kind", "tags", "scope_paths", "pin", "merge_into", "absorb_ids", "force"],
    explained: ["kind"],
  },
});

export const queryOperation = defineOperation({
  name: "handoff_memory_query",
  description: "Find this project's saved lessons and rules for a topic or for files.",
  // It counts each use, and remembers what a session was given.
  class: "action",
  input: z.strictObject({
    text: z.string().optional(),
    file_paths: labels.describe("Files being worked on"),
    tool_name: z.string().optional(),
    limit: z.int().min(1).optional(),
    session_id: z.string().optional().describe("Leaves out what this session was given"),
    mark_injected: z.boolean().default(true).describe("Record the results as given"),
    ...project,
  }),
  run(input, context) {
    const workspace = projectOf(input.project_dir, context);
    return query(workspace, { ...input, file_paths: typedPaths({ ...context, workspace }, input.file_paths) });
  },
  cli: {
    name: "query",
    positionals: ["text"],
    fields: {
      text: { help: "A topic or a question, in quotes" },
      file_paths: { flag: "--file" },
      tool_name: { help: "The tool that is about to run" },
      limit: { help: "The most memories to return (default: the setting memory_query_limit)" },
    },
    text: presentQuery,
  },
  pi: { label: "Memory query", description: "Search saved project lessons and rules.", fields: ["text", "file_paths"] },
});

export const pinOperation = defineOperation({
  name: "handoff_memory_pin",
  description: "Give a memory to every session, after each compaction, and in every briefing.",
  class: "action",
  input: z.strictObject({ id: idOrPrefix }),
  run: ({ id }, { workspace }) => change(workspace, { id, pin: true }),
  cli: { name: "pin", positionals: ["id"], text: presentChange },
});

export const unpinOperation = defineOperation({
  name: "handoff_memory_unpin",
  description: "Keep a pinned memory, but give it only where it is relevant.",
  class: "action",
  input: z.strictObject({ id: idOrPrefix }),
  run: ({ id }, { workspace }) => change(workspace, { id, pin: false }),
  cli: { name: "unpin", positionals: ["id"], text: presentChange },
});

export const editOperation = defineOperation({
  name: "handoff_memory_edit",
  description: "Change a memory's text, kind, tags or scopes.",
  class: "action",
  input: z
    .strictObject({
      id: idOrPrefix,
      text: text.optional().describe("The new text, in quotes"),
      kind: z.enum(MEMORY_KINDS).optional().describe("The new kind"),
      tags: labels.describe('In place of its tags; "" leaves none'),
      scope_paths: labels.describe('In place of its scopes; "" leaves none'),
    })
    .refine(
      ({ text, kind, tags, scope_paths }) => Boolean(text ?? kind ?? tags ?? scope_paths),
      "Give the new text, or a kind, tags or scopes",
    ),
  run: (input, context) => change(context.workspace, { ...input, scope_paths: typedPaths(context, input.scope_paths) }),
  cli: {
    name: "edit",
    positionals: ["id", "text"],
    fields: { tags: { flag: "--tag" }, scope_paths: { flag: "--scope" } },
    text: presentChange,
  },
});

export const deleteOperation = defineOperation({
  name: "handoff_memory_delete",
  description: "Delete a memory.",
  class: "action",
  destructive: true,
  input: z.strictObject({ id: idOrPrefix, ...project }),
  run: (input, context) => remove(projectOf(input.project_dir, context), input.id),
  cli: { name: "delete", positionals: ["id"], text: presentDelete },
  pi: { label: "Memory delete", fields: ["id"] },
});

export const cleanupOperation = defineOperation({
  name: "handoff_memory_cleanup",
  description: "Merge exact duplicates, and list similar and stale memories.",
  class: "action",
  destructive: true,
  input: z.strictObject({
    apply_exact_merges: z.boolean().default(true),
    stale_days: z.int().min(0).optional(),
    ...project,
  }),
  run: (input, context) => cleanup(projectOf(input.project_dir, context), input),
  cli: {
    name: "cleanup",
    looseFlags: true,
    fields: {
      apply_exact_merges: { help: "Merge the exact duplicates" },
      stale_days: { help: "Days without use that make a memory stale (default: the setting memory_stale_days)" },
    },
    text: presentCleanup,
  },
  pi: { label: "Memory cleanup", description: "Tidy memories.", fields: [] },
});

export const updateConfigOperation = defineOperation({
  name: "handoff_update_config",
  description:
    "Change memory settings. Keys: settings.memory_ plus enabled, dup_threshold, query_min_score, query_limit, " +
    "stale_days or injected_gc_days.",
  class: "action",
  input: z.strictObject({ updates: z.looseObject({}), ...project }),
  run: ({ updates, project_dir }, context) => updateMemorySettings(projectOf(project_dir, context), updates),
  present: ({ updated }) =>
    Object.entries(updated)
      .map(([key, value]) => (value === null ? `Reset ${key} to its default.` : `Set ${key} to ${value}.`))
      .join("\n"),
  pi: { label: "Memory config", description: "Set memory settings.", fields: ["updates"], json: true },
});

export const listOperation = defineOperation({
  name: "handoff_memory_list",
  description: "List the memories, or show one in full.",
  class: "query",
  input: z.strictObject({ id: id.optional().describe("An id, or a unique prefix") }),
  run: (input, { workspace }) => list(workspace, input.id),
  cli: { name: "list", positionals: ["id"], text: presentList },
});

export const suggestOperation = defineOperation({
  name: "handoff_memory_suggest",
  description: "Offer a packet's rules, decisions and repeated requests for saving.",
  class: "action",
  input: z
    .strictObject({
      packet: z.string().optional().describe("A folder, a JSON file or an id prefix (default: the newest)"),
      save: z.array(z.int().min(1)).default([]).describe("Save the one with this number"),
      pin: z.boolean().optional().describe("Pin those that are saved"),
    })
    .refine(({ save, pin }) => !pin || save.length > 0, "pin needs save: give the numbers to keep"),
  // It reads packets and sessions, which no other memory command needs.
  run: async ({ packet, save, pin }, { workspace }) =>
    (await import("./filling/suggest.ts")).suggest(workspace, packet, save, { pin }),
  cli: { name: "suggest", positionals: ["packet"], text: presentSuggestions },
});

export const trustOperation = defineOperation({
  name: "handoff_memory_trust",
  description: "Let the memories that this repository holds now be injected, wherever they were saved.",
  class: "action",
  input: z
    .strictObject({
      always: z.boolean().default(false).describe("Also those that git brings later, from any branch"),
      revoke: z.boolean().default(false).describe("Inject only those saved on this machine"),
    })
    .refine(({ always, revoke }) => !(always && revoke), "Give always or revoke, not both"),
  async run({ always, revoke }, { workspace }) {
    const granted = always ? "always" : "trusted";
    recordDecision(workspace, revoke ? "declined" : granted, (await list(workspace)).memories);
    const { memories, untrusted } = await list(workspace);
    return { trusted: !revoke, always, memories: memories.length, untrusted };
  },
  cli: { name: "trust", looseFlags: true, text: presentTrust },
});

/** What a model may call. Trust is the user's to give, so it is no tool. */
export const MEMORY_TOOLS: readonly Operation[] = [
  saveOperation,
  queryOperation,
  deleteOperation,
  cleanupOperation,
  updateConfigOperation,
];

/** The subcommands of `handoff memory`. */
export const MEMORY_COMMANDS: readonly Operation[] = [
  saveOperation,
  queryOperation,
  listOperation,
  pinOperation,
  unpinOperation,
  editOperation,
  deleteOperation,
  cleanupOperation,
  suggestOperation,
  trustOperation,
];

/** The workspace that a call's `project_dir` means. A remote caller stays within the server's repository. */
function projectOf(projectDir: string | undefined, { workspace, caller }: OperationContext): string {
  if (!projectDir) return workspace;
  const folder = openWorkspace(resolve(workspace, projectDir));
  const home = allWorktrees(workspace).find((worktree) => isWithin(worktree, folder));
  if (!home && (caller === "mcp" || caller === "pi")) {
    const message = `project_dir ${folder} is outside ${workspace}. Leave it out, or start the server in that project.`;
    throw new HandoffError(message, INVALID_INPUT);
  }
  if (hasMemory(folder)) return folder;
  const root = findWorkspace(folder);
  const isRepository = existsSync(join(root, ".git"));
  return home && !(isRepository && isWithin(home, root)) ? home : root;
}

function typedPaths(context: OperationContext, paths: string[] | undefined): string[] | undefined {
  return paths?.map((path) => typedPath(context, path));
}
