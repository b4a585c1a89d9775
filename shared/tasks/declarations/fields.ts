// Limits are checks rather than schema keywords, because a model pays for every keyword on every request.
import * as z from "zod";
import { grouped } from "../../text/plural.ts";
import { LIMITS } from "../vocabulary.ts";

export type Input<Schema extends z.ZodType> = z.output<Schema>;

export function upTo(limit: number): z.ZodString {
  return z.string().refine((value) => value.length <= limit, `is over the limit of ${grouped(limit)} characters`);
}

function filled(limit: number): z.ZodString {
  return upTo(limit).trim().min(1, "must not be empty");
}

function line(limit: number): z.ZodString {
  return filled(limit).refine((value) => !/\p{Cc}/u.test(value), "must be one line, with no control characters");
}

export function listOf<Item extends z.ZodType>(item: Item, limit: number = LIMITS.listEntries): z.ZodArray<Item> {
  return z.array(item).refine((items) => items.length <= limit, `is over the limit of ${grouped(limit)} entries`);
}

/** A larger page is cut to `most`, and `has_more` tells the caller so. */
export function pageFields(usual: number, most: number) {
  return { limit: rowCap(usual, most), offset };
}

export function rowCap(usual: number, most: number): z.ZodDefault<z.ZodInt> {
  return z
    .int()
    .overwrite((limit) => Math.max(1, Math.min(limit, most)))
    .default(usual);
}

export function orAll<const Values extends readonly string[]>(values: Values) {
  return z.enum([...values, "all"]).default("all");
}

export const name = line(LIMITS.name);
export const path = line(LIMITS.path);
export const text = filled(LIMITS.text);
export const output = upTo(LIMITS.output);
export const optionalName = name.optional();
export const optionalPath = path.optional();
export const optionalText = text.optional();
/** An empty string is allowed, and on an update it clears the field. */
export const looseText = upTo(LIMITS.text).optional();
export const optionalInteger = z.int().optional();
export const paths = listOf(path).optional();
export const off = z.boolean().default(false);
export const on = z.boolean().default(true);
export const jsonObject = z
  .looseObject({})
  .refine((value) => fitsAsJson(value), `is over the limit of ${grouped(LIMITS.text)} characters of JSON`);

const offset = z
  .int()
  .refine((value) => value >= 0, "must not be negative")
  .default(0);

export const actor = z.object({
  agent: optionalName,
  model: optionalName,
  model_label: optionalName,
  reasoning_level: optionalName,
  branch: optionalName,
  commit_sha: optionalName,
  lane_id: optionalName,
});

export type Actor = z.output<typeof actor>;

export const task = { task_ref: optionalName };
export const writer = { actor: actor.optional() };
export const taskAndWriter = { ...task, ...writer };
export const detail = z.enum(["full", "summary"]).optional();
export const shape = { detail, fields: upTo(LIMITS.path).optional().describe("Columns to keep, comma-separated") };

function fitsAsJson(value: object): boolean {
  try {
    return JSON.stringify(value).length <= LIMITS.text;
  } catch {
    return false;
  }
}
