import type { AgentCapabilities } from "../model/agent.ts";
import type { HandoffPayload } from "../model/payload.ts";
import { foldTerm, speaks, termSet } from "./terms.ts";

const WEIGHTS = { skill: 0.4, domain: 0.3, load: 0.2, language: 0.1 };
const NOTHING_WANTED = 0.5;
const GENERALIST = 0.3;

export const SUPERVISOR_SKILLS = ["escalation", "supervisor"];

export type RoutingNeeds = Pick<HandoffPayload, "handoffReason" | "conversationState" | "userMetadata">;

export interface AgentScore {
  agent: AgentCapabilities;
  score: number;
  /** Each part is from 0 to 1, before its weight. */
  parts: typeof WEIGHTS;
  /** False when skills are wanted and the agent lists none of the wanted terms, or declines at this score. */
  suitable: boolean;
}

/** Each agent's score, best first. Equal scores keep their order. */
export function scoreAgents(needs: RoutingNeeds, agents: readonly AgentCapabilities[]): AgentScore[] {
  const wanted = wantedTerms(needs);
  const skills = [...termSet(wanted.skills)];
  const domains = [...termSet(wanted.domains)];
  return agents.map((agent) => scoreAgent(agent, skills, domains, needs)).sort((a, b) => b.score - a.score);
}

function scoreAgent(agent: AgentCapabilities, skills: string[], domains: string[], needs: RoutingNeeds): AgentScore {
  const listedSkills = termSet(agent.skills);
  const listedDomains = termSet(agent.domains);
  const specialties = agent.specializations.filter(({ domain }) => domains.includes(foldTerm(domain)));
  const proficiency = (term: string): number =>
    specialties.find(({ domain }) => foldTerm(domain) === term)?.proficiencyLevel ?? 0;
  const skill = meanOf(skills, (term) => (listedSkills.has(term) ? 1 : 0));
  const domain = meanOf(domains, (term) => (listedDomains.has(term) ? 1 : proficiency(term)));
  const parts = {
    skill,
    domain: domain === 0 && agent.domains.length === 0 ? GENERALIST : domain,
    load: Math.max(0, 1 - agent.currentLoad / agent.maxConcurrentSessions),
    language: speaks(agent, needs.userMetadata.language) ? 1 : 0,
  };
  const score = rounded(
    WEIGHTS.skill * parts.skill +
      WEIGHTS.domain * parts.domain +
      WEIGHTS.load * parts.load +
      WEIGHTS.language * parts.language,
  );
  const declines = specialties.some(({ minConfidenceThreshold }) => score < minConfidenceThreshold);
  return { agent, score, parts, suitable: skill + domain > 0 && !declines };
}

/** Without the noise of binary fractions, which would put 0.4 + 0.2 + 0.1 on the wrong side of 0.7. */
export function rounded(score: number): number {
  return Math.round(score * 1e9) / 1e9;
}

function meanOf(terms: string[], credit: (term: string) => number): number {
  return terms.length === 0 ? NOTHING_WANTED : terms.reduce((sum, term) => sum + credit(term), 0) / terms.length;
}

function wantedTerms({ handoffReason, conversationState }: RoutingNeeds): { skills: string[]; domains: string[] } {
  const intent = conversationState.currentIntent ? [conversationState.currentIntent] : [];
  switch (handoffReason.type) {
    case "specialist_required":
      return { skills: handoffReason.requiredSkills, domains: handoffReason.requiredSkills };
    case "topic_boundary_crossed":
      return { skills: [handoffReason.toTopic], domains: [handoffReason.toTopic] };
    case "escalation_requested":
      return { skills: SUPERVISOR_SKILLS, domains: ["escalation", "support"] };
    case "confidence_too_low":
      return { skills: intent, domains: intent };
    case "load_balancing":
      return { skills: [], domains: intent };
  }
}
