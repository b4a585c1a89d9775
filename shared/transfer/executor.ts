import { HandoffError, messageOf } from "../system/errors.ts";
import { HybridCompressor } from "./compression/compressors.ts";
import { createHandoffConfig, type HandoffConfig, type PartialHandoffConfig, pickDefined } from "./config.ts";
import { malformedAgent } from "./delivery/attempt.ts";
import { dispatch, newHandoffId } from "./delivery/dispatch.ts";
import { buildPayload } from "./delivery/payload.ts";
import { asHandoffError, RoutingError } from "./errors.ts";
import { TypedEventEmitter } from "./events.ts";
import type { AgentCapabilities } from "./model/agent.ts";
import type {
  ContextCompressor,
  HandoffAttempt,
  HandoffContext,
  HandoffEventMap,
  HandoffOptions,
  HandoffResult,
  HandoffRouter,
  RoutingDecision,
} from "./model/handoff.ts";
import type { HandoffPayload } from "./model/payload.ts";
import { distinctAgents } from "./routing/registry.ts";
import { CapabilityBasedRouter } from "./routing/router.ts";
import { A2AProtocolTransport } from "./transports/a2a.ts";
import { TransportFactory } from "./transports/factory.ts";
import { InboxTransport } from "./transports/inbox.ts";
import { MCPTransport } from "./transports/mcp.ts";
import { A2ATransport } from "./transports/plain-http.ts";

export interface HandoffDependencies {
  router?: HandoffRouter;
  compressor?: ContextCompressor;
  transportFactory?: TransportFactory;
}

/** One handoff from start to end: compress, route, deliver, report. It remembers nothing between handoffs. */
export class HandoffExecutor extends TypedEventEmitter<HandoffEventMap> {
  protected readonly config: HandoffConfig;
  readonly #router: HandoffRouter;
  readonly #compressor: ContextCompressor;
  readonly #transportFactory: TransportFactory;

  constructor(config: PartialHandoffConfig = {}, { router, compressor, transportFactory }: HandoffDependencies = {}) {
    super();
    this.config = createHandoffConfig(config);
    this.#router = router ?? CapabilityBasedRouter.fromConfig(this.config);
    this.#compressor = compressor ?? new HybridCompressor();
    this.#transportFactory =
      transportFactory ??
      new TransportFactory([new A2ATransport(), new MCPTransport(), new A2AProtocolTransport(), new InboxTransport()]);
  }

  /** Failures are returned, never thrown. */
  async executeHandoff(context: HandoffContext, options: HandoffOptions = {}): Promise<HandoffResult> {
    const started = Date.now();
    const handoffId = options.handoffId ?? newHandoffId();
    const result = await this.#run(handoffId, context, options).catch(
      (error: unknown): HandoffResult => ({
        success: false,
        handoffId,
        routingDecision: { type: "fallback", reason: "unexpected_error" },
        timestamp: new Date(),
        attempts: [],
        error: asHandoffError(error),
        rejectionReason: "unexpected_error",
      }),
    );
    this.settle(result, context, options);
    this.#announce(result, Date.now() - started);
    return result;
  }

  /** Called with each result before any listener hears of it. */
  protected settle(_result: HandoffResult, _context: HandoffContext, _options: HandoffOptions): void {}

  async #run(handoffId: string, context: HandoffContext, options: HandoffOptions): Promise<HandoffResult> {
    this.emit("handoffStart", { handoffId, sessionId: context.sessionId, trigger: context.trigger });
    const config = withOptions(this.config, options);
    const settings = { handoffId, compression: config.compression, compressor: this.#compressor };
    const payload = await buildPayload(context, options, settings);

    const malformed: HandoffAttempt[] = [];
    const knownAgents = (context.availableAgents ?? []).filter((agent) => {
      const failed = malformedAgent(agent);
      return !(failed && malformed.push(failed.attempt));
    });
    const decision = await this.#route(payload, distinctAgents(knownAgents, payload.handoffChain));
    const transportFactory = this.#transportFactory;
    const result = await dispatch({ payload, decision, knownAgents, config, transportFactory, options });
    const cancelled = !result.success && options.signal?.aborted;
    return {
      ...result,
      attempts: [...malformed, ...result.attempts],
      ...(cancelled && {
        error: new HandoffError("The handoff was cancelled.", "cancelled"),
        rejectionReason: "unknown",
      }),
    };
  }

  async #route(payload: HandoffPayload, agents: AgentCapabilities[]): Promise<RoutingDecision> {
    try {
      return await this.#router.route(payload, agents);
    } catch (error) {
      throw new RoutingError(`The router failed: ${messageOf(error)}`, { cause: error });
    }
  }

  /** Exactly one closing event. It is an error when something broke and no target gave an answer. */
  #announce(result: HandoffResult, duration: number): void {
    const { handoffId, routingDecision, attempts, receivingAgent, error } = result;
    const closing = { handoffId, duration, routingDecision, attempts };
    const answered = attempts.some(({ outcome }) => outcome === "refused" || outcome === "invalid");
    if (receivingAgent) this.emit("handoffComplete", { ...closing, receivingAgent });
    else if (error && !answered) this.emit("handoffError", { handoffId, error, attempts });
    else this.emit("handoffReject", { ...closing, reason: result.rejectionReason });
  }
}

function withOptions(config: HandoffConfig, options: HandoffOptions): HandoffConfig {
  const { compressionOptions = {}, preferredTransport: preferred, timeout, requireExplicitAcceptance } = options;
  return createHandoffConfig({
    ...config,
    compression: { ...config.compression, ...pickDefined(compressionOptions) },
    transport: { ...config.transport, ...pickDefined({ preferred, timeout, requireExplicitAcceptance }) },
  });
}
