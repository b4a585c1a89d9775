import { codeOf, HandoffError } from "../system/errors.ts";

const FULL = "the disk is full. Free some space";
const DENIED = "it cannot be written to. Change its permissions, or choose another workspace with --cwd";
const IN_THE_WAY = "a part of that path is a file. Choose another folder with --out";
const CAUSES = new Map([
  ["ENOSPC", FULL],
  ["EDQUOT", FULL],
  ["EFBIG", "a file would pass the size limit of this disk or shell. Raise that limit"],
  ["EACCES", DENIED],
  ["EPERM", DENIED],
  ["EROFS", DENIED],
  ["ENOTDIR", IN_THE_WAY],
  ["EEXIST", IN_THE_WAY],
]);

/** Turns a failure of the disk into a cause and a next step. Other errors pass through. */
export function explainWriteFailure(error: unknown, folder: string): unknown {
  const cause = CAUSES.get(codeOf(error) ?? "");
  return cause
    ? new HandoffError(`Cannot write the packet in ${folder}: ${cause}, and export again.`, "write_failed")
    : error;
}
