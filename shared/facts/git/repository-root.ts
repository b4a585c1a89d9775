// A commit prints paths from the repository's root, which the session never names.
import { posix } from "node:path";
import { contains } from "../calls/places.ts";
import type { Scene } from "../files/operands.ts";

const MAX_TRIED = 20;

/** The folder at or above `cwd` from which these paths lead to the most that is known. Null when none stands out. */
export function rootOf({ ledger, places }: Scene, cwd: string, paths: readonly string[]): string | null {
  let best: string | null = null;
  let bestScore = 0;
  for (let folder = cwd; folder !== "/"; folder = posix.dirname(folder)) {
    let score = 0;
    for (const path of paths.slice(0, MAX_TRIED)) {
      let node = ledger.find(folder);
      for (const name of path.split("/")) {
        node = node?.children?.get(name);
        if (node) score++;
      }
    }
    if (score > bestScore) [best, bestScore] = [folder, score];
  }
  return best ?? (contains(places.root, cwd) ? places.root : null);
}
