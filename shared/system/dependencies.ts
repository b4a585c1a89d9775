/** Loads or finds an installed package at the moment of need, for synchronous code that cannot `await import()`. */
export function dependencies(): NodeJS.Require {
  return process.getBuiltinModule("node:module").createRequire(import.meta.url);
}
