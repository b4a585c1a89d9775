#!/usr/bin/env node
const args = process.argv.slice(2);

/** The same program, built as one file together with the command that is about to run. */
function loadProgram(): Promise<typeof import("./cli/program.ts")> {
  if (args.length === 0 || (args.length === 1 && args[0]?.startsWith("-"))) return import("./cli/one-file/help.ts");
  if (args[0] === "export") return import("./cli/one-file/export.ts");
  if (args[0] === "resume") return import("./cli/one-file/resume.ts");
  if (args[0] === "show") return import("./cli/one-file/show.ts");
  return import("./cli/program.ts");
}

// A hook runs on every prompt, so it branches off before the command table loads.
if (args[0] === "hook" && args.length === 1) await (await import("./hook/run.ts")).runHook();
else await (await loadProgram()).runProgram(args);

export {};
