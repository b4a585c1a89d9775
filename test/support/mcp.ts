// The official MCP client, joined to the built CLI. Everything started here ends with the test.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { onTestFinished } from "vitest";
import { CLI } from "./cli.ts";

/** `before` holds the flags that precede `serve-stdio`, and `args` those that follow it. */
export function stdioClient(cwd, { before = [], args = [], env = {} } = {}) {
  const server = { command: process.execPath, args: [CLI, ...before, "serve-stdio", ...args], cwd };
  return connect(new StdioClientTransport({ ...server, env: { ...process.env, ...env } }));
}

/** Starts `serve-http` on a free port. `url` ends in `/mcp`. */
export async function httpServer(cwd, { args = [], env = {} } = {}) {
  const child = spawn(process.execPath, [CLI, "serve-http", "--port", "0", "--json", ...args], {
    cwd,
    env: { ...process.env, ...env },
  });
  onTestFinished(() => void child.kill("SIGKILL"));
  let stderr = "";
  child.stderr.on("data", (text) => {
    stderr += text;
  });
  const [line] = await Promise.race([once(createInterface({ input: child.stdout }), "line"), once(child, "close")]);
  if (!String(line).startsWith('{"url"')) throw new Error(`serve-http did not start: ${stderr}`);
  const { url, token_file: tokenFile } = JSON.parse(line);
  return { child, url, tokenFile, token: readFileSync(tokenFile, "utf8").trim() };
}

export function httpClient({ url, token }) {
  const requestInit = { headers: { authorization: `Bearer ${token}` } };
  return connect(new StreamableHTTPClientTransport(new URL(url), { requestInit }));
}

async function connect(transport) {
  const client = new Client({ name: "test", version: "1.0.0" });
  await client.connect(transport);
  onTestFinished(() => client.close());
  return client;
}
