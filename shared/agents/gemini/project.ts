// A Gemini session records only a hash of its folder, so the folder is worked out from what else is there.

import { existsSync } from "node:fs";
import { basename, dirname, join, posix, win32 } from "node:path";
import { readTextFile } from "../../base/files.ts";
import { type JsonObject, objectOf, objectsOf, stringOf } from "../../schema/json.ts";
import type { SessionFile, SessionSearch } from "../agent.ts";
import { jsonFile, namesIn, pathIn, pathsIn } from "../reading/side-files.ts";
import { partsOf, textOf } from "./content.ts";

const PATHS_TO_TRY = 50;
const LONGEST_PATH = 1024;
/** A session's context names its folder within this many characters. */
const CONTEXT_OPENING = 2000;
/** A file's name holds this much of its session's id. */
const ID_IN_NAME = 8;
const SUBAGENT = /"kind": ?"subagent"/;

export interface FolderHints {
  /** Absolute paths that may lie in the project. */
  paths: Set<string>;
  /** The folder that the session's context named, or against which a tool resolved a relative path. */
  stated: string | undefined;
}

/** `home` is the `.gemini` folder. */
export function sessionFiles(home: string, { id, worktrees }: SessionSearch): SessionFile[] {
  const registered = Object.entries(objectOf(jsonFile(join(home, "projects.json")).projects));
  const byName = new Map<unknown, string>(registered.map(([folder, name]) => [name, folder]));
  let byHash: Map<string, string> | undefined;
  const folderNamed = (name: string): string | undefined => {
    if (byName.has(name)) return byName.get(name);
    byHash ??= new Map([...worktrees, ...byName.values()].map((folder) => [projectHash(folder), folder]));
    return byHash.get(name);
  };
  return pathsIn(join(home, "tmp")).flatMap((project) => {
    const chats = join(project, "chats");
    const cwd = notedFolder(chats) ?? folderNamed(basename(project));
    const names = new Set(namesIn(chats));
    const wasMigrated = (name: string): boolean =>
      names.has(name.replace(/\.json$/, ".jsonl")) && name.endsWith(".json");
    return [...names]
      .filter(
        (name) => /^session-.*\.jsonl?$/.test(name) && name.includes(id.slice(0, ID_IN_NAME)) && !wasMigrated(name),
      )
      .map((name) => ({ file: pathIn(chats, name), cwd, subagent: SUBAGENT }));
  });
}

export function collectFolderHints({ type, content, toolCalls }: JsonObject, hints: FolderHints): void {
  if (hints.paths.size >= PATHS_TO_TRY) return;
  if (type === "user") {
    hints.stated ??= /Workspace Directories:\**\s{1,9}- ([^\n]+)/.exec(textOf(content).slice(0, CONTEXT_OPENING))?.[1];
  }
  for (const { args, result, resultDisplay } of objectsOf(toolCalls)) {
    const { file_path, absolute_path, dir_path } = objectOf(args);
    const given = stringOf(file_path ?? absolute_path ?? dir_path) ?? "";
    const { output } = objectOf(objectOf(partsOf(result)[0]?.functionResponse).response);
    const written = /^Successfully [a-z ]{1,40}file: (.{1,1024}?)(?:\.$|\. | \()/.exec(stringOf(output) ?? "")?.[1];
    const resolved = stringOf(objectOf(resultDisplay).filePath) ?? written ?? given;
    if (!win32.isAbsolute(resolved)) continue;
    hints.paths.add(resolved);
    if (resolved.replaceAll("\\", "/").endsWith(`/${given}`)) hints.stated ??= resolved.slice(0, -given.length - 1);
  }
}

export function sessionFolder(header: JsonObject, { paths, stated }: FolderHints, file: string | null): string | null {
  const listed = [header.directories, stated].flat().filter((folder) => typeof folder === "string");
  const noted = file === null ? undefined : notedFolder(dirname(file));
  return noted ?? folderWithHash(header.projectHash, [...listed, ...paths, process.cwd()]) ?? listed[0] ?? null;
}

export function projectHash(folder: string): string {
  // Loaded here, since that takes longer than listing the sessions does.
  return process.getBuiltinModule("node:crypto").createHash("sha256").update(folder).digest("hex");
}

/** The folder that Gemini CLI noted beside a project's `chats`. */
function notedFolder(chats: string): string | undefined {
  const note = join(dirname(chats), ".project_root");
  return basename(chats) === "chats" && existsSync(note) ? readTextFile(note).trim() : undefined;
}

/** The folder at or above one of `paths` that has this hash. */
function folderWithHash(hash: unknown, paths: readonly string[]): string | undefined {
  for (const path of paths) {
    const { dirname: parentOf } = path.startsWith("/") ? posix : win32;
    for (let folder = path.slice(0, LONGEST_PATH); folder !== parentOf(folder); folder = parentOf(folder)) {
      if (projectHash(folder) === hash) return folder;
    }
  }
  return undefined;
}
