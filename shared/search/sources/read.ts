// Reads a source into redacted passages. Only a search that finds something new loads this.
import { join } from "node:path";
import { sessionSource } from "../../agents/discovery/choose.ts";
import { agentNamed, findAgent } from "../../agents/list.ts";

import { readMessages } from "../../packet/read/messages.ts";
import { openPacket } from "../../packet/store/find.ts";
import { originLabel } from "../../packet/store/origin.ts";
import { credentialFilesIn } from "../../redact/known/surroundings.ts";
import { createLearningRedactor, type LearningRedactor } from "../../redact/redact.ts";
import { userRedactor } from "../../redact/user-redactor.ts";
import type { Role } from "../../schema/session.ts";
import { shortText } from "../../text/terminal.ts";
import { type FinishedTimeline, messageIn } from "../../timeline/builder.ts";
import { withTimeline } from "../../timeline/read.ts";
import type { Content, Listing, Passage, SourceKind, Voice } from "../source.ts";
import { cut, passagesOf, type Spoken } from "./passages.ts";

export { asksForBriefing } from "../../agents/discovery/list-sessions.ts";
export { peek } from "../../agents/discovery/peek.ts";

const NAME_LENGTH = 200;

export interface ReadJob {
  holder: string;
  listing: Listing;
  /** The worktree that it belongs to, where that is on this machine. */
  worktree: string | null;
  withFacts: boolean;
}

interface Reading extends ReadJob {
  redactor: LearningRedactor;
  patterns: readonly string[];
}

const READERS: Record<SourceKind, (reading: Reading) => Promise<Content>> = {
  session: sessionContent,
  packet: packetContent,
  memory: memoryContent,
  decision: decisionContent,
};

export interface SourceReader {
  read(job: ReadJob): Promise<Content>;
  /** Knows the secrets of the environment and of the worktree, and has learnt no others. */
  redactorFor(worktree: string | null): LearningRedactor;
}

export function sourceReader(patterns: readonly string[]): SourceReader {
  // Each source gets the redactor that its export would, but a worktree's credential files are read only once.
  const surrounding = new Map<string | null, [value: string, kind: string][]>();
  const redactorFor = (worktree: string | null): LearningRedactor => {
    const values =
      surrounding.get(worktree) ?? userRedactor(patterns, { workspace: worktree ?? undefined }).known.entries();
    surrounding.set(worktree, values);
    const redactor = createLearningRedactor(patterns, ["speech"]);
    redactor.known.spare(worktree ?? "");
    for (const [value, kind] of values) redactor.known.learn(value, kind);
    return redactor;
  };
  return {
    redactorFor,
    read: (job) => READERS[job.listing.kind]({ ...job, patterns, redactor: redactorFor(job.worktree) }),
  };
}

/** The credential files whose values a redactor knows, and the folders in which another would be found. */
export function credentialPaths(worktree: string): { files: string[]; folders: string[] } {
  const { files, folders } = credentialFilesIn(worktree);
  return { files: files.map((path) => join(worktree, path)), folders: folders.map((path) => join(worktree, path)) };
}

async function sessionContent(reading: Reading): Promise<Content> {
  const { holder, listing, worktree, withFacts } = reading;
  const { name: id, agent = "", folders, modified } = listing;
  const found = { id, agent: agentNamed(agent).name, file: holder, cwd: folders[0] ?? null };
  const source = await sessionSource({ ...found, modified: new Date(modified).toISOString(), bytes: 0, prompt: "" });
  return withTimeline(source, reading, async (timeline) => ({
    about: {},
    passages: passagesOf(spokenIn(timeline), modified),
    facts: withFacts ? await (await import("./facts.ts")).factsOf(timeline, worktree, modified) : undefined,
  }));
}

function* spokenIn(timeline: FinishedTimeline): Generator<Spoken, void> {
  for (const stored of timeline.stored()) {
    const { index, role, kind, timestamp, content, tool } = messageIn(stored);
    const action = timeline.messages[index - 1]?.tool?.action?.type;
    const steps = action === "subagent" ? timeline.steps(index) : undefined;
    yield { index, role, kind, timestamp, content, tool, action, steps };
  }
}

/** A packet was redacted by the rules of its day, or not at all, so it gets both passes again. */
async function packetContent({ holder, worktree, redactor }: Reading): Promise<Content> {
  const packet = await openPacket(worktree ?? "", holder);
  const { source, briefing, facts } = packet.head;
  const time = Date.parse(packet.entry.generatedAt);
  const firstPass = (text: string, isSpeech: boolean): string =>
    redactor.byRules(text.toWellFormed(), isSpeech ? ["speech"] : []).text;
  const secondPass = (text: string): string => redactor.byValue(text).text;
  const label = (text: string): string => shortText(secondPass(firstPass(text, false)), NAME_LENGTH);

  const goal = firstPass(facts?.goal?.evidence === null ? facts.goal.text : "", true);
  const summary = firstPass(briefing.content, false);
  const messages = Array.from(readMessages(packet), (message) => ({
    ...message,
    content: firstPass(message.content, !message.tool),
  }));
  for (const message of messages) message.content = secondPass(message.content);
  // Code writes a briefing by quoting the messages, and those of earlier packets.
  const isOwnText = briefing.generated_by === "model" || briefing.edited || messages.length === 0;
  return {
    about: {
      agent: findAgent(source.agent)?.name ?? label(source.agent),
      packet: source.packet_id,
      session: source.session_id ? label(source.session_id) : undefined,
      foreign: originLabel(packet.entry) ?? undefined,
    },
    passages: [
      ...passagesOf(messages, time),
      ...note(secondPass(goal), "goal", "user", "speech", time),
      ...note(secondPass(summary), "briefing", "context", isOwnText ? "summary" : "repeated", time),
    ],
  };
}

async function memoryContent({ worktree, listing: { name, modified }, redactor }: Reading): Promise<Content> {
  const { text, kind, tags } = (await import("./memories.ts")).memoryWithId(worktree ?? "", name);
  const whole = redactor.redact([text, tags.join(", ")].join("\n").trim().toWellFormed()).text;
  return { about: { opens: ["memory", "list", name] }, passages: note(whole, kind, "context", "speech", modified) };
}

async function decisionContent({ holder, listing: { name, modified }, redactor }: Reading): Promise<Content> {
  const found = await (await import("./decisions.ts")).readDecision(holder, name);
  if (!found) return { about: {}, passages: [] };
  const clean = (text: string): string => redactor.redact(text.toWellFormed()).text;
  const text = clean([found.decision, found.rationale].join("\n").trim());
  const agent = found.agent ? (findAgent(found.agent)?.name ?? shortText(clean(found.agent), NAME_LENGTH)) : undefined;
  const words = text.slice(0, NAME_LENGTH).split("\n")[0]?.split(" ").slice(0, 8).join(" ") ?? "";
  return {
    about: { agent, opens: ["task", "handoff-search", "--task-ref", clean(found.task_ref), "--query", words] },
    passages: note(text, "decision", "context", "speech", modified),
  };
}

/** Text that is no message. */
function note(text: string, by: string, role: Role, voice: Voice, time: number): Passage[] {
  return cut(text, { message: 0, by, role, voice, failed: false, time });
}
