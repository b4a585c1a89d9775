// Chooses what of a packet's evidence fits in one page, reading the packet as a stream.

import type { ReadPacket } from "../packet/read/head.ts";
import { readMessages } from "../packet/read/messages.ts";
import { wasVersion2 } from "../packet/read/version-2.ts";
import { upgradeMessages } from "../packet/read/version-2-messages.ts";
import type { PacketMessage } from "../schema/packet.ts";
import { fairShares } from "../text/budget.ts";
import { head, tail } from "../text/clip.ts";
import type { PageMessage } from "./page-data.ts";
import { withScriptsRead } from "./scripts.ts";

export const MAX_MESSAGES = 50_000;
const MAX_MESSAGE_CHARACTERS = 100_000;
export const MAX_PAGE_CHARACTERS = 20_000_000;
/** However crowded the page is, a prompt or a cited message keeps this much, up to this share of the page. */
const FAVOURED_CHARACTERS = 4000;
const FAVOURED_SHARE = 0.25;

export interface Evidence {
  messages: PageMessage[];
  shortened: number;
  omitted: number;
}

/** The latest messages and every cited one. When they do not fit, the longest lose their middle. */
export function selectEvidence(
  packet: ReadPacket,
  { bytes, cited, clean }: { bytes: number; cited: Set<number>; clean: (text: string) => string },
): Evidence {
  const total = packet.head.stats.messages_written;
  const first = Math.max(1, total - MAX_MESSAGES + 1);
  const earlier = [...cited].filter((index) => index < first).sort((a, b) => a - b);
  function* stored(): Generator<PacketMessage> {
    for (const index of earlier) yield* readMessages(packet, index, index);
    yield* readMessages(packet, first);
  }
  const chosen = (): Iterable<PacketMessage> =>
    wasVersion2(packet.head) ? upgradeMessages(stored(), packet.head.source.agent) : stored();
  const shares = bytes > MAX_PAGE_CHARACTERS ? sharesOf(chosen(), cited) : [];
  const messages = Array.from(chosen(), ({ index, role, kind, timestamp, content, tool }, position) => ({
    ...{ index, role, kind, timestamp, tool },
    ...fit(clean(content), shares[position] ?? MAX_MESSAGE_CHARACTERS),
  }));
  const shortened = new Set(messages.flatMap(({ index, cut }) => (cut ? index : []))).size;
  return { messages: withScriptsRead(messages), shortened, omitted: first - 1 - earlier.length };
}

/** The most that each message may keep. One that fits has no limit of its own, as redaction may lengthen it. */
function sharesOf(messages: Iterable<PacketMessage>, cited: Set<number>): number[] {
  const sizes = Array.from(messages, ({ index, role, content }) => ({
    wanted: Math.min(content.length, MAX_MESSAGE_CHARACTERS),
    favoured: role === "user" || cited.has(index) ? Math.min(content.length, FAVOURED_CHARACTERS) : 0,
  }));
  const floors = fairShares(
    sizes.map(({ favoured }) => favoured),
    MAX_PAGE_CHARACTERS * FAVOURED_SHARE,
  );
  const rest = sizes.map(({ wanted }, position) => wanted - (floors[position] ?? 0));
  const left = MAX_PAGE_CHARACTERS - floors.reduce((sum, floor) => sum + floor, 0);
  return fairShares(rest, left).map((share, position) =>
    share === rest[position] ? MAX_MESSAGE_CHARACTERS : share + (floors[position] ?? 0),
  );
}

function fit(text: string, limit: number): Pick<PageMessage, "content" | "cut"> {
  if (text.length <= limit) return { content: text };
  // A slice would keep the whole message in memory, so the two ends are copied.
  const start = structuredClone(head(text, Math.ceil(limit / 2)));
  const end = structuredClone(tail(text, Math.floor(limit / 2)));
  return { content: start, cut: { missing: text.length - start.length - end.length, tail: end } };
}
