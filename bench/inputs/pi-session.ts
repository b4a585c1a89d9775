// Tree-shaped Pi sessions of any size: the messages of a seed session, repeated under fresh ids, with side branches.
import { closeSync, existsSync, openSync, readdirSync, readFileSync, statSync, writeSync } from "node:fs";
import { join } from "node:path";
import { ROOT, scratchFolder } from "../harness.ts";

const BRANCH_EVERY = 200;

type Entry = Record<string, unknown>;

/** The largest Pi session in the data folder, or else the demo session with this project's own files as its reads. */
export function seedEntries(data: string | undefined): Entry[] {
  const folder = data && join(data, "sessions", "pi");
  if (!folder || !existsSync(folder))
    return [...entriesOf(join(ROOT, "fixtures", "demo-session.jsonl")).slice(0, -1), ...sourceReads()];
  const [largest = ""] = readdirSync(folder)
    .map((name) => join(folder, name))
    .sort((a, b) => statSync(b).size - statSync(a).size);
  return entriesOf(largest);
}

export function writePiSession(seed: readonly Entry[], bytes: number, cwd = "/home/dev/app"): string {
  const file = join(scratchFolder(), "session.jsonl");
  const fd = openSync(file, "w");
  let written = writeSync(
    fd,
    `${JSON.stringify({ type: "session", version: 3, id: "bench", timestamp: new Date().toISOString(), cwd })}\n`,
  );
  let parentId: string | null = null;
  for (let number = 0; written < bytes; number++) {
    const id = number.toString(16).padStart(8, "0");
    const round = Math.floor(number / seed.length);
    const { type, id: _, parentId: __, ...fields } = seed[number % seed.length] ?? {};
    if (number % BRANCH_EVERY === BRANCH_EVERY - 1) {
      const message = { role: "user", content: "Try another way." };
      written += writeSync(fd, `${JSON.stringify({ type: "message", id: `side-${id}`, parentId, message })}\n`);
    }
    const line: string = JSON.stringify({ type, id, parentId, ...fields }).replace(/"(toolu|call)_/g, `"$1_${round}_`);
    written += writeSync(fd, `${line}\n`);
    parentId = id;
  }
  closeSync(fd);
  return file;
}

function entriesOf(file: string): Entry[] {
  return readFileSync(file, "utf8")
    .trim()
    .split("\n")
    .slice(1)
    .map((line) => JSON.parse(line));
}

function sourceReads(): Entry[] {
  const paths = readdirSync(join(ROOT, "shared"), { recursive: true, encoding: "utf8" }).filter((path) =>
    path.endsWith(".ts"),
  );
  return paths.slice(0, 60).flatMap((path, number) => {
    const call = { type: "toolCall", id: `call_read_${number}`, name: "read", arguments: { path } };
    const content = [{ type: "text", text: readFileSync(join(ROOT, "shared", path), "utf8") }];
    return [
      { type: "message", message: { role: "assistant", content: [call], stopReason: "toolUse" } },
      {
        type: "message",
        message: { role: "toolResult", toolCallId: call.id, toolName: "read", content, isError: false },
      },
    ];
  });
}
