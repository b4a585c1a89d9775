// The workspace is asked only where it is the session's own.
import { existsSync, realpathSync } from "node:fs";
import { isAbsolute, join, resolve } from "node:path";
import { readTextFile } from "../../base/files.ts";
import { findWorkspace, isWithin, ownGitFolder, portablePath } from "../../base/workspace.ts";
import { objectOf, parseJson, stringOf } from "../../schema/json.ts";
import { fileInspector } from "./inspect-file.ts";

export interface OwnWorkspace {
  root: string;
  /** The session's folder, from the root. */
  sessionFolder: string;
  /** The root of the repository that both lie in. */
  repository: string | null;
}

/** Null unless the session ran in the workspace or in a folder of it. */
export function ownWorkspace(root: string, cwd: string | null): OwnWorkspace | null {
  if (cwd === null || !isAbsolute(cwd) || !existsSync(join(cwd, "/"))) return null;
  const folder = realpathSync.native(cwd);
  if (!isWithin(root, folder)) return null;
  const top = findWorkspace(folder);
  const repository = isWithin(top, root) && ownGitFolder(top) ? top : null;
  return { root, sessionFolder: portablePath(root, folder) || ".", repository };
}

/** A script's text in the `package.json` of a folder, which is named from the session's. */
export function scriptIn({ root, sessionFolder }: OwnWorkspace, folder: string, name: string): string | undefined {
  const path = join(folder, "package.json");
  // What has a hash is a plain, readable file inside the workspace.
  if (!fileInspector(root, sessionFolder)(path).sha256) return undefined;
  const { scripts } = objectOf(parseJson(readTextFile(resolve(root, sessionFolder, path))));
  return stringOf(objectOf(scripts)[name]) ?? undefined;
}
