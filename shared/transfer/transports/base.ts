import type { AgentCapabilities } from "../model/agent.ts";
import type { HandoffRequest, HandoffResponse, TransportCapabilities, TransportLayer } from "../model/transport.ts";
import { deliver, type OneTry, withDeadline } from "./tries.ts";

export const MEBIBYTE = 2 ** 20;
export const HEALTH_DEADLINE_MS = 5000;

/** A transport that keeps its own deadline and retries, so it behaves the same with a manager and without one. */
export abstract class BaseTransport implements TransportLayer {
  abstract readonly name: string;
  abstract readonly priority: number;
  protected abstract readonly maxPayloadSizeBytes: number;
  protected abstract readonly protocols: string[];

  abstract reaches(agent: AgentCapabilities): boolean;
  protected abstract prepare(request: HandoffRequest): OneTry;
  /** Throws when the agent does not answer as it should. */
  protected abstract probe(agent: AgentCapabilities, signal: AbortSignal): Promise<unknown>;

  async sendHandoff(request: HandoffRequest): Promise<HandoffResponse> {
    return deliver(this, request, this.prepare(request));
  }

  validateConnection(agent: AgentCapabilities): Promise<boolean> {
    return withDeadline(HEALTH_DEADLINE_MS, (signal) => this.probe(agent, signal)).then(
      () => true,
      () => false,
    );
  }

  getCapabilities(): TransportCapabilities {
    const { maxPayloadSizeBytes, protocols } = this;
    return { supportsStreaming: false, supportsCompression: false, maxPayloadSizeBytes, protocols };
  }
}
