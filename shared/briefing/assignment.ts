// A prompt such as "work on issue 12" or "implement PLAN.md" leaves the goal in what the agent read first.
import { statementsOf } from "../text/prose.ts";
import { digester } from "./digest.ts";
import type { Entry } from "./layout.ts";
import { cite, type Story } from "./story.ts";

const SHORT_PROMPT = 400;
const MESSAGES_SEARCHED = 12;
const TRACKER_FIELD =
  /^(?:owner|author|assignees?|created|updated|state|status|labels|milestone|projects|comments|number):/i;
const REFERENCE =
  /\b(?:issue|ticket|bead|task|story|bug|PR) #?([\w.-]*[\d-][\w.-]*\w|\d)|#(\d+)|\b([A-Z]{2,10}-\d+)\b|([\w-]*(?:plan|spec|task|todo|issue|prd)[\w-]*\.md)\b/i;

export function assignmentEntries({ facts, timeline, list, relevance }: Story): Entry[] {
  const goal = facts.origin ?? facts.goal;
  if (!goal?.evidence || goal.packet || goal.text.length > SHORT_PROMPT) return [];
  const name = REFERENCE.exec(goal.text)?.slice(1).find(Boolean);
  const result = timeline.messages
    .slice(goal.evidence, goal.evidence + MESSAGES_SEARCHED)
    .find(({ kind, tool, partner }) => {
      const opens = tool?.action?.type !== "edit" && tool?.action?.type !== "write";
      if (!name || kind !== "tool-result" || tool?.outcome?.status !== "ok" || !opens || !partner) return false;
      return timeline
        .text(partner)
        .split(/[^\w.-]+/)
        .includes(name);
    });
  if (!result) return [];
  const text = timeline.text(result).replace(/^ *\d+(?:→|\t)/gm, "");
  const digest = digester(
    statementsOf(text).filter((each) => !TRACKER_FIELD.test(each.text)),
    relevance,
    6,
  );
  const line = (limit: number): string =>
    `- What the first request refers to, as it read before the work began${cite(result.index)}:${list(digest(limit))}`;
  return digest(500).length === 0
    ? []
    : [
        [
          [line(500), 67],
          [line(1400), 38],
        ],
      ];
}
