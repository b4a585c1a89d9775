import { execFileSync } from "node:child_process";
import { copyFileSync, existsSync } from "node:fs";
import { join } from "node:path";
import { type BenchOptions, compare, ROOT, type Row, scratchFolder } from "../harness.ts";
import { seedEntries, writePiSession } from "../inputs/pi-session.ts";

const HOSTS = join(ROOT, "test", "hosts", "node_modules");
const LINES = [
  {
    name: "Pi 0.73",
    node: process.execPath,
    cli: join(ROOT, "node_modules/@mariozechner/pi-coding-agent/dist/cli.js"),
  },
  {
    name: "Pi 1.x",
    node: join(HOSTS, "node/bin/node"),
    cli: join(HOSTS, "@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
  },
];

export default async function* pi({ data }: BenchOptions): AsyncIterable<Row> {
  for (const { name, node, cli } of LINES) {
    if (!existsSync(cli)) throw new Error(`${name} is not installed. Run npm test once.`);
    const cwd = scratchFolder();
    const env = {
      PATH: process.env.PATH,
      HOME: scratchFolder(),
      PI_OFFLINE: "1",
      PI_TELEMETRY: "0",
      PI_SKIP_VERSION_CHECK: "1",
    };
    const start =
      (args: string[], input = "") =>
      () =>
        execFileSync(node, [cli, ...args], { cwd, env, input, stdio: "pipe" });
    const rpc = ["--mode", "rpc", "--no-session"];
    const request = '{"id":"1","type":"get_state"}\n';
    const jobs = { ours: start(["-e", ROOT, ...rpc], request), baseline: start(rpc, request) };
    yield compare(`${name}: start, one request and exit, against no extension`, jobs, { runs: 21, target: 1.1 });

    for (const megabytes of [2, 50]) {
      const session = join(cwd, "session.jsonl");
      copyFileSync(writePiSession(seedEntries(data), megabytes * 1e6, cwd), session);
      const open = ["-e", ROOT, "--session", session];
      const exporting = {
        ours: start([...open, "-p", "/handoff-export"]),
        baseline: start([...open, "--mode", "rpc"], request),
      };
      yield compare(`${name}: open a ${megabytes} MB session and \`/handoff-export\`, against opening it`, exporting, {
        runs: 5,
      });
    }
  }
}
