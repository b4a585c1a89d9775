#!/usr/bin/env node
// A hook runs on every prompt, so it branches off before the command table loads.
if (process.argv[2] === "hook" && process.argv.length === 3) {
  const { runHook } = await import("./hook/run.ts");
  await runHook();
} else {
  const { runProgram } = await import("./cli/program.ts");
  await runProgram(process.argv.slice(2));
}

export {};
