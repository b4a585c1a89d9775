// An operation is declared once. Its CLI command, MCP tool, Pi tool, library function and reference entry derive from it.
import * as z from "zod/v4/core";
import { isObject, type JsonObject, objectOf } from "../schema/json.ts";
import { withoutBlanks } from "./blanks.ts";
import { describeIssues, type FieldNamer, parseInput } from "./errors.ts";

/** MCP clients cut a result at 40,000 characters or bytes, or a little later. */
export const TOOL_RESULT_LIMIT = 39_000;

/** What JSON takes of that limit. It is sent as structured content and again as text, and Codex shows a model both. */
export function resultBytes(value: unknown): number {
  const json = JSON.stringify(value);
  return Buffer.byteLength(json) + Buffer.byteLength(JSON.stringify(json));
}

/** A call that a result names, in the form in which an MCP client makes it. */
export interface ToolCall {
  name: string;
  arguments: JsonObject;
}

export interface OperationContext {
  /** The real path of the workspace. */
  workspace: string;
  /** The real path of the folder that the caller stands in, where that need not be the process's own. */
  folder?: string;
  /** A remote caller's paths must stay inside the workspace; a person at the shell may name any file. */
  caller: "cli" | "library" | "mcp" | "pi";
  /** Program-wide flags such as `--state-dir`, by their camel-case names. */
  overrides?: Readonly<Record<string, string | undefined>>;
  signal?: AbortSignal;
  /** Fields of the input that the operation does not take. */
  ignored?: readonly string[];
  /** On the command line: whether the result will be printed as JSON. */
  json?: boolean;
  /** On the command line: whether the command's `argument` was given as one, and not by its flag. */
  byArgument?: boolean;
  /** On the command line: a field's flag, for a refusal that a person reads. */
  nameOf?: FieldNamer;
  /** Tells the caller of a problem that does not stop the operation. */
  note?(text: string): void;
  /** The calling session, where the host names it. In Pi, also the packet whose briefing it holds. */
  session?: { id: string; packet?: string };
}

export interface Declaration<Input extends z.$ZodObject = z.$ZodObject, Result = unknown> {
  /** The name of its tool, and of its entry in the reference. */
  name: string;
  /** Models read a tool's description on every request, so keep it lean. */
  description: string;
  /** An `action` changes state, a `query` only reads, and a `generator` derives output. */
  class: "action" | "query" | "generator";
  /** Marks a `generator` that writes nothing. A `query` never writes. */
  readOnly?: boolean;
  /** It can delete something that the user stored. */
  destructive?: boolean;
  input: Input;
  /** Fields in which "" has a meaning of its own. In any other, a tool call's "" means "not given", as null does. */
  keepsEmpty?: readonly string[];
  /** Brings the other shapes that callers use into the shape of `input`, before it is checked. */
  normalize?(input: JsonObject, context: OperationContext): JsonObject;
  run(input: z.output<Input>, context: OperationContext): Result | Promise<Result>;
  /** The result as text. Without it, callers get JSON. */
  present?(result: NoInfer<Result>): string;
  /** Turns an error into a result, for an operation that always answers in an envelope. MCP gives it as structured content. */
  envelop?(error: unknown, input: unknown, context: OperationContext): NoInfer<Result>;
  cli?: CommandForm<NoInfer<z.input<Input>>, NoInfer<Exclude<Result, undefined>>>;
  pi?: PiForm;
}

/** What hosts are given. They check and call it through these methods, so that none needs zod for itself. */
export interface Operation<Input extends z.$ZodObject = z.$ZodObject, Result = unknown>
  extends Declaration<Input, Result> {
  /** Checks the input, and runs the operation on it. */
  call(input: unknown, context: OperationContext): Promise<Result>;
  /** What is wrong with this value of one field, if anything. */
  problemWith(field: string, value: unknown): string | undefined;
  /** The input as JSON Schema, without the parts that would only cost a model tokens. */
  inputSchema(): FieldSchema;
}

/** An operation as a command. One that writes to the terminal by itself returns nothing. */
export interface CommandForm<Input = unknown, Result = unknown> {
  name: string;
  /** For people, where the description is written for models. */
  description?: string;
  usage?: string;
  /** The last paragraph of the help. */
  afterHelp?: string;
  /** Fields taken as arguments, in order. The rest are flags, in kebab case. */
  positionals?: readonly string[];
  /** A field that has a flag, and may be given as the only argument instead. */
  argument?: string;
  fields?: Readonly<Record<string, FlagForm>>;
  /** Object fields whose own fields get flags too. `normalize` must move those inside. */
  spread?: readonly string[];
  /** Where there are no arguments to mistake them for, takes `--flag false` and `--list one two`. */
  looseFlags?: boolean;
  /** Print JSON unless the output is a terminal. */
  jsonWhenPiped?: boolean;
  /** Standard output, where it differs from `present`. */
  text?(result: Result, call: OperationContext & { input: Input }): string;
  /** Standard output with `--json`, where it differs from the result. */
  json?(result: Result, call: OperationContext & { input: Input }): unknown;
  /** Advice that follows on standard error. */
  hint?(result: Result, call: OperationContext & { input: Input }): string | undefined;
  /** Runs once the result is printed, unless that was as JSON. */
  afterwards?(result: Result): Promise<void>;
  /** A result for which the command exits 1. */
  failed?(result: Result): boolean;
}

