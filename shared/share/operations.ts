// The ways to give a packet to a person: as a file to unpack, or as a page to read.

import { pathToFileURL } from "node:url";
import * as z from "zod";
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { defineOperation } from "../base/operation.ts";
import { markingArrivals } from "../memory/arrivals.ts";
import { PACKET_ARGUMENT } from "../packet/operations.ts";
import { count, size } from "../text/plural.ts";
import { whatIsMissing } from "../view/render.ts";
import { type PacketView, viewPacket } from "../view/write.ts";
import { type Applied, applyWork } from "./apply.ts";
import { packPacket } from "./pack.ts";
import { packReport, unpackReport } from "./report.ts";
import { type Unpacked, unpackPacket } from "./unpack.ts";

export const packOperation = defineOperation({
  name: "handoff_pack",
  description: "Put a packet and its ancestors in one file, for a teammate. Prints the file's path.",
  class: "generator",
  input: z.object({
    packet: z.string().optional(),
    out: z.string().optional().describe("where to write it (default: .handoffs/packs/)"),
    changes: z
      .boolean()
      .optional()
      .describe("add unpushed commits and a patch of uncommitted work, without what holds a secret"),
    base: z.string().optional().describe("a commit that your teammate has (default: all that a remote has)"),
    allowSecrets: z.array(z.string()).readonly().optional().describe("send this file all the same"),
    briefingOnly: z.boolean().optional().describe("leave out the messages and the ancestors"),
    drop: z
      .array(z.string())
      .readonly()
      .optional()
      .describe("leave out messages, such as 400-420, and what cites them"),
  }),
  run: ({ packet, ...options }, { workspace }) => packPacket(workspace, packet, options),
  cli: {
    name: "pack",
    positionals: ["packet"],
    fields: {
      packet: PACKET_ARGUMENT,
      out: { flag: "-o, --out <file>" },
      base: { flag: "--base <commit>" },
      allowSecrets: { flag: "--allow-secret <path>" },
      drop: { flag: "--drop <messages>" },
    },
    text: ({ file }) => file,
    json: (packed) => ({ ok: true, ...packed }),
    hint: packReport,
  },
});

export const unpackOperation = defineOperation({
  name: "handoff_unpack",
  description: "Store a packet that a teammate sent. Its work is applied only with --apply.",
  class: "action",
  input: z.object({
    file: z.string().describe("a file that `handoff pack` wrote, or a handoff.json"),
    apply: z.boolean().optional().describe("put its commits and its patch on a new branch"),
    newBranch: z.string().optional().describe("that branch's name (default: the sender's, or handoff/ID)"),
    worktree: z.string().optional().describe("apply in this new worktree, and leave yours as it is"),
  }),
  async run({ file, apply, ...place }, { workspace }): Promise<Unpacked & { applied?: Applied }> {
    if (!apply && (place.newBranch ?? place.worktree) !== undefined) {
      throw new HandoffError(
        "--new-branch and --worktree say where --apply puts the work. Add --apply.",
        INVALID_INPUT,
      );
    }
    const unpacked = await unpackPacket(workspace, file);
    if (!apply) return unpacked;
    return { ...unpacked, applied: await markingArrivals(workspace, () => applyWork(workspace, unpacked, place)) };
  },
  cli: {
    name: "unpack",
    positionals: ["file"],
    fields: { newBranch: { flag: "--new-branch <name>" }, worktree: { flag: "--worktree <dir>" } },
    text: (unpacked, { workspace, input }) => unpackReport(workspace, input.file, unpacked),
    json: (unpacked) => ({ ok: true, ...unpacked }),
  },
});

export const viewOperation = defineOperation({
  name: "handoff_view",
  description: "Write a packet as one self-contained HTML page for a person. Prints the page's path.",
  class: "generator",
  input: z.object({
    packet: z.string().optional(),
    out: z.string().optional().describe("where to write the page (default: in .handoffs/, beside the packet)"),
  }),
  run: ({ packet, out }, { workspace }) => viewPacket(workspace, packet, { out }),
  cli: {
    name: "view",
    positionals: ["packet"],
    fields: { packet: PACKET_ARGUMENT, out: { flag: "-o, --out <file>" } },
    text: ({ file }) => file,
    json: (view) => ({ ok: true, ...view }),
    hint: (view, { json }) => (json ? undefined : viewReport(view)),
  },
});

function viewReport(view: PacketView): string {
  const missing = whatIsMissing(view.messages_shortened, view.messages_omitted);
  const summary = `Packet ${view.packet_id}: ${count(view.messages, "message")} in ${size(view.bytes)}. ${missing}`;
  return `${summary.trim()}\nOpen it in a browser: ${pathToFileURL(view.file)}`;
}
