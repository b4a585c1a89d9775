// Gathers what a pack will hold, and the account of it that the sender is given.
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { printedLine } from "../base/installation.ts";
import { loadSettings } from "../base/settings.ts";
import { type ReadPacket, readPacketHead } from "../packet/read/head.ts";
import { readMessages } from "../packet/read/messages.ts";
import { formatRanges, parseSelection, type Range, rangesWithin } from "../packet/show/selection.ts";
import { findById, type OpenPacket, openPacket } from "../packet/store/find.ts";
import { userRedactor } from "../redact/user-redactor.ts";
import { collectChanges } from "./changes.ts";
import { type CleanPacket, cleanPacket, type LoosePacket, learnFrom } from "./clean.ts";
import { type Changes, PACKETS_IN_A_PACK } from "./format.ts";
import { briefingOnly, withoutMessages } from "./send-less.ts";

export interface OutgoingOptions {
  /** Adds the commits that no remote has, and a patch of uncommitted and untracked work. */
  changes?: boolean | undefined;
  /** A commit that the teammate has. By default they have what the remotes have. */
  base?: string | undefined;
  /** Files to send although they seem to hold a secret. */
  allowSecrets?: readonly string[] | undefined;
  /** No messages and no ancestors. */
  briefingOnly?: boolean | undefined;
  /** Messages to leave out, such as `400-420`. */
  drop?: readonly string[] | undefined;
}

export interface PackContents {
  packet_id: string;
  /** Oldest first. */
  packets: { packet_id: string; agent: string; messages: number; dropped: string | null; secrets_redacted: number }[];
  /** The nearest ancestor that is not in the pack. */
  missing_ancestor: string | null;
  changes: Changes | null;
}

export interface Outgoing {
  contents: PackContents;
  packets: CleanPacket[];
  patch: Buffer | null;
  bundle: Buffer | null;
}

export async function gatherOutgoing(
  workspace: string,
  reference: string | undefined,
  options: OutgoingOptions,
): Promise<Outgoing> {
  if (options.base !== undefined && !options.changes) {
    throw new HandoffError("--base says which commits --changes sends. Add --changes.", INVALID_INPUT);
  }
  const newest = await openPacket(workspace, reference);
  const chain = options.briefingOnly ? [newest] : await withAncestors(workspace, newest);
  const drops = rangesToDrop(options.drop ?? [], newest);
  const redactor = userRedactor(loadSettings().redact_patterns, { workspace });
  // Values are learnt first, from the patch and from packets that were never redacted, so that they go from all.
  for (const packet of chain) if (!packet.head.policy.secrets_redacted) learnFrom(readMessages(packet), redactor);
  const work = options.changes ? await collectChanges(workspace, redactor, options) : null;
  if (work) refuseOthersWork(workspace, newest, work.changes);
  const packets = chain.map((packet) => {
    const whole: LoosePacket = { head: packet.head, messages: () => readMessages(packet) };
    const ranges = packet === newest && drops.length > 0 ? drops : null;
    const less = ranges ? withoutMessages(whole, ranges) : whole;
    const dropped = ranges ? formatRanges(ranges) : null;
    return { ...cleanPacket(options.briefingOnly ? briefingOnly(less) : less, redactor.redact), dropped };
  });
  const contents: PackContents = {
    packet_id: newest.head.source.packet_id,
    packets: packets.map(({ draft: { source, stats }, dropped }) => ({
      packet_id: source.packet_id,
      agent: source.agent,
      messages: stats.messages_written,
      dropped,
      secrets_redacted: stats.secrets_redacted,
    })),
    missing_ancestor: chain[0]?.head.source.parent_packet_id ?? null,
    changes: work?.changes ?? null,
  };
  return { contents, packets, patch: work?.patch ?? null, bundle: work?.bundle ?? null };
}

/** A packet opens from any worktree, but the work that is gathered is always this one's. */
function refuseOthersWork(workspace: string, { entry, head }: OpenPacket, { branch }: Changes): void {
  const { id, origin, worktree, removedWorktree } = entry;
  const hasItsBranch = branch !== null && branch === head.facts?.git?.branch;
  if (origin !== "local" || worktree === workspace || hasItsBranch) return;
  const where = worktree ?? `${removedWorktree}, which has been removed`;
  const problem = `Packet ${id} was exported in ${where}, and --changes would send the work in ${workspace} with it.`;
  const remedy = worktree ? `add ${printedLine(["--cwd", worktree])}` : "check out its branch here";
  throw new HandoffError(
    `${problem} For the packet's own work, ${remedy}. For this work, export here first.`,
    INVALID_INPUT,
  );
}

async function withAncestors(workspace: string, newest: ReadPacket): Promise<ReadPacket[]> {
  const chain = [newest];
  while (chain.length < PACKETS_IN_A_PACK) {
    const id = chain[0]?.head.source.parent_packet_id;
    const entry = id && !chain.some(({ head }) => head.source.packet_id === id) && (await findById(workspace, id));
    if (!entry || entry.id !== id) break;
    chain.unshift(readPacketHead(entry.file));
  }
  return chain;
}

/** An ancestor's words live on in the briefings after it, so leaving out its messages would hide nothing. */
function rangesToDrop(drop: readonly string[], { head: { source, stats } }: ReadPacket): Range[] {
  return drop.map(parseSelection).flatMap(({ packet = source.packet_id, ranges }) => {
    if (packet === source.packet_id) return rangesWithin(ranges, stats.messages_written, packet);
    const problem = `Only the messages of packet ${source.packet_id} itself can be dropped`;
    throw new HandoffError(`${problem}. --briefing-only leaves out its ancestors.`, INVALID_INPUT);
  });
}
