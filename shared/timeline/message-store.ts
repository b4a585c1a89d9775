// Holds each cleaned message: in memory while the session is small, then in the spool.
import type { PacketMessage } from "../schema/packet.ts";
import type { StoredMessage } from "../schema/timeline.ts";
import { type Extent, openSpool } from "./spool.ts";

const CHARACTERS_IN_MEMORY = 4_000_000;

export type MessageBody = Omit<PacketMessage, "index">;
export type MessageLocation = MessageBody | Extent;

export interface MessageStore {
  put(body: MessageBody): MessageLocation;
  get(location: MessageLocation, index: number): StoredMessage;
  close(): void;
}

export function openMessageStore(spoolFolder: string): MessageStore {
  const spool = openSpool(spoolFolder);
  let characters = 0;
  return {
    put(body) {
      characters += body.content.length;
      return characters <= CHARACTERS_IN_MEMORY ? body : spool.append(JSON.stringify(body));
    },
    get(location, index) {
      if ("content" in location) return { message: { index, ...location } };
      const json = spool.read(location);
      const body: MessageBody = JSON.parse(json.toString());
      return { message: { index, ...body }, jsonWithoutIndex: json };
    },
    close: spool.close,
  };
}
