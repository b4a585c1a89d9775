// write-file-atomic ignores a short write, so on a nearly full disk it would put a cut file in place of a whole one.
import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { HandoffError, messageOf } from "./errors.ts";

/** The ending of a draft that a killed process left. */
export const DRAFT_SUFFIX = ".draft";

/** Leaves the old content or the new, whatever happens. A file keeps its permissions; a new one gets `mode`. */
export function replaceFile(path: string, content: string | Uint8Array, mode = 0o666): void {
  const draft = `${path}.${process.pid}-${Math.random().toString(36).slice(2, 8)}${DRAFT_SUFFIX}`;
  try {
    mkdirSync(dirname(path), { recursive: true });
    const existing = statSync(path, { throwIfNoEntry: false });
    try {
      writeFileSync(draft, content, { flag: "wx", mode: existing?.mode ?? mode, flush: true });
      if (existing) chmodSync(draft, existing.mode);
      renameSync(draft, path);
    } finally {
      rmSync(draft, { force: true });
    }
  } catch (error) {
    throw new HandoffError(
      `Cannot write ${path}, which is unchanged: ${messageOf(error)}. Check the free space and permissions there.`,
      "write_failed",
    );
  }
}
