// The operations that Pi's model may call. The build writes their listings to a file, as Pi's start must not load zod.
import type { ExtensionContext } from "@mariozechner/pi-coding-agent";
import { type FieldSchema, fieldsOf, itemOf, type Operation, toolText } from "../shared/base/operation.ts";
import { MEMORY_TOOLS } from "../shared/memory/operations.ts";
import { evidenceOperation } from "../shared/packet/operations.ts";
import { objectOf } from "../shared/schema/json.ts";
import { searchTool } from "../shared/search/operations.ts";
import { heldPacket } from "./compaction/held-packet.ts";
import { operationContext } from "./host.ts";
import { taskTool } from "./tasks/steps.ts";

export interface ToolListing {
  name: string;
  label: string;
  description: string;
  parameters: FieldSchema;
}

export interface ToolListings {
  always: ToolListing[];
  withLiveTask: ToolListing;
}

const ALWAYS: readonly Operation[] = [evidenceOperation, searchTool, ...MEMORY_TOOLS];

export function toolListings(): ToolListings {
  return { always: ALWAYS.map(listingOf), withLiveTask: listingOf(taskTool) };
}

export async function callTool(
  name: string,
  input: unknown,
  ctx: ExtensionContext,
  signal?: AbortSignal,
): Promise<string> {
  const operation = [...ALWAYS, taskTool].find((tool) => tool.name === name);
  if (!operation) throw new Error(`There is no operation ${name}. Build pi-handoff-kit again.`);
  const held = operation === evidenceOperation ? await heldPacket(ctx) : undefined;
  const session = { id: ctx.sessionManager.getSessionId(), packet: held?.id };
  const namesHeld = held && objectOf(input).packet === held.citedAs;
  const result = await operation.call(namesHeld ? { ...objectOf(input), packet: held.id } : input, {
    ...operationContext(ctx),
    signal,
    session,
  });
  return operation.pi?.json ? JSON.stringify(result) : toolText(operation, result);
}

function listingOf(operation: Operation): ToolListing {
  const input = operation.inputSchema();
  const schemas = fieldsOf(input);
  const {
    label = operation.name,
    description = operation.description,
    fields = Object.keys(schemas),
    explained = [],
  } = operation.pi ?? {};
  const properties = Object.fromEntries(
    fields.map((field) => [field, leanSchema(schemas[field] ?? {}, explained.includes(field))]),
  );
  // That a tool needs its only field goes without saying.
  const required = fields.length > 1 ? input.required : undefined;
  return { name: operation.name, label, description, parameters: { type: "object", properties, required } };
}

function leanSchema(schema: FieldSchema, explained: boolean): FieldSchema {
  const item = itemOf(schema);
  const explanation = schema.enum ? { enum: schema.enum } : { description: schema.description };
  return { type: schema.type, items: item && leanSchema(item, false), ...(explained && explanation) };
}
