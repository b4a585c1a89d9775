// What an earlier session did, as the export of the session that took in its packet carries it on.
import { posix } from "node:path";
import type { ParentPacket } from "../schema/facts.ts";
import type { CheckFact, FileFact, WorkFacts } from "../schema/work-facts.ts";
import { isStandingFailure } from "./checks/standing.ts";
import { MAX_OPAQUE } from "./effects/opaque.ts";
import { fileInspector } from "./workspace/inspect-file.ts";

const INHERITED_FILE_CAP = 300;

/** Adds the parent's files, as they are on disk now, and its failing checks that this session did not run again. */
export function withInheritedWork(work: WorkFacts, { id, facts }: ParentPacket, workspace: string): WorkFacts {
  if (!facts) return work;
  const [before, now] = [facts.session_folder, work.session_folder];
  const rebased = (path: string): string =>
    before === null || now === null || before === now || /^(?:[/~]|\w:)/.test(path)
      ? path
      : posix.relative(`/${now}`, posix.join("/", before, path)) + (path.endsWith("/") ? "/" : "");
  const inspect = now === null ? undefined : fileInspector(workspace, now);
  const isOwn = (file: FileFact): boolean => file.evidence !== null || file.rewound === true;
  const own = work.files.filter(isOwn);
  const ownPaths = new Set(own.map(({ path }) => path));
  const goneFolders = own.filter(({ path, status }) => status === "deleted" && path.endsWith("/"));

  const candidates = facts.files
    .filter(isOwn)
    .map((file) => ({ ...file, path: rebased(file.path), moved_to: file.moved_to && rebased(file.moved_to) }))
    .filter(({ path }) => !ownPaths.has(path) && !goneFolders.some((folder) => path.startsWith(folder.path)))
    .sort((a, b) => Number(a.packet !== undefined) - Number(b.packet !== undefined));
  const carried = candidates.slice(0, INHERITED_FILE_CAP).flatMap((file): FileFact[] => {
    const { state = "unknown", sha256 } = inspect?.(file.path) ?? {};
    if (file.status === "deleted" && (state === "file" || state === "folder")) return [];
    return [{ ...file, status: state === "missing" ? "deleted" : file.status, sha256, packet: file.packet ?? id }];
  });
  const carriedPaths = new Set(carried.map(({ path }) => path));
  const files = [...work.files.filter(({ path }) => !carriedPaths.has(path)), ...carried];

  const isRunAgain = ({ kind }: CheckFact): boolean => work.checks.some((check) => check.kind === kind);
  const failing = facts.checks
    .filter((check) => isStandingFailure(check, facts.checks) && !isRunAgain(check))
    .map(({ since: _since, ...check }): CheckFact => {
      const changed = Math.max(check.files_changed_since, own.length);
      // Anything may have happened between the two sessions.
      return {
        ...check,
        packet: check.packet ?? id,
        current: changed > 0 ? false : null,
        files_changed_since: changed,
      };
    });
  const opaque = [
    ...(facts.opaque ?? []).map((call) => ({ ...call, packet: call.packet ?? id })),
    ...(work.opaque ?? []),
  ];
  const left = (work.omitted.files ?? 0) + candidates.length - Math.min(candidates.length, INHERITED_FILE_CAP);
  return {
    ...work,
    files: files.sort((a, b) => (a.path < b.path ? -1 : 1)),
    opaque: opaque.slice(-MAX_OPAQUE),
    checks: [...failing, ...work.checks],
    omitted: left > 0 ? { ...work.omitted, files: left } : work.omitted,
  };
}
