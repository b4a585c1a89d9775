import { fairShares } from "../../text/budget.ts";
import type { CompressionConfig } from "../config.ts";
import type { Message } from "../model/payload.ts";
import { clipToTokens, type Estimate } from "./tokens.ts";

/** Recent messages that must be cut leave the rest of the budget to what came before, and to the paths that they lose. */
const SHARE_WHEN_CUT = 0.7;
/** Under this, a share says nothing, and fewer messages with more of each serve better. */
const SMALLEST_SHARE = 8;

/** The last messages: whole if they fit, else the long ones cut in the middle. */
export function recentMessages(
  messages: readonly Message[],
  { maxTokens, preserveRecentMessages }: CompressionConfig,
  estimate: Estimate,
): Message[] {
  const recent = lastOf(messages, preserveRecentMessages);
  if (estimate(transcript(recent)) <= maxTokens) return recent;
  const room = Math.floor(maxTokens * SHARE_WHEN_CUT);
  const kept = lastOf(recent, Math.max(1, Math.floor(room / SMALLEST_SHARE)));
  const shares = fairShares(
    kept.map((message) => estimate(`${lineOf(message)}\n`)),
    room,
  );
  return kept.flatMap((message, at) => {
    const share = shares[at] ?? 0;
    const content = clipToTokens(message.content, share, (text) => estimate(`${message.role}: ${text}\n`));
    return content === "" ? [] : { ...message, content };
  });
}

export function transcript(messages: readonly Message[]): string {
  return messages.map(lineOf).join("\n");
}

export function lineOf({ role, content }: Pick<Message, "role" | "content">): string {
  return `${role}: ${content}`;
}

function lastOf(messages: readonly Message[], amount: number): Message[] {
  return messages.slice(Math.max(0, messages.length - amount));
}
