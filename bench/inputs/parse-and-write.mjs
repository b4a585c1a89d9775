// The baseline of an export: read the file, parse and stringify each line, and write the result twice.
import { readFileSync, writeFileSync } from "node:fs";

const [input, output] = process.argv.slice(2);
const lines = readFileSync(input, "utf8").split("\n").filter(Boolean);
const result = lines.map((line) => JSON.stringify(JSON.parse(line))).join("\n");
writeFileSync(`${output}.json`, result);
writeFileSync(`${output}.md`, result);
