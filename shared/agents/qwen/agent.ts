import { homedir } from "node:os";
import { basename, join, resolve } from "node:path";
import { isObject, objectOf } from "../../schema/json.ts";
import type { Agent, SessionFile, SessionSearch } from "../agent.ts";
import { gemini } from "../gemini/agent.ts";
import { namesIn, pathIn, pathsIn } from "../reading/side-files.ts";
import { hookWiring } from "./hooks.ts";

export const qwen: Agent<"qwen"> = {
  name: "qwen",
  label: "Qwen Code",
  packetName: "qwen-code",
  // Its records are linked as Claude Code's are, and hold Gemini's parts.
  recognises: ({ uuid, message, systemPayload }) =>
    typeof uuid === "string" && (Array.isArray(objectOf(message).parts) || isObject(systemPayload)),
  imitates: true,
  loadBareCall: async () => (await import("./bare-call.ts")).bareCall,
  loadReader: async () => (await import("./reader.ts")).openReader,
  scratchFolders: [".qwen/plans", ".qwen/projects", ".qwen/memories", ".qwen/tmp"],
  sessions: { files: sessionFiles },
  loadWatch: async () => (await import("../claude/watch.ts")).claudeWatch(configFolder()),
  placeVariables: ["QWEN_HOME", "QWEN_RUNTIME_DIR"],
  caller: { sessionId: "QWEN_CODE_SESSION_ID", others: ["QWEN_CODE"] },
  launch: {
    program: "qwen",
    install: "npm install -g @qwen-code/qwen-code",
    unattended: { promptFlag: "--prompt" },
    promptFlag: "--prompt-interactive",
    expansions: gemini.launch.expansions,
  },
  wiring: () => ({
    configFolder: configFolder(),
    hooks: hookWiring(configFolder()),
    server: { file: join(configFolder(), "settings.json"), format: "jsonc", key: "mcpServers" },
    skillsFolder: join(homedir(), ".agents", "skills"),
  }),
};

function configFolder(): string {
  return folderIn("QWEN_HOME") ?? join(homedir(), ".qwen");
}

/** Qwen Code expands a leading `~` itself. */
function folderIn(variable: string): string | undefined {
  const path = process.env[variable];
  return path ? resolve(path.replace(/^~(?=$|[\\/])/, homedir)) : undefined;
}

function sessionFiles({ id }: SessionSearch): SessionFile[] {
  return pathsIn(join(folderIn("QWEN_RUNTIME_DIR") ?? configFolder(), "projects"))
    .flatMap((project) => [join(project, "chats"), join(project, "chats", "archive")])
    .flatMap((folder) =>
      namesIn(folder)
        .filter((name) => name.startsWith(id) && /^[\w-]+\.jsonl$/.test(name))
        .map((name) => ({ file: pathIn(folder, name), id: basename(name, ".jsonl") })),
    );
}
