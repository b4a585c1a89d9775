// Derives a command's arguments, flags, help and output from its operation.
import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { messageOf } from "../../shared/base/errors.ts";
import { readTextFile } from "../../shared/base/files.ts";
import {
  type FieldSchema,
  type FlagForm,
  fieldsOf,
  isReadOnly,
  itemOf,
  type Operation,
  type OperationContext,
} from "../../shared/base/operation.ts";
import { awaitAnswer } from "../../shared/base/unkept.ts";
import { allWorktrees, repositoryHome } from "../../shared/base/workspace.ts";
import { parseJson } from "../../shared/schema/json.ts";
import { fieldHelp, flagOf, kebabCase } from "./field-help.ts";
import { note, print, printJson } from "./output.ts";

/** All that is known of one field of an operation. */
interface Field extends FlagForm {
  name: string;
  schema: FieldSchema;
  required: boolean;
  help: string;
}

/** `contextOf` gives what the program-wide flags say, once they are parsed. */
export function deriveCommand(command: Command, operation: Operation, contextOf: () => OperationContext): void {
  const { description = operation.description, usage, afterHelp, argument, positionals = [] } = operation.cli ?? {};
  const fields = commandFields(operation);
  const flags = fields.filter((field) => hasFlag(operation, field));
  const fieldOfAttribute = new Map<string, string>();

  for (const field of positionals.flatMap((wanted) => fields.filter(({ name }) => name === wanted))) {
    command.addArgument(argumentFor(operation, field));
  }
  if (argument) command.argument(`[${kebabCase(argument)}]`, `the same as ${flagOf(operation, argument)}`);
  for (const field of flags) {
    for (const option of optionsFor(operation, field)) {
      command.addOption(option);
      fieldOfAttribute.set(option.attributeName(), field.name);
    }
  }

  const neededFlags = flags.filter(({ required }) => required).map(({ name }) => `${flagOf(operation, name)} <value>`);
  command.description(description).usage(usage ?? [...neededFlags, command.usage()].join(" "));
  if (afterHelp) command.addHelpText("after", `\n${afterHelp}`);

  command.action(() => {
    const given = [
      // Commander gives an empty list for a variadic argument that was left out.
      ...positionals.slice(0, command.args.length).map((name, position) => [name, command.processedArgs[position]]),
      ...[...fieldOfAttribute].map(([attribute, name]) => [name, command.getOptionValue(attribute)]),
    ];
    const input = Object.fromEntries(given.filter(([, value]) => value !== undefined));
    const [word] = command.args;
    if (!argument || word === undefined) return runCommand(operation, input, contextOf());
    // After a flag, a word may be the rest of a text that lacks its quotes, and a write would keep the mistake.
    const mayBeText = operation.cli?.looseFlags && !isReadOnly(operation) && command.parent?.args[1] !== word;
    if (argument in input || mayBeText)
      command.error(`too many arguments. Give the ${kebabCase(argument)} once, before the flags.`);
    return runCommand(operation, { ...input, [argument]: word }, { ...contextOf(), byArgument: true });
  });
}

async function runCommand(
  operation: Operation,
  input: Record<string, unknown>,
  given: OperationContext,
): Promise<void> {
  const { cli } = operation;
  const json = given.json || (cli?.jsonWhenPiped && !process.stdout.isTTY);
  const nameOf = (name: string): string => {
    const isFlag = commandFields(operation).some((field) => field.name === name && hasFlag(operation, field));
    return isFlag && !json ? flagOf(operation, name) : name;
  };
  const context = { ...given, json, note, nameOf };
  await keepWhatLiesInWorktrees(context);
  const result = await operation.call(input, context);
  if (result === undefined) return;

  const call = { ...context, input };
  const text = json ? undefined : (cli?.text?.(result, call) ?? operation.present?.(result));
  if (text === undefined) printJson(cli?.json?.(result, call) ?? result);
  else if (text !== "") print(text);
  const hint = cli?.hint?.(result, call);
  if (hint) note(hint);
  if (!json) await cli?.afterwards?.(result);
  if (cli?.failed?.(result)) process.exitCode = 1;
  await awaitAnswer(context.workspace);
}

async function keepWhatLiesInWorktrees({ workspace }: OperationContext): Promise<void> {
  if (repositoryHome(workspace) === workspace && allWorktrees(workspace).length === 1) return;
  const { keepStoredWork } = await import("./keep.ts");
  await keepStoredWork(workspace);
}

function commandFields(operation: Operation): Field[] {
  const input = operation.inputSchema();
  const own = fieldsOf(input);
  const inner = (operation.cli?.spread ?? []).map((name) => fieldsOf(own[name] ?? {}));
  const all: typeof own = Object.assign({ ...own }, ...inner, own);
  return Object.entries(all).map(([name, schema]) => {
    const required = input.required?.includes(name) === true;
    const help = fieldHelp(operation, name, schema, required);
    return { ...operation.cli?.fields?.[name], name, schema, required, help };
  });
}

