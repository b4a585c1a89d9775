// Scores memory search. Usage: npm run eval:retrieval -- DATA [--verbose]
// DATA holds `retrieval/` (files in SQuAD format, any language) and, if you have them, `sessions/`.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { queryMemory, saveMemory } from "../../shared/index.ts";
import { recall } from "../../shared/memory/recall.ts";
import { SCRATCH, scratchFolder } from "../harness.ts";
import device from "./device-memories.json" with { type: "json" };
import { plainBm25 } from "./plain-bm25.ts";
import shop from "./shop-memories.json" with { type: "json" };
import { typedPrompts } from "./typed-prompts.ts";

interface Labelled {
  text: string;
  prompts: string[];
}

interface Squad {
  data: { paragraphs: { context: string; qas: { question: string }[] }[] }[];
}

/** Longest prompts, in words, for the columns of false injections. */
const SHORT_PROMPTS = [5, 20, 60];

const { positionals, values } = parseArgs({ allowPositionals: true, options: { verbose: { type: "boolean" } } });
const [data] = positionals;
if (!data) throw new Error("Name the data folder: npm run eval:retrieval -- DATA");
process.env.XDG_CONFIG_HOME = scratchFolder();

try {
  const folder = existsSync(join(data, "retrieval")) ? join(data, "retrieval") : data;
  const sets: [string, Labelled[]][] = readdirSync(folder)
    .filter((name) => name.endsWith(".json"))
    .map((name) => [name, passagesOf(JSON.parse(readFileSync(join(folder, name), "utf8")))]);
  sets.push(["shop memories", shop.memories], ["the first three of them", shop.memories.slice(0, 3)]);
  sets.push(["device memories", device.memories]);
  const unrelated = await shortPrompts(join(data, "sessions"));
  const falseColumns = SHORT_PROMPTS.map((words) => `False injections, up to ${words} words`).join(" | ");
  console.log(`| Store | Memories | Queries | Plain BM25 hit@1 | hit@1 | Injected | ${falseColumns} |`);
  console.log(`|${" --- |".repeat(6 + SHORT_PROMPTS.length)}`);
  for (const [name, memories] of sets) console.log(`| ${name} | ${(await score(memories, unrelated)).join(" | ")} |`);
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}

async function score(memories: readonly Labelled[], unrelated: readonly string[]): Promise<(string | number)[]> {
  const workspace = scratchFolder();
  const ids: string[] = [];
  for (const { text } of memories) {
    const saved = await saveMemory({ text, force: true }, { workspace });
    ids.push("id" in saved ? saved.id : "existing_id" in saved ? saved.existing_id : "");
  }
  const notesFor = async (prompt: string): Promise<string | undefined> =>
    (await recall(workspace, { prompt }, () => true))?.text;
  const plainBest = plainBm25(memories.map(({ text }) => text));
  const hits = { plain: 0, ours: 0, injected: 0 };
  const queries = memories.flatMap(({ prompts }, position) => prompts.map((text) => ({ text, id: ids[position] })));
  for (const { text, id } of queries) {
    const found = await queryMemory({ text, limit: 1, mark_injected: false }, { workspace });
    if (ids[plainBest(text)] === id) hits.plain++;
    if (found.memories[0]?.id === id) hits.ours++;
    if ((await notesFor(text))?.includes(`${id}]`)) hits.injected++;
    else if (values.verbose && queries.length < 100) console.error(`missed: ${text}`);
  }
  const injecting = new Set<string>();
  for (const prompt of unrelated) {
    const notes = await notesFor(prompt);
    if (notes) injecting.add(prompt);
    if (notes && values.verbose) console.error(`false: ${prompt}\n  ${notes.split("\n")[2]?.slice(35, 130)}`);
  }
  const falseRates = SHORT_PROMPTS.map((words) => {
    const prompts = unrelated.filter((prompt) => wordCount(prompt) <= words);
    return `${prompts.filter((prompt) => injecting.has(prompt)).length} of ${prompts.length}`;
  });
  const rates = Object.values(hits).map((count) => `${((100 * count) / queries.length).toFixed(1)}%`);
  return [memories.length, queries.length, ...rates, ...falseRates];
}

function passagesOf({ data }: Squad): Labelled[] {
  return data.flatMap(({ paragraphs }) =>
    paragraphs.map(({ context, qas }) => ({ text: context, prompts: qas.map(({ question }) => question) })),
  );
}

/** The different short prompts that people typed in these sessions. */
async function shortPrompts(folder: string): Promise<string[]> {
  const names = existsSync(folder) ? readdirSync(folder, { recursive: true, encoding: "utf8" }) : [];
  // These hold no person's words.
  const real = names.filter((name) => /\.jsonl?$/.test(name) && !/subagents|generated-|host-|shape/.test(name));
  const prompts = await typedPrompts(real.map((name) => join(folder, name)));
  return prompts.filter((prompt) => wordCount(prompt) <= Math.max(...SHORT_PROMPTS));
}

function wordCount(text: string): number {
  return text.trim().split(/\s+/).length;
}
