// `resume` is one file, since opening forty chunks takes longer than its work. What it seldom needs stays outside.
import { join, resolve } from "node:path";
import { build } from "esbuild";

/** Entries of the main build. */
export const sharedResumeEntries = {
  "packet-head": "shared/packet/reading/head.ts",
  "user-redactor": "shared/system/user-redactor.ts",
};

export const resumeImport = leaveOut({ resume: "scripts/resume/run.ts" });

/** Importing one of Node's modules runs its lazy getters, which loads much that goes unused. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path }) => ({ path, namespace: "builtin" }));
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({
      contents: `module.exports = process.getBuiltinModule("${path}");`,
    }));
  },
};

/** `options` are those of the main build. */
export function buildResume(options) {
  const plugins = [leaveOut(sharedResumeEntries), lazyBuiltins];
  const entryPoints = { resume: "scripts/resume/run.ts" };
  return build({ ...options, entryPoints, plugins, splitting: false, minifyWhitespace: true });
}

function leaveOut(entries) {
  return {
    name: "leave-out",
    setup({ onResolve }) {
      onResolve({ filter: /\.ts$/ }, ({ kind, path, resolveDir }) => {
        const name = Object.keys(entries).find((entry) => resolve(entries[entry]) === join(resolveDir, path));
        return name && kind === "dynamic-import" ? { path: `./${name}.js`, external: true } : undefined;
      });
    },
  };
}
