// Opening fifty small chunks costs a short command more than its work does, so the commands that agents wait for are
// built as one file each. What such a file imports on demand stays in the shared chunks, unless its entry imports it too.
import { join, resolve } from "node:path";
import { build } from "esbuild";

const ROOT = resolve(import.meta.dirname, "..");
const ENTRIES = [
  "extension/register.ts",
  "scripts/hook/run.ts",
  "scripts/hook/memory.ts",
  "scripts/cli/one-file/help.ts",
  "scripts/cli/one-file/export.ts",
  "scripts/cli/one-file/resume.ts",
  "scripts/cli/one-file/show.ts",
].map((path) => join(ROOT, path));

/** Builds them, and gives the entry points and the plugin that the shared build needs in order to fit. */
export async function buildOneFileCommands(options) {
  const needed = new Set();
  await Promise.all(
    ENTRIES.map((entry) =>
      build({
        ...options,
        entryPoints: { [outputName(entry)]: entry },
        minifyWhitespace: true,
        plugins: [...options.plugins, leaveOutOnDemand(entry, needed)],
      }),
    ),
  );
  const shared = [...needed].filter((path) => !ENTRIES.includes(path));
  return {
    entryPoints: Object.fromEntries(shared.map((path) => [outputName(path), path])),
    plugin: onDemand((path) => ENTRIES.includes(path)),
  };
}

function leaveOutOnDemand(entry, needed) {
  const inside = new Set();
  const rest = onDemand((target) => !inside.has(target) && needed.add(target));
  return {
    name: "one-file",
    setup(bundler) {
      bundler.onResolve({ filter: /./ }, (request) => {
        if (request.importer === entry && request.kind === "import-statement") inside.add(targetOf(request));
      });
      rest.setup(bundler);
    },
  };
}

/** Turns the dynamic imports that `isSeparate` picks into imports of their own output files. */
function onDemand(isSeparate) {
  return {
    name: "on-demand",
    setup({ onResolve }) {
      onResolve({ filter: /./ }, (request) => {
        const target = targetOf(request);
        if (request.kind === "dynamic-import" && isSeparate(target))
          return { path: `./${outputName(target)}.js`, external: true };
      });
    },
  };
}

/** A file's path, or a package's name. */
function targetOf({ path, resolveDir }) {
  return path.startsWith(".") ? join(resolveDir, path) : path;
}

function outputName(target) {
  return target
    .replace(ROOT, "")
    .match(/[\w-]+/g)
    .filter((word) => word !== "ts")
    .join("-");
}
