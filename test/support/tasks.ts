import { join } from "node:path";
import * as api from "../../shared/tasks/api.ts";
import { handoff } from "./cli.ts";
import { git, repository, scratch, writeFiles } from "./scratch.ts";

const functions = { ...api };

export const SLICE =
  "## Changes\n- a\n## Verification\n- b\n## Schema / Contract Changes\n- none.\n## Open Threads\n- none.";

/** The library's task functions, bound to a workspace. Each gives the envelope; those of `ok` give its data or throw. */
export function tasksIn(cwd) {
  const bind = (finish) =>
    new Proxy({}, { get: (_, name) => (input) => functions[name](input, { workspace: cwd }).then(finish) });
  const ok = bind((envelope) => {
    if (!envelope.ok) throw new Error(JSON.stringify(envelope.data));
    return envelope.data;
  });
  return {
    cwd,
    ok,
    call: bind((envelope) => envelope),
    /** The error code, or undefined on success. */
    code: bind((envelope) => envelope.data.code),
    cli: (args, options) => handoff(["task", ...args], { cwd, ...options }),
    async json(...args) {
      const { code, stdout, stderr } = await handoff(["task", ...args, "--json"], { cwd });
      if (!stdout) throw new Error(stderr);
      return { exit: code, ...JSON.parse(stdout) };
    },
    decide: (decision, fields) => ok.recordEvent({ event_kind: "decision", session: "s", decision, ...fields }),
    test: (command, passed, fields) =>
      ok.recordEvent({ event_kind: "test_result", session: "s", command, passed, ...fields }),
    block: (description, fields) => ok.recordEvent({ event_kind: "blocker", operation: "add", description, ...fields }),
    find: (finding_id, fields) =>
      ok.reviewFindings({
        operation: "record",
        session: "s",
        finding_id,
        severity: "high",
        file_path: "README.md",
        description: "Wrong",
        ...fields,
      }),
  };
}

/** A repository with one live task, T1. */
export async function taskProject(fields = {}, cwd = repository()) {
  const project = tasksIn(cwd);
  await project.ok.setHandoffState({ task_ref: "T1", objective: "Add login", ...fields });
  return project;
}

export function commitFiles(cwd, files) {
  writeFiles(cwd, files);
  git(cwd, "add", "-A");
  git(cwd, "commit", "-q", "-m", "Change");
  return git(cwd, "rev-parse", "HEAD");
}

export function addWorktree(cwd, branch) {
  const folder = join(scratch(), branch);
  git(cwd, "worktree", "add", "-q", "-b", branch, folder);
  return folder;
}

export function fakeToken() {
  return ["ghp", "R8mZq2LwT5vXb7NcK1dYh4JsP9fGu3AeW6oE"].join("_");
}
