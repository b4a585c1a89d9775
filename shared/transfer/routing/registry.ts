import type { AgentCapabilities } from "../model/agent.ts";

export class AgentRegistry {
  readonly #agents = new Map<string, AgentCapabilities>();

  /** Replaces an agent of the same id. */
  register(agent: AgentCapabilities): void {
    this.#agents.set(agent.agentId, agent);
  }

  unregister(agentId: string): boolean {
    return this.#agents.delete(agentId);
  }

  get(agentId: string): AgentCapabilities | undefined {
    return this.#agents.get(agentId);
  }

  getAll(): AgentCapabilities[] {
    return [...this.#agents.values()];
  }

  has(agentId: string): boolean {
    return this.#agents.has(agentId);
  }

  clear(): void {
    this.#agents.clear();
  }
}

/** The first agent of each id, without those in `excluded`. */
export function distinctAgents(
  agents: readonly AgentCapabilities[],
  excluded: readonly string[] = [],
): AgentCapabilities[] {
  const seen = new Set(excluded);
  return agents.filter(({ agentId }) => !seen.has(agentId) && seen.add(agentId));
}
