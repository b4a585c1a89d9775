import * as z from "zod";

export const share = z.number().min(0).max(1);

export const agentSchema = z.object({
  agentId: z.string().min(1),
  agentName: z.string().min(1),
  skills: z.array(z.string()),
  domains: z.array(z.string()),
  languages: z.array(z.string()),
  maxConcurrentSessions: z.number().min(1),
  currentLoad: z.number().min(0),
  specializations: z.array(z.object({ domain: z.string(), proficiencyLevel: share, minConfidenceThreshold: share })),
  availability: z.enum(["available", "busy", "away", "offline"]),
  version: z.string(),
  /** `endpoint` is the agent's URL, and `transport` names the one transport that reaches it. */
  metadata: z.record(z.string(), z.unknown()).optional(),
});

export type AgentCapabilities = z.infer<typeof agentSchema>;
export type Specialization = AgentCapabilities["specializations"][number];
export type AvailabilityStatus = AgentCapabilities["availability"];
