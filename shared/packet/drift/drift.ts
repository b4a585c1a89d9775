// Compares a packet with the workspace. Whatever could not be compared is named, and never counts as unchanged.

import { realpathSync } from "node:fs";
import { resolve } from "node:path";
import { findWorkspace } from "../../base/workspace.ts";
import { checksToRerun } from "../../evidence/checks/standing.ts";
import { untrackedIn } from "../../evidence/workspace/checksums.ts";
import { cappedGitState, readGitState } from "../../evidence/workspace/git-state.ts";
import { gitWithoutSecrets } from "../../evidence/workspace/without-secrets.ts";
import { MARKER_START } from "../../redact/secret.ts";
import type { CheckFact, GitState, WorkFacts } from "../../schema/work-facts.ts";
import { count } from "../../text/plural.ts";
import { subfolderOf } from "../session-folder.ts";
import { type FindOptions, type OpenPacket, openPacket } from "../store/find.ts";
import { compareFiles, type FileComparison, type FileDrift, foldersAbove } from "./files.ts";
import { compareHistory, type HeadDrift, type History } from "./history.ts";
import { compareNeighbours, type Overlap } from "./neighbours.ts";

export interface Drift {
  /** `unknown`: nothing was seen to differ, but something could not be compared. */
  status: "none" | "drift" | "unknown";
  /** Each is null when it is the same, or was not compared. */
  branch: { was: string | null; now: string | null } | null;
  head: HeadDrift | null;
  files: FileDrift[];
  /** Any file may bear on any check, so one changed file makes them all stale. Some were so at export. */
  stale_checks: CheckFact[];
  /** What was compared, and what was not, in words. */
  compared: string[];
  not_compared: string[];
  /** Where the checks ran, from the workspace's root. Absent for the root itself. */
  session_folder?: string;
  /** Those with uncommitted changes to the same files. Absent when there are none. They leave `status` alone. */
  other_worktrees?: Overlap[];
}

interface Comparison {
  facts: WorkFacts;
  now: GitState | null;
  history: History | null;
  files: FileComparison;
}

const PATHS_NAMED = 3;

export async function openAndCompare(
  workspace: string,
  reference?: string,
  options?: FindOptions,
): Promise<{ packet: OpenPacket; drift: Drift }> {
  // Git works while the packet is read.
  const gitNow = readGitState(workspace);
  const packet = await openPacket(workspace, reference, options);
  const { facts } = packet.head;
  const [drift, { overlaps, unknown }] = await Promise.all([
    measureDrift(workspace, packet, await comparable(await gitNow, packet)),
    compareNeighbours(workspace, facts),
  ]);
  const folder = subfolderOf(facts);
  if (folder) drift.session_folder = folder;
  if (overlaps.length > 0) drift.other_worktrees = overlaps;
  if (unknown.length > 0) drift.not_compared.push(`uncommitted work in other worktrees: ${listed(unknown)}`);
  return { packet, drift };
}

/** A name that was redacted in the packet has not changed for that. */
async function comparable(now: GitState | null, { head }: OpenPacket): Promise<GitState | null> {
  if (!now || !JSON.stringify(head.facts?.git ?? null).includes(MARKER_START)) return now;
  const redact = await (await import("../../redact/user-redactor.ts")).loadRedactor();
  return gitWithoutSecrets(now, (name) => redact(name).text);
}

/** `now` is the git state of the workspace. */
async function measureDrift(workspace: string, { head, entry }: OpenPacket, now: GitState | null): Promise<Drift> {
  const { facts, source } = head;
  if (!facts) return nothingCompared("a version 2 packet records no files and no git state");
  if (facts.session_folder === null) {
    return nothingCompared("the packet has no git state or checksums from the folder that its session ran in");
  }
  const was = facts.git;
  const history = was && now && (await compareHistory(workspace, was, await withFoldersOpened(workspace, was, now)));
  const exportedHere =
    entry.origin === "local" &&
    entry.worktree === workspace &&
    isSameFolder(source.cwd, resolve(workspace, facts.session_folder));
  const files = compareFiles(workspace, facts, {
    differing: history?.differing ?? null,
    exportedAt: exportedHere ? Date.parse(source.generated_at) : Number.NaN,
  });
  const branch = was && now && was.branch !== now.branch ? { was: was.branch, now: now.branch } : null;
  const comparison = { facts, now, history, files };
  const gaps = gapsIn(comparison);
  const moved = history?.head ?? null;
  const codeChanged = files.drifted.length > 0 || (moved !== null && !history?.differing);
  return {
    status: branch || moved || codeChanged ? "drift" : gaps.length > 0 ? "unknown" : "none",
    branch,
    head: moved,
    files: files.drifted,
    stale_checks: codeChanged
      ? facts.checks
      : checksToRerun(facts).filter(({ current }) => !current && current !== undefined),
    compared: [
      ...(history ? ["HEAD", "the branch", "uncommitted work"] : []),
      ...(files.checked > 0 ? [`the ${count(files.checked, "file")} that the packet lists`] : []),
    ],
    not_compared: [...gaps, ...beyondReach(comparison)],
  };
}

/** What should have been compared, and could not be. */
function gapsIn({ facts, now, history, files }: Comparison): string[] {
  const was = facts.git;
  const gaps: string[] = [];
  if (was && !now) gaps.push("HEAD, the branch and other files: git gives no answer in this folder");
  if (!was && now) gaps.push("HEAD, the branch and other files: the packet has no git state");
  if (history && !history.differing) gaps.push("other files: git cannot compare them with the packet's commit here");
  if (files.unsure.length > 0) gaps.push(`${listed(files.unsure)}: the packet has no checksum to compare with`);
  if (was?.omitted && now && was.omitted !== cappedGitState(now).omitted)
    gaps.push("uncommitted paths past the packet's cap");
  if (!was && facts.omitted.files) gaps.push("the session's files past the packet's cap");
  if (!was && !now && files.checked === 0)
    gaps.push("this is no git repository, and the packet has no file's checksum");
  return gaps;
}

/** What no packet could vouch for. It is named, but leaves the verdict alone. */
function beyondReach({ facts, now, files }: Comparison): string[] {
  const parts: string[] = [];
  if (!facts.git && !now && files.checked > 0) parts.push("other files: this is no git repository");
  if (files.outside > 0) parts.push(`${count(files.outside, "path")} outside the workspace`);
  return parts;
}

/** Git names an untracked folder once, and the packet may know it file by file. */
async function withFoldersOpened(workspace: string, { checksums = [] }: GitState, now: GitState): Promise<GitState> {
  const holders = new Set(checksums.flatMap(({ path }) => foldersAbove(path)).map((folder) => `${folder}/`));
  const known = now.untracked.filter((path) => holders.has(path));
  const files = known.length > 0 && (await untrackedIn(findWorkspace(workspace), known));
  return files ? { ...now, untracked: [...now.untracked.filter((path) => !holders.has(path)), ...files] } : now;
}

function nothingCompared(reason: string): Drift {
  const same = { branch: null, head: null, files: [], stale_checks: [], compared: [] };
  return { status: "unknown", ...same, not_compared: [reason] };
}

function listed(paths: readonly string[]): string {
  const rest = paths.length - PATHS_NAMED;
  return paths.slice(0, PATHS_NAMED).join(", ") + (rest > 0 ? ` and ${rest} more` : "");
}

/** A network path is never looked up, as that would reach another machine. */
function isSameFolder(named: string, here: string): boolean {
  if (resolve(named) === here) return true;
  try {
    return !/^[\\/]{2}/.test(named) && realpathSync.native(named) === here;
  } catch {
    return false;
  }
}
