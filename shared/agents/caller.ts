// Which agent ran this process, by the variables that each sets for its commands.
import { AGENTS, type AgentName } from "./list.ts";

export interface Caller {
  agent: AgentName;
  sessionId: string | undefined;
}

/** One agent that was started by another has the variables of both, and the caller is then unknown unless `only` says. */
export function callingAgent(only?: AgentName): Caller | undefined {
  const [agent, another] = AGENTS.filter(({ name, caller: { sessionId, others = [] } }) => {
    const isPresent = [sessionId, ...others].some((variable) => variable && process.env[variable]);
    return isPresent && (only === undefined || only === name);
  });
  if (!agent || another) return undefined;
  const { sessionId } = agent.caller;
  return { agent: agent.name, sessionId: (sessionId && process.env[sessionId]) || undefined };
}
