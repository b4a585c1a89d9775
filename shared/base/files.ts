// Reading and writing files: privately, whole or not at all, and at any size.
import {
  closeSync,
  existsSync,
  fstatSync,
  lstatSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  rmSync,
  type Stats,
  statfsSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { size } from "../text/plural.ts";
import { explainDiskFailure, HandoffError, messageOf } from "./errors.ts";
import loadWriteFileAtomic from "./load-write-file-atomic.cjs";

export const OWNER_ONLY_FILE = 0o600;
export const OWNER_ONLY_FOLDER = 0o700;
/** Just under the longest string that V8 can hold. */
export const LINE_LIMIT_BYTES = 500_000_000;
export const MOST_BYTES_PER_CHARACTER = 3;
const CHUNK_BYTES = 1 << 20;
const BUFFER_BYTES = 1 << 19;
const LINE_FEED = 10;
/** Linux's numbers for them. FUSE and 9p are how sshfs, Docker Desktop and WSL share a folder. */
const NETWORK_FILE_SYSTEMS = {
  nfs: 0x6969,
  smb: 0x517b,
  cifs: 0xff534d42,
  smb2: 0xfe534d42,
  ceph: 0xc36400,
  "9p": 0x1021997,
  fuse: 0x65735546,
};

/** A UTF-8 file as text, without its byte order mark. */
export function readTextFile(path: string | number): string {
  return new TextDecoder().decode(readFileSync(path));
}

/** Leaves the old content or the new, whatever happens. A file keeps its permissions; a new one gets `mode`. */
export function replaceFile(path: string, content: string | Uint8Array, mode?: number): void {
  try {
    // Windows refuses to make a drive's root, even though it is there.
    if (!existsSync(dirname(path))) mkdirSync(dirname(path), { recursive: true });
    const existing = lstatSync(path, { throwIfNoEntry: false });
    // The library would write through a link, and a repository's link can lead anywhere.
    if (existing?.isSymbolicLink()) rmSync(path);
    loadWriteFileAtomic().sync(path, "", {
      mode: existing?.isFile() ? undefined : mode,
      // Its own write ignores a short count, so on a full disk it would put a cut file in place of a whole one.
      tmpfileCreated: (draft) => writeFileSync(draft, content),
    });
  } catch (error) {
    const place = `${path}, which is unchanged`;
    const explained = explainDiskFailure(error, place);
    if (explained instanceof HandoffError) throw explained;
    throw new HandoffError(`Cannot write ${place}: ${messageOf(error)}. Check that place.`, "write_failed");
  }
}

/** Makes an owner-only folder that hides itself from git, whatever the project's own ignore rules say. */
export function makePrivateFolder(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: OWNER_ONLY_FOLDER });
  const rules = join(folder, ".gitignore");
  // A full disk can leave it empty.
  if (!statSync(rules, { throwIfNoEntry: false })?.size) writeFileSync(rules, "*\n", { mode: OWNER_ONLY_FILE });
}

/** Changes whenever the file is written or replaced. */
export function fileStamp(stats: Stats): string {
  return `${stats.ino} ${stats.ctimeMs} ${stats.size}`;
}

/** Whether another machine may have the file open. macOS and a mapped drive of Windows do not tell us. */
export function isOnNetworkDisk(path: string): boolean {
  return path.startsWith("\\\\") || Object.values(NETWORK_FILE_SYSTEMS).includes(statfsSync(path).type >>> 0);
}

/** An open file from its current position. A regular file ends where it ended now, even if it grows. */
export function* chunksOf(fd: number): Generator<Buffer, void> {
  const stats = fstatSync(fd);
  let left = stats.isFile() ? stats.size : Number.POSITIVE_INFINITY;
  const buffer = Buffer.allocUnsafe(Math.min(CHUNK_BYTES, left));
  while (left > 0) {
    const length = readSync(fd, buffer, 0, Math.min(buffer.length, left), null);
    if (length === 0) return;
    left -= length;
    yield buffer.subarray(0, length);
  }
}

/** Each line without its LF; nothing else ends a line. The bytes are valid only until the next line is asked for. */
export function* linesOf(chunks: Iterable<Buffer>): Generator<Buffer, void> {
  let unfinished: Buffer[] = [];
  let unfinishedBytes = 0;
  for (const chunk of chunks) {
    let start = 0;
    for (let end = chunk.indexOf(LINE_FEED); end !== -1; end = chunk.indexOf(LINE_FEED, start)) {
      const piece = chunk.subarray(start, end);
      start = end + 1;
      if (unfinishedBytes === 0) {
        yield piece;
        continue;
      }
      const line = Buffer.concat([...unfinished, piece]);
      unfinished = [];
      unfinishedBytes = 0;
      yield line;
    }
    if (start === chunk.length) continue;
    unfinished.push(Buffer.from(chunk.subarray(start)));
    unfinishedBytes += chunk.length - start;
    if (unfinishedBytes > LINE_LIMIT_BYTES) {
      const problem = `One line of the file is longer than the limit of ${size(LINE_LIMIT_BYTES)}`;
      throw new HandoffError(`${problem}. Remove that line from a copy, and use the copy.`, "too_large");
    }
  }
  if (unfinishedBytes > 0) yield Buffer.concat(unfinished);
}

export interface BufferedWriter {
  write(data: string | Uint8Array): void;
}

/** Creates an owner-only file and fills it piece by piece, so that no file has to fit in one string. */
export function writeInPieces(path: string, fill: (file: BufferedWriter) => void): void {
  const fd = openSync(path, "w", OWNER_ONLY_FILE);
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  let used = 0;
  const flush = (): void => {
    writeFileSync(fd, buffer.subarray(0, used));
    used = 0;
  };
  try {
    fill({
      write(data) {
        const most = typeof data === "string" ? data.length * MOST_BYTES_PER_CHARACTER : data.length;
        if (used + most > BUFFER_BYTES) flush();
        if (most > BUFFER_BYTES) writeFileSync(fd, data);
        else if (typeof data === "string") used += buffer.write(data, used);
        else {
          buffer.set(data, used);
          used += data.length;
        }
      },
    });
    flush();
  } finally {
    closeSync(fd);
  }
}
