import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, run } from "../support/cli.ts";
import { scratch } from "../support/scratch.ts";
import { agent, context, plainServer } from "./support.ts";

const NAMES =
  "{ CapabilityBasedRouter, createHandoffConfig, HandoffManager, HybridCompressor, MCPTransport, TransportFactory }";

// A program of the shape that users of @reaatech/agent-handoff-protocol have.
const PROGRAM = `
const client = { callTool: async (call) => ({ accepted: call.toolName === "accept_handoff" }), ping: async () => {} };
const settings = createHandoffConfig({ routing: { policy: "best_effort", minConfidenceThreshold: 0.6 } });
const desk = new HandoffManager(settings, {
  transportFactory: new TransportFactory([new MCPTransport(client)]),
  compressor: new HybridCompressor(),
  router: new CapabilityBasedRouter(settings.routing),
});
desk.registerAgent(${JSON.stringify(agent("crab", { domains: ["systems"], currentLoad: 1 }))});
desk.on("handoffComplete", (event) => console.log(event.receivingAgent.agentName, typeof event.duration));
desk.executeHandoff(${JSON.stringify(context([]))}).then((result) => console.log(result.success, result.routingDecision.confidence));
`;

const REFUSE_HEAVY_IMPORTS = `export function resolve(name, context, next) {
  if (/sqlite|modelcontextprotocol|a2a-js/.test(name)) throw new Error("Loaded " + name);
  return next(name, context);
}`;

test.each([
  ["main.mjs", `import ${NAMES} from "pi-handoff-kit/transfer";`],
  ["main.cjs", `const ${NAMES} = require("pi-handoff-kit/transfer");`],
])("A program for the other library runs as %s, and needs no store.", async (file, load) => {
  const cwd = project({ [file]: load + PROGRAM });
  const { code, stdout } = await run(process.execPath, [file], { cwd });
  expect([code, stdout]).toEqual([0, "CRAB number\ntrue 0.66\n"]);
  expect(readdirSync(cwd).sort()).toEqual([file, "node_modules"]);
});

test("Such a program loads neither SQLite nor an SDK.", async () => {
  const main = `(await import("node:module")).register("./hooks.mjs", import.meta.url);
const ${NAMES} = await import("pi-handoff-kit/transfer");${PROGRAM}`;
  const cwd = project({ "main.mjs": main, "hooks.mjs": REFUSE_HEAVY_IMPORTS });
  expect(await run(process.execPath, ["main.mjs"], { cwd })).toMatchObject({
    code: 0,
    stdout: "CRAB number\ntrue 0.66\n",
  });
});

test("The example in the docs runs as written.", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, "docs", "transfer-library.md"), "utf8"));
  const env = { CRAB_URL: (await plainServer()).url };
  const { stdout } = await run(process.execPath, ["main.mjs"], { cwd: project({ "main.mjs": example }), env });
  expect(stdout).toBe("true accepted\n");
});

function project(files) {
  const folder = scratch(files);
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(ROOT, join(folder, "node_modules", "pi-handoff-kit"), "junction");
  return folder;
}
