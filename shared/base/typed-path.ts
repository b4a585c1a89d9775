// We store paths from the workspace's root, but a person or an agent types them where they stand.
import { existsSync } from "node:fs";
import { isAbsolute, join, posix } from "node:path";
import type { OperationContext } from "./operation.ts";
import { isWithin, portablePath } from "./workspace.ts";

const STARTS_HERE = /^\.\.?(?:\/|$)/;

/**
 * A path or a glob that was typed in a subfolder starts there if it begins with `.` or `..`, or if more of it exists
 * there than at the root. A program's own folder says nothing of its paths.
 */
export function typedPath({ workspace, caller, folder }: OperationContext, path: string): string {
  const given = path.trim().replaceAll("\\", "/");
  if (caller === "library" || given === "" || isAbsolute(given)) return path;
  const here = folder ?? process.cwd();
  if (here === workspace || !isWithin(workspace, here)) return path;
  const startsHere = STARTS_HERE.test(given) || stepsFound(here, given) > stepsFound(workspace, given);
  return startsHere ? posix.join(portablePath(workspace, here), given) : path;
}

function stepsFound(start: string, path: string): number {
  const steps = path.split("/");
  const missing = steps.findIndex((_, at) => !existsSync(join(start, ...steps.slice(0, at + 1))));
  return missing === -1 ? steps.length : missing;
}
