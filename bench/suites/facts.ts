import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { CLI, compare, node, type Row, scratchFolder } from "../harness.ts";

type Call = [name: string, args: Record<string, string>, output: string];

/** Four times the work should take no more than about four times as long. */
export default async function* facts(): AsyncIterable<Row> {
  const cwd = scratchFolder();
  const exporting = (calls: Call[]): (() => string) => {
    const file = sessionOf(calls);
    return () => node([CLI, "export", file, "--out", "packet"], { cwd });
  };
  for (const [name, calls, size] of [
    ["distinct files and folder moves", filesAndMoves, 100_000],
    ["commits, each with a check of its own", commitsAndChecks, 8_000],
  ] as const) {
    const jobs = { ours: exporting(calls(size)), baseline: exporting(calls(size / 4)) };
    yield compare(`CLI export, ${size} ${name}, against a quarter of them`, jobs, { runs: 3, target: 4.5 });
  }
}

function filesAndMoves(files: number): Call[] {
  return [
    ...Array.from({ length: files }, (_, n): Call => ["write", { path: `d0/${n % 300}/${n}.ts` }, "Written."]),
    ...Array.from({ length: files / 20 }, (_, n): Call => ["bash", { command: `mv d${n} d${n + 1}` }, ""]),
  ];
}

function commitsAndChecks(commits: number): Call[] {
  return Array.from({ length: commits }, (_, n): Call[] => [
    ["write", { path: `t${n}.py` }, "Written."],
    ["bash", { command: `pytest t${n}.py | tail -5` }, "1 passed in 0.1s"],
    ["bash", { command: `git add -A && git commit -m "Step ${n}"` }, `[main ${1_000_000 + n}] Step ${n}`],
  ]).flat();
}

function sessionOf(calls: readonly Call[]): string {
  const messages = calls.flatMap(([name, args, text], n) => [
    { role: "assistant", content: [{ type: "toolCall", id: `c${n}`, name, arguments: args }] },
    { role: "toolResult", toolCallId: `c${n}`, toolName: name, isError: false, content: [{ type: "text", text }] },
  ]);
  const records = [
    { type: "session", id: "bench", cwd: "/home/dev/app" },
    ...messages.map((message) => ({ type: "message", message })),
  ];
  const file = join(scratchFolder(), "session.jsonl");
  writeFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
  return file;
}
