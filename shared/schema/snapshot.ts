// The agent-neutral input: any program can write one and export it.
import * as z from "zod";
import { KINDS } from "./session.ts";

const text = z.string().nullish();
const flag = z.boolean().nullish();

const knownBlock = z.discriminatedUnion("type", [
  z.object({ type: z.literal("text"), text: z.string() }),
  z.looseObject({ type: z.literal("thinking") }),
  z.object({ type: z.literal("tool_call"), id: text, name: text, arguments: z.unknown().optional() }),
  z.object({
    type: z.literal("tool_result"),
    toolName: text,
    toolCallId: text,
    content: z.unknown().optional(),
    isError: flag,
  }),
  z.object({
    type: z.literal("bash_execution"),
    command: text,
    output: text,
    exitCode: z.int().nullish(),
    cancelled: flag,
    truncated: flag,
    fullOutputPath: text,
  }),
  z.object({ type: z.literal("omitted"), label: z.string() }),
  z.object({ type: z.literal("unknown"), label: text }),
]);

const KNOWN_TYPES = new Set<string>(knownBlock.options.map((option) => option.shape.type.value));

/** A block of a type from a later format is counted, and nothing of it is copied. */
const foreignBlock = z
  .looseObject({ type: z.string().refine((type) => !KNOWN_TYPES.has(type), { abort: true }) })
  .transform(({ type }) => ({ type: "unknown" as const, label: type }));

const entry = z.object({
  role: z.string(),
  sourceRole: text,
  kind: z.enum(KINDS).nullish(),
  timestamp: z.unknown().optional(),
  sourceMessageId: text,
  content: z.union([z.string(), z.array(z.union([knownBlock, foreignBlock]))], {
    error: "expected a string or a list of well-formed blocks",
  }),
});

export const snapshotSchema = z.object({
  sourceAgent: z.string().min(1),
  sessionId: text,
  sessionFile: text,
  cwd: text,
  entries: z.array(entry),
});

export type Snapshot = z.input<typeof snapshotSchema>;
export type SnapshotEntry = z.output<typeof entry>;
export type SnapshotBlock = z.output<typeof knownBlock>;
