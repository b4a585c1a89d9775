// Pi loads this at every start, so it holds words only. A test keeps its fields in step with the operation's schema.
export const EVIDENCE_TOOL = {
  name: "handoff_evidence",
  description: "Open or search the messages behind a handoff briefing.",
  messages: "412, 400-420 or id#412",
} as const;
