import type { AgentCapabilities } from "../model/agent.ts";

/** A skill, domain or keyword as it is compared. */
export function foldTerm(term: string): string {
  return term.normalize("NFKC").trim().toLowerCase();
}

export function termSet(terms: readonly string[]): Set<string> {
  return new Set(terms.map(foldTerm));
}

/** Regions are ignored: an agent that lists `en` speaks `en-GB`. */
export function speaks(agent: AgentCapabilities, language: string | undefined): boolean {
  return !language || agent.languages.some((listed) => primaryTag(listed) === primaryTag(language));
}

function primaryTag(language: string): string | undefined {
  return language.toLowerCase().split(/[-_]/, 1)[0];
}
