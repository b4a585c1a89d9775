// In `a && b` with no exit code, output that only `b` can have printed proves that `a` succeeded.
import type { Command } from "unbash";
import { FORMATS } from "../checks/formats.ts";
import { type Check, checksOf } from "../checks/identify.ts";
import { STARTS_OTHERS } from "../checks/programs.ts";
import { linesOf, ranTests, signsIn } from "../checks/signs.ts";
import { unwrapped } from "./wrappers.ts";

export const COMMIT_LINE = /^\[(\S{1,200}|detached HEAD)(?: \([^)\n]{1,40}\))? ([0-9a-f]{7,40})\] (.*)$/m;
const RUNS_TESTS = /test|jest|spec|mocha/;
const STATUS_LINE = /^(?:(?: ?[MAD]|[MAR][ M]|\?\?) \S+|On branch \S+)$/m;
/** These start no other program, and print no stored log. */
const SELF_CONTAINED =
  /^(?:|true|cd|pwd|ls|wc|export|mkdir|rm|cp|mv|touch|sleep|echo|gofmt|prettier|cargo fmt|git (?:add|diff))$/;
const CARGO_BUILDS = /^(?:build|check|clippy|test)$/;
const CARGO_COMPILED = /^ *(?:Compiling|Checking) \S+ v\d|^error: could not compile /m;
const FILTER = /^(?:head|tail|grep|sort|tee)$/;
/** A longer line is a script, whose commands are not told apart by its separators. */
const MAX_LINE = 2_000;

interface Scene {
  /** The whole command line. */
  line: string;
  /** The commands that precede this one in its chain. */
  before: string;
  output: string;
}

export function isWitnessed(command: Command, scene: Scene): boolean {
  const { line, before, output } = scene;
  const words = [command.name?.value ?? "", ...command.args.map((arg) => (arg.type === "Word" ? arg.value : ""))];
  const [name, verb, object] = words;
  const typedOnce = (text: string): boolean => line.indexOf(text) === line.lastIndexOf(text);
  if (name === "echo") {
    const said = words.slice(1).join(" ").trim();
    return said !== "" && typedOnce(said) && `\n${output}\n`.includes(`\n${said}\n`);
  }
  if (name === "git" && verb === "status")
    return STATUS_LINE.test(output) && isOnlyPrinter(line, ([other, action]) => other === "git" && action === "status");
  if (name === "git") return verb === "commit" && typedOnce("git commit") && COMMIT_LINE.test(output);
  const script = verb === "run" ? object : verb;
  if (name === "mise" && verb === "run") return script !== undefined && miseStarted(script, scene);
  if ((name === "npm" || name === "pnpm") && script && !before.includes(script) && scriptsIn(output).includes(script))
    return true;
  if (compiles(words) && isFirstToCompile(scene)) return true;
  if (RUNS_TESTS.test(words.join(" ")))
    return !RUNS_TESTS.test(before) && !/check|\bg?make\b/.test(before) && ranTests(output);
  return printedItsOwnFormat(checkOf(unwrapped(words)), scene);
}

/** The scripts whose banner npm or pnpm printed. */
export function scriptsIn(output: string): string[] {
  return [...output.matchAll(/^> (?:\S{1,200}@\S{0,40} )?([\w:.-]{1,60})(?: [/A-Z].*)?\n> /gm)].map(
    (match) => match[1] ?? "",
  );
}

/** A task is also announced when an earlier one depends on it, but then before that one. */
function miseStarted(task: string, { line, output }: Scene): boolean {
  const typed = [...line.matchAll(/\bmise run ([^\s;&|)]+)/g)].map(([, name]) => name);
  const place = typed.indexOf(task);
  if (place === -1 || place !== typed.lastIndexOf(task)) return false;
  const bannerAt = (name: string | undefined): number => `\n${output}`.indexOf(`\n[${name}] $ `);
  const own = bannerAt(task);
  const endedBefore = (name: string | undefined): boolean =>
    bannerAt(name) !== -1 && bannerAt(name) < own && !output.includes(`[${name}] ERROR`);
  return own !== -1 && typed.slice(0, place).every(endedBefore);
}

function compiles([name, verb = ""]: readonly string[]): boolean {
  return name === "cargo" && CARGO_BUILDS.test(verb);
}

/** In one chain, whichever run of Cargo compiled, the first of them has run. */
function isFirstToCompile({ line, before, output }: Scene): boolean {
  const links = before.split("&&").map(wordsIn);
  const isOneChain = line.startsWith(before) && !/[;\n`]|\|\||\$\(/.test(line);
  return isOneChain && !links.some(compiles) && links.every(startsNothingElse) && CARGO_COMPILED.test(output);
}

function printedItsOwnFormat(check: Check | undefined, { line, output }: Scene): boolean {
  if (!check || check.script !== null) return false;
  const formats = Object.entries(FORMATS[check.kind]).filter(([, { by }]) => by?.test(check.tool));
  const own = formats.filter(([, { by }]) =>
    isOnlyPrinter(line, (words) => by?.test(checkOf(words)?.tool ?? "") ?? false),
  );
  if (own.length === 0) return false;
  return signsIn(linesOf(output), [check.kind]).some(({ runner }) => own.some(([name]) => name === runner));
}

/** Exactly one command of the line prints such output, and none of the others starts a program that could. */
function isOnlyPrinter(line: string, prints: (words: readonly string[]) => boolean): boolean {
  if (line.length > MAX_LINE || /\$\(|`/.test(line)) return false;
  const commands = line
    .split(/&&|\|\||[;\n]/)
    .flatMap((pipeline) => pipeline.split(/\s\|\s/).map((text, at) => ({ words: wordsIn(text), isPiped: at > 0 })))
    .filter(({ words, isPiped }) => !(isPiped && FILTER.test(words[0] ?? "")))
    .map(({ words }) => words);
  const others = commands.filter((words) => !prints(words));
  return others.length === commands.length - 1 && others.every(startsNothingElse);
}

function startsNothingElse(words: readonly string[]): boolean {
  const [name = "", verb = ""] = words;
  if (SELF_CONTAINED.test(name) || SELF_CONTAINED.test(`${name} ${verb}`)) return true;
  const check = checkOf(words);
  return check?.script === null && !STARTS_OTHERS.test(check.tool);
}

function wordsIn(text: string): string[] {
  return unwrapped(text.trim().split(/\s+/));
}

function checkOf([name = "", ...args]: readonly string[]): Check | undefined {
  return checksOf(name, args)[0];
}
