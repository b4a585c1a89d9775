// What the user typed in a session that has no packet.
import { sessionSource } from "../../agents/discovery/choose.ts";
import type { FoundSession } from "../../agents/discovery/list-sessions.ts";
import { loadSettings } from "../../base/settings.ts";
import { promptsOf } from "../../dialogue/prompts.ts";
import { userRedactor } from "../../redact/user-redactor.ts";
import { withTimeline } from "../../timeline/read.ts";

export interface Said {
  text: string;
  evidence: number;
  time: string | null | undefined;
}

export async function promptsOfSession(workspace: string, session: FoundSession): Promise<Said[]> {
  const patterns = loadSettings().redact_patterns;
  const redactor = userRedactor(patterns, { workspace });
  return withTimeline(await sessionSource(session), { redactor, patterns, promptsOnly: true }, (timeline) =>
    promptsOf(timeline).map(({ request, evidence, timestamp }) => ({ text: request, evidence, time: timestamp })),
  );
}
