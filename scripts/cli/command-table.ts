import type { Command } from "commander";

interface CommandEntry {
  summary: string;
  /** Only the command that runs is loaded. `define` adds its arguments, flags and action. */
  load(): Promise<{ define(command: Command): void | Promise<void> }>;
}

/** By heading in the help, then by name. */
export const COMMANDS: Record<string, Record<string, CommandEntry>> = {
  "Hand off:": {
    export: { summary: "Write a packet from a session", load: () => import("./commands/export.ts") },
    continue: {
      summary: "Export, then start another agent on the packet",
      load: () => import("./commands/continue.ts"),
    },
    sessions: { summary: "List this project's sessions, of any agent", load: () => import("./commands/sessions.ts") },
  },
  "Receive:": {
    resume: {
      summary: "Print what a new agent needs: the briefing and what changed since",
      load: () => import("./commands/resume.ts"),
    },
    show: { summary: "Open a packet's evidence", load: () => import("./commands/show.ts") },
    verify: { summary: "Compare a packet with the workspace", load: () => import("./commands/verify.ts") },
    view: { summary: "Write a packet as one HTML page", load: () => import("./commands/view.ts") },
    list: { summary: "List packets", load: () => import("./commands/list.ts") },
    prune: { summary: "Remove old packets", load: () => import("./commands/prune.ts") },
    pack: { summary: "Put a packet in one file, for a teammate", load: () => import("./commands/pack.ts") },
    unpack: { summary: "Store a packet that a teammate sent", load: () => import("./commands/unpack.ts") },
  },
  "Share state:": {
    task: { summary: "Task state, reviews, claims and transfers", load: () => import("./commands/task.ts") },
    memory: { summary: "Project memory", load: () => import("./commands/memory.ts") },
    config: { summary: "Show or change settings", load: () => import("./commands/config.ts") },
    agent: { summary: "Register the agents that packets can be sent to", load: () => import("./commands/agent.ts") },
    send: { summary: "Pick an agent and deliver a packet to it", load: () => import("./commands/send.ts") },
  },
  "Wire up:": {
    setup: {
      summary: "Install hooks, the MCP server and the skill in your agents",
      load: () => import("./commands/setup.ts"),
    },
    "serve-stdio": {
      summary: "Serve MCP on standard input and output",
      load: () => import("./commands/serve-stdio.ts"),
    },
    "serve-http": {
      summary: "Serve MCP over HTTP, and receive packets",
      load: () => import("./commands/serve-http.ts"),
    },
    hook: { summary: "Answer a Claude Code hook (JSON on standard input)", load: () => import("./commands/hook.ts") },
    doctor: { summary: "Check the stores, paths and wiring", load: () => import("./commands/doctor.ts") },
  },
};
