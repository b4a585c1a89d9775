import * as z from "zod";

/** `evidence` is a message index: in this packet, or in the one that `packet` names for an inherited fact. */
export const cited = { evidence: z.int().positive(), packet: z.string().optional() };

const fileFact = z.object({
  path: z.string(),
  status: z.enum(["changed", "deleted"]),
  moved_to: z.string().optional(),
  ...cited,
  /** Null when only a rewound turn or git shows the change. */
  evidence: cited.evidence.nullable(),
  sha256: z.string().optional(),
});

const checkFact = z.object({
  command: z.string(),
  kind: z.enum(["test", "lint", "types", "build"]),
  outcome: z.enum(["passed", "failed", "unknown"]),
  ...cited,
  files_changed_since: z.int().nonnegative(),
});

const errorFact = z.object({ command: z.string(), lines: z.array(z.string()), ...cited });

const commitFact = z.object({ sha: z.string().nullable(), subject: z.string(), ...cited });

const gitState = z.object({
  branch: z.string().nullable(),
  head: z.string().nullable(),
  staged: z.array(z.string()),
  unstaged: z.array(z.string()),
  untracked: z.array(z.string()),
});

/** What the tools did. */
export const workFactsSchema = z.object({
  files: z.array(fileFact),
  checks: z.array(checkFact),
  errors: z.array(errorFact),
  commits: z.array(commitFact),
  git: gitState.nullable(),
  /** How many entries each list's cap left out, by the list's name. */
  omitted: z.record(z.string(), z.int().nonnegative()),
});

export type FileFact = z.infer<typeof fileFact>;
export type CheckFact = z.infer<typeof checkFact>;
export type ErrorFact = z.infer<typeof errorFact>;
export type CommitFact = z.infer<typeof commitFact>;
export type GitState = z.infer<typeof gitState>;
export type WorkFacts = z.infer<typeof workFactsSchema>;
