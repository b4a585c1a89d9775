import { RoutingError } from "../errors.ts";
import type { HandoffOptions } from "../model/handoff.ts";
import { MAX_HOPS } from "../model/payload.ts";

/** The agents that passed the conversation on, with the sender last. */
export function chainOf({ handoffChain = [], sourceAgent }: HandoffOptions): string[] {
  const sender = sourceAgent ? [sourceAgent.agentId] : [];
  const chain = [...handoffChain.filter((agentId) => !sender.includes(agentId)), ...sender];
  if (chain.length > MAX_HOPS)
    throw new RoutingError(`This work has been passed on ${MAX_HOPS} times, which is the limit.`);
  return chain;
}
