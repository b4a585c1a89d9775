// The heavy work on a message, as plain data in and out, so that either thread can do it.
import type { MessageBody, MessagePreview } from "../schema/timeline.ts";
import { MOST_BYTES_PER_CHARACTER } from "../system/buffered-writer.ts";
import type { Redactor } from "../text/redact.ts";
import { cleanMessage, type Findings, type RawMessage } from "./clean.ts";

export interface EncodedMessage extends Findings {
  /** The byte lengths of its JSON and of its preview's two parts, which follow each other. */
  sizes: number[];
}

export interface EncodedBatch {
  bytes: Uint8Array<ArrayBuffer>;
  messages: EncodedMessage[];
}

export interface Encoding {
  redact: Redactor;
  preview(body: MessageBody): MessagePreview;
}

export function encodeBatch(batch: readonly RawMessage[], { redact, preview }: Encoding): EncodedBatch {
  let buffer = Buffer.allocUnsafeSlow(batch.reduce((sum, { body }) => sum + body.content.length, 0) * 2);
  let used = 0;
  const write = (text: string): number => {
    if (used + text.length * MOST_BYTES_PER_CHARACTER > buffer.length) {
      const needed = used + Buffer.byteLength(text);
      if (needed > buffer.length) {
        const larger = Buffer.allocUnsafeSlow(needed * 2);
        buffer.copy(larger, 0, 0, used);
        buffer = larger;
      }
    }
    const size = buffer.write(text, used);
    used += size;
    return size;
  };
  const messages = batch.map((raw) => {
    const { length, secrets, thinking, packet } = cleanMessage(raw, redact);
    return { length, secrets, thinking, packet, sizes: [JSON.stringify(raw.body), ...preview(raw.body)].map(write) };
  });
  return { bytes: buffer.subarray(0, used), messages };
}
