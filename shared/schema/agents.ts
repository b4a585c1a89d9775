/** Each agent's short name, as users type it, and its name in packets. */
export const AGENT_IDS = {
  pi: "pi-agent",
  claude: "claude-code",
  codex: "codex",
  opencode: "opencode",
  gemini: "gemini-cli",
} as const;

export type AgentName = keyof typeof AGENT_IDS;
