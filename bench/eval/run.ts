// npm run eval -- DIR [--details] [--out FOLDER]: scores briefings without a model. See docs/evaluation.md.
import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { parseArgs } from "node:util";
import { exportSession } from "../../shared/export/export-session.ts";
import { BRIEFING_LIMIT } from "../../shared/schema/limits.ts";
import { type Packet, packetSchema } from "../../shared/schema/packet.ts";
import { tail } from "../../shared/text/clip.ts";
import { endStateOf, probesOf } from "./labels.ts";
import { type Score, scoreFacts, scoreText } from "./score.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { details: { type: "boolean" }, out: { type: "string" } },
});
const [data] = positionals;
if (!data || !existsSync(join(data, "sessions"))) {
  console.error("Give a folder that holds sessions/ and, optionally, probes/: npm run eval -- DIR");
  process.exit(2);
}

const labelFolders = [join(data, "probes"), join(import.meta.dirname, "labels")];
const files = readdirSync(join(data, "sessions"), { recursive: true, encoding: "utf8" });
const rows: { name: string; scores: Score[] }[] = [];
for (const file of files.filter((path) => /\.jsonl?$/.test(path)).sort()) {
  const name = basename(file).replace(/\.jsonl?$/, "");
  const labels = endStateOf(name, labelFolders);
  const probes = probesOf(name, labelFolders);
  if (!labels && probes.length === 0) continue;
  const { facts, briefing, messages } = await packetOf(join(data, "sessions", file));
  const baseline = tail(messages.map(({ content }) => content).join("\n"), BRIEFING_LIMIT);
  if (labels) {
    rows.push({
      name: file,
      scores: [scoreFacts(facts, labels), scoreText(briefing.content, labels), scoreText(baseline, labels)],
    });
  }
  if (values.out && probes.length > 0) {
    mkdirSync(values.out, { recursive: true });
    writeFileSync(join(values.out, `${name}.briefing.md`), `${briefing.content}\n`);
    writeFileSync(join(values.out, `${name}.baseline.txt`), `${baseline}\n`);
    writeFileSync(
      join(values.out, `${name}.questions.txt`),
      probes.map(({ id, question }) => `${id}. ${question}\n`).join(""),
    );
  }
}

const SOURCES = ["`facts`", "Briefing", "Last 8,000 characters"];
const totals = SOURCES.map((_, at): Score => {
  const all = (key: keyof Score): string[] => rows.flatMap(({ scores }) => scores[at]?.[key] ?? []);
  return { right: all("right"), missed: all("missed"), wrong: all("wrong") };
});
console.log(`| Session | ${SOURCES.join(" | ")} |\n| --- | --- | --- | --- |`);
for (const { name, scores } of [...rows, { name: "All", scores: totals }]) {
  const cells = scores.map(
    ({ right, missed, wrong }) => `${right.length} right, ${missed.length} missed, ${wrong.length} false`,
  );
  console.log(`| ${name} | ${cells.join(" | ")} |`);
}
for (const { name, scores } of rows) {
  for (const [at, { missed, wrong }] of scores.slice(0, 2).entries()) {
    for (const fact of wrong) console.log(`FALSE in ${SOURCES[at]} of ${name}: ${fact}`);
    for (const fact of values.details ? missed : []) console.log(`missed by ${SOURCES[at]} of ${name}: ${fact}`);
  }
}
if (rows.length === 0) console.error("No session there has labels.");
process.exitCode = rows.length === 0 || totals.slice(0, 2).some(({ wrong }) => wrong.length > 0) ? 1 : 0;

async function packetOf(file: string): Promise<Packet> {
  const workspace = mkdtempSync(join(tmpdir(), "handoff-eval-"));
  try {
    const { jsonFile } = await exportSession({ file, workspace });
    return packetSchema.parse(JSON.parse(readFileSync(jsonFile, "utf8")));
  } finally {
    rmSync(workspace, { recursive: true, force: true });
  }
}
