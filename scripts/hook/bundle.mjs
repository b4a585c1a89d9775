// The main build is split into many small files, and opening them would cost a hook more than its work does.
// So each part of the hook that runs on every prompt is one file, which leaves out the parts that it loads on demand.
import { join } from "node:path";
import { build } from "esbuild";

const OUTPUTS = { "run.ts": "hook", "memory.ts": "hook-memory", "compaction.ts": "hook-compaction" };

/** The compaction runs a whole export, so it shares the chunks of the main build. */
export const sharedHookEntries = { [OUTPUTS["compaction.ts"]]: "scripts/hook/compaction.ts" };

export const hookImports = {
  name: "hook-imports",
  setup({ onResolve }) {
    onResolve({ filter: /\/(run|memory|compaction)\.ts$/ }, ({ kind, path, resolveDir }) => {
      const name = Object.keys(OUTPUTS).find((file) => join(resolveDir, path) === join(import.meta.dirname, file));
      return name && kind === "dynamic-import" ? { path: `./${OUTPUTS[name]}.js`, external: true } : undefined;
    });
  },
};

/** `options` are those of the main build. */
export function buildHook(options) {
  const entryPoints = ["run.ts", "memory.ts"].map((file) => ({ in: `scripts/hook/${file}`, out: OUTPUTS[file] }));
  return build({ ...options, entryPoints, splitting: false, minifyWhitespace: true });
}
