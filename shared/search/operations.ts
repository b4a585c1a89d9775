import * as z from "zod/mini";
import en from "zod/v4/locales/en.js";
import { agentChoices } from "../agents/list.ts";
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { defineOperation } from "../base/operation.ts";
import { ROLES } from "../schema/session.ts";
import { DAY_MS, daysIn } from "../text/plural.ts";
import { presentHits } from "./present.ts";
import { search } from "./search.ts";

const LIMIT = { default: 5, most: 100 };
const LONGEST_QUERY = 10_000;
const LONGEST_PATH = 4096;
const ISO_DATE = /^\d{4}-\d\d-\d\d(T\d\d:\d\d\S*)?$/;

// The whole of zod is slow to load, and the small one has no messages of its own.
z.config(en());
const fields = z.object({
  query: z.optional(z.string().check(z.maxLength(LONGEST_QUERY))),
  file: z
    .optional(z.string().check(z.trim(), z.minLength(1), z.maxLength(LONGEST_PATH)))
    .check(z.describe("Who changed it")),
  from: z.optional(z.string()).check(z.describe("Agent")),
  since: z.optional(z.string()).check(z.describe("7d, or a date")),
  role: z.optional(z.enum(ROLES)),
  errors: z.optional(z.boolean()),
  limit: z.optional(z.int().check(z.minimum(1), z.maximum(LIMIT.most))),
});

/** As an agent's tool. It has no `all`, since a model may read only the project that it was started in. */
export const searchTool = defineOperation({
  name: "handoff_search",
  description: "Search every agent's past sessions in this project.",
  class: "query",
  input: fields,
  run: (input, context) => searchOperation.run(input, context),
  present: presentHits,
  pi: { label: "Search past work", fields: ["query", "file"], explained: ["file"] },
});

export const searchOperation = defineOperation({
  name: "handoff_search",
  description:
    "Search this repository's sessions of every agent, exported or not, and its packets, memories and task decisions.",
  class: "query",
  input: z.extend(fields, { all: z.optional(z.boolean()).check(z.describe("search every project")) }),
  async run({ since, limit = LIMIT.default, ...request }, context) {
    const result = await search({ ...request, limit, since: since === undefined ? undefined : timeOf(since) }, context);
    if (context.caller === "library") for (const warning of result.warnings) context.note?.(warning);
    return result;
  },
  present: presentHits,
  cli: {
    name: "search",
    positionals: ["query"],
    fields: {
      query: {
        flag: "[text...]",
        help: `a question, words, an identifier or an error line; '"a phrase"' must stand as it is`,
        parse: (word, earlier) => [earlier, word].filter(Boolean).join(" "),
      },
      file: { flag: "--file <path>", help: "the sessions that changed this file or folder, with requests and commits" },
      from: { flag: "--from <agent>", help: `only this agent's: ${agentChoices()}` },
      since: { flag: "--since <time>", help: "only since then: 12h, 30d, 4w or a date such as 2026-06-01" },
      role: { flag: "--role <role>", help: "only messages of this role" },
      errors: { help: "only calls and commands that failed" },
      limit: { help: `the most hits (default: ${LIMIT.default})` },
    },
    json: (result) => ({ ok: true, ...result }),
  },
});

function timeOf(typed: string): number {
  const text = typed.trim();
  const days = daysIn(text);
  const date = ISO_DATE.exec(text);
  // With a time of day, a date is read in the local zone.
  const time =
    days === undefined ? Date.parse(date ? text + (date[1] ? "" : "T00:00") : "") : Date.now() - days * DAY_MS;
  if (!Number.isNaN(time)) return time;
  throw new HandoffError("Invalid input. since: expected 12h, 30d, 4w or a date such as 2026-06-01.", INVALID_INPUT);
}
