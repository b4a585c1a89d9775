// What each program does to the files that it names.
import type { FileChange } from "../../schema/session.ts";
import { isQuiet, names } from "../shell/clues.ts";
import { optionsOf } from "../shell/options.ts";
import { GLOB, plain, type Run, UNKNOWN } from "../shell/run.ts";
import { doubtDeletion, forget, type Ledger, move, remove, seeFolder, write } from "./ledger.ts";
import { nodeNamed, nodesMatching, pathNamed, type Scene, succeeded } from "./operands.ts";
import { followFind, followRm, followRmdir, followUnparsed, followXargs } from "./removals.ts";
import { filesPatchedBy, filesRiskedBy, filesWrittenBy } from "./scripts.ts";
import { followRename, followTransfer } from "./transfers.ts";
import type { PathNode, Stamp } from "./tree.ts";

/** These name a path without needing it to be there. */
const ASKS_ONLY = /^(?:git|test|\[|grep|rg|find|stat|trash|xargs|rename-item)$/;

type Follow = (scene: Scene) => void;

/** These are followed however they ended, because a state that may be out of date must not stay listed. */
const MOVERS = new Map<string, Follow>([
  ["rm", followRm],
  ["unlink", followRm],
  ["trash", followRm],
  ["rmdir", followRmdir],
  ["mv", (scene) => followTransfer(scene, "mv")],
  ["cp", (scene) => followTransfer(scene, "cp")],
  ["rename-item", followRename],
  ["xargs", followXargs],
  [UNKNOWN, followUnparsed],
  [
    "find",
    (scene) => scene.run.args.some((arg) => /^(?:-delete|rm|mv)$/.test(arg)) && followFind(scene, scene.run.args),
  ],
]);

const WRITERS = new Map<string, Follow>([
  ["cd", noteFolders],
  ["mkdir", noteFolders],
  ["tee", writeOperands],
  ["truncate", writeOperands],
  ["touch", followTouch],
  ["set-content", (scene) => writeTo(scene, scene.run.args[0] ?? "")],
  ["sed", followInPlaceEdit],
  ["gsed", followInPlaceEdit],
  ["perl", followInPlaceEdit],
  ["curl", (scene) => followDownload(scene, ["-o", "--output"])],
  ["wget", (scene) => followDownload(scene, ["-O", "--output-document"])],
  ["apply_patch", followPatch],
  ["patch", followPatch],
  ["python", followScript],
  ["python3", followScript],
  ["node", followScript],
]);

export function followFiles(scene: Scene): void {
  const { run } = scene;
  followRedirections(scene);
  MOVERS.get(run.name)?.(scene);
  if (succeeded(run)) WRITERS.get(run.name)?.(scene);
  const unfollowed = WRITERS.has(run.name) ? !succeeded(run) || !isQuiet(run.name) : !isQuiet(run.name);
  if (unfollowed && run.result !== "failed" && !ASKS_ONLY.test(run.name)) doubtDeletions(scene, run.args);
}

export function applyChanges(
  ledger: Ledger,
  changes: readonly FileChange[],
  nodeAt: (path: string) => PathNode | null,
  stamp: Stamp,
): void {
  for (const { path, change, movedTo } of changes) {
    const node = nodeAt(path);
    const target = movedTo && nodeAt(movedTo);
    if (!node) continue;
    if (target && target !== node) move(ledger, node, target, stamp);
    else if (change === "deleted") remove(ledger, node, stamp);
    else write(ledger, node, stamp, change === "written");
  }
}

function followRedirections(scene: Scene): void {
  const { run } = scene;
  if (run.writes.length === 0) return;
  doubtDeletions(scene, run.writes);
  if (!run.sure || run.result === "failed") return;
  for (const word of run.writes) {
    const output = run.result === "ok" ? "" : scene.output();
    if (output !== null && !names(output, `${word}:`) && !output.includes(`: ${word}\n`)) writeTo(scene, word);
  }
}

function noteFolders(scene: Scene): void {
  for (const word of optionsOf(scene.run.args, ["-m"]).operands) {
    const folder = word === "-" ? null : nodeNamed(scene, word);
    if (folder) seeFolder(folder);
  }
}

function writeOperands(scene: Scene): void {
  for (const word of optionsOf(scene.run.args, ["-s"]).operands) writeTo(scene, word);
}

/** Touching a file that is there changes nothing in it. */
function followTouch(scene: Scene): void {
  const options = optionsOf(scene.run.args, ["-t", "-d", "-r"]);
  for (const word of options.has("-c") ? [] : options.operands)
    if (!nodeNamed(scene, word)?.exists) writeTo(scene, word);
}

function followDownload(scene: Scene, outputOptions: string[]): void {
  writeTo(scene, optionsOf(scene.run.args, outputOptions).value(...outputOptions) ?? "");
}

function followScript(scene: Scene): void {
  const { args, input } = scene.run;
  const script =
    optionsOf(args, ["-c", "-e"]).value("-c", "-e") ?? (args.every((arg) => arg.startsWith("-")) ? input : null);
  for (const path of filesWrittenBy(script ?? "")) writeTo(scene, path, false);
  for (const path of filesRiskedBy(script ?? "")) {
    const node = /\w/.test(path) ? nodeNamed(scene, path) : null;
    if (node) forget(scene.ledger, node, scene.stamp.time);
  }
}

export function followPatch(scene: Scene): void {
  const { args, input } = scene.run;
  if (args.some((arg) => /^(?:-R|--(?:reverse|check|dry-run|stat|cached))$/.test(arg))) return;
  applyChanges(scene.ledger, filesPatchedBy(input ?? args[0] ?? ""), (path) => nodeNamed(scene, path), scene.stamp);
}

/** The operands of `sed -i` or `perl -i`. Null without that flag. */
export function editedInPlace({ name, args }: Run): string[] | null {
  const flag = args.findIndex((arg) => /^(?:-[0-9a-hj-zE]*i|--in-place)/.test(arg));
  if (flag === -1) return null;
  // BSD sed takes the backup suffix as a word of its own.
  const hasSuffix = name !== "perl" && args[flag]?.endsWith("i") && /^(?:\.\w+)?$/.test(args[flag + 1] ?? "-");
  const others = args.filter((_, at) => at !== flag && !(hasSuffix && at === flag + 1));
  const options = optionsOf(others, ["-e", "-f", "--expression", "--file", ...(name === "perl" ? ["-E"] : [])]);
  const scriptIsOption = options.has("-e", "-f", "--expression", "--file") || (name === "perl" && options.has("-E"));
  return options.operands.slice(scriptIsOption ? 0 : 1);
}

function followInPlaceEdit(scene: Scene): void {
  const { name } = scene.run;
  for (const word of editedInPlace(scene.run) ?? []) {
    // Perl exits 0 after a file that it could not open.
    if (name === "perl" && scene.output()?.includes(`Can't open ${plain(word)}:`)) continue;
    // A glob also matches files that the edit leaves as they were, so it adds none to the list.
    for (const node of nodesMatching(scene, word)) {
      if (!node.children && (node.change || !word.includes(GLOB))) write(scene.ledger, node, scene.stamp, false);
    }
  }
}

function writeTo(scene: Scene, word: string, mayCreate = true): void {
  const node = word === "-" ? null : nodeNamed(scene, word);
  if (node && !node.children) write(scene.ledger, node, scene.stamp, mayCreate);
}

/** `rm -rf app && git clone … app`: a program that is given a deleted path may have made it again. */
function doubtDeletions(scene: Scene, words: readonly string[]): void {
  for (const word of words) {
    const path = word.startsWith("-") ? null : pathNamed(scene, word);
    if (path !== null) doubtDeletion(scene.ledger.find(path));
  }
}
