// After an export: the few suggestions that are worth the user's attention. Only the user's answer saves any.
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cliCommand } from "../../base/installation.ts";
import { whereWritable } from "../../base/kept.ts";
import { repositoryHome } from "../../base/workspace.ts";
import type { ExportResult } from "../../export/options.ts";
import { inert } from "../../text/terminal.ts";
import { subjectTerms } from "../overlap.ts";
import { makeStateSubfolder, statePath } from "../places.ts";
import { presentSave, suggestionLine } from "../present.ts";
import { contentHash } from "../record.ts";
import { loadMemorySettings } from "../settings.ts";
import { nearbyMemories } from "../similar.ts";
import { openStore } from "../store.ts";
import { candidatesOf } from "./candidates.ts";
import { weightOf } from "./lasting.ts";
import { sayTheSame } from "./repeats.ts";
import { keep, type Suggestion, suggestionsOf } from "./suggestions.ts";

export interface Offer {
  workspace: string;
  packetId: string;
  suggestions: Suggestion[];
}

/** How long a question waits. Without an answer, the command is shown in its place. */
export const OFFER_SECONDS = 30;
const MOST = { said: 5, decisions: 3 };
/** The user reads each in full before it is kept. A longer rule has been cut. */
const LONGEST = 399;

/** Undefined when there is nothing to offer. The export is done by now, and no failure here may spoil it. */
export async function offerAfterExport({ workspace, head }: ExportResult): Promise<Offer | undefined> {
  try {
    if (!loadMemorySettings(workspace).memory_enabled) return undefined;
    const mayLast = candidatesOf(head).some((each) => weightOf({ ...each, sessions: 1 }) > 0);
    const all = await suggestionsOf(workspace, head, { countsSessions: mayLast });
    const said = all
      .filter((each) => weightOf(each) > 0)
      .sort((a, b) => weightOf(b) - weightOf(a) || b.evidence - a.evidence);
    const decisions = all.filter(({ source }) => source === "decision");
    const firstOpen = (bestFirst: readonly Suggestion[], most: number): Suggestion[] =>
      withoutTwins(bestFirst)
        .filter(({ text }) => isOpen(workspace, text))
        .slice(0, most);
    const suggestions = [...firstOpen(said, MOST.said), ...firstOpen(decisions, MOST.decisions)].sort(
      (a, b) => a.number - b.number,
    );
    return suggestions.length > 0 ? { workspace, packetId: head.source.packet_id, suggestions } : undefined;
  } catch {
    return undefined;
  }
}

export function offerList({ suggestions }: Offer): string {
  return inert(["Worth keeping as project memory, for later sessions?", ...suggestions.map(suggestionLine)].join("\n"));
}

export function offerCommand({ packetId, suggestions }: Offer): string {
  const flags = suggestions.flatMap(({ number }) => ["--save", String(number)]);
  return `Nothing was saved. To keep them (add --pin to give them to every session):\n  ${cliCommand("memory", "suggest", packetId, ...flags)}`;
}

/** For wherever nobody can be asked. */
export function printedOffer(offer: Offer): string {
  return `${offerList(offer)}\n${offerCommand(offer)}`;
}

/** Saves those that the user chose, and offers the others no more. Returns what to tell the user. */
export async function answerOffer(
  { workspace, suggestions }: Offer,
  chosen: readonly Suggestion[],
  options: { pin: boolean },
): Promise<string> {
  const saved = await keep(workspace, chosen, options);
  for (const { text } of suggestions.filter((each) => !chosen.includes(each))) {
    whereWritable(() => {
      makeStateSubfolder(repositoryHome(workspace), declinedFolder(workspace));
      writeFileSync(join(declinedFolder(workspace), contentHash(text)), "", { flag: "wx" });
    });
  }
  return saved.map(presentSave).join("\n") || "Nothing was saved, and these will not be offered again.";
}

/** The user has not declined it, and no memory says it yet. */
function isOpen(workspace: string, text: string): boolean {
  if (text.length > LONGEST || existsSync(join(declinedFolder(workspace), contentHash(text)))) return false;
  const terms = subjectTerms(text);
  return !nearbyMemories(openStore(workspace), text).some(({ memory }) => sayTheSame(terms, subjectTerms(memory.text)));
}

function withoutTwins(bestFirst: readonly Suggestion[]): Suggestion[] {
  const terms = bestFirst.map(({ text }) => subjectTerms(text));
  return bestFirst.filter((_, at) => !terms.slice(0, at).some((other) => sayTheSame(other, terms[at] ?? other)));
}

function declinedFolder(workspace: string): string {
  return statePath(repositoryHome(workspace), "declined");
}
