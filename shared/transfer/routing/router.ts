import { createHandoffConfig, type HandoffConfig, type RoutingConfig } from "../config.ts";
import type { AgentCapabilities } from "../model/agent.ts";
import type { FallbackRoute, HandoffRouter, PrimaryRoute, RoutingDecision } from "../model/handoff.ts";
import type { HandoffPayload } from "../model/payload.ts";
import { hasRoom, isPresent } from "../validator.ts";
import { distinctAgents } from "./registry.ts";
import { type AgentScore, type RoutingNeeds, rounded, SUPERVISOR_SKILLS, scoreAgents } from "./score.ts";
import { foldTerm, termSet } from "./terms.ts";

export class CapabilityBasedRouter implements HandoffRouter {
  readonly #config: RoutingConfig;

  constructor(routing: Partial<RoutingConfig> = {}) {
    this.#config = createHandoffConfig({ routing }).routing;
  }

  static fromConfig(config: Pick<HandoffConfig, "routing">): CapabilityBasedRouter {
    return new CapabilityBasedRouter(config.routing);
  }

  async route(
    payload: RoutingNeeds & Pick<HandoffPayload, "handoffChain">,
    agents: AgentCapabilities[],
  ): Promise<RoutingDecision> {
    const { policy, minConfidenceThreshold, ambiguityThreshold } = this.#config;
    const present = scoreAgents(payload, distinctAgents(agents, payload.handoffChain).filter(isPresent));
    const free = present.filter(({ agent }) => hasRoom(agent));
    const ranked = free.filter(({ suitable }) => suitable);
    const confident = ranked.filter(({ score }) => score >= minConfidenceThreshold);
    const candidates = policy === "best_effort" ? ranked : confident;

    const trigger = payload.handoffReason;
    const named = trigger.type === "load_balancing" && free.find(({ agent }) => agent.agentId === trigger.targetAgent);
    if (named) return this.#primary(named, candidates);

    const [best] = candidates;
    if (!best) {
      if (ranked.length > 0) return this.#fallback("low_confidence", free);
      if (!present.some(({ suitable }) => suitable)) return this.#fallback("no_match", free);
      return { type: "fallback", reason: "all_busy", queueForLater: true };
    }
    // Replicas leave nothing to ask about, and neither does a guess that is under the threshold anyway.
    const rivals = confident.length > 0 ? ranked : [];
    const rival = rivals.find(
      ({ agent, score }) => rounded(best.score - score) < ambiguityThreshold && questions(best.agent, agent).length > 0,
    );
    if (!rival) return this.#primary(best, candidates);
    return {
      type: "clarification",
      candidateAgents: [best.agent, rival.agent],
      clarificationQuestions: questions(best.agent, rival.agent),
      recommendedAction: policy === "hierarchical" ? "escalate" : "ask_user",
    };
  }

  #primary(chosen: AgentScore, candidates: AgentScore[]): PrimaryRoute {
    const others = candidates.filter((candidate) => candidate !== chosen).slice(0, this.#config.maxAlternatives);
    return {
      type: "primary",
      targetAgent: chosen.agent,
      confidence: chosen.score,
      alternatives: others.map(({ agent }) => agent),
    };
  }

  /** Under `hierarchical`, what no agent fits goes up to a supervisor. */
  #fallback(reason: FallbackRoute["reason"], free: AgentScore[]): FallbackRoute {
    const supervisor =
      this.#config.policy === "hierarchical" &&
      free.find(({ agent }) => agent.skills.some((skill) => SUPERVISOR_SKILLS.includes(foldTerm(skill))));
    return { type: "fallback", reason, ...(supervisor && { fallbackAgent: supervisor.agent }) };
  }
}

function questions(first: AgentCapabilities, second: AgentCapabilities): string[] {
  return [...questionsFor(first, second), ...questionsFor(second, first)];
}

function questionsFor(agent: AgentCapabilities, other: AgentCapabilities): string[] {
  const shared = termSet([...other.domains, ...other.skills]);
  const own = [...new Set([...agent.domains, ...agent.skills])].filter((term) => !shared.has(foldTerm(term)));
  return own.length > 0 ? [`Is this about ${own.join(" or ")}? Then ${agent.agentName} fits.`] : [];
}
