import { integerOf, isObject, objectOf, stringOf } from "../../schema/json.ts";
import { defaultHandoffConfig } from "../config.ts";
import { ValidationError } from "../errors.ts";
import type { AgentCapabilities } from "../model/agent.ts";
import type { HandoffRequest } from "../model/transport.ts";
import { BaseTransport, HEALTH_DEADLINE_MS, MEBIBYTE } from "./base.ts";
import { type AddressOf, addressesWith, below, type Credentials, endpointOf, withheldHint } from "./credentials.ts";
import { type HttpClient, nodeHttpClient } from "./http-client.ts";
import { readReply, statusError } from "./reply.ts";
import type { OneTry } from "./tries.ts";

export const MAX_HTTP_PAYLOAD_BYTES = 50 * MEBIBYTE;

/** `POST <endpoint>/handoffs`. Despite its name this is plain HTTP; `A2AProtocolTransport` speaks A2A. */
export class A2ATransport extends BaseTransport {
  readonly name = "a2a";
  readonly priority = 2;
  protected readonly maxPayloadSizeBytes = MAX_HTTP_PAYLOAD_BYTES;
  protected readonly protocols = ["https", "http"];
  readonly #http: HttpClient;
  readonly #addressOf: AddressOf;

  constructor(http: HttpClient = nodeHttpClient, credentials?: Credentials) {
    super();
    this.#http = http;
    this.#addressOf = addressesWith(credentials);
  }

  reaches(agent: AgentCapabilities): boolean {
    return endpointOf(agent) !== undefined;
  }

  protected prepare(request: HandoffRequest): OneTry {
    const { payload, targetAgent, knownAgents, requireExplicitAcceptance = true } = request;
    const { timeout = defaultHandoffConfig.transport.timeout } = request;
    const address = this.#addressOf(targetAgent, knownAgents);
    const headers = { ...address.headers, "Content-Type": "application/json" };
    // The sender's metadata is its own address, and may hold its credentials.
    const sourceAgent = request.sourceAgent && { ...request.sourceAgent, metadata: undefined };
    const body = { payload, sourceAgent, requireExplicitAcceptance, timestamp: new Date().toISOString() };
    return async (signal) => {
      const posted = this.#http.post(below(address.url, "handoffs"), body, {
        headers,
        timeout,
        signal,
        maxRedirects: 0,
      });
      const reply = objectOf(await posted.catch(thrownReply));
      const status = integerOf(reply.status) ?? 200;
      const retryAfter = stringOf(objectOf(reply.headers)["retry-after"]);
      if (status < 300 || (objectOf(reply.data).accepted === false && retryAfter === null)) {
        return readReply(reply.data, request, (problem) => new ValidationError(problem, [problem], { status }), status);
      }
      throw withheldHint(address, statusError(status, reply.data, retryAfter));
    };
  }

  protected async probe(agent: AgentCapabilities, signal: AbortSignal): Promise<void> {
    const { url, headers } = this.#addressOf(agent);
    const options = { headers, timeout: HEALTH_DEADLINE_MS, signal, maxRedirects: 0 };
    const { status = 200, data } = await this.#http.get(below(url, "health"), options);
    if (status >= 300) throw statusError(status, data);
  }
}

function thrownReply(error: unknown): unknown {
  const { response } = objectOf(error);
  if (isObject(response) && typeof response.status === "number") return response;
  throw error;
}
