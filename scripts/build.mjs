// Plain JavaScript, because Pi runs this on a git install with no dev dependencies.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const root = fileURLToPath(new URL("..", import.meta.url));
process.chdir(root);
rmSync("dist", { recursive: true, force: true });

const SEARCH = "shared/search/operations.ts";
const MCP_SERVER = "scripts/mcp/serve-stdio.ts";
/** Opening fifty small chunks would cost these more than their work does. What they import on demand stays in chunks. */
const ONE_FILE_EACH = [
  SEARCH,
  MCP_SERVER,
  "extension/register.ts",
  "scripts/hook/run.ts",
  "scripts/hook/memory.ts",
  "scripts/cli/program.ts",
  "scripts/cli/export.ts",
  "shared/packet/operations.ts",
  "shared/search/sources/read.ts",
  "shared/search/sources/thread.ts",
  "shared/agents/crush/store.ts",
  "shared/agents/gemini/project.ts",
  "shared/agents/opencode/store.ts",
  ...readdirSync("shared/agents")
    .filter((name) => existsSync(`shared/agents/${name}/agent.ts`))
    .map((name) => `shared/agents/${name}/reader.ts`),
];

/** An ESM import of one of Node's modules runs all its lazy getters, which loads much that goes unused. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^node:/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "builtin", sideEffects: false } : { path, external: true },
    );
    onLoad({ filter: /./, namespace: "builtin" }, ({ path }) => ({ contents: usedExportsOf(path) }));
  },
};

const common = { absWorkingDir: root, outdir: "dist", bundle: true, logLevel: "warning" };
const forNode = {
  ...common,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  minifyWhitespace: true,
  minifySyntax: true,
  // The SDKs use all of zod; bundling them would undo its tree-shaking for every other command.
  external: ["@photostructure/sqlite", "@modelcontextprotocol/*", "@a2a-js/*"],
  // Bundled CommonJS libraries require Node's own modules, and one of them names its own file.
  banner: { js: "const require = process.getBuiltinModule;" },
  define: { __filename: "import.meta.url", INDEXING_CODE: JSON.stringify(indexingCode()) },
  // publint does not see a minified "}export{", and would take the file for CommonJS.
  footer: { js: "export {};" },
};

const loadedLater = new Set();
await build({
  ...forNode,
  entryPoints: namedEntries(ONE_FILE_EACH.filter((entry) => entry !== SEARCH && entry !== MCP_SERVER)),
  plugins: [lazyBuiltins, leaveOut((target) => loadedLater.add(target))],
});

// Each search lists every agent's sessions, so the code for that is not loaded apart.
const listing = /^shared\/agents\/\w+\/(?:project|relatives|rollouts|store)\.ts$/;
await build({
  ...forNode,
  entryPoints: namedEntries([SEARCH]),
  plugins: [lazyBuiltins, leaveOut((target) => !listing.test(target) && loadedLater.add(target))],
});

// Codex starts its first turn without a server that takes over a second, and the SDK alone is 150 files.
await build({
  ...forNode,
  entryPoints: namedEntries([MCP_SERVER]),
  external: forNode.external.filter((name) => !name.startsWith("@modelcontextprotocol")),
  plugins: [lazyBuiltins, leaveOut((target) => loadedLater.add(target))],
});

// The rest is split at its dynamic imports, so that a command loads only its own code.
await build({
  ...forNode,
  entryPoints: {
    cli: "scripts/cli.ts",
    "packet-schema": "shared/schema/packet.ts",
    ...namedEntries([...loadedLater].filter((target) => !ONE_FILE_EACH.includes(target))),
  },
  splitting: true,
  plugins: [lazyBuiltins, leaveOut((target) => ONE_FILE_EACH.includes(target))],
});

// A program loads the whole library, so it is not cut up along the commands' lines.
const library = { index: "shared/index.ts", transfer: "shared/transfer/index.ts" };
await build({ ...forNode, entryPoints: library, splitting: true, plugins: [lazyBuiltins] });

const thread = { "encoder-thread": "shared/export/encoder-thread.ts" };
await build({ ...forNode, entryPoints: thread, plugins: [lazyBuiltins] });

// `handoff run` has these agents load one file each.
const reporters = ["pi", "opencode"].map((name) => ({
  in: `shared/agents/${name}/reporter.ts`,
  out: `${name}-reporter`,
}));
await build({ ...forNode, entryPoints: reporters });

// OpenCode loads this by itself, from the file that `setup` writes.
const plugin = { "opencode-plugin": "shared/agents/opencode/plugin.ts" };
await build({ ...forNode, entryPoints: plugin, plugins: [lazyBuiltins] });

// `handoff view` copies these two into each page that it writes.
const page = ["page/main.ts", "page/main.css"].map((path) => ({ in: path, out: "page" }));
await build({ ...common, entryPoints: page, minify: true, target: "es2022" });

writeJson("dist/packet.schema.json", (await import("../dist/packet-schema.js")).packetJsonSchema());
writeJson("dist/pi-tools.json", (await import("../dist/extension-tools.js")).toolListings());

const tsc = "node_modules/typescript/bin/tsc";
if (process.argv.includes("--types") && existsSync(tsc)) {
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json"], { stdio: "inherit" });
}

/** Each export is marked as pure, so a bundle keeps and reads only those that it uses. */
function usedExportsOf(builtin) {
  const whole = `/* @__PURE__ */ process.getBuiltinModule("${builtin}")`;
  const names = Object.keys(process.getBuiltinModule(builtin));
  const named = names.map((name) => `export const ${name} = /* @__PURE__ */ Reflect.get(${whole}, "${name}");`);
  return [`export default ${whole};`, ...named].join("\n");
}

/** Turns the dynamic imports that `isSeparate` picks into imports of their own output files. */
function leaveOut(isSeparate) {
  return {
    name: "leave-out",
    setup({ onResolve }) {
      onResolve({ filter: /./ }, ({ path, kind, resolveDir }) => {
        const target = path.startsWith(".") ? relative(root, join(resolveDir, path)).replaceAll("\\", "/") : path;
        if (kind === "dynamic-import" && !forNode.external.includes(path) && isSeparate(target))
          return { path: `./${outputName(target)}.js`, external: true };
      });
    },
  };
}

/** A hash of all the code that decides what the search index holds. When it changes, the index is built again. */
function indexingCode() {
  const hash = createHash("sha256");
  const deciding = /^(?:agents|dialogue|evidence|redact|search|text|timeline)\b.*\.ts$/;
  for (const path of readdirSync("shared", { recursive: true }).sort()) {
    if (deciding.test(path)) hash.update(readFileSync(join("shared", path)));
  }
  return hash.digest("hex");
}

function namedEntries(targets) {
  return Object.fromEntries(targets.map((target) => [outputName(target), target]));
}

/** `target` is a file's path from the root, or a package's name. */
function outputName(target) {
  return target
    .replace(/\.ts$/, "")
    .match(/[\w-]+/g)
    .join("-");
}

function writeJson(file, value) {
  writeFileSync(file, `${JSON.stringify(value, null, 2)}\n`);
}