/** What a field's schema does not say about its flag or argument. */
export interface FlagForm {
  /** As the help shows it: `--tag`, `-o, --out <file>` or `[messages...]`. False gives the field no flag. */
  flag?: string | false;
  /** In place of the field's description. No model pays for it. */
  help?: string;
  /** The help of a switch's `--no-` form, which is otherwise not listed. */
  oppositeHelp?: string;
  /** For a text or JSON field, a flag that names a file to read it from. */
  fileFlag?: string;
  /** Fields that cannot be given with this one. */
  conflicts?: readonly string[];
  /** Reads one typed word. `earlier` is what the words before it gave. Throws to refuse it. */
  parse?(text: string, earlier: unknown): unknown;
}

/** An operation as a Pi tool. Every request carries it, so the model is told only each field's name and type. */
export interface PiForm {
  label: string;
  description?: string;
  /** By default, all. */
  fields?: readonly string[];
  /** Fields that also list their values, or else give their description. */
  explained?: readonly string[];
  /** Gives the result as JSON, although the operation can `present` it. */
  json?: boolean;
}

export type FieldSchema = z.JSONSchema.BaseSchema;

export function defineOperation<Input extends z.$ZodObject, Result>(
  declared: Declaration<Input, Result>,
): Operation<Input, Result> {
  return {
    ...declared,
    call: (input, context) => checkAndRun(declared, input, context),
    problemWith(field, value) {
      const schema = declared.input._zod.def.shape[field];
      const error = schema && z.safeParse(schema, value).error;
      return error && describeIssues(error);
    },
    inputSchema: () => leanJsonSchema(declared.input),
  };
}

export function isReadOnly(operation: Operation): boolean {
  return operation.class === "query" || operation.readOnly === true;
}

export function isToolCall({ caller }: OperationContext): boolean {
  return caller === "mcp" || caller === "pi";
}

/** The result as a model reads it. */
export function toolText(operation: Operation, result: unknown): string {
  return operation.present ? operation.present(result) : JSON.stringify(result);
}

/** The schemas of an object's fields. */
export function fieldsOf({ properties = {} }: FieldSchema): Record<string, FieldSchema> {
  return Object.fromEntries(
    Object.entries(properties).map(([name, field]) => [name, typeof field === "object" ? field : {}]),
  );
}

/** The schema of a list's items. */
export function itemOf(schema: FieldSchema): FieldSchema | undefined {
  return typeof schema.items === "object" && !Array.isArray(schema.items) ? schema.items : undefined;
}

async function checkAndRun<Input extends z.$ZodObject, Result>(
  declared: Declaration<Input, Result>,
  input: unknown,
  context: OperationContext,
): Promise<Result> {
  const fields = isObject(input) ? normalized(declared, input, context) : input;
  try {
    const known = parseInput({ safeParse: (value) => z.safeParse(declared.input, value) }, fields, context.nameOf);
    const ignored = Object.keys(objectOf(fields)).filter((field) => !Object.hasOwn(known, field));
    return await declared.run(known, { ...context, ignored });
  } catch (error) {
    if (!declared.envelop) throw error;
    return declared.envelop(error, fields, context);
  }
}

function normalized(
  { input: schema, keepsEmpty, normalize }: Pick<Declaration, "input" | "keepsEmpty" | "normalize">,
  input: JsonObject,
  context: OperationContext,
): JsonObject {
  // A script's empty argument is more likely an unset variable, so the other callers are still refused.
  const given = (fields: JsonObject): JsonObject =>
    isToolCall(context) ? withoutBlanks(schema, fields, keepsEmpty) : fields;
  // Another shape can hold blanks of its own, which only show once it is unwrapped.
  return normalize ? given(normalize(given(input), context)) : given(input);
}

function leanJsonSchema(input: z.$ZodObject): FieldSchema {
  const { $schema: _, ...schema } = z.toJSONSchema(input, {
    io: "input",
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
      if (jsonSchema.minLength === 1) delete jsonSchema.minLength;
      // Gemini's API refuses the whole request over one keyword that it does not know. The check itself stays exact.
      const step = jsonSchema.type === "integer" ? 1 : 0;
      if (typeof jsonSchema.exclusiveMinimum === "number") jsonSchema.minimum = jsonSchema.exclusiveMinimum + step;
      if (typeof jsonSchema.exclusiveMaximum === "number") jsonSchema.maximum = jsonSchema.exclusiveMaximum - step;
      delete jsonSchema.exclusiveMinimum;
      delete jsonSchema.exclusiveMaximum;
      delete jsonSchema.propertyNames;
    },
  });
  return schema;
}
