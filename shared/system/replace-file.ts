import { lstatSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import type WriteFileAtomic from "write-file-atomic";
import { dependencies } from "./dependencies.ts";
import { HandoffError, messageOf } from "./errors.ts";

let library: typeof WriteFileAtomic | undefined;

/** Leaves the old content or the new, whatever happens. A file keeps its permissions; a new one gets `mode`. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  const writeFileAtomic: typeof WriteFileAtomic = library ?? dependencies()("write-file-atomic");
  library = writeFileAtomic;
  try {
    mkdirSync(dirname(path), { recursive: true });
    const existing = lstatSync(path, { throwIfNoEntry: false });
    // The library would write through a link, and a repository's link can lead anywhere.
    if (existing?.isSymbolicLink()) rmSync(path);
    writeFileAtomic.sync(path, "", {
      mode: existing?.isFile() ? undefined : mode,
      // Its own write ignores a short count, so on a full disk it would put a cut file in place of a whole one.
      tmpfileCreated: (draft) => writeFileSync(draft, content),
    });
  } catch (error) {
    throw new HandoffError(
      `Cannot write ${path}, which is unchanged: ${messageOf(error)}. Check the free space and permissions there.`,
      "write_failed",
    );
  }
}
