import { appendFileSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import {
  type BenchOptions,
  CLI,
  compare,
  emptyNode,
  medians,
  node,
  peakMemory,
  ROOT,
  type Row,
  scratchFolder,
} from "../harness.ts";
import { formatNamed, sessionText } from "../inputs/agent-sessions.ts";
import { SESSION_PATHS } from "../inputs/agents/homes.ts";
import { fillHome } from "../inputs/crowded-home.ts";
import { seedEntries } from "../inputs/pi-session.ts";
import { installSessions } from "../inputs/real-home.ts";
import { turnsFrom } from "../inputs/seed-turns.ts";

/** Nearly every generated session has the words of the question, and few have the single word. */
const QUESTION = "why did we move the session picker out of the main file";
const QUERIES = { "common words": QUESTION, "a rare word": "picker" };
/** Of the data folder's sessions, which gives some 60 MB. */
const COPIES = 2;
const GROWN_SESSION_PARTS = 60;
const GROWTH_STEPS = 10;

export default async function* search({ data }: BenchOptions): AsyncIterable<Row> {
  if (data) yield* firstIndex(data);
  yield* grownSession(data);
  const turnsOf = turnsFrom(seedEntries(data));
  for (const amount of [200, 2000]) {
    const [home, cwd] = [scratchFolder(), scratchFolder()];
    fillHome(home, [cwd], amount, turnsOf);
    const options = { cwd, env: { HOME: home } };
    const start = performance.now();
    const { hits, searched } = JSON.parse(node([CLI, "search", QUESTION, "--json"], options));
    yield { name: `First search of ${amount} sessions`, ours: performance.now() - start, unit: "ms" };
    if (hits.length === 0 || searched.session !== amount) throw new Error("Sessions are missing from the search.");
    for (const [kind, query] of Object.entries(QUERIES)) {
      const jobs = { ours: () => node([CLI, "search", query], options), baseline: emptyNode };
      yield await compare(`Nothing new in ${amount} sessions, ${kind}, against \`node -e 0\``, jobs, { target: 5 });
      yield { name: "The same in a running MCP server", ours: await inServer(query, options), unit: "ms", target: 20 };
    }
  }
}

async function inServer(query: string, options: { cwd: string; env: Record<string, string> }): Promise<number> {
  const client = new Client({ name: "bench", version: "1.0.0" });
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [CLI, "serve-stdio"], ...options }));
  const call = async (): Promise<void> => {
    const { isError } = await client.callTool({ name: "handoff_search", arguments: { query } });
    if (isError) throw new Error("The search failed.");
  };
  return (await medians(31, { call }).finally(() => client.close())).call;
}

/** The session in which an agent searches has always grown. */
async function* grownSession(data: string | undefined): AsyncIterable<Row> {
  const [home, cwd] = [scratchFolder(), scratchFolder()];
  const place = { id: "00000000-1111-7222-8333-444455556666", cwd };
  const file = join(home, SESSION_PATHS.Pi?.(place) ?? "");
  mkdirSync(dirname(file), { recursive: true });
  const turnsOf = turnsFrom(seedEntries(data));
  const turns = Array.from({ length: GROWN_SESSION_PARTS }, (_, number) => turnsOf(number)).flat();
  const lines = sessionText(formatNamed("Pi"), turns, place).split(/(?<=\n)/);
  const later = lines.splice(-GROWTH_STEPS);
  writeFileSync(file, lines.join(""));
  const options = { cwd, env: { HOME: home } };
  const unchanged = (): string => node([CLI, "search", "picker"], options);
  const grown = (): string => {
    appendFileSync(file, later.shift() ?? "");
    return unchanged();
  };
  const name = `A session of ${(statSync(file).size / 1e6).toFixed(1)} MB that has grown, against nothing new`;
  yield await compare(name, { ours: grown, baseline: unchanged }, { runs: GROWTH_STEPS - 1 });
}

async function* firstIndex(data: string): AsyncIterable<Row> {
  const [home, cwd] = [scratchFolder(), scratchFolder()];
  const installed = await installSessions(data, home, cwd, COPIES);
  // The baseline takes one file, with a record on each line.
  const all = join(scratchFolder(), "all.jsonl");
  const lines = ({ name, text }: { name: string; text: string }): string =>
    name.endsWith(".json") ? JSON.stringify(JSON.parse(text.slice(text.indexOf("{")))) : text;
  writeFileSync(all, installed.map(lines).join("\n"));
  const afresh = (): string[] => {
    rmSync(join(home, ".cache"), { recursive: true, force: true });
    return [CLI, "search", QUESTION];
  };
  const options = { cwd, env: { HOME: home } };
  const jobs = {
    ours: () => node(afresh(), options),
    baseline: () => node([join(ROOT, "bench", "inputs", "parse-and-write.mjs"), all, `${all}.out`]),
  };
  const name = `First index of ${Math.round(readFileSync(all).length / 1e6)} MB of real sessions`;
  yield await compare(name, jobs, { runs: 3, target: 1.5 });
  yield { name: `${name}: peak memory`, ours: peakMemory(afresh(), options), unit: "MB" };
}
