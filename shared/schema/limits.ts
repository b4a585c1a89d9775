export const PACKET_VERSION = 3;
export const BRIEFING_LIMIT = 8000;
/** Everything in `handoff.json` before `facts`. */
export const PACKET_HEAD_LIMIT = 12_000;
export const WARNING_LIMIT = 10;
