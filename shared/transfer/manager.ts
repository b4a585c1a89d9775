import { chainOf } from "./delivery/chain.ts";
import { HandoffExecutor } from "./executor.ts";
import type { AgentCapabilities } from "./model/agent.ts";
import type { HandoffContext, HandoffOptions, HandoffResult } from "./model/handoff.ts";
import type { HandoffTrigger } from "./model/payload.ts";
import { AgentRegistry } from "./routing/registry.ts";
import { detectTrigger, type TriggerSignals } from "./triggers.ts";

const CONVERSATIONS_REMEMBERED = 10_000;

/** An executor that remembers its agents, their load, and who has passed each conversation on. */
export class HandoffManager extends HandoffExecutor {
  readonly #registry = new AgentRegistry();
  readonly #chains = new Map<string, string[]>();

  override executeHandoff(context: HandoffContext, options: HandoffOptions = {}): Promise<HandoffResult> {
    const offered = Array.isArray(context?.availableAgents) ? context.availableAgents : [];
    return super.executeHandoff(
      { ...context, availableAgents: [...this.#registry.getAll(), ...offered] },
      { ...options, handoffChain: options.handoffChain ?? this.#chains.get(context?.conversationId) },
    );
  }

  registerAgent(agent: AgentCapabilities): void {
    this.#registry.register(agent);
  }

  unregisterAgent(agentId: string): boolean {
    return this.#registry.unregister(agentId);
  }

  getRegisteredAgents(): AgentCapabilities[] {
    return this.#registry.getAll();
  }

  /** Says that the agent has finished one session. */
  releaseAgent(agentId: string): void {
    const agent = this.#registry.get(agentId);
    if (agent) this.#registry.register({ ...agent, currentLoad: Math.max(0, agent.currentLoad - 1) });
  }

  /** The trigger that these signals meet under this manager's thresholds, if any. */
  detectTrigger(signals: TriggerSignals): HandoffTrigger | undefined {
    return detectTrigger(signals, this.config.triggers);
  }

  protected override settle(result: HandoffResult, { conversationId }: HandoffContext, options: HandoffOptions): void {
    const accepted = result.attempts.find(({ outcome }) => outcome === "accepted");
    if (!accepted) return;
    this.#countLoad(accepted.agentId);
    this.#chains.delete(conversationId);
    this.#chains.set(conversationId, chainOf(options));
    const [oldest] = this.#chains.keys();
    if (this.#chains.size > CONVERSATIONS_REMEMBERED && oldest !== undefined) this.#chains.delete(oldest);
  }

  #countLoad(agentId: string): void {
    const agent = this.#registry.get(agentId);
    if (!agent) return;
    // Sessions end unseen, so this count alone never takes an agent's last place. A full agent says so by refusing.
    const currentLoad = Math.max(agent.currentLoad, Math.min(agent.currentLoad + 1, agent.maxConcurrentSessions - 1));
    // Going to the end of the list gives equals their turn.
    this.#registry.unregister(agentId);
    this.#registry.register({ ...agent, currentLoad });
  }
}