function hasFlag({ cli }: Operation, { name, flag }: Field): boolean {
  return flag !== false && !cli?.positionals?.includes(name);
}

function argumentFor(operation: Operation, field: Field): Argument {
  const name = kebabCase(field.name);
  const spelling = field.flag || (field.required ? `<${name}>` : `[${name}]`);
  return new Argument(spelling, field.help).argParser(parserFor(operation, field));
}

function optionsFor(operation: Operation, field: Field): Option[] {
  const flag = flagOf(operation, field.name);
  const option = field.schema.type === "boolean" ? switchFor(operation, field) : valueOption(operation, field);
  const attributeOf = (name: string): string => new Option(flagOf(operation, name)).attributeName();
  option.conflicts((field.conflicts ?? []).map(attributeOf));
  // An operation that answers in an envelope reports a missing field there.
  option.makeOptionMandatory(field.required && !operation.envelop);

  if (field.schema.type === "boolean") {
    const opposite = new Option(flag.replace("--", "--no-"), field.oppositeHelp ?? `the opposite of ${flag}`);
    return [option, opposite.hideHelp(field.schema.default !== true && !field.oppositeHelp)];
  }
  if (!field.fileFlag) return [option];
  const fromFile = new Option(`${field.fileFlag} <path>`, `read ${flag} from a file; - is standard input`)
    .conflicts(option.attributeName())
    .argParser((path) => (takesJson(field.schema) ? parseJsonFlag(readFlagFile(path)) : readFlagFile(path)));
  return [option, fromFile];
}

function switchFor(operation: Operation, { name, help }: Field): Option {
  const flag = flagOf(operation, name);
  if (!operation.cli?.looseFlags) return new Option(flag, help);
  return new Option(`${flag} [true|false]`, help).argParser(parseBoolean);
}

function valueOption(operation: Operation, field: Field): Option {
  const { name, flag, schema, help, parse } = field;
  const item = takesJson(schema) ? undefined : itemOf(schema);
  const kind = takesJson(schema) ? "json" : isNumeric(item ?? schema) ? "n" : "value";
  const placeholder = `<${kind}${item && operation.cli?.looseFlags ? "..." : ""}>`;
  const spelling = typeof flag === "string" && flag.includes("<") ? flag : `${flagOf(operation, name)} ${placeholder}`;
  const fullHelp = item && !parse ? `${help} (repeatable)`.trim() : help;
  return new Option(spelling, fullHelp).argParser(parserFor(operation, field));
}

/** Commander calls it for each word, with what it returned for the word before. */
function parserFor(operation: Operation, field: Field): (text: string, earlier: unknown) => unknown {
  return (text, earlier) => {
    try {
      const value = field.parse ? field.parse(text, earlier) : parseBySchema(field.schema, text, earlier);
      // A refusal here names the flag as it was typed. It repeats the value too, so free text is left for later.
      const checksNow = !operation.envelop && (isNumeric(field.schema) || field.schema.enum);
      const problem = checksNow && operation.problemWith(field.name, value);
      if (problem) throw new Error(`${problem.replace(/^expected/, "Expected")}.`);
      return value;
    } catch (error) {
      throw new InvalidArgumentError(messageOf(error));
    }
  };
}

function parseBySchema(schema: FieldSchema, text: string, earlier: unknown): unknown {
  if (takesJson(schema)) return parseJsonFlag(text);
  const item = itemOf(schema);
  if (item) return [...(Array.isArray(earlier) ? earlier : []), parseBySchema(item, text, undefined)];
  if (!isNumeric(schema)) return schema.enum?.find((word) => word === text.toLowerCase()) ?? text;
  if (text.trim() !== "" && !Number.isNaN(Number(text))) return Number(text);
  throw new InvalidArgumentError(schema.type === "integer" ? "Expected a whole number." : "Expected a number.");
}

function parseBoolean(text: string): boolean {
  if (/^(true|false)$/i.test(text)) return text.toLowerCase() === "true";
  throw new InvalidArgumentError("Expected true or false.");
}

function parseJsonFlag(text: string): unknown {
  const value = parseJson(text);
  if (value === undefined) throw new InvalidArgumentError("Expected JSON.");
  return value;
}

function readFlagFile(path: string): string {
  let text: string;
  try {
    text = readTextFile(path === "-" ? 0 : path);
  } catch (error) {
    throw new InvalidArgumentError(`Cannot read it: ${messageOf(error)}.`);
  }
  if (text.includes("\0")) throw new InvalidArgumentError("It is binary or UTF-16. Save it as UTF-8 text.");
  return text;
}

function takesJson(schema: FieldSchema): boolean {
  return (itemOf(schema) ?? schema).type === "object";
}

function isNumeric(schema: FieldSchema): boolean {
  return schema.type === "integer" || schema.type === "number";
}
