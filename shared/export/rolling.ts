// The safety net keeps one packet for each session, and never touches one that the user asked for.
import type { PublishedPacket } from "../packet/publish.ts";
import { readPacketHead } from "../packet/reading/head.ts";
import { readMessages } from "../packet/reading/messages.ts";
import type { PacketEntry } from "../packet/store/entry.ts";
import { listPackets } from "../packet/store/list.ts";
import { reasonToSpare, removePacket } from "../packet/store/prune.ts";
import type { Timeline } from "../schema/timeline.ts";

export interface RollingPacket {
  /** The session's latest packet, if nothing has happened since. */
  upToDate: PublishedPacket | null;
  /** The id to keep, as another agent may hold it. Undefined when its citations would no longer be true. */
  id: string | undefined;
  removeEarlier(): void;
}

export async function rollingPacket(workspace: string, timeline: Timeline): Promise<RollingPacket> {
  const all = await listPackets(workspace, { everyWorktree: true });
  const { id } = timeline.session;
  const own = all.filter(
    (entry) => id !== null && entry.sessionId === id && entry.origin === "local" && entry.worktree === workspace,
  );
  // A later packet cites its parent's messages.
  const parents = new Set(all.map((entry) => entry.parentId));
  const earlier = own.filter((entry) => entry.automatic && !parents.has(entry.id) && !reasonToSpare(entry));
  return {
    upToDate: own[0] && own[0].messageCount === timeline.messages.at(-1)?.index ? ifContinued(own[0], timeline) : null,
    id: earlier[0] && ifContinued(earlier[0], timeline) ? earlier[0].id : undefined,
    removeEarlier: () => earlier.forEach(removePacket),
  };
}

/** The packet, if its last message has the same number in the session now. */
function ifContinued({ file, folder, messageCount }: PacketEntry, timeline: Timeline): PublishedPacket | null {
  const known = timeline.messages.findLast(({ index }) => index === messageCount);
  if (!known) return null;
  try {
    const packet = readPacketHead(file);
    const { facts } = packet.head;
    const [last] = readMessages(packet, messageCount);
    const same = last?.timestamp === known.timestamp && last.content === timeline.text(known);
    return same && facts ? { folder, head: { ...packet.head, handoff_version: 3, facts } } : null;
  } catch {
    return null;
  }
}
