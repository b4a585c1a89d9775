// Loading zod would double the time of `resume`. So a head is first held against the JSON Schema that the build
// derives from it. This only ever says yes to what zod would pass unchanged; on a no, zod decides and names the cause.
import { isObject, type JsonObject, objectOf } from "../../schema/json.ts";

const TYPES: Record<string, (value: unknown) => boolean> = {
  object: isObject,
  array: Array.isArray,
  string: (value) => typeof value === "string",
  number: Number.isFinite,
  integer: Number.isSafeInteger,
  boolean: (value) => typeof value === "boolean",
  null: (value) => value === null,
};

type Check = (value: unknown, rule: unknown, schema: JsonObject) => boolean;

const atMost: Check = (value, rule) =>
  (typeof value === "string" || Array.isArray(value)) && value.length <= Number(rule);

const KEYWORDS: Record<string, Check> = {
  title: () => true,
  $schema: () => true,
  type: (value, rule) => listOf(rule).some((type) => TYPES[String(type)]?.(value)),
  const: (value, rule) => value === rule,
  enum: (value, rule) => listOf(rule).includes(value),
  anyOf: (value, rule) => listOf(rule).some((option) => conforms(value, option)),
  pattern: (value, rule) => typeof value === "string" && new RegExp(String(rule)).test(value),
  minimum: (value, rule) => typeof value === "number" && value >= Number(rule),
  exclusiveMinimum: (value, rule) => typeof value === "number" && value > Number(rule),
  maximum: (value, rule) => typeof value === "number" && value <= Number(rule),
  maxLength: atMost,
  maxItems: atMost,
  items: (value, rule) => Array.isArray(value) && value.every((item) => conforms(item, rule)),
  required: (value, rule) => listOf(rule).every((name) => Object.hasOwn(objectOf(value), String(name))),
  propertyNames: (value, rule) => Object.keys(objectOf(value)).every((name) => conforms(name, rule)),
  properties: (value, rule) =>
    everyField(value, (name, field) => !isNamed(rule, name) || conforms(field, objectOf(rule)[name])),
  additionalProperties: (value, rule, { properties }) =>
    everyField(value, (name, field) => isNamed(properties, name) || conforms(field, rule)),
};

/** A keyword that is not known here is a no. */
export function conforms(value: unknown, schema: unknown): boolean {
  if (!isObject(schema)) return false;
  for (const keyword in schema) if (!KEYWORDS[keyword]?.(value, schema[keyword], schema)) return false;
  return true;
}

function everyField(value: unknown, passes: (name: string, field: unknown) => boolean): boolean {
  return isObject(value) && Object.keys(value).every((name) => passes(name, value[name]));
}

function isNamed(properties: unknown, name: string): boolean {
  return isObject(properties) && Object.hasOwn(properties, name);
}

function listOf(rule: unknown): readonly unknown[] {
  return Array.isArray(rule) ? rule : [rule];
}
