import { integerOf, isObject, objectOf, stringOf } from "../../schema/json.ts";
import { oneLine } from "../../text/clip.ts";
import { pickDefined } from "../config.ts";
import { TransportError } from "../errors.ts";
import { agentSchema } from "../model/agent.ts";
import type { HandoffRequest, HandoffResponse } from "../model/transport.ts";

const MESSAGE_LIMIT = 1000;

/** A receiver's answer. One that does not say `accepted` counts as a yes only if the request allows that. */
export function readReply(
  body: unknown,
  request: HandoffRequest,
  invalid: (problem: string) => Error,
  status = 200,
): HandoffResponse {
  const reply = objectOf(body);
  if (typeof reply.accepted !== "boolean" && ("accepted" in reply || request.requireExplicitAcceptance !== false)) {
    throw invalid("The reply is invalid: it does not say whether the handoff was accepted");
  }
  const stamp = reply.timestamp instanceof Date ? reply.timestamp : new Date(stringOf(reply.timestamp) ?? "");
  return {
    ...answer(reply.accepted !== false, integerOf(reply.responseCode) ?? status, stringOf(reply.message)),
    ...pickDefined({
      timestamp: Number.isNaN(stamp.getTime()) ? undefined : stamp,
      receivingAgent: reply.receivingAgent === undefined ? undefined : agentSchema.safeParse(reply.receivingAgent).data,
      customData: isObject(reply.customData) ? reply.customData : undefined,
    }),
  };
}

export function answer(accepted: boolean, responseCode: number, message?: string | null): HandoffResponse {
  const said = message ? { message: oneLine(message, MESSAGE_LIMIT) } : {};
  return { accepted, responseCode, timestamp: new Date(), ...said };
}

/** The error for a status outside 2xx, with the server's own words where it gave some. */
export function statusError(status: number, body: unknown, retryAfter?: string | null): TransportError {
  const { message, error } = objectOf(body);
  const words = stringOf(message) ?? stringOf(error) ?? stringOf(objectOf(error).message);
  const redirect = status >= 300 && status < 400 ? "a redirect, which is not followed. Use the final URL" : null;
  const said = redirect ?? words;
  const seconds = Number(retryAfter ?? 0);
  const waitMs = Number.isNaN(seconds) ? Date.parse(retryAfter ?? "") - Date.now() : seconds * 1000;
  return new TransportError(`HTTP ${status}${said ? `: ${oneLine(said, MESSAGE_LIMIT)}` : ""}`, {
    status,
    ...(waitMs > 0 && { retryAfterMs: waitMs }),
  });
}
