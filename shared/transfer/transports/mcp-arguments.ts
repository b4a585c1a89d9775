// The arguments of `accept_handoff` have no place for some of a payload, so that part rides in `custom_data`.
import { type JsonObject, objectOf } from "../../schema/json.ts";
import { pickDefined } from "../config.ts";
import type { HandoffPayload } from "../model/payload.ts";

export const ACCEPT_TOOL = "accept_handoff";
const REST_KEY = "handoffKit";

export function toToolArguments(payload: HandoffPayload): Record<string, unknown> {
  const { conversationId, createdAt, expiresAt, handoffChain, packet, compressedContext } = payload;
  // A model may read these arguments, so a message that the summary holds is not sent twice.
  const sessionHistory = payload.sessionHistory.filter(({ content }) => !compressedContext.summary.includes(content));
  return {
    handoff_id: payload.handoffId,
    session_id: payload.sessionId,
    compressed_context: compressedContext,
    handoff_reason: payload.handoffReason,
    user_metadata: payload.userMetadata,
    conversation_state: payload.conversationState,
    custom_data: {
      ...payload.customData,
      [REST_KEY]: pickDefined({ conversationId, sessionHistory, createdAt, expiresAt, handoffChain, packet }),
    },
  };
}

/** The payload that a call stands for, not yet validated. */
export function fromToolArguments(call: JsonObject): unknown {
  const { [REST_KEY]: rest, ...customData } = objectOf(call.custom_data);
  return {
    conversationId: call.session_id,
    sessionHistory: [],
    createdAt: new Date(),
    ...objectOf(rest),
    handoffId: call.handoff_id,
    sessionId: call.session_id,
    compressedContext: call.compressed_context,
    handoffReason: call.handoff_reason,
    userMetadata: call.user_metadata,
    conversationState: call.conversation_state,
    customData,
  };
}
