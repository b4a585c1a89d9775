// An operation is declared once. Its CLI command, MCP tool, Pi tool, library function and reference entry derive from it.
import * as z from "zod";
import { parseInput } from "../system/validate.ts";

export interface OperationContext {
  /** The real path of the workspace. */
  workspace: string;
  /** A remote caller's paths must stay inside the workspace; a person at the shell may name any file. */
  caller: "cli" | "library" | "mcp" | "pi";
  /** Program-wide flags such as `--state-dir`, by their camel-case names. */
  overrides?: Readonly<Record<string, string | undefined>>;
  signal?: AbortSignal;
}

export interface Operation<Input extends z.ZodObject = z.ZodObject, Result = unknown> {
  /** The tool's name over MCP. */
  name: string;
  /** Models read this on every request, so keep it lean. */
  description: string;
  /** An `action` changes state, a `query` only reads, and a `generator` derives output. */
  class: "action" | "query" | "generator";
  destructive?: boolean;
  input: Input;
  cli?: {
    name: string;
    /** Fields taken as arguments, in order. The rest are flags, in kebab case. */
    positionals?: readonly string[];
    /** Other flag names, by field. */
    flags?: Readonly<Record<string, string>>;
  };
  /** Imports its handler when called, so that a list of declarations loads fast. */
  run(input: z.output<Input>, context: OperationContext): Promise<Result>;
  /** The result as text. Without it, callers get JSON. */
  present?(result: Result): string | Promise<string>;
  /** A result for which the CLI exits 1. */
  failed?(result: Result): boolean;
}

export function defineOperation<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
): Operation<Input, Result> {
  return operation;
}

export async function runOperation<Input extends z.ZodObject, Result>(
  operation: Operation<Input, Result>,
  input: unknown,
  context: OperationContext,
): Promise<Result> {
  return operation.run(parseInput(operation.input, input), context);
}

/** The input as JSON Schema, without the parts that would only cost a model tokens. */
export function inputJsonSchema(operation: Pick<Operation, "input">): z.core.JSONSchema.BaseSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(operation.input, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return schema;
}
