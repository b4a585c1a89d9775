// Cleaned messages wait here until the branch is known. A small session never leaves memory.
import { closeSync, openSync, readSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { bufferedWriter } from "../system/buffered-writer.ts";
import { OWNER_ONLY_FILE } from "../system/private-folder.ts";
import { withStaging } from "../system/staging.ts";

const READ_AHEAD_BYTES = 1 << 20;

export interface Extent {
  offset: number;
  bytes: number;
}

export interface Spool {
  append(text: string): Extent;
  /** The bytes are valid only until the next read. Reads that follow each other are served from one larger read. */
  read(extent: Extent): Buffer;
  close(): void;
}

/** The file is unlinked as soon as it is open, so nothing outlives the process. */
export function openSpool(folder: string): Spool {
  let fd: number | undefined;
  const file = (): number => {
    fd ??= withStaging(folder, (staging) => openSync(join(staging, "spool"), "w+", OWNER_ONLY_FILE));
    return fd;
  };
  const writer = bufferedWriter((bytes) => writeFileSync(file(), bytes));
  const window = Buffer.allocUnsafe(READ_AHEAD_BYTES);
  let windowStart = 0;
  let windowEnd = 0;
  let lastEnd = 0;
  return {
    append(text) {
      const offset = writer.position();
      writer.write(text);
      return { offset, bytes: writer.position() - offset };
    },
    read({ offset, bytes }) {
      writer.flush();
      const follows = offset === lastEnd;
      lastEnd = offset + bytes;
      if (bytes > window.length) {
        const large = Buffer.allocUnsafe(bytes);
        readSync(file(), large, 0, bytes, offset);
        return large;
      }
      if (offset < windowStart || lastEnd > windowEnd) {
        windowStart = offset;
        windowEnd = offset + readSync(file(), window, 0, follows ? window.length : bytes, offset);
      }
      return window.subarray(offset - windowStart, lastEnd - windowStart);
    },
    close() {
      if (fd !== undefined) closeSync(fd);
    },
  };
}
