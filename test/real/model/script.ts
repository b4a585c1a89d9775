// What the model does, step by step, in words that fit every agent.
import { resolve } from "node:path";
import type { Call, RealAgent } from "../support/real-agent.ts";
import type { Limit, Reply } from "./api.ts";

/** One answer. It may think and speak, and makes at most one call. Without a call, it ends the turn. */
export interface Step {
  think?: string;
  say?: string;
  write?: [path: string, content: string];
  read?: string;
  run?: string;
  /** A tool of our server. */
  mcp?: [tool: string, input: object];
  /** A tool under the agent's own name for it. */
  call?: Call;
  /** A 429. "rate" refuses one request, and "quota" every request until there is a new script. */
  limit?: Limit;
  /** Never answers. */
  hang?: boolean;
  /** More headers for that 429. */
  headers?: Record<string, string>;
  /** Reports a full context, so that the agent compacts. */
  fillContext?: boolean;
}

/** Some agents write their session or connect a server a moment after they start. Only a scripted model is quicker. */
export const AWAIT_START: Step = { run: "sleep 1" };

/** What the model says once the script has run out. */
export const LAST_WORDS = "Understood.";
const USUAL_INPUT_TOKENS = 1_000;

export function replyFor(step: Step, agent: RealAgent, cwd: string): Reply {
  const inputTokens = step.fillContext ? needed(agent, "fullContextTokens", agent.fullContextTokens) : undefined;
  const call = callFor(step, agent, cwd) ?? agent.tools.finish?.(step.say ?? LAST_WORDS);
  return { thinking: step.think, text: step.say, call, inputTokens: inputTokens ?? USUAL_INPUT_TOKENS };
}

function callFor({ write, read, run, mcp, call }: Step, agent: RealAgent, cwd: string): Call | undefined {
  if (write) return agent.tools.write(resolve(cwd, write[0]), write[1]);
  if (read) return agent.tools.read(resolve(cwd, read));
  if (run) return agent.tools.run(run);
  if (mcp) return needed(agent, "tools.mcp", agent.tools.mcp)(...mcp);
  return call;
}

function needed<Value>(agent: RealAgent, field: string, value: Value | undefined): Value {
  if (value === undefined) throw new Error(`This script needs ${field} in agents/${agent.name}.ts.`);
  return value;
}
