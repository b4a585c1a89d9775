// The whole pack is checked before any of it is stored. Its patch and its commits are saved, and not applied.
import { createHash } from "node:crypto";
import { createReadStream, createWriteStream, statSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGunzip } from "node:zlib";
import { codeOf, explainDiskFailure, HandoffError } from "../base/errors.ts";
import { OWNER_ONLY_FILE } from "../base/files.ts";
import { withAsyncStaging } from "../base/staging.ts";
import { markPatchedMemories } from "../memory/arrivals.ts";
import { BUNDLE_FILE, PATCH_FILE } from "../packet/layout.ts";
import { packetsFolder } from "../packet/publish.ts";
import { chunksFrom, damaged } from "../packet/read/file.ts";
import { readPacketHead } from "../packet/read/head.ts";
import { readMessages } from "../packet/read/messages.ts";
import { loadRedactor } from "../redact/user-redactor.ts";
import { size } from "../text/plural.ts";
import { cleanPacket } from "./clean.ts";
import { type Changes, PACK_LIMIT_BYTES, PACK_START } from "./format.ts";
import { type PackParts, readPack } from "./read-pack.ts";
import { type StoredPacket, type StoreOptions, storeForeign } from "./store-foreign.ts";

const INFLATED_CHUNK_BYTES = 1 << 18;
const GZIP_START = Buffer.from([0x1f, 0x8b]);

export interface UnpackOptions extends Partial<StoreOptions> {
  /** A lower limit on the pack's size before compression. */
  maxBytes?: number | undefined;
}

export interface Unpacked extends StoredPacket {
  /** Oldest first. */
  ancestors: StoredPacket[];
  changes: Changes | null;
  /** Null when the pack has no changed file. */
  patch_file: string | null;
  /** Null when the pack has no commits. */
  bundle_file: string | null;
}

/** `pack` is a pack's bytes or its file. The file may also be a pack that was inflated, or a bare `handoff.json`. */
export async function unpackPacket(
  workspace: string,
  pack: string | Uint8Array,
  { origin = "unpacked", from = typeof pack === "string" ? basename(pack) : undefined, ...options }: UnpackOptions = {},
): Promise<Unpacked> {
  const store = packetsFolder(workspace);
  const redact = await loadRedactor();
  const limit = Math.min(options.maxBytes ?? PACK_LIMIT_BYTES, PACK_LIMIT_BYTES);
  const source = typeof pack === "string" ? { file: pack, top: topOf(pack) } : pack;
  return withAsyncStaging(store, async (staging) => {
    const { packets, changes, patch, bundle } = await partsOf(source, join(staging, "pack"), limit);
    const older = packets.map((packet) => cleanPacket(packet, redact));
    const newest = older.pop();
    if (!newest) throw damaged("The pack", "it holds no packet");
    const ancestors: StoredPacket[] = [];
    for (const packet of older) ancestors.push(await storeForeign(workspace, packet, { origin, from }));
    const hasPatch = patch !== null && patch.length > 0;
    const work = [...(hasPatch ? [patch] : []), ...(bundle ? [bundle] : [])];
    const digest = work.reduce(
      (sum, bytes) => createHash("sha256").update(sum).update(bytes).digest("hex"),
      newest.digest,
    );
    const addFiles = (folder: string): void => {
      options.addFiles?.(folder);
      if (hasPatch) writeFileSync(join(folder, PATCH_FILE), patch, { mode: OWNER_ONLY_FILE });
      if (bundle) writeFileSync(join(folder, BUNDLE_FILE), bundle, { mode: OWNER_ONLY_FILE });
    };
    const stored = await storeForeign(workspace, { ...newest, digest }, { origin, from, addFiles });
    const patchFile = hasPatch ? join(stored.folder, PATCH_FILE) : null;
    if (patchFile) await markPatchedMemories(workspace, patchFile);
    return {
      ...stored,
      ancestors,
      changes,
      patch_file: patchFile,
      bundle_file: bundle && join(stored.folder, BUNDLE_FILE),
    };
  }).catch((error: unknown) => {
    throw explainDiskFailure(error, store);
  });
}

async function partsOf(
  source: { file: string; top: Buffer } | Uint8Array,
  spare: string,
  limit: number,
): Promise<PackParts> {
  if (!("file" in source)) return inflated(Readable.from([source]), spare, "The pack", limit);
  const { file: pack, top } = source;
  if (top.subarray(0, GZIP_START.length).equals(GZIP_START))
    return inflated(createReadStream(pack), spare, pack, limit);
  if (statSync(pack).size > limit) throw tooLarge(pack, limit);
  if (top.toString().startsWith(PACK_START)) return readPack(pack, pack);
  if (!top.toString().trimStart().startsWith("{")) throw notAPack(pack);
  const packet = readPacketHead(pack);
  return {
    packets: [{ head: packet.head, messages: () => readMessages(packet) }],
    changes: null,
    patch: null,
    bundle: null,
  };
}

function topOf(file: string): Buffer {
  try {
    if (!statSync(file).isFile()) throw notAPack(file);
    const [top = Buffer.alloc(0)] = chunksFrom(file, 0);
    return top;
  } catch (error) {
    if (error instanceof HandoffError) throw error;
    const cause = codeOf(error) === "ENOENT" ? "there is no such file" : codeOf(error);
    throw new HandoffError(`Cannot read ${file}: ${cause}. Name the file that you were sent.`, "not_a_pack");
  }
}

async function inflated(source: Readable, file: string, name: string, limit: number): Promise<PackParts> {
  async function* withinLimit(chunks: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of chunks) {
      if (bytes === 0 && !PACK_START.startsWith(chunk.toString("utf8", 0, PACK_START.length))) throw notAPack(name);
      bytes += chunk.length;
      if (bytes > limit) throw tooLarge(name, limit);
      yield chunk;
    }
  }
  try {
    const target = createWriteStream(file, { mode: OWNER_ONLY_FILE });
    await pipeline(source, createGunzip({ chunkSize: INFLATED_CHUNK_BYTES }), withinLimit, target);
  } catch (error) {
    throw codeOf(error)?.startsWith("Z_") ? damaged(name, "it is cut short, or was changed on its way") : error;
  }
  return readPack(file, name);
}

function notAPack(name: string): HandoffError {
  return new HandoffError(`${name} is not a pack. Name a file that "handoff pack" wrote.`, "not_a_pack");
}

function tooLarge(name: string, limit: number): HandoffError {
  const next = "Ask for a smaller one, made with --drop or --briefing-only.";
  return new HandoffError(`${name} holds more than the limit of ${size(limit)}. ${next}`, "too_large");
}
