// The work that a pack carries: the commits that a teammate lacks, and a patch of the rest.
import { copyFileSync, existsSync, lstatSync, readFileSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { HandoffError } from "../base/errors.ts";
import { withAsyncStaging } from "../base/staging.ts";
import { findWorkspace, portablePath } from "../base/workspace.ts";
import { uncommittedPaths } from "../evidence/workspace/checksums.ts";
import { readGitState } from "../evidence/workspace/git-state.ts";
import { packetsFolder } from "../packet/publish.ts";
import type { LearningRedactor } from "../redact/redact.ts";
import { grouped, size } from "../text/plural.ts";
import { gitOutput, pathsOf } from "./ask-git.ts";
import { bundleOf, lastKnownCommit, screenCommits, type Unpushed, unpushedCommits } from "./commits.ts";
import { type Changes, PACK_SUFFIX, PATCH_LIMIT_BYTES } from "./format.ts";
import { type Screen, secretScreen, type Verdict } from "./withhold.ts";

const NEW_FILES_LIMIT = 5000;
const OUR_FOLDERS = [":(exclude,glob)**/.handoffs/**", ":(exclude,glob)**/.task-state/**"];
/** The user's own settings for how a diff looks would make one that `git apply` refuses. */
const DIFF = [
  ...["-c", "diff.autoRefreshIndex=true", "-c", "diff.suppressBlankEmpty=false", "diff", "-U3", "--no-color"],
  ...["--no-ext-diff", "--no-textconv", "--no-renames", "--src-prefix=a/", "--dst-prefix=b/", "--ignore-submodules"],
];
/** Git follows a binary file's new content with its old, which `git apply` does not need and nobody has screened. */
const WITH_OLD_CONTENT = /(\nGIT binary patch\n[\s\S]*?\n\n)[\s\S]*?\n\n/g;

export interface Work {
  changes: Changes;
  patch: Buffer;
  bundle: Buffer | null;
}

interface ScreenedDiff {
  path: string;
  diff: string;
  verdict: Verdict;
}

/** Neither the index nor any file is changed. */
export async function collectChanges(
  workspace: string,
  redactor: LearningRedactor,
  { allowSecrets = [], base: named }: { allowSecrets?: readonly string[] | undefined; base?: string | undefined },
): Promise<Work> {
  const root = findWorkspace(workspace);
  const state = await readGitState(root);
  if (!state) throw new HandoffError(`${workspace} is not a git repository. Pack without --changes.`, "no_repository");
  const scope = [
    "--",
    ...OUR_FOLDERS,
    ...(uncommittedPaths(state).includes(".gitignore") ? [] : [":(exclude).gitignore"]),
  ];
  const { newFiles, repositories } = await untrackedWork(root, scope);
  const allowed = allowSecrets.flatMap((path) => [resolve(path), resolve(root, path)]);
  const screen = secretScreen(redactor, new Set(allowed.map((path) => portablePath(root, path))));

  return withAsyncStaging(packetsFolder(workspace), async (folder) => {
    const diffsAgainst = async (against: string[]): Promise<ScreenedDiff[]> =>
      (await diffByFile(root, folder, newFiles, against)).map(({ path, diff }) => ({
        path,
        diff,
        verdict: screen(path, bytesOf(root, path, diff)),
      }));
    const head = state.head ?? (await gitOutput(root, ["hash-object", "-t", "tree", "--stdin"])).trim();
    const uncommitted = await diffsAgainst([head, ...scope]);
    const unpushed = state.head ? await unpushedCommits(root, state.head, named) : null;
    const { commits, bundle, foldedOnto } = unpushed?.count ? await sendCommits(root, folder, unpushed, screen) : {};
    const diffs = foldedOnto ? await diffsAgainst([foldedOnto, "--", ...OUR_FOLDERS]) : uncommitted;

    const leftOut = repositories.map((path) => ({ path, reason: "it is a repository of its own" }));
    const sent = diffs.filter(({ path, verdict }) => {
      const reason = verdict();
      if (reason) leftOut.push({ path, reason });
      return !reason;
    });
    return {
      changes: {
        base: foldedOnto ?? state.head,
        branch: state.branch,
        files: sent.map(({ path }) => path),
        left_out: leftOut,
        unpushed_commits: foldedOnto ? 0 : (unpushed?.count ?? 0),
        // A file's name may be the secret.
        ...(commits && { commits: { ...commits, reasons: commits.reasons.map((text) => redactor.redact(text).text) } }),
      },
      patch: Buffer.from(sent.map(({ diff }) => diff).join(""), "latin1"),
      bundle: bundle ?? null,
    };
  });
}

/** One commit cannot be left out of a history. So where one holds a secret, the patch starts before them all. */
async function sendCommits(
  root: string,
  folder: string,
  unpushed: Unpushed,
  screen: Screen,
): Promise<{ commits: Changes["commits"]; bundle?: Buffer; foldedOnto?: string | undefined }> {
  const { count } = unpushed;
  const screened = await screenCommits(root, unpushed, screen);
  if ("tooLarge" in screened) return { commits: { count, sent_as: null, reasons: [screened.tooLarge] } };
  const reasons = screened.secrets();
  if (reasons.length === 0) {
    return { commits: { count, sent_as: "bundle", reasons }, bundle: await bundleOf(root, folder, unpushed) };
  }
  const foldedOnto = await lastKnownCommit(root, unpushed);
  return { commits: { count, sent_as: foldedOnto ? "patch" : null, reasons }, foldedOnto };
}

/** Git lists a repository inside this one as a folder, and none of its files. */
async function untrackedWork(
  root: string,
  scope: readonly string[],
): Promise<{ newFiles: string[]; repositories: string[] }> {
  const paths = pathsOf(await gitOutput(root, ["ls-files", "-z", "--others", "--exclude-standard", ...scope]));
  const newFiles = paths.filter((path) => !path.endsWith("/") && !path.endsWith(PACK_SUFFIX));
  const bytes = newFiles.reduce((sum, path) => sum + lstatSync(join(root, path)).size, 0);
  if (newFiles.length > NEW_FILES_LIMIT || bytes > PATCH_LIMIT_BYTES) throw tooMuch();
  return { newFiles, repositories: paths.filter((path) => path.endsWith("/")) };
}

/** Latin-1 maps each byte to itself, so files in any encoding come through. */
async function diffByFile(
  root: string,
  folder: string,
  newFiles: readonly string[],
  against: readonly string[],
): Promise<{ path: string; diff: string }[]> {
  const env = { GIT_INDEX_FILE: join(folder, "index") };
  const [list, output] = [join(folder, "new-files"), join(folder, "patch")];
  const index = resolve(root, (await gitOutput(root, ["rev-parse", "--git-path", "index"])).trim());
  if (existsSync(index)) {
    copyFileSync(index, env.GIT_INDEX_FILE);
    // Git looks again at files as new as the index. A copy that seemed newer would hide their changes.
    utimesSync(env.GIT_INDEX_FILE, statSync(index).atime, statSync(index).mtime);
  }
  if (newFiles.length > 0) {
    writeFileSync(list, newFiles.join("\0"));
    const add = [
      "--literal-pathspecs",
      "add",
      "--intent-to-add",
      "--pathspec-file-nul",
      `--pathspec-from-file=${list}`,
    ];
    await gitOutput(root, add, { env });
  }
  const paths = pathsOf(await gitOutput(root, [...DIFF, "--name-only", "-z", ...against], { env }));
  await gitOutput(root, [...DIFF, "--binary", `--output=${output}`, ...against], { env });
  if (statSync(output).size > PATCH_LIMIT_BYTES) throw tooMuch();
  // A file that became a link has two sections under one heading.
  const byHeading = new Map<string, string>();
  for (const section of readFileSync(output, "latin1")
    .split(/(?<=\n)(?=diff --git )/)
    .filter(Boolean)) {
    const heading = section.slice(0, section.indexOf("\n"));
    byHeading.set(heading, (byHeading.get(heading) ?? "") + section);
  }
  if (byHeading.size !== paths.length) {
    throw new HandoffError("Files changed while the patch was being made. Pack again.", "changes_failed");
  }
  return [...byHeading.values()].map((diff, position) => ({
    path: paths[position] ?? "",
    diff: diff.replace(WITH_OLD_CONTENT, "$1"),
  }));
}

/** Removed lines and the lines around a change leave the machine too, so they count. */
function bytesOf(root: string, path: string, diff: string): Buffer {
  const isEncoded =
    diff.includes("\nGIT binary patch\n") && lstatSync(join(root, path), { throwIfNoEntry: false })?.isFile();
  return isEncoded ? readFileSync(join(root, path)) : Buffer.from(diff.replace(/\n[ +-]/g, "\n"), "latin1");
}

function tooMuch(): HandoffError {
  const problem = `The uncommitted work is over ${size(PATCH_LIMIT_BYTES)} or ${grouped(NEW_FILES_LIMIT)} new files`;
  return new HandoffError(`${problem}. Commit or ignore the large part, or pack without --changes.`, "too_large");
}
