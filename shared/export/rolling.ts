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
  return {
    upToDate: own[0] ? ifUpToDate(own[0], timeline) : null,
    removeEarlier() {
      own.filter((entry) => entry.automatic && !parents.has(entry.id) && !reasonToSpare(entry)).forEach(removePacket);
    },
  };
}

function ifUpToDate({ file, folder, messageCount }: PacketEntry, timeline: Timeline): PublishedPacket | null {
  const latest = timeline.messages.at(-1);
  if (latest?.index !== messageCount) return null;
  try {
    const packet = readPacketHead(file);
    const { facts } = packet.head;
    const [last] = readMessages(packet, messageCount);
    const same = last?.timestamp === latest.timestamp && last.content === timeline.text(latest);
    return same && facts ? { folder, head: { ...packet.head, handoff_version: 3, facts } } : null;
  } catch {
    return null;
  }
}
