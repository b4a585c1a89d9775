// Every command, as the help lists it. Only the one that runs is loaded.
import type { Operation } from "../../shared/base/operation.ts";

export interface CommandEntry {
  name: string;
  /** Its line in the help. Without one, it is not listed. */
  summary?: string;
  heading?: string;
  /** Listed only by `--help --all`. */
  rare?: boolean;
  /** Gives its operation, or its subcommands. */
  load(): Promise<Operation | CommandEntry[]>;
}

const packets = () => import("../../shared/packet/operations.ts");
const sharing = () => import("../../shared/share/operations.ts");
const serveStdio = async () => (await import("../mcp/serve-stdio.ts")).serveStdioOperation;
const serveHttp = async () => (await import("../mcp/serve-http.ts")).serveHttpOperation;
const doctor = () => import("../doctor/doctor.ts");

export const COMMANDS: readonly CommandEntry[] = [
  ...under("Hand off:", [
    [
      "run",
      "Run an agent, and switch to the next one at a usage limit",
      async () => (await import("../run/command.ts")).runOperation,
    ],
    ["export", "Write a packet from a session", async () => (await import("./export.ts")).exportOperation],
    [
      "continue",
      "Export, then start another agent on the packet",
      async () => (await import("./continue.ts")).continueOperation,
    ],
    [
      "sessions",
      "List this project's sessions, of any agent",
      async () => (await import("../../shared/agents/operations.ts")).sessionsOperation,
    ],
  ]),
  ...under("Receive:", [
    [
      "resume",
      "Print what a new agent needs: the briefing and what changed since",
      async () => (await packets()).resumeOperation,
    ],
    ["show", "Open a packet's evidence", async () => (await packets()).evidenceOperation],
    [
      "search",
      "Search all past work, or find who changed a file",
      async () => (await import("../../shared/search/operations.ts")).searchOperation,
    ],
    ["verify", "Compare a packet with the workspace", async () => (await packets()).verifyOperation],
    ["view", "Write a packet as one HTML page", async () => (await sharing()).viewOperation],
    ["list", "List packets", async () => (await packets()).listOperation],
    ["prune", "Remove old packets", async () => (await packets()).pruneOperation],
    ["pack", "Put a packet in one file, for a teammate", async () => (await sharing()).packOperation],
    ["unpack", "Store a packet that a teammate sent", async () => (await sharing()).unpackOperation],
  ]),
  ...under("Share state:", [
    ["task", "Task state, reviews, claims and transfers", taskCommands],
    [
      "memory",
      "Project memory",
      async () => subcommands((await import("../../shared/memory/operations.ts")).MEMORY_COMMANDS),
    ],
    ["config", "Show or change settings", async () => (await import("./config.ts")).configOperation],
    [
      "agent",
      "Register the agents that packets can be sent to",
      async () => subcommands((await import("./agent.ts")).AGENT_COMMANDS),
    ],
    ["send", "Pick an agent and deliver a packet to it", async () => (await import("./send.ts")).sendOperation],
  ]),
  ...under("Wire up:", [
    [
      "setup",
      "Install hooks, the MCP server and the skill in your agents",
      async () => (await import("./setup.ts")).setupOperation,
    ],
    ["serve-stdio", "Serve MCP on standard input and output", serveStdio],
    ["serve-http", "Serve MCP over HTTP, and receive packets", serveHttp],
    ["hook", "Answer an agent's hook (JSON on standard input)", async () => (await import("./setup.ts")).hookOperation],
    ["doctor", "Check the stores, paths and wiring", async () => (await doctor()).doctorOperation],
  ]),
];

function under(heading: string, rows: [name: string, summary: string, load: CommandEntry["load"]][]): CommandEntry[] {
  return rows.map(([name, summary, load]) => ({ name, summary, heading, load }));
}

/** Under a heading, the list is long, so each is summed up by the first clause of its description. */
function subcommands(operations: readonly Operation[], heading?: string): CommandEntry[] {
  return operations.map((operation) => ({
    name: operation.cli?.name ?? operation.name,
    summary: heading ? operation.description.replace(/[.:]( .*|$)/, "") : operation.description,
    heading,
    load: async () => operation,
  }));
}

async function taskCommands(): Promise<CommandEntry[]> {
  const { EVERYDAY_COMMANDS, TASK_COMMANDS } = await import("../../shared/tasks/operations.ts");
  const everyday = EVERYDAY_COMMANDS.flatMap(([operation, summary]) =>
    subcommands([operation], "Everyday:").map((entry) => ({ ...entry, summary })),
  );
  const rest = [...TASK_COMMANDS]
    .flatMap(([heading, operations]) => subcommands(operations, `${heading}:`))
    .filter(({ name }) => !everyday.some((entry) => entry.name === name));
  return [
    ...everyday,
    ...rest.map((entry) => ({ ...entry, rare: true })),
    // With these, `handoff task` stands in for `mcp-agent-handoff` on any command line.
    { name: "serve-stdio", load: serveStdio },
    { name: "serve-http", load: serveHttp },
    { name: "doctor", load: async () => (await doctor()).taskDoctorOperation },
  ];
}
