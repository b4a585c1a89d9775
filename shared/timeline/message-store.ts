// Cleans and holds each message: at once and in memory while the session is small, then in batches and in the spool.
import type { LearningRedactor } from "../redact/redact.ts";
import type { ToolFields } from "../schema/session.ts";
import type { MessageBody, StoredMessage, TimelineMessage } from "../schema/timeline.ts";
import { applyBatch, type EncodedBatch, type Encoding, type Extent, encodeBatch } from "./batch.ts";
import { cleanMessage, cleanTool, type Findings, fieldCleaner, type RawMessage } from "./clean.ts";
import { type SecondThread, startSecondThread, type Job as ThreadJob, type ThreadScript } from "./second-thread.ts";
import { openSpool } from "./spool.ts";

const CHARACTERS_IN_MEMORY = 4_000_000;
/** A file this large is likely to outgrow memory, so the second thread starts with its first batch. */
const LARGE_FILE_BYTES = 12_000_000;
const BATCH_CHARACTERS = 100_000;

type Job = ThreadJob<RawMessage[], EncodedBatch>;

export interface StoreOptions extends Pick<Encoding, "preview"> {
  redactor: LearningRedactor;
  spoolFolder: string;
  /** Does the same encoding in a second thread. */
  thread: ThreadScript;
}

/** Its findings are filled in by `settle` at the latest. */
export interface HeldMessage extends TimelineMessage, Findings, Extent {
  body: MessageBody | undefined;
  /** What the user typed around a pasted briefing. */
  followedBy: HeldMessage | undefined;
}

export interface MessageStore {
  /** Tells the size of the session's file, before its first message. */
  expect(bytes: number): void;
  hold(raw: RawMessage, tool: ToolFields | undefined): HeldMessage;
  /** Ends the first pass. By then every value is known, so the second removes those that still stand bare. */
  settle(): void;
  text(message: TimelineMessage): string;
  stored(message: HeldMessage): StoredMessage;
  close(): void;
}

export function openMessageStore(options: StoreOptions): MessageStore {
  const spool = openSpool(options.spoolFolder);
  const { known, byRules, byValue } = options.redactor;
  const { preview } = options;
  const all: HeldMessage[] = [];
  let thread: SecondThread<Job> | null | undefined;
  let roomInMemory = CHARACTERS_IN_MEMORY;
  let roomInBatch = BATCH_CHARACTERS;
  let batch: RawMessage[] = [];
  let batched: HeldMessage[] = [];

  const takeJob = (): Job => {
    const targets = batched;
    const done = (encoded: EncodedBatch): void => {
      applyBatch(targets, encoded, spool.append(encoded.bytes));
      for (const [value, kind] of encoded.learnt ?? []) known.learn(value, kind);
    };
    const job = { input: batch, done };
    [batch, batched, roomInBatch] = [[], [], BATCH_CHARACTERS];
    return job;
  };
  const runHere = (job: Job): void => job.done(encodeBatch(job.input, { redact: byRules, preview }));

  /** A spooled message is decoded only if its bytes hold a value, and is then stored again. */
  const removeKnown = (message: HeldMessage): void => {
    const { secrets, thinking, offset, jsonBytes, startBytes, afterCutBytes } = message;
    let { body } = message;
    if (!body) {
      const json = spool.read(offset, jsonBytes + startBytes + afterCutBytes).subarray(0, jsonBytes);
      if (known.mayBeIn(json)) body = JSON.parse(json.toString());
    }
    if (!body || byValue(body.content).count === 0) return;
    const raw: RawMessage = { body, byModel: false, sources: [] };
    if (message.body) {
      Object.assign(message, cleanMessage(raw, byValue));
    } else {
      const encoded = encodeBatch([raw], { redact: byValue, preview });
      applyBatch([message], encoded, spool.append(encoded.bytes));
    }
    message.secrets += secrets;
    message.thinking = thinking;
  };

  return {
    expect(bytes) {
      if (bytes >= LARGE_FILE_BYTES) roomInMemory = 0;
    },
    hold(raw, tool) {
      const message = newMessage(raw.body, tool);
      all.push(message);
      roomInMemory -= raw.body.content.length;
      if (roomInMemory >= 0) return Object.assign(message, cleanMessage(raw, byRules), { body: raw.body });
      batch.push(raw);
      batched.push(message);
      roomInBatch -= raw.body.content.length;
      if (roomInBatch > 0) return message;
      if (thread === undefined) thread = startSecondThread(options.thread);
      const job = takeJob();
      if (!thread?.offer(job)) runHere(job);
      return message;
    },
    settle() {
      if (batch.length > 0) runHere(takeJob());
      for (let job = thread?.takeBack(); job; job = thread?.takeBack()) runHere(job);
      thread?.stop();
      thread = null;
      const messages = all.splice(0);
      if (known.isEmpty()) return;
      const withoutKnown = fieldCleaner(byValue);
      for (const message of messages) {
        removeKnown(message);
        message.tool &&= cleanTool(message.tool, withoutKnown);
      }
    },
    text(message) {
      if (!isHeld(message)) throw new TypeError("This message is not from this timeline.");
      const body: MessageBody = message.body ?? JSON.parse(spool.read(message.offset, message.jsonBytes).toString());
      return body.content;
    },
    stored({ index, body, offset, jsonBytes: json, startBytes: start, afterCutBytes: afterCut }) {
      if (body) return { message: { index, ...body } };
      const { buffer, byteOffset } = spool.read(offset, json + start + afterCut);
      const part = (from: number, length: number): Uint8Array => new Uint8Array(buffer, byteOffset + from, length);
      return { index, bodyJson: part(0, json), preview: [part(json, start), part(json + start, afterCut)] };
    },
    close() {
      thread?.stop();
      spool.close();
    },
  };
}

/** Every field is set here, so that all messages share one shape. */
function newMessage({ role, kind, timestamp }: MessageBody, tool: ToolFields | undefined): HeldMessage {
  return {
    index: 0,
    role,
    kind,
    timestamp,
    tool,
    partner: undefined,
    length: 0,
    secrets: 0,
    thinking: 0,
    packet: undefined,
    body: undefined,
    followedBy: undefined,
    offset: 0,
    jsonBytes: 0,
    startBytes: 0,
    afterCutBytes: 0,
  };
}

function isHeld(message: TimelineMessage): message is HeldMessage {
  return "jsonBytes" in message;
}
