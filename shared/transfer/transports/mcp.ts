import { isObject, objectOf, objectsOf, parseJson, stringOf } from "../../schema/json.ts";
import { TransportError } from "../errors.ts";
import type { AgentCapabilities } from "../model/agent.ts";
import type { HandoffRequest, HandoffResponse } from "../model/transport.ts";
import { BaseTransport, MEBIBYTE } from "./base.ts";
import { type AddressOf, addressesWith, type Credentials, endpointOf } from "./credentials.ts";
import { ACCEPT_TOOL, toToolArguments } from "./mcp-arguments.ts";
import { answer, readReply } from "./reply.ts";
import type { OneTry } from "./tries.ts";

/** A client for many servers, each known by its agent's id. */
export interface MCPClient {
  callTool(call: { serverId: string; toolName: string; arguments: Record<string, unknown> }): Promise<unknown>;
  ping(serverId: string): Promise<unknown>;
}

export interface MCPTransportOptions {
  credentials?: Credentials;
  maxPayloadSizeBytes?: number;
}

/** Calls the tool `accept_handoff`: through `client`, or without one at each agent's endpoint over Streamable HTTP. */
export class MCPTransport extends BaseTransport {
  readonly name = "mcp";
  readonly priority = 1;
  protected readonly maxPayloadSizeBytes: number;
  protected readonly protocols = ["mcp"];
  readonly #client: MCPClient | undefined;
  readonly #addressOf: AddressOf;

  constructor(client?: MCPClient, { credentials, maxPayloadSizeBytes = 10 * MEBIBYTE }: MCPTransportOptions = {}) {
    super();
    this.#client = client;
    this.#addressOf = addressesWith(credentials);
    this.maxPayloadSizeBytes = maxPayloadSizeBytes;
  }

  reaches(agent: AgentCapabilities): boolean {
    return this.#client !== undefined || endpointOf(agent) !== undefined;
  }

  protected prepare(request: HandoffRequest): OneTry {
    const { targetAgent, knownAgents } = request;
    const call = { serverId: targetAgent.agentId, toolName: ACCEPT_TOOL, arguments: toToolArguments(request.payload) };
    return async (signal) => {
      if (this.#client) return readToolResult(await this.#client.callTool(call), request);
      const address = this.#addressOf(targetAgent, knownAgents);
      const { callRemoteTool } = await import("./mcp-connection.ts");
      return readToolResult(await callRemoteTool(address, call.toolName, call.arguments, signal), request);
    };
  }

  protected async probe(agent: AgentCapabilities, signal: AbortSignal): Promise<unknown> {
    if (this.#client) return this.#client.ping(agent.agentId);
    const { findRemoteTool } = await import("./mcp-connection.ts");
    return findRemoteTool(this.#addressOf(agent), ACCEPT_TOOL, signal);
  }
}

/** A server answers in `structuredContent` or as JSON text; a client may have unwrapped either. */
function readToolResult(value: unknown, request: HandoffRequest): HandoffResponse {
  const result = objectOf(value);
  const texts = objectsOf(result.content).flatMap(({ text }) => stringOf(text) ?? []);
  const reply = [result.structuredContent, ...texts.map(parseJson), result].find(
    (candidate) => isObject(candidate) && "accepted" in candidate,
  );
  if (result.isError === true && objectOf(reply).accepted !== false) return answer(false, 500, texts.join(" "));
  return readReply(reply, request, (problem) => new TransportError(problem, { status: 200 }));
}
