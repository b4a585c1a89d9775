import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, compare, emptyNode, node, type Row, scratchFolder } from "../harness.ts";

export default async function* start(): AsyncIterable<Row> {
  yield compare(
    "`handoff --help`, against `node -e 0`",
    { ours: () => node([CLI, "--help"]), baseline: emptyNode },
    { target: 2 },
  );
  const cwd = scratchFolder();
  yield compare("The MCP server's start and its list of tools, against `node -e 0`", {
    ours: () => listTools(cwd),
    baseline: emptyNode,
  });
}

async function listTools(cwd: string): Promise<void> {
  const client = new Client({ name: "bench", version: "1.0.0" });
  const args = [CLI, "serve-stdio", "--tools", "everyday"];
  await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd }));
  await client.listTools();
  await client.close();
}
