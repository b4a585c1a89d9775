import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import {
  type BenchOptions,
  CLI,
  compare,
  medians,
  node,
  peakMemory,
  ROOT,
  type Row,
  scratchFolder,
} from "../harness.ts";
import { FORMATS, formatNamed, sessionText } from "../inputs/agent-sessions.ts";
import { SESSION_PATHS } from "../inputs/agents/homes.ts";
import { OPENCODE_DATABASE, writeOpencodeStore } from "../inputs/agents/opencode-store.ts";
import type { Turn } from "../inputs/agents/turn.ts";

const BASELINE = join(ROOT, "bench", "inputs", "parse-and-write.mjs");
const TURNS = 500;
const SESSIONS = 2000;
const PROJECTS = 20;

export default async function* readers(_: BenchOptions): AsyncIterable<Row> {
  for (const format of FORMATS) {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "small"), sessionText(format, turns(TURNS)));
    writeFileSync(join(cwd, "large"), sessionText(format, turns(TURNS * 10)));
    const exporting = (file: string): string[] => [CLI, "export", file, "--out", "packet"];
    const jobs = { ours: () => node(exporting("large"), { cwd }), baseline: () => node(exporting("small"), { cwd }) };
    yield await compare(`${format.name}: export of ten times the turns`, jobs, { runs: 3, target: 11 });
    if (!format.isDocument) {
      const baseline = (): string => node([BASELINE, "large", "copy"], { cwd });
      yield await compare(`${format.name}: export against parse-and-write`, { ...jobs, baseline }, { runs: 3 });
    }
    yield { name: `${format.name}: peak memory`, ours: peakMemory(exporting("large"), { cwd }), unit: "MB" };
    rmSync(cwd, { recursive: true });
  }

  const projects = Array.from({ length: PROJECTS }, scratchFolder);
  const options = { cwd: projects[0], env: { HOME: homeWithSessions(projects) } };
  const listed = (...flags: string[]): number =>
    JSON.parse(node([CLI, "sessions", "--json", ...flags], options)).sessions.length;
  if (listed("--all") !== SESSIONS || listed() !== SESSIONS / PROJECTS)
    throw new Error("Sessions are missing from the list.");
  const { all, own } = await medians(5, { all: () => listed("--all"), own: () => listed() });
  yield { name: "`sessions --all`, 2,000 sessions of five agents", ours: all, unit: "ms", target: 1000 };
  yield { name: "`sessions`, 100 of those 2,000", ours: own, unit: "ms", target: 1000 };
}

function turns(amount: number): Turn[] {
  return Array.from({ length: amount }, (_, number) => {
    const code = `export const rate${number} = (order) => order.lines.reduce((sum, line) => sum + line.price, 0);\n`;
    return {
      prompt: `Add the rate for region ${number}, and keep the old totals as they are.`,
      thinking: "The totals are summed in one place, so the new rate goes there. ".repeat(10),
      calls: [
        { command: `cat src/rates/${number}.ts`, output: code.repeat(40), exitCode: 0 },
        { path: `src/rates/${number}.ts`, text: code.repeat(10) },
        {
          command: "npm test",
          output: number % 3 ? "Tests  42 passed (42)" : "Tests  1 failed | 41 passed (42)",
          exitCode: number % 3 ? 0 : 1,
        },
      ],
      reply: `The rate for region ${number} is in place.`,
    };
  });
}

function homeWithSessions(projects: string[]): string {
  const home = scratchFolder();
  const conversation = turns(10);
  const paths = Object.entries(SESSION_PATHS);
  const documents: object[] = [];
  for (let number = 0; number < SESSIONS; number++) {
    const id = `${String(number).padStart(8, "0")}-1111-7222-8333-444455556666`;
    const place = { id, cwd: projects[Math.floor(number / 5) % PROJECTS] ?? "" };
    const [name, pathOf] = paths[number % 5] ?? [];
    if (!name || !pathOf) {
      documents.push(...formatNamed("OpenCode").records(conversation, place));
      continue;
    }
    const file = join(home, pathOf(place));
    // Codex opens each file with its system prompt.
    const instructions = name === "Codex" ? `,"base_instructions":{"text":"${"Be careful. ".repeat(3000)}"}` : "";
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(
      file,
      sessionText(formatNamed(name), conversation, place).replace(',"git":', `${instructions},"git":`),
    );
  }
  writeOpencodeStore(join(home, OPENCODE_DATABASE), documents).close();
  return home;
}
