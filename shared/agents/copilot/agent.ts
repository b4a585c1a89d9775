import { homedir } from "node:os";
import { basename, join } from "node:path";
import { isObject } from "../../schema/json.ts";
import type { Agent, SessionFile, SessionSearch } from "../agent.ts";
import { INTO_MENTIONED_PATH } from "../reading/mentions.ts";
import { namesIn, pathIn } from "../reading/side-files.ts";
import { notedFolder } from "./folder.ts";

const FIRST_EVENTS = /^(?:session\.start|user\.message|assistant\.message)$/;

export const copilot: Agent<"copilot"> = {
  name: "copilot",
  label: "Copilot CLI",
  packetName: "copilot-cli",
  recognises: ({ type, data }) => typeof type === "string" && FIRST_EVENTS.test(type) && isObject(data),
  loadBareCall: async () => (await import("./bare-call.ts")).bareCall,
  loadReader: async () => (await import("./reader.ts")).openReader,
  scratchFolders: [".copilot/session-state"],
  sessions: { files: sessionFiles },
  loadWatch: async () => (await import("./watch.ts")).copilotWatch(join(configFolder(), "session-state")),
  placeVariables: ["COPILOT_HOME"],
  caller: { sessionId: "COPILOT_AGENT_SESSION_ID", others: ["COPILOT_CLI"] },
  launch: {
    program: "copilot",
    install: "npm install -g @github/copilot",
    unattended: { promptFlag: "-p" },
    promptFlag: "--interactive",
    expansions: [
      // @path attaches any image of the machine, and points the model to any other file.
      ...INTO_MENTIONED_PATH,
      // /name adds that skill's whole text, also where it is the first step of a path.
      /(?<=^|\s)(?=\/[\p{L}\d_])/gu,
    ],
  },
  wiring: () => ({
    configFolder: configFolder(),
    server: {
      file: join(configFolder(), "mcp-config.json"),
      format: "jsonc",
      key: "mcpServers",
      fixedFields: { type: "local" },
    },
    skillsFolder: join(homedir(), ".agents", "skills"),
  }),
};

function configFolder(): string {
  return process.env.COPILOT_HOME || join(homedir(), ".copilot");
}

/** A session is a folder. In early versions it was one file. */
function sessionFiles({ id, inFolder }: SessionSearch): SessionFile[] {
  const root = join(configFolder(), "session-state");
  return namesIn(root)
    .filter((name) => name.startsWith(id))
    .map((name) => {
      if (name.endsWith(".jsonl")) return { file: join(root, name), id: basename(name, ".jsonl") };
      const file = pathIn(root, name, "events.jsonl");
      // A session that has moved is listed where it began and where it is now.
      const wantedFolder = (): string | undefined => {
        const now = notedFolder(file);
        return now !== null && inFolder(now) ? now : undefined;
      };
      return { file, id: name, notedFolder: wantedFolder };
    });
}
