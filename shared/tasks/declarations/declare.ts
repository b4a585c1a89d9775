import * as z from "zod";
import type { Operation } from "../../operations/operation.ts";
import { isObject, type JsonObject, objectOf, parseJson } from "../../schema/json.ts";
import type { Handler } from "../call/call.ts";
import { type Envelope, failure } from "../envelope.ts";
import { FIELD_HELP } from "./field-help.ts";

/** Objects whose fields may also be given beside the others, as the CLI's flags are. */
const SPREAD = ["actor", "details"];

export type TaskOperation<Input extends z.ZodObject, Data> = Operation<Input, Envelope<Data>>;

interface Declaration<Input extends z.ZodObject, Data>
  extends Pick<Operation<Input>, "name" | "description" | "class" | "readOnly" | "destructive" | "input"> {
  cli: NonNullable<Operation["cli"]>;
  /** mcp-agent-handoff takes this tool's fields inside one object of this name. Both shapes work. */
  nestedUnder?: string;
  handler(): Promise<Handler<z.output<Input>, Data>>;
  /** Without it, the data is shown as an outline. */
  text?(): Promise<(data: NoInfer<Data>) => string>;
  /** A successful call for which the CLI still exits 1. */
  refuses?(data: NoInfer<Data>): boolean;
}

export function declareTaskOperation<Input extends z.ZodObject, Data>(
  declaration: Declaration<Input, Data>,
): TaskOperation<Input, Data> {
  const { nestedUnder, handler, text, refuses, cli, ...operation } = declaration;
  const spread = SPREAD.filter((field) => field in operation.input.shape);
  return {
    ...operation,
    cli: { jsonWhenPiped: true, spread, help: FIELD_HELP, ...cli },
    normalize: (input) => gather(withoutNulls(flatten(input, nestedUnder)), operation.input, spread),
    async run(input, context) {
      const [{ execute }, handle] = await Promise.all([import("../call/call.ts"), handler()]);
      return execute(operation.name, handle, input, context);
    },
    envelop: (error, input, context) => failure(operation.name, error, input, context),
    failed: (envelope) => !envelope.ok || refuses?.(envelope.data) === true,
    present: async (envelope) => (await import("../views/envelope-text.ts")).envelopeText(envelope, await text?.()),
  };
}

function flatten(input: JsonObject, wrapper: string | undefined): JsonObject {
  if (wrapper === undefined) return input;
  const { [wrapper]: given, ...rest } = input;
  // Some clients send as text an object that the schema does not list. Beside an operation, it is an action's own text.
  const nested = typeof given === "string" && !rest.operation ? parseJson(given) : given;
  return isObject(nested) ? { ...rest, ...withoutNulls(nested) } : input;
}

/** Python clients and many models send null for a field that they mean to leave out. */
function withoutNulls(input: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(input).filter(([, value]) => value !== null && value !== undefined));
}

function gather(input: JsonObject, schema: z.ZodObject, spread: string[]): JsonObject {
  const fields = { ...input };
  for (const name of spread) {
    const optional = schema.shape[name];
    const inner = optional instanceof z.ZodOptional ? optional.unwrap() : undefined;
    if (!(inner instanceof z.ZodObject) || (name in fields && !isObject(fields[name]))) continue;
    const gathered = { ...withoutNulls(objectOf(fields[name])) };
    for (const field of Object.keys(inner.shape).filter((field) => field in fields && !(field in schema.shape))) {
      gathered[field] = fields[field];
      delete fields[field];
    }
    if (name in fields || Object.keys(gathered).length > 0) fields[name] = gathered;
  }
  return fields;
}
