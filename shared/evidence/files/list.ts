// The ledger as facts.
import type { FileFact } from "../../schema/work-facts.ts";
import { contains, type Places } from "../calls/places.ts";
import type { Ledger } from "./ledger.ts";
import { isInToolFolder, isStopgap, isToolFolder } from "./noise.ts";
import { type Change, type PathNode, pathOf, type Stamp } from "./tree.ts";

export const MAX_FILES = 500;

export interface FileList {
  /** At most `MAX_FILES`: those in the session's folder first, then the latest. */
  files: FileFact[];
  omitted: number;
}

interface Entry {
  node: PathNode;
  change: Change;
  inside: boolean;
}

interface Visit {
  node: PathNode;
  path: string;
  carried: Stamp | undefined;
}

export function listFiles(ledger: Ledger, places: Places): FileList {
  const entries: Entry[] = [];
  const folders: Visit[] = [{ node: ledger.top, path: "", carried: undefined }];
  for (const { node: folder, path: above, carried } of folders) {
    const inside = contains(places.root, above);
    const scratch = !inside && places.isScratch(`${above}/`);
    for (const node of folder.children?.values() ?? []) {
      if (node.children) {
        const path = `${above}/${node.name}`;
        if (isToolFolder(node.name) && node.name !== ".git" && !contains(path, places.root)) continue;
        const latest = node.carried && node.carried.time > (carried?.time ?? 0) ? node.carried : carried;
        folders.push({ node, path, carried: latest });
      }
      if (!node.change || (above.includes("/.git") && isInToolFolder(places.show(`${above}/${node.name}`)))) continue;
      if (scratch ? !(wasEdited(node) && places.mayBeClone(above)) : isToolFolder(node.name)) continue;
      const change = changeOf(node, carried);
      if (node.isNew && change?.status === "deleted" && isStopgap(node.name)) continue;
      const standsForFiles =
        node.children && [...node.children.values()].some((child) => child.change || child.children);
      if (change && !(standsForFiles && change.status === "changed")) entries.push({ node, change, inside });
    }
  }
  if (entries.length > MAX_FILES)
    entries.sort((a, b) => Number(b.inside) - Number(a.inside) || b.change.time - a.change.time);
  return {
    files: entries.slice(0, MAX_FILES).map((entry) => factOf(entry, places)),
    omitted: Math.max(0, entries.length - MAX_FILES),
  };
}

/** Work on a file that was there already counts even in a folder for temporary files, as in a clone made there. */
function wasEdited({ isNew, change, children }: PathNode): boolean {
  return !isNew && !children && change?.status === "changed" && change.time > 0;
}

/** A file that was carried along with its folder changed then, and what had been deleted was never in the new one. */
function changeOf({ change }: PathNode, carried: Stamp | undefined): Change | undefined {
  if (!change || !carried || carried.time <= change.time) return change;
  return change.status === "changed" ? { status: "changed", ...carried } : undefined;
}

function factOf({ node, change }: Entry, places: Places): FileFact {
  const show = (shown: PathNode): string => places.show(pathOf(shown)) + (shown.children ? "/" : "");
  const target = change.movedTo?.node;
  return {
    path: show(node),
    status: change.status,
    ...(target?.exists && target !== node && { moved_to: show(target) }),
    evidence: change.evidence,
    ...(change.evidence === null && { rewound: true }),
    ...(change.leftOn && { branch: change.leftOn }),
    ...(change.status === "changed" && node.changes > 1 && { changes: node.changes }),
  };
}
