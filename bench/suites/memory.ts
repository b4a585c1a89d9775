import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { CLI, compare, emptyNode, medians, node, ROOT, type Row, scratchFolder } from "../harness.ts";
import { seedEntries, writePiSession } from "../inputs/pi-session.ts";

const VOCABULARY = 8000;
const SYLLABLES = "ba con de er fi gra hu in jo ka lo men na or pre qui re sta tion un ver wa ex ly zo".split(" ");

export default async function* memory(): AsyncIterable<Row> {
  const library: typeof import("../../shared/index.ts") = await import(
    pathToFileURL(join(ROOT, "dist", "index.js")).href
  );
  const sentence = sentences();
  let session = 0;
  const hook = (cwd: string, event: object) => () =>
    node([CLI, "hook"], { input: JSON.stringify({ session_id: String(session++), cwd, ...event }) });
  const againstNode = (name: string, ours: () => unknown, target?: number): Promise<Row> =>
    compare(`${name}, against \`node -e 0\``, { ours, baseline: emptyNode }, { target });
  const prompt = { hook_event_name: "UserPromptSubmit", prompt: sentence(12) };
  const edit = { hook_event_name: "PreToolUse", tool_name: "Edit", tool_input: { file_path: "src/part7/a.ts" } };
  const start = { hook_event_name: "SessionStart", source: "startup" };

  yield againstNode("Prompt hook, no store", hook(scratchFolder(), prompt), 1.5);
  yield againstNode("Session start hook, no store", hook(scratchFolder(), start), 1.5);
  yield* offers();
  for (const [size, queryTarget, hookTarget] of [[1000, 1, 3] as const, [10_000, 5, undefined] as const]) {
    const workspace = generatedStore(size, sentence);
    const at = `${size.toLocaleString("en")} memories`;
    const timed = async (name: string, runs: number, job: () => unknown, target?: number): Promise<Row> => ({
      name: `${name}, ${at}`,
      ours: (await medians(runs, { job })).job,
      unit: "ms",
      target,
    });
    await library.trustMemories({}, { workspace });
    yield againstNode(`Prompt hook, ${at}`, hook(workspace, prompt), hookTarget);
    yield againstNode(`Edit hook, ${at}`, hook(workspace, edit), hookTarget);
    yield againstNode(`Session start hook, ${at}`, hook(workspace, start), hookTarget);
    yield againstNode(`\`handoff memory query\`, ${at}`, () =>
      node([CLI, "memory", "query", sentence(12)], { cwd: workspace }),
    );
    const query = (input: object) => library.queryMemory({ text: sentence(12), ...input }, { workspace });
    yield timed("Library query", 501, () => query({}), queryTarget);
    yield timed(
      "Library query with a file and a session",
      501,
      () => query({ file_paths: ["src/part7/a.ts"], session_id: String(session++) }),
      queryTarget,
    );
    yield timed("Library save", 21, () => library.saveMemory({ text: sentence(30) }, { workspace }));
    yield timed("Library cleanup", 1, () => library.cleanupMemory({}, { workspace }));

    const client = new Client({ name: "bench", version: "1.0.0" });
    const args = [CLI, "serve-stdio", "--tools", "memory"];
    await client.connect(new StdioClientTransport({ command: process.execPath, args, cwd: workspace }));
    const call = { name: "handoff_memory_query" };
    yield await timed("MCP query", 201, () => client.callTool({ ...call, arguments: { text: sentence(12) } }));
    await client.close();
  }
}

/** `--json` makes no offer. The other sessions have been read once, by the warm-up. */
async function* offers(): AsyncIterable<Row> {
  const [cwd, home] = [scratchFolder(), scratchFolder()];
  const folder = join(home, ".pi", "agent", "sessions", `--${cwd.slice(1).replaceAll("/", "-")}--`);
  const [, ...entries] = readFileSync(writePiSession(seedEntries(undefined), 2e6), "utf8").split("\n");
  mkdirSync(folder, { recursive: true });
  for (const id of ["a", "b", "c"]) {
    const header = JSON.stringify({ type: "session", version: 3, id, cwd });
    writeFileSync(join(folder, `2026_${id}.jsonl`), [header, ...entries].join("\n"));
  }
  const args = [CLI, "export", join(ROOT, "fixtures", "demo-session.jsonl")];
  const exporting =
    (...more: string[]) =>
    () =>
      node([...args, "--out", "packet", ...more], { cwd, env: { HOME: home } });
  const jobs = { ours: exporting(), baseline: exporting("--json") };
  yield compare("A small export beside three sessions of 2 MB: with the offer, against without", jobs, { runs: 21 });
}

/** Seeded sentences whose words are as unevenly frequent as those of a real language. */
function sentences(): (words: number) => string {
  let state = 1;
  const random = (): number => {
    state = (state * 48_271) % 0x7fffffff;
    return state / 0x7fffffff;
  };
  const syllable = (): string | undefined => SYLLABLES[Math.floor(random() * SYLLABLES.length)];
  const vocabulary = Array.from({ length: VOCABULARY }, (_, rank) =>
    Array.from({ length: rank < 30 ? 1 : 2 + (rank % 3) }, syllable).join(""),
  );
  return (words) => Array.from({ length: words }, () => vocabulary[Math.floor(VOCABULARY ** random()) - 1]).join(" ");
}

function generatedStore(size: number, sentence: (words: number) => string): string {
  const workspace = scratchFolder();
  const folder = join(workspace, ".handoff", "memory");
  mkdirSync(folder, { recursive: true });
  for (let number = 0; number < size; number++) {
    const scopes = [[`src/part${number % 50}`], [`src/part${number % 50}/*.ts`], [], [], []][number % 7] ?? [];
    const memory = { text: sentence(10 + (number % 50)), tags: [sentence(1)], scope_paths: scopes };
    writeFileSync(join(folder, `m-20260101-000000-${String(number).padStart(6, "0")}.json`), JSON.stringify(memory));
  }
  return workspace;
}
