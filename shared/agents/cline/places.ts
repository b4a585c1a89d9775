// Where Cline keeps its sessions, and the tasks of its earlier format.
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { objectsOf, stringOf } from "../../schema/json.ts";
import type { SessionFile, SessionSearch } from "../agent.ts";
import { isPlainId, jsonFile, namesIn, pathIn } from "../reading/side-files.ts";

export const TASK_FILE = "api_conversation_history.json";
const EDITORS = ["Code", "Code - Insiders", "VSCodium", "Cursor", "Windsurf"];
/** At the depth of a message's own fields, where no tool's input can stand. */
const MESSAGE_TIME = /^ {6}"ts": (\d+)/gm;

/** Tasks of the earlier format, from its CLI and from its extension in each editor. An index lists them. */
export function taskFiles(search: SessionSearch): SessionFile[] {
  const { APPDATA, XDG_CONFIG_HOME } = process.env;
  const settings = { win32: APPDATA, darwin: join(homedir(), "Library", "Application Support") }[
    String(process.platform)
  ];
  const editors = [
    ...EDITORS.map((editor) => join(settings ?? (XDG_CONFIG_HOME || join(homedir(), ".config")), editor)),
    join(homedir(), ".vscode-server", "data"),
  ];
  const stores = editors.map((editor) => join(editor, "User", "globalStorage", "saoudrizwan.claude-dev"));
  return [dataFolder(), ...stores].flatMap((store) =>
    objectsOf(jsonFile(join(store, "state", "taskHistory.json")).list).flatMap(({ id, ts, task, ...entry }) => {
      if (!isPlainId(id) || !id.startsWith(search.id) || typeof task !== "string" || typeof ts !== "number") return [];
      const cwd = stringOf(entry.cwdOnTaskInitialization ?? entry.shadowGitConfigWorkTree) ?? undefined;
      return { file: join(store, "tasks", id, TASK_FILE), id, cwd, indexed: { prompt: task, time: ts } };
    }),
  );
}

/** Each session has a folder, in which `ID.json` says where it ran. */
export function sessionFiles(search: SessionSearch): SessionFile[] {
  const folder = resolve(sessionsFolder());
  return namesIn(folder)
    .filter((id) => id.startsWith(search.id))
    .map((id) => ({
      file: pathIn(folder, id, `${id}.messages.json`),
      id,
      notedFolder: () => stringOf(jsonFile(join(folder, id, `${id}.json`)).cwd) ?? undefined,
      timeField: MESSAGE_TIME,
    }));
}

export function dataFolder(): string {
  return process.env.CLINE_DATA_DIR || join(root(), "data");
}

export function root(): string {
  return process.env.CLINE_DIR || join(homedir(), ".cline");
}

export function sessionsFolder(): string {
  return process.env.CLINE_SESSION_DATA_DIR || join(dataFolder(), "sessions");
}
