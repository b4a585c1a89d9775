import { rmSync } from "node:fs";
import { makePrivateFolder } from "./private-folder.ts";
import { withStaging } from "./staging.ts";

/** `withStaging` for work that waits. The folder has such a name that it is swept if this process dies. */
export async function withAsyncStaging<Result>(
  parent: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = withStaging(parent, (name) => name);
  try {
    makePrivateFolder(folder);
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
