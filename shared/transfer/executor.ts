import { createHandoffConfig, type PartialHandoffConfig } from "./config.ts";
import { announce, type Lifecycle, runHandoff } from "./delivery/lifecycle.ts";
import type { TypedEventEmitter } from "./events.ts";
import type {
  ContextCompressor,
  HandoffContext,
  HandoffEventMap,
  HandoffOptions,
  HandoffResult,
  HandoffRouter,
} from "./model/handoff.ts";
import type { TransportFactory } from "./transports/factory.ts";
import type { HandoffValidator } from "./validator.ts";

/** Runs handoffs with the caller's own parts. It has no agents of its own, and remembers nothing. */
export class HandoffExecutor {
  readonly #lifecycle: Lifecycle;

  constructor(
    router: HandoffRouter,
    compressor: ContextCompressor,
    validator: Pick<HandoffValidator, "validatePayload">,
    transportFactory: TransportFactory,
    events: TypedEventEmitter<HandoffEventMap>,
    config?: PartialHandoffConfig,
  ) {
    this.#lifecycle = { router, compressor, validator, transportFactory, events, config: createHandoffConfig(config) };
  }

  /** Failures are returned, never thrown. */
  async executeHandoff(context: HandoffContext, options: HandoffOptions = {}): Promise<HandoffResult> {
    const started = Date.now();
    return announce(this.#lifecycle, await runHandoff(this.#lifecycle, context, options), started);
  }
}
