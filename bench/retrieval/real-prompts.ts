// Scores injection on real prompts. Usage: npm run eval:injection -- DATA [--aside] [--verbose]
// Work on the ranker with the default set. `--aside` scores the other one, and never lists its prompts.
import { createHash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { saveMemory } from "../../shared/index.ts";
import { recall } from "../../shared/memory/recall.ts";
import { SCRATCH, scratchFolder } from "../harness.ts";
import forTuning from "./real-prompts.json" with { type: "json" };
import keptAside from "./real-prompts-aside.json" with { type: "json" };
import { typedPrompts } from "./typed-prompts.ts";

interface Project {
  sessions: string[];
  memories: { text: string; wantedBy: string[]; fits: string[] }[];
}

const KEY_LENGTH = 8;
/** Longer prompts are mostly pasted logs and templates, and were not labelled. */
const LONGEST_PROMPT = 600;

const options = { aside: { type: "boolean" }, verbose: { type: "boolean" } } as const;
const { positionals, values } = parseArgs({ allowPositionals: true, options });
const [data] = positionals;
if (!data) throw new Error("Name the data folder: npm run eval:injection -- DATA");
process.env.XDG_CONFIG_HOME = scratchFolder();

const totals = { prompts: 0, wanting: 0, unserved: 0, wanted: 0, missed: 0, disturbed: 0 };
try {
  for (const project of (values.aside ? keptAside : forTuning).projects) await score(project, join(data, "sessions"));
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}
console.log(`Wanted memories missed: ${rate(totals.missed, totals.wanted)}`);
console.log(`Prompts that got none of those they wanted: ${rate(totals.unserved, totals.wanting)}`);
console.log(`Prompts with a false injection: ${rate(totals.disturbed, totals.prompts)}`);

async function score({ sessions, memories }: Project, folder: string): Promise<void> {
  const workspace = scratchFolder();
  for (const { text } of memories) await saveMemory({ text, force: true }, { workspace });
  for (const prompt of await typedPrompts(sessions.map((name) => join(folder, name)))) {
    const key = sha256(prompt).toString("hex").slice(0, KEY_LENGTH);
    if (prompt.length > LONGEST_PROMPT) continue;
    const notes = (await recall(workspace, { prompt }, () => true))?.text ?? "";
    const given = memories.filter(({ text }) => notes.includes(text));
    const wanted = memories.filter(({ wantedBy }) => wantedBy.includes(key));
    const missed = wanted.filter((memory) => !given.includes(memory));
    const unwanted = given.filter(({ wantedBy, fits }) => ![...wantedBy, ...fits].includes(key));
    totals.prompts++;
    totals.wanted += wanted.length;
    totals.missed += missed.length;
    if (wanted.length > 0) totals.wanting++;
    if (wanted.length > 0 && missed.length === wanted.length) totals.unserved++;
    if (unwanted.length > 0) totals.disturbed++;
    if (!values.verbose || values.aside || missed.length + unwanted.length === 0) continue;
    console.error(prompt.replace(/\s+/g, " "));
    for (const { text } of missed) console.error(`  missed: ${text}`);
    for (const { text } of unwanted) console.error(`  false: ${text}`);
  }
}

function sha256(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function rate(part: number, whole: number): string {
  return `${part} of ${whole} (${((100 * part) / whole).toFixed(1)}%)`;
}
