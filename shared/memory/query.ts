import { type Damage, type Disabled, damageOf, type ScoredMemory, scored } from "./results.ts";
import { type Match, searchMemories } from "./search.ts";
import { sessionRecord } from "./session-records.ts";
import { loadMemorySettings } from "./settings.ts";
import { openStore } from "./store.ts";
import { currentTrust, isTrusted } from "./trust.ts";
import { countUse } from "./usage.ts";

export interface QueryInput {
  text?: string;
  file_paths?: string[];
  tool_name?: string;
  limit?: number;
  session_id?: string;
  mark_injected?: boolean;
}

export interface QueryResult extends Damage, Disabled {
  /** `untrusted` marks a memory that came with the repository, and that the user has not vouched for. */
  memories: (ScoredMemory & { untrusted?: true })[];
  injected_count: number;
}

export async function query(workspace: string, input: QueryInput): Promise<QueryResult> {
  const { text = "", file_paths: files = [], session_id: session, mark_injected: marks = true } = input;
  const settings = await loadMemorySettings(workspace);
  if (!settings.memory_enabled) return { memories: [], injected_count: 0, disabled: true };
  const store = openStore(workspace);
  const trust = await currentTrust(store);
  const search = { text, files, tool: input.tool_name, minScore: settings.memory_query_min_score };

  const given = session ? sessionRecord(workspace, session) : undefined;
  const chosen: Match[] = [];
  for (const match of await searchMemories(store, search)) {
    if (chosen.length >= (input.limit ?? settings.memory_query_limit)) break;
    if (!given || (marks ? given.claim(match.memory) : !given.has(match.memory))) chosen.push(match);
  }
  if (marks)
    countUse(
      workspace,
      chosen.map(({ memory }) => memory),
    );
  return {
    memories: chosen.map((match) => ({
      ...scored(match),
      ...(!isTrusted(trust, match.memory) && { untrusted: true }),
    })),
    injected_count: chosen.length,
    ...damageOf(store),
  };
}
