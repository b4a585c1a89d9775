import type { HandoffConfig } from "../config.ts";
import type { AgentCapabilities } from "../model/agent.ts";
import type { HandoffOptions, HandoffResult, RoutingDecision } from "../model/handoff.ts";
import type { HandoffPayload } from "../model/payload.ts";
import { distinctAgents } from "../routing/registry.ts";
import type { TransportFactory } from "../transports/factory.ts";
import type { HandoffValidator } from "../validator.ts";
import { type Attempted, attemptTarget } from "./attempt.ts";

export interface Dispatch {
  payload: HandoffPayload;
  decision: RoutingDecision;
  knownAgents: readonly AgentCapabilities[];
  config: HandoffConfig;
  transportFactory: TransportFactory;
  options: HandoffOptions;
  /** Asked about each target, besides the checks that always run. */
  validator?: Pick<HandoffValidator, "validatePayload">;
}

export function newHandoffId(): string {
  return `handoff-${Date.now()}-${crypto.randomUUID().slice(0, 8)}`;
}

/** Offers the payload to the decision's targets in turn, until one accepts. */
export async function dispatch(job: Dispatch): Promise<HandoffResult> {
  const { payload, decision, config, options } = job;
  const knownAgents = job.knownAgents.filter(({ agentId }) => agentId !== options.sourceAgent?.agentId);
  const tried: Attempted[] = [];
  const targets = targetsOf(job);
  for (const targetAgent of targets) {
    if (options.signal?.aborted) break;
    const request = {
      payload,
      targetAgent,
      knownAgents,
      sourceAgent: options.sourceAgent,
      timeout: config.transport.timeout,
      retries: config.transport.retries,
      requireExplicitAcceptance: config.transport.requireExplicitAcceptance,
      signal: options.signal,
    };
    const pick = () => job.transportFactory.getTransport(targetAgent, config.transport.preferred);
    const result = await attemptTarget(request, pick, job.validator);
    tried.push(result);
    if (!result.error) break;
  }
  const last = tried.at(-1);
  const common = {
    handoffId: payload.handoffId,
    routingDecision: decision,
    timestamp: new Date(),
    attempts: tried.map(({ attempt }) => attempt),
  };
  if (!last) return { success: false, ...common, rejectionReason: whyNoTarget(decision) };
  if (!last.error) {
    const [targetAgent, ...alternatives] = targets.slice(tried.length - 1);
    const moved = decision.type === "primary" && targetAgent && targetAgent !== decision.targetAgent;
    const routingDecision = moved ? { ...decision, targetAgent, alternatives } : decision;
    return { success: true, ...common, routingDecision, receivingAgent: last.receivingAgent };
  }
  const rejectionReason = tried.length === 1 ? last.attempt.reason : "all_agents_rejected";
  return { success: false, ...common, error: last.error, rejectionReason };
}

/** The chain and the cap hold for any router, the caller's own included. */
function targetsOf({ decision, payload, config: { routing } }: Dispatch): AgentCapabilities[] {
  const named =
    decision.type === "primary"
      ? [decision.targetAgent, ...decision.alternatives]
      : decision.type === "fallback" && decision.fallbackAgent && routing.policy === "hierarchical"
        ? [decision.fallbackAgent]
        : [];
  return distinctAgents(named, payload.handoffChain).slice(0, 1 + routing.maxAlternatives);
}

function whyNoTarget(decision: RoutingDecision): HandoffResult["rejectionReason"] {
  if (decision.type === "clarification") return "clarification_required";
  return decision.type === "fallback" ? decision.reason : "no_match";
}
