// Plain JavaScript, because Pi runs this on a git install with no dev dependencies.
import { execFileSync } from "node:child_process";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { buildHook, hookImports, sharedHookEntries } from "./hook/bundle.mjs";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
rmSync("dist", { recursive: true, force: true });

const options = {
  entryPoints: {
    ...sharedHookEntries,
    cli: "scripts/cli.ts",
    index: "shared/index.ts",
    transfer: "shared/transfer/index.ts",
    extension: "extension/register.ts",
    "encoder-thread": "shared/export/encoder-thread.ts",
  },
  outdir: "dist",
  bundle: true,
  splitting: true,
  format: "esm",
  platform: "node",
  target: "node20",
  mainFields: ["module", "main"],
  // The SDKs use all of zod; bundling them would undo its tree-shaking for every other command.
  external: ["@photostructure/sqlite", "@modelcontextprotocol/*", "@a2a-js/*"],
  // Bundled CommonJS libraries require Node's own modules, and one of them names its own file.
  define: { __filename: "import.meta.url" },
  banner: { js: "const require = process.getBuiltinModule;" },
  plugins: [hookImports],
  logLevel: "warning",
};
await Promise.all([build(options), buildHook(options)]);

// `handoff view` copies these two into each page that it writes.
await build({
  entryPoints: [
    { in: "page/main.ts", out: "page" },
    { in: "page/main.css", out: "page" },
  ],
  outdir: "dist",
  bundle: true,
  minify: true,
  target: "es2022",
  logLevel: "warning",
});

const { packetJsonSchema } = await import("../dist/index.js");
writeFileSync("dist/packet.schema.json", `${JSON.stringify(packetJsonSchema(), null, 2)}\n`);

const tsc = "node_modules/typescript/bin/tsc";
if (process.argv.includes("--types") && existsSync(tsc)) {
  execFileSync(process.execPath, [tsc, "-p", "tsconfig.types.json"], { stdio: "inherit" });
}
