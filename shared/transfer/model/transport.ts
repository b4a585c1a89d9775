import type { AgentCapabilities } from "./agent.ts";
import type { HandoffPayload } from "./payload.ts";

export interface HandoffRequest {
  payload: HandoffPayload;
  targetAgent: AgentCapabilities;
  sourceAgent?: AgentCapabilities;
  /** Milliseconds for each try. */
  timeout?: number;
  retries?: number;
  requireExplicitAcceptance?: boolean;
  /** Every agent but the sender that this handoff knows of, the target among them. */
  knownAgents?: readonly AgentCapabilities[];
  signal?: AbortSignal;
}

export interface HandoffResponse {
  accepted: boolean;
  responseCode: number;
  timestamp: Date;
  message?: string;
  receivingAgent?: AgentCapabilities;
  customData?: Record<string, unknown>;
}

export interface TransportCapabilities {
  supportsStreaming: boolean;
  supportsCompression: boolean;
  maxPayloadSizeBytes: number;
  protocols: string[];
}

export interface TransportLayer {
  readonly name: string;
  /** The highest wins. */
  readonly priority: number;
  sendHandoff(request: HandoffRequest): Promise<HandoffResponse>;
  validateConnection(agent: AgentCapabilities): Promise<boolean>;
  getCapabilities(): TransportCapabilities;
  /** Whether it has an address for this agent. Without this method, it is taken to reach every agent. */
  reaches?(agent: AgentCapabilities): boolean;
}
