// Every request passes the Host, Origin and token checks before any of its body is read.
import { once } from "node:events";
import { createServer, type Server, type ServerResponse } from "node:http";
import { hostHeaderValidation, originValidation, toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, localhostAllowedHostnames } from "@modelcontextprotocol/server";
import { codeOf, HandoffError, messageOf } from "../../shared/base/errors.ts";
import type { Operation } from "../../shared/base/operation.ts";
import { type Place, serverFactory } from "./server.ts";
import { bearsToken } from "./token.ts";

export const MCP_PATH = "/mcp";
/** The same as the SDK's limit for one message on standard input. */
export const MCP_BODY_LIMIT = 10 * 1024 * 1024;

/** The bodies of all requests in progress. One request alone is held only to its own limit. */
const BODIES_AT_ONCE_LIMIT = 100_000_000;

export interface Route {
  method: "GET" | "POST";
  path: string;
  /** A larger body is answered with 413. */
  bodyLimit: number;
  handle(request: Request): Promise<Response>;
}

export interface Service {
  operations: readonly Operation[];
  routes: readonly Route[];
  /** The largest body that `/mcp` takes. */
  bodyLimit: number;
}

export interface Listener {
  host: string;
  port: number;
  token: string;
  /** Names besides loopback's that Host and Origin may carry, such as a proxy's. */
  allowedHosts: readonly string[];
  onError(error: Error): void;
}

export async function serveHttp(service: Service, place: Place, listener: Listener): Promise<Server> {
  const hosts = [...localhostAllowedHostnames(), ...listener.allowedHosts];
  const guards = [hostHeaderValidation(hosts), originValidation(hosts)];
  const limits = (maxRequestBodySize: number) => ({ maxRequestBodySize, onerror: listener.onError });
  const mcp = createMcpHandler(serverFactory(service.operations, place), limits(service.bodyLimit));
  const mcpRoutes = ["POST", "GET", "DELETE"].map((method) => ({
    method,
    path: MCP_PATH,
    bodyLimit: service.bodyLimit,
    handle: mcp.fetch,
  }));
  const routes = new Map(
    [...mcpRoutes, ...service.routes].map(({ method, path, bodyLimit, handle }) => [
      `${method} ${path}`,
      { bodyLimit, handler: toNodeHandler({ fetch: handle }, limits(bodyLimit)) },
    ]),
  );

  let inProgress = 0;
  const server = createServer((request, response) => {
    if (!guards.every((passes) => passes(request, response))) return;
    if (!bearsToken(request.headers.authorization, listener.token)) {
      response.setHeader("www-authenticate", "Bearer");
      return refuse(response, 401, "Send the server's token in the header Authorization: Bearer TOKEN.");
    }
    const path = request.url?.split("?")[0]?.replace(/\/$/, "");
    const route = routes.get(`${request.method} ${path}`);
    if (!route) return refuse(response, 404, `Nothing is served here. MCP is at ${MCP_PATH}.`);
    const bytes = Number(request.headers["content-length"] ?? 0);
    // The SDK would hang up, and a client that is still sending would see a broken pipe in place of the cause.
    if (bytes > route.bodyLimit)
      return refuse(response, 413, `The body is over the limit of ${route.bodyLimit} bytes.`);
    if (inProgress > 0 && inProgress + bytes > BODIES_AT_ONCE_LIMIT) {
      response.setHeader("retry-after", "1");
      return refuse(response, 429, "The server is busy with other large requests. Send this one again.");
    }
    inProgress += bytes;
    response.once("close", () => {
      inProgress -= bytes;
    });
    route.handler(request, response).catch(listener.onError);
  });
  server.on("close", () => void mcp.close());
  await listen(server, listener);
  return server;
}

async function listen(server: Server, { host, port }: Listener): Promise<void> {
  try {
    await once(server.listen(port, host), "listening");
  } catch (error) {
    const cause = codeOf(error) === "EADDRINUSE" ? "the port is in use" : messageOf(error);
    throw new HandoffError(`Cannot listen on ${host}:${port}: ${cause}. Choose another --port or --host.`, "no_listen");
  }
}

function refuse(response: ServerResponse, status: number, error: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error }));
}
