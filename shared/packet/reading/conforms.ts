// Loading zod would double the time of `resume`. So a head is first held against the JSON Schema that the build
// derives from it. This only ever says yes to what zod would pass unchanged; on a no, zod decides and names the cause.
import { isObject, type JsonObject, objectOf } from "../../schema/json.ts";

const TYPES: Record<string, (value: unknown) => boolean> = {
  object: isObject,
  array: Array.isArray,
  string: (value) => typeof value === "string",
  integer: Number.isSafeInteger,
  boolean: (value) => typeof value === "boolean",
  null: (value) => value === null,
};

export function conforms(value: unknown, schema: unknown): boolean {
  return isObject(schema) && Object.keys(schema).every((keyword) => meets(value, keyword, schema));
}

/** A keyword that is not known here is a no. */
function meets(value: unknown, keyword: string, schema: JsonObject): boolean {
  const rule = schema[keyword];
  const rules = [rule].flat();
  const length = typeof value === "string" || Array.isArray(value) ? value.length : Number.NaN;
  const fields = objectOf(value);
  const properties = objectOf(schema.properties);
  switch (keyword) {
    case "title":
    case "$schema":
      return true;
    case "type":
      return rules.some((type) => TYPES[String(type)]?.(value));
    case "const":
    case "enum":
      return rules.includes(value);
    case "anyOf":
      return rules.some((option) => conforms(value, option));
    case "pattern":
      return new RegExp(String(rule)).test(String(value));
    case "minimum":
      return Number(value) >= Number(rule);
    case "exclusiveMinimum":
      return Number(value) > Number(rule);
    case "maximum":
      return Number(value) <= Number(rule);
    case "maxLength":
    case "maxItems":
      return length <= Number(rule);
    case "items":
      return Array.isArray(value) && value.every((item) => conforms(item, rule));
    case "required":
      return rules.every((name) => Object.hasOwn(fields, String(name)));
    case "propertyNames":
      return Object.keys(fields).every((name) => conforms(name, rule));
    case "properties":
      return Object.keys(fields).every(
        (name) => !Object.hasOwn(properties, name) || conforms(fields[name], properties[name]),
      );
    case "additionalProperties":
      return Object.keys(fields).every((name) => Object.hasOwn(properties, name) || conforms(fields[name], rule));
    default:
      return false;
  }
}
