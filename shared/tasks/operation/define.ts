// Turns a feature's declaration into an operation: the shapes that callers use, the open store, and the envelope.

import * as z from "zod";
import { HandoffError } from "../../base/errors.ts";
import { type LibraryFunction, libraryFunction } from "../../base/library-call.ts";
import { type CommandForm, defineOperation, type Operation, type OperationContext } from "../../base/operation.ts";
import { isObject, type JsonObject, objectOf, parseJson } from "../../schema/json.ts";
import { taskConfig } from "../config.ts";
import { openTasks } from "../open-tasks.ts";
import { explainFault } from "../store/open.ts";
import { type Call, otherStoreAdvice } from "./call.ts";
import { isEmpty } from "./choose-task.ts";
import { type Envelope, envelopeText, failure, type Outcome, type Success, success } from "./envelope.ts";
import * as field from "./fields.ts";
import { redactProse } from "./free-text.ts";
import { fitPage } from "./page.ts";

export const HEADINGS = ["State", "Records", "Reviews", "Claims", "Lanes", "Storage"] as const;
export type Heading = (typeof HEADINGS)[number];

/** Objects whose fields may also be given beside the others, as the CLI's flags are. */
const SPREAD = ["actor", "details"];
const MISSING_TASK_CODES = ["no_active_task", "task_not_found"];

type Handler<Input, Data> = (call: Call, input: Input) => Outcome<Data> | Promise<Outcome<Data>>;

export interface TaskOperation<Input extends z.ZodObject = z.ZodObject, Data = unknown>
  extends Operation<Input, Envelope<Data>> {
  heading: Heading;
  cli: CommandForm<unknown, Envelope<Data>>;
}

interface Declaration<Input extends z.ZodObject, Data>
  extends Pick<
    TaskOperation<Input>,
    "name" | "heading" | "description" | "class" | "readOnly" | "destructive" | "input" | "keepsEmpty" | "cli"
  > {
  /** mcp-agent-handoff takes this tool's fields inside one object of this name. Both shapes work. */
  nestedUnder?: string;
  run: Handler<z.output<Input>, Data>;
  /** Where it gives no text, the data is shown as an outline. */
  text?(data: NoInfer<Data>): string | undefined;
  /** A successful call for which the CLI still exits 1. */
  refuses?(data: NoInfer<Data>): boolean;
}

/** Gives the library function. Its `operation` is what the other hosts run. */
export function defineTask<Input extends z.ZodObject, Data>(
  declaration: Declaration<Input, Data>,
): LibraryFunction<z.input<Input>, Envelope<Data>> & { operation: TaskOperation<Input, Data> } {
  const { nestedUnder, run, text, refuses, cli, ...rest } = declaration;
  const spread = spreadObjects(rest.input);
  const flagForms = { ...cli.fields };
  for (const [name, help] of Object.entries(field.helpOf(...spread.values(), rest.input))) {
    flagForms[name] = { help, ...flagForms[name] };
  }
  const command: TaskOperation<Input, Data>["cli"] = {
    jsonWhenPiped: true,
    looseFlags: !cli.positionals,
    argument: "task_ref" in rest.input.shape && !cli.positionals ? "task_ref" : undefined,
    spread: [...spread.keys()],
    failed: (envelope) => !envelope.ok || refuses?.(envelope.data) === true,
    ...cli,
    fields: flagForms,
  };
  const declared = defineOperation<Input, Envelope<Data>>({
    ...rest,
    normalize: (input) => gather(withoutNulls(flatten(input, nestedUnder)), rest.input, spread),
    async run(input, context) {
      const session = "session" in rest.input.shape && context.session && { session: context.session.id };
      const envelope = await execute(rest.name, run, { ...session, ...input }, context);
      if (context.caller === "mcp" && "offset" in input)
        fitPage(envelope, { name: rest.name, arguments: withoutDefaults(input, rest.input) });
      return envelope;
    },
    envelop: (error, input, context) => failure(rest.name, error, input, context),
    present: (envelope) => envelopeText(envelope, text),
  });
  const operation = { ...declared, heading: rest.heading, cli: command };
  return Object.assign(libraryFunction(operation), { operation });
}

export async function execute<Input extends object, Data>(
  tool: string,
  handler: Handler<Input, Data>,
  input: Input,
  context: OperationContext,
): Promise<Success<Data>> {
  const config = taskConfig(context);
  const warnings = context.ignored?.length
    ? [`ignored_parameters: ${tool} takes no ${context.ignored.join(", ")}.`]
    : [];
  let advice: string | undefined;
  try {
    const store = await openTasks(config);
    if (isEmpty(store)) advice = otherStoreAdvice(config);
    const outcome = await handler({ context, config, store, warnings }, await redactProse(input, warnings));
    if (advice && outcome.mutation?.operation !== "import") warnings.push(`other_store: ${advice}`);
    return success(tool, outcome, warnings);
  } catch (error) {
    if (advice && error instanceof HandoffError && MISSING_TASK_CODES.includes(error.code)) {
      throw new HandoffError(`${error.message}\n${advice}`, error.code, error.details);
    }
    throw explainFault(error, config.database);
  }
}

function withoutDefaults(input: object, { shape }: z.ZodObject): JsonObject {
  const isDefault = (name: string, value: unknown): boolean =>
    shape[name] instanceof z.ZodDefault && shape[name].def.defaultValue === value;
  return Object.fromEntries(Object.entries(input).filter(([name, value]) => !isDefault(name, value)));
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

function spreadObjects(schema: z.ZodObject): Map<string, z.ZodObject> {
  const objects = new Map<string, z.ZodObject>();
  for (const name of SPREAD) {
    const optional = schema.shape[name];
    const inner = optional instanceof z.ZodOptional ? optional.unwrap() : undefined;
    if (inner instanceof z.ZodObject) objects.set(name, inner);
  }
  return objects;
}

/** Moves fields such as `agent` into the object that they belong to, unless the operation takes them itself. */
function gather(input: JsonObject, schema: z.ZodObject, spread: Map<string, z.ZodObject>): JsonObject {
  const fields = { ...input };
  for (const [name, inner] of spread) {
    if (name in fields && !isObject(fields[name])) continue;
    const gathered = { ...withoutNulls(objectOf(fields[name])) };
    for (const loose of Object.keys(inner.shape)) {
      if (!(loose in fields) || loose in schema.shape) continue;
      gathered[loose] = fields[loose];
      delete fields[loose];
    }
    if (name in fields || Object.keys(gathered).length > 0) fields[name] = gathered;
  }
  return fields;
}
