// A scope is a folder, a file or a glob, relative to the workspace.
import { isAbsolute, posix } from "node:path";
import { portablePath, resolveInside } from "../base/workspace.ts";

type Matcher = (path: string) => boolean;

const GLOB_SIGN = /[*?[{]/;
const NOT_IN_PLAIN_PATH = /[^\w./@+-]+/;
const globs = new Map<string, Matcher>();

/** A path or scope as it is stored and compared: relative, with forward slashes. */
export function projectRelative(workspace: string, path: string): string {
  const given = path.trim();
  const real = isAbsolute(given) ? resolveInside(workspace, given) : null;
  const relative = real === null ? given.replaceAll("\\", "/") : portablePath(workspace, real) || ".";
  // Last, because the disk answers in its own form, which on macOS is often NFD.
  return relative && posix.normalize(relative.normalize("NFC"));
}

/** Those of `scopes` that hold one of `paths`, which are relative already. */
export async function scopesHolding(
  workspace: string,
  scopes: Iterable<string>,
  paths: readonly string[],
): Promise<Set<string>> {
  const holding = new Set<string>();
  const inside = paths.filter((path) => !isOutside(path));
  for (const scope of scopes) {
    const plain = /^\w[\w./*-]*$/.test(scope) ? scope : projectRelative(workspace, scope);
    // A leading slash anchors a scope at the project's root, as in .gitignore.
    const stem = plain.replace(/^\/|\/$/g, "");
    if (stem === "") continue;
    if (inside.some((path) => stem === "." || path === stem || path.startsWith(`${stem}/`))) holding.add(scope);
    else if (mayMatchGlob(stem, inside) && inside.some(await globMatcher(stem))) holding.add(scope);
  }
  return holding;
}

/** The words of a prompt that look like paths. */
export function mentionedPaths(prompt: string): string[] {
  return prompt
    .split(/[\s`'"(),:;<>\u3000-\u30ff]+/)
    .map((word) => word.replace(/^@|[.?!]$/g, ""))
    .filter((word) => /\w[/\\]|\w\.[A-Za-z]/.test(word));
}

/** Whether the text names this relative path, its end, or with a slash one of its folders. `a.ts` is not `data.ts`. */
export function namesFile(text: string, file: string): boolean {
  if (isOutside(file) || !file.split("/").some((name) => text.includes(name))) return false;
  const path = `/${file}`;
  const fileName = posix.basename(file);
  if (NOT_IN_PLAIN_PATH.test(fileName) && text.includes(fileName)) return true;
  return text.split(NOT_IN_PLAIN_PATH).some((word) => {
    const named = word.replace(/^\.?\/|\.$/g, "");
    if (word.includes("/") && path.includes(`/${named.replace(/\/$/, "")}/`)) return true;
    // A plain word, such as "build", is seldom meant as the file of that name.
    return /[./A-Z]/.test(named) && path.endsWith(`/${named}`);
  });
}

function isOutside(path: string): boolean {
  return path.startsWith("../") || isAbsolute(path);
}

/** Compiling a glob is slow, and its fixed start rules most of them out. */
function mayMatchGlob(scope: string, paths: readonly string[]): boolean {
  const sign = scope.search(GLOB_SIGN);
  return sign !== -1 && (!scope.includes("/") || paths.some((path) => path.startsWith(scope.slice(0, sign))));
}

/** A glob without a slash matches at any depth, and one that matches a folder holds all that is in it. */
async function globMatcher(glob: string): Promise<Matcher> {
  const known = globs.get(glob);
  if (known) return known;
  const { default: picomatch } = await import("picomatch");
  const anchored = glob.includes("/") ? glob : `**/${glob}`;
  const matches = picomatch([anchored, `${anchored}/**`], { dot: true, noextglob: true, nonegate: true });
  const matcher: Matcher = (path) => matches(path);
  globs.set(glob, matcher);
  return matcher;
}
