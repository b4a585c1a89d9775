import { closeSync, openSync, writeFileSync } from "node:fs";
import { OWNER_ONLY_FILE } from "./private-folder.ts";

const BUFFER_BYTES = 1 << 20;
const MOST_BYTES_PER_CHARACTER = 3;

export interface BufferedWriter {
  write(data: string | Uint8Array): void;
  flush(): void;
  /** Bytes written so far, flushed or not. */
  position(): number;
}

export function bufferedWriter(drain: (bytes: Uint8Array) => void): BufferedWriter {
  const buffer = Buffer.allocUnsafe(BUFFER_BYTES);
  let used = 0;
  let drained = 0;
  const send = (bytes: Uint8Array): void => {
    drain(bytes);
    drained += bytes.length;
  };
  const flush = (): void => {
    if (used > 0) send(buffer.subarray(0, used));
    used = 0;
  };
  return {
    write(data) {
      const most = typeof data === "string" ? data.length * MOST_BYTES_PER_CHARACTER : data.length;
      if (used + most > BUFFER_BYTES) flush();
      if (most > BUFFER_BYTES) send(typeof data === "string" ? Buffer.from(data) : data);
      else if (typeof data === "string") used += buffer.write(data, used);
      else {
        buffer.set(data, used);
        used += data.length;
      }
    },
    flush,
    position: () => drained + used,
  };
}

/** Creates an owner-only file and fills it piece by piece, so that no file has to fit in one string. */
export function writeInPieces(path: string, fill: (file: BufferedWriter) => void): void {
  const fd = openSync(path, "w", OWNER_ONLY_FILE);
  try {
    const file = bufferedWriter((bytes) => writeFileSync(fd, bytes));
    fill(file);
    file.flush();
  } finally {
    closeSync(fd);
  }
}
