import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isObject } from "../../schema/json.ts";
import type { Agent, SessionFile, SessionSearch, Wiring } from "../agent.ts";
import { namesIn, pathIn, pathsIn } from "../reading/side-files.ts";
import { hookWiring, limitMod } from "./hooks.ts";
import { sessionFolders } from "./moves.ts";

export const claude: Agent<"claude"> = {
  name: "claude",
  label: "Claude Code",
  packetName: "claude-code",
  recognises: ({ type, uuid, parentUuid, sessionId, message, leafUuid, snapshot }) =>
    (typeof uuid === "string" && parentUuid !== undefined) ||
    ((type === "user" || type === "assistant") && isObject(message)) ||
    (type === "summary" && typeof leafUuid === "string") ||
    (type === "file-history-snapshot" && isObject(snapshot)) ||
    (typeof type === "string" && typeof sessionId === "string"),
  loadBareCall: async () => (await import("./bare-call.ts")).bareCall,
  loadReader: async () => (await import("./reader.ts")).openReader,
  scratchFolders: [".claude/plans", ".claude/projects", ".claude/todos", ".claude/tmp"],
  loadWatch: async () => (await import("./watch.ts")).claudeWatch(configFolder()),
  sessions: { files: sessionFiles },
  placeVariables: ["CLAUDE_CONFIG_DIR"],
  caller: { sessionId: "CLAUDE_CODE_SESSION_ID" },
  launch: {
    program: "claude",
    install: "npm install -g @anthropic-ai/claude-code",
    unattended: { promptFlag: "-p" },
    expansions: [
      // @path attaches any file of the machine, and @agent-NAME calls a subagent. An e-mail address does neither.
      /(?<![A-Za-z\d\\])(?=@\S)/g,
      // /name is pointed out to the model as a skill to run.
      /(?<=^|[\s。、？！])(?=\/[\w:-]+(?![\w:/-]))/g,
      // These words turn on modes that the user pays for, such as a run of many agents.
      /(?<=\bultra)(?=(?:think|code|plan|review)\b)/gi,
    ],
  },
  wiring,
};

function configFolder(): string {
  return process.env.CLAUDE_CONFIG_DIR || join(homedir(), ".claude");
}

function sessionFiles({ id }: SessionSearch): SessionFile[] {
  return pathsIn(join(configFolder(), "projects")).flatMap((folder) =>
    namesIn(folder)
      .filter((name) => name.endsWith(".jsonl") && name.startsWith(id) && !name.startsWith("agent-"))
      .map((name) => ({ file: pathIn(folder, name), id: basename(name, ".jsonl"), folders: sessionFolders })),
  );
}

function wiring(): Wiring {
  const folder = configFolder();
  return {
    configFolder: folder,
    always: true,
    hooks: hookWiring(folder),
    plugin: limitMod(join(folder, "skills")),
    server: {
      file: join(process.env.CLAUDE_CONFIG_DIR || homedir(), ".claude.json"),
      format: "json",
      key: "mcpServers",
    },
    skillsFolder: join(folder, "skills"),
  };
}
