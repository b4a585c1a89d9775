// The session may have run on another system, so paths are handled by name alone, in one form: absolute, with forward
// slashes, and a Windows drive as the first folder (`/C:/app`).
import { posix } from "node:path";

const WINDOWS_PATH = /^(?:[A-Za-z]:[\\/]|\\\\)/;
const HOME = /^(?:(?:\/[A-Z]:)?\/(?:Users|home)\/[^/]+|\/root(?=\/|$))/;
const NEEDS_NORMALIZING = /\/\.{0,2}(?:\/|$)/;
const TEMPORARY = /^\/(?:tmp|var\/tmp|var\/folders|dev|proc|run)(?:\/|$)|\/AppData\/Local\/Temp\//;
/** Stands in for a folder that the session did not record. */
const UNNAMED = "/?/?/?/?/?/?";

export interface Places {
  /** The session's folder. */
  root: string;
  windows: boolean;
  resolve(folder: string, path: string): string;
  /** As a fact states it. */
  show(path: string): string;
  inProject(path: string): boolean;
  /** In a folder for temporary files or an agent's own notes, outside the project. */
  isScratch(path: string): boolean;
  /** Scratch that may be a checkout: a folder of its own among the temporary files. */
  mayBeClone(folder: string): boolean;
}

/** `steps` leads from the session's folder up to the workspace's root, when that is known. */
export function placesOf(cwd: string | null, steps = ".", scratchFolders: readonly string[] = []): Places {
  const windows = WINDOWS_PATH.test(cwd ?? "");
  const absolute = (folder: string, typed: string): string => {
    const path = windows ? withDriveAsFolder(typed) : typed;
    const joined = path.startsWith("/") ? path.replace(/^\/private(?=\/(?:tmp|var)\b)/, "") : `${folder}/${path}`;
    return NEEDS_NORMALIZING.test(joined) ? posix.resolve(joined) : joined;
  };
  const root = cwd && (windows || cwd.startsWith("/")) ? absolute("", cwd) : UNNAMED;
  const project = absolute(root, steps);
  const home = HOME.exec(root)?.[0] ?? "/~";
  const isNotes = (path: string): boolean => scratchFolders.some((folder) => path.includes(`/${folder}/`));
  return {
    root,
    windows,
    resolve(folder, typed) {
      const path = absolute(folder, typed === "~" || typed.startsWith("~/") ? home + typed.slice(1) : typed);
      return windows && contains(root.toLowerCase(), path.toLowerCase()) ? root + path.slice(root.length) : path;
    },
    show(path) {
      if (root !== "/" && path.length > root.length && contains(root, path)) return path.slice(root.length + 1);
      if (contains(project, path) || path.startsWith("/?")) return posix.relative(root, path) || ".";
      return path.replace(/^\/(?=[A-Z]:|~)/, "");
    },
    inProject: (path) => contains(project, path),
    isScratch: (path) => !contains(project, path) && (TEMPORARY.test(path) || isNotes(path)),
    mayBeClone: (folder) => TEMPORARY.test(`${posix.dirname(folder)}/`) && !isNotes(`${folder}/`),
  };
}

/** Whether `path` is `folder` or lies below it. */
export function contains(folder: string, path: string): boolean {
  return path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");
}

function withDriveAsFolder(path: string): string {
  return path
    .replaceAll("\\", "/")
    .replace(
      /^(?:\/?([A-Za-z]):|\/([A-Za-z]))(?=\/|$)/,
      (_, drive, mounted) => `/${(drive ?? mounted).toUpperCase()}:`,
    );
}
