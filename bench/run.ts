// npm run bench -- [SUITE…] [--data DIR] [--huge]
import { execFileSync } from "node:child_process";
import { readdirSync, rmSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { ROOT, type Row, SCRATCH, type Suite, scratchFolder } from "./harness.ts";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { data: { type: "string" }, huge: { type: "boolean", default: false } },
});
const suites = readdirSync(join(ROOT, "bench", "suites")).map((file) => file.replace(/\.ts$/, ""));

try {
  execFileSync(process.execPath, [join(ROOT, "scripts", "build.mjs")], { stdio: "inherit" });
  process.env.HOME = scratchFolder();
  for (const name of Object.keys(process.env))
    if (/^(XDG_|CLAUDE|CODEX_|GEMINI_|PI_)/.test(name)) delete process.env[name];
  // Loading extra certificates can triple Node's own start, which would flatter every ratio to it.
  delete process.env.NODE_EXTRA_CA_CERTS;
  console.log(`Node ${process.version} on ${process.platform}, ${cpus().length} × ${cpus()[0]?.model}`);
  for (const name of positionals.length > 0 ? positionals : suites) {
    if (!suites.includes(name)) throw new Error(`There is no suite "${name}". Use one of: ${suites.join(", ")}.`);
    const suite: Suite = (await import(`./suites/${name}.ts`)).default;
    console.log(`\n### ${name}\n\n| What | Ours | Baseline | Ratio | Target |\n| --- | --- | --- | --- | --- |`);
    for await (const row of suite({ data: values.data, huge: values.huge })) console.log(tableRow(row));
  }
} finally {
  rmSync(SCRATCH, { recursive: true, force: true });
}

function tableRow({ name, ours, baseline, unit, target }: Row): string {
  const figure = (value: number): string =>
    `${value >= 100 ? Math.round(value) : Number(value.toPrecision(3))} ${unit}`;
  const score = baseline === undefined ? ours : ours / baseline;
  const goal =
    target === undefined
      ? ""
      : `${baseline === undefined ? figure(target) : `${target}x`}, ${score <= target ? "met" : "**missed**"}`;
  const against = baseline === undefined ? ["", ""] : [figure(baseline), `${score.toFixed(2)}x`];
  return `| ${[name, figure(ours), ...against, goal].join(" | ")} |`;
}
