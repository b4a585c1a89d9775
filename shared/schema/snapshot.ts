// The agent-neutral input: any program can write one and export it.
import * as z from "zod";
import { objectOf } from "./json.ts";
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

/** A string is one text block. A block of a type from a later format is counted, and nothing of it is copied. */
function asKnownBlocks(content: string | readonly z.input<typeof knownBlock>[]): unknown {
  if (typeof content === "string") return [{ type: "text", text: content }];
  if (!Array.isArray(content)) return content;
  return content.map((block: unknown) => {
    const { type } = objectOf(block);
    return typeof type === "string" && !KNOWN_TYPES.has(type) ? { type: "unknown", label: type } : block;
  });
}

const entry = z.object({
  role: z.string(),
  sourceRole: text,
  kind: z.enum(KINDS).nullish(),
  timestamp: z.unknown().optional(),
  sourceMessageId: text,
  content: z.preprocess(asKnownBlocks, z.array(knownBlock, "expected a string or a list of blocks")),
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
