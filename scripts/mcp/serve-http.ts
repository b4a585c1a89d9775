import { resolve } from "node:path";
import * as z from "zod";
import { defineOperation } from "../../shared/base/operation.ts";
import { note, print } from "../cli/output.ts";
import { MCP_BODY_LIMIT, MCP_PATH, type Service, serveHttp } from "./http.ts";
import { receivingService } from "./receive.ts";
import { defaultTokenFile, loadToken } from "./token.ts";
import { ALL_GROUPS, toolsOf } from "./tools.ts";

const DEFAULT_PORT = 8000;
const HIGHEST_PORT = 65_535;
const PORT = `expected a port from 0 to ${HIGHEST_PORT}`;
const DEFAULT_QUOTA_MB = 1000;
const BYTES_IN_A_MB = 1e6;
const LOOPBACK = ["127.0.0.1", "localhost", "::1"];

export const serveHttpOperation = defineOperation({
  name: "handoff_serve_http",
  description: "Serve MCP over HTTP, and receive packets.",
  class: "action",
  input: z.object({
    host: z.string().default("127.0.0.1").describe("the address to listen on"),
    port: z
      .int(PORT)
      .min(0, PORT)
      .max(HIGHEST_PORT, PORT)
      .default(DEFAULT_PORT)
      .describe("the port; 0 picks a free one"),
    tools: z.string().optional().describe(`the groups of tools to serve (default: ${ALL_GROUPS}; none with --receive)`),
    tokenFile: z
      .string()
      .optional()
      .describe("holds the bearer token, made on first start (default: ~/.config/handoff/http-token)"),
    allowHost: z
      .array(z.string())
      .default([])
      .describe("other names that Host and Origin may carry, such as a proxy's"),
    receive: z.boolean().optional().describe("take deliveries from `handoff send`, and store each as a packet"),
    receiveQuota: z
      .number()
      .positive("expected a number of megabytes above 0")
      .default(DEFAULT_QUOTA_MB)
      .describe("the disk space that received packets may take"),
  }),
  async run(flags, context) {
    const service: Service = flags.receive
      ? await receivingService(context, flags.receiveQuota * BYTES_IN_A_MB)
      : { operations: [], routes: [], bodyLimit: MCP_BODY_LIMIT };
    // A sender's token opens the door to deliveries, not to this project's packets, memory and tasks.
    const groups = flags.tools ?? (flags.receive ? undefined : ALL_GROUPS);
    const operations = [...(groups === undefined ? [] : toolsOf(groups)), ...service.operations];
    const tokenFile = resolve(flags.tokenFile ?? defaultTokenFile());
    const hostname = flags.host.includes(":") ? `[${flags.host}]` : flags.host;
    const server = await serveHttp({ ...service, operations }, context, {
      host: flags.host,
      port: flags.port,
      token: loadToken(tokenFile),
      allowedHosts: [hostname, ...flags.allowHost].map((name) => name.toLowerCase()),
      onError: (error) => note(`handoff: ${error.message}`),
    });

    const address = server.address();
    const url = `http://${hostname}:${typeof address === "object" ? address?.port : flags.port}${MCP_PATH}`;
    // One line in either form, as a program that starts the server reads no further.
    print(context.json ? JSON.stringify({ url, token_file: tokenFile }) : url);
    note(`Serving ${context.workspace}. Clients send "Authorization: Bearer TOKEN", with the token in ${tokenFile}.`);
    if (!LOOPBACK.includes(flags.host))
      note("This is plain HTTP. Let other machines in only by a tunnel or a TLS proxy.");
  },
  cli: {
    name: "serve-http",
    fields: {
      host: { flag: "--host <address>" },
      tools: { flag: "--tools <groups>" },
      tokenFile: { flag: "--token-file <path>" },
      allowHost: { flag: "--allow-host <name...>" },
      receiveQuota: { flag: "--receive-quota <MB>" },
    },
  },
});
