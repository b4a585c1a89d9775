import type * as z from "zod";
import type { Operation } from "./operation.ts";

export type FieldSchema = z.core.JSONSchema.BaseSchema;

export function flagOf(operation: Operation, field: string): string {
  return operation.cli?.flags?.[field] ?? field.replaceAll("_", "-");
}

export function itemOf(schema: FieldSchema): FieldSchema | undefined {
  return typeof schema.items === "object" && !Array.isArray(schema.items) ? schema.items : undefined;
}

/** What the CLI's help and the reference say of a field: its purpose, its values and its default. */
export function fieldHelp(operation: Operation, field: string, schema: FieldSchema, required: boolean): string {
  const values = (itemOf(schema) ?? schema).enum;
  const showsDefault = schema.default !== undefined && schema.default !== false && String(schema.default) !== "";
  return [
    schema.description ?? operation.cli?.help?.[field],
    values && `(${values.join(", ")})`,
    showsDefault && `(default: ${schema.default})`,
    required && "(required)",
  ]
    .filter(Boolean)
    .join(" ");
}
