// The one piece of our own output that we read back: it tells an export which packet its session took in.
const PREFIX = "handoff-packet: ";
const MARKER = /handoff-packet: ([a-z][a-z0-9]{5,31})\b/;
/** Room for a file reader's own header lines above the top of a packet file. */
const TOP_OF_TEXT = 600;

/** The `customType` of the messages that our Pi extension adds. */
export const SEED_MESSAGE_TYPE = "handoff-packet";
export const MEMORY_MESSAGE_TYPE = "handoff-memory";
/** Injected project notes start with this, and exports leave them out. */
export const MEMORY_NOTES_TAG = "<project-notes";

export function packetMarker(packetId: string): string {
  return PREFIX + packetId;
}

/** The packet whose marker is at the top of `text`. */
export function markedPacket(text: string): string | undefined {
  return MARKER.exec(text.slice(0, TOP_OF_TEXT))?.[1];
}

export function startsWithMarker(text: string): boolean {
  return text.startsWith(PREFIX);
}
