import { resolve } from "node:path";
import { type Command, InvalidArgumentError } from "commander";
import type { Service } from "../../mcp/http.ts";
import { defaultTokenFile, loadToken } from "../../mcp/token.ts";
import { ALL_GROUPS, loadToolGroups } from "../../mcp/tool-groups.ts";
import { contextOf } from "../context.ts";
import { note, print } from "../output.ts";

const DEFAULT_QUOTA_MB = 1000;
const LOOPBACK = ["127.0.0.1", "localhost", "::1"];

interface Flags {
  host: string;
  port: number;
  tools?: string;
  tokenFile?: string;
  allowHost?: string[];
  receive?: boolean;
  receiveQuota: number;
}

export function define(command: Command): void {
  command
    .option("--host <address>", "the address to listen on", "127.0.0.1")
    .option("--port <n>", "the port; 0 picks a free one", parsePort, 8000)
    .option("--tools <groups>", `the groups of tools to serve (default: ${ALL_GROUPS}; none with --receive)`)
    .option("--token-file <path>", `holds the bearer token, made on first start (default: ${defaultTokenFile()})`)
    .option("--allow-host <name...>", "other names that Host and Origin may carry, such as a proxy's")
    .option("--receive", "take deliveries from `handoff send`, and store each as a packet")
    .option("--receive-quota <MB>", "the disk space that received packets may take", parseQuota, DEFAULT_QUOTA_MB)
    .action(() => serve(command));
}

async function serve(command: Command): Promise<void> {
  const flags = command.opts<Flags>();
  const context = contextOf(command);
  const { MCP_BODY_LIMIT, MCP_PATH, serveHttp } = await import("../../mcp/http.ts");
  const base: Service = flags.receive
    ? await (await import("../../mcp/receive.ts")).receivingService(context, flags.receiveQuota * 1e6)
    : { operations: [], routes: [], bodyLimit: MCP_BODY_LIMIT };
  // A sender's token opens the door to deliveries, not to this project's packets, memory and tasks.
  const groups = flags.tools ?? (flags.receive ? undefined : ALL_GROUPS);
  const operations = [
    ...(groups === undefined ? [] : await loadToolGroups(groups, context.overrides)),
    ...base.operations,
  ];
  const tokenFile = resolve(flags.tokenFile ?? defaultTokenFile());
  const hostname = flags.host.includes(":") ? `[${flags.host}]` : flags.host;
  const server = await serveHttp({ ...base, operations }, context, {
    host: flags.host,
    port: flags.port,
    token: loadToken(tokenFile),
    allowedHosts: [hostname, ...(flags.allowHost ?? [])].map((name) => name.toLowerCase()),
    onError: (error) => note(`handoff: ${error.message}`),
  });

  const address = server.address();
  const url = `http://${hostname}:${typeof address === "object" ? address?.port : flags.port}${MCP_PATH}`;
  print(context.json ? JSON.stringify({ url, token_file: tokenFile }) : url);
  note(`Serving ${context.workspace}. Clients send "Authorization: Bearer TOKEN", with the token in ${tokenFile}.`);
  if (!LOOPBACK.includes(flags.host))
    note("This is plain HTTP. Let other machines in only by a tunnel or a TLS proxy.");
}

function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new InvalidArgumentError("Expected a port from 0 to 65535.");
}

function parseQuota(text: string): number {
  if (Number.isFinite(Number(text)) && Number(text) > 0) return Number(text);
  throw new InvalidArgumentError("Expected a number of megabytes above 0.");
}
