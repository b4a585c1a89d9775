export const PACKETS_FOLDER = ".handoffs";
export const JSON_FILE = "handoff.json";
export const MARKDOWN_FILE = "handoff.md";
export const BRIEFING_FILE = "briefing.md";
