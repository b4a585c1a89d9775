// Scores the history search beside three baselines. Usage: npm run eval:search -- DATA [SET…] [--verbose]
// A SET is `tuning` or `aside`, model-labelled questions about DATA/sessions. With `FILE:` before it, it is that half of
// a file of DATA/retrieval in SQuAD format.
import { rmSync } from "node:fs";
import { parseArgs } from "node:util";
import { listSessions, searchHistory, sessionSource } from "../../shared/index.ts";
import { showEvidence } from "../../shared/packet/show/show.ts";
import { createLearningRedactor } from "../../shared/redact/redact.ts";
import { withTimeline } from "../../shared/timeline/read.ts";
import { SCRATCH, scratchFolder } from "../harness.ts";
import { grep, wholeBm25, windowedBm25 } from "./baselines.ts";
import { installSet, type Labelled } from "./sets.ts";

const TOP = 5;
const SHOW_CALL = /--session (\S+) (\S+)(?: --offset (\d+))?/;

const { positionals, values } = parseArgs({ allowPositionals: true, options: { verbose: { type: "boolean" } } });
const [data, ...sets] = positionals;
if (!data) throw new Error("Name the data folder: npm run eval:search -- DATA [SET…]");
for (const name of Object.keys(process.env))
  if (/^(XDG_|CLAUDE|CODEX_|GEMINI_|PI_)/.test(name)) delete process.env[name];

try {
  const columns =
    "Set, Sessions, Questions, grep, Plain BM25, Windowed BM25, Ours, At the message, Printed by show, Its characters".split(
      ", ",
    );
  console.log(`| ${columns.join(" | ")} |\n|${" --- |".repeat(columns.length)}`);
  for (const set of sets.length > 0 ? sets : ["tuning"]) {
    const [home, workspace] = [scratchFolder(), scratchFolder()];
    process.env.HOME = home;
    console.log(`| ${[set, ...(await score(await installSet(data, set, home, workspace), workspace))].join(" | ")} |`);
  }
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}

async function score({ questions, files }: Labelled, workspace: string): Promise<(string | number)[]> {
  const messages = await messagesOf(workspace);
  const [ids, texts] = [[...messages.keys()], [...messages.values()]];
  const baselines = [grep(ids.map((id) => files.get(id) ?? "")), wholeBm25(texts), windowedBm25(texts)];
  const bestFirst = (scores: number[]): string[] =>
    ids
      .map((id, at) => ({ id, score: scores[at] ?? 0 }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .map(({ id }) => id);

  const places: number[][] = [...baselines.map(() => []), []];
  let [atMessage, opened, characters] = [0, 0, 0];
  for (const { question, id, evidence } of questions) {
    const { hits } = await searchHistory({ query: question, limit: TOP }, { workspace });
    const rankings = [...baselines.map((scoresOf) => bestFirst(scoresOf(question))), hits.map((hit) => hit.session_id)];
    for (const [method, ranking] of rankings.entries()) places[method]?.push(ranking.indexOf(id));
    const [first] = hits;
    const holdsEvidence = (index: number | null = null): boolean =>
      first?.session_id === id && messages.get(id)?.[(index ?? 0) - 1]?.includes(evidence) === true;
    const [, session, numbers, offset = 0] = SHOW_CALL.exec(first?.show ?? "") ?? [];
    const page = session && (await showEvidence(workspace, { session, messages: numbers, offset: Number(offset) }));
    if (page) characters += page.text.length;
    if (page && session === id && page.text.includes(evidence)) opened++;
    if (holdsEvidence(first?.index)) atMessage++;
    else if (values.verbose) {
      const wanted = (messages.get(id)?.findIndex((text) => text.includes(evidence)) ?? -1) + 1;
      console.error(`Place ${places.at(-1)?.at(-1)}: ${question}\n  wanted #${wanted}: ${evidence}`);
      console.error(`  got #${first?.index} ${first?.by}: ${first?.excerpt}`);
    }
  }
  const share = (amount: number): string => `${((100 * amount) / questions.length).toFixed(1)}%`;
  const within = (found: number[], top: number): string =>
    share(found.filter((place) => place >= 0 && place < top).length);
  return [
    ids.length,
    questions.length,
    ...places.map((found) => `${within(found, 1)}, ${within(found, TOP)}`),
    share(atMessage),
    share(opened),
    Math.round(characters / questions.length),
  ];
}

/** The baselines get the same clean messages, by the id of their session, the newest first. */
async function messagesOf(workspace: string): Promise<Map<string, string[]>> {
  const messages = new Map<string, string[]>();
  for (const session of await listSessions({}, { workspace })) {
    const redaction = { redactor: createLearningRedactor([]), patterns: [] };
    const texts = await withTimeline(await sessionSource(session), redaction, (timeline) =>
      timeline.messages.map(timeline.text),
    );
    messages.set(session.id, texts);
  }
  return messages;
}
