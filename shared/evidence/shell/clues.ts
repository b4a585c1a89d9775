// What a command line's output says about the commands in it, where the exit code cannot.
import type { Command, Statement } from "unbash";
import { escapeRegExp } from "../../text/tokenize.ts";
import { afterOptions } from "./options.ts";
import { isLiteral, type Result, type Run } from "./run.ts";
import { isWitnessed } from "./witness.ts";

/** These finish at once, and complain on stderr when they fail. */
const QUIET = new Set(
  "cd pushd popd mkdir rmdir mv cp rm ln touch chmod sed perl tee cat head tail sort wc pwd ls echo printf export set source . unlink".split(
    " ",
  ),
);
const QUIET_GIT = /^(?:add|mv|rm|restore|checkout|switch|stash|reset|clean|status|tag|log|branch)$/;
const INFALLIBLE = /^(?:echo|printf|true|:)$/;
/** Git's `fatal:` and `error:` in its translations, and the refusal of `git add`, which has neither. */
const GIT_COMPLAINT =
  /^(?:fatal|error|Schwerwiegend|Fehler|erreur|onulmaz|hata|ödesdigert|fel|kesalahan|(?:фатална )?грешка|(?:致命)?(?:错误|錯誤))\s?[:：]|^The following paths /m;
const COMPLAINT =
  /(?:^|[:/] ?)(?:cd|pushd|popd|mkdir|rmdir|mv|cp|rm|ln|touch|chmod|sed|tee|cat|head|tail|ls|unlink|source|fatal|error):|no such file|permission denied|(?:is|not) a directory|read-only file|no matches found|^Can't |at -e line/im;
const NAMES_A_FILE = /no such file|permission denied|(?:is|not) a directory/i;
const FROM_THE_SHELL = /^(?:\S*sh|\(eval\)):/;
const MAX_COMPLAINTS = 200;
const MAX_LINE = 500;

export interface Clues {
  /** How a quiet command ended, going by what it said or did not say. */
  resultOf(run: Run, repeated: boolean): Result;
  anyComplaint(): boolean;
  /** Whether its own output is there. `before` holds the commands that precede it in its chain. */
  witnessed(command: Command, before: string): boolean;
  /** The exit code that `echo $?` printed, and whether it was that of a pipe's first command. */
  echoedResult(statement: Statement): { result: Result; ofFirst: boolean } | null;
}

export function isQuiet(name: string, args: readonly string[] = []): boolean {
  if (name === "perl") return args.some((arg) => /^-\w*i/.test(arg));
  return name === "git" ? QUIET_GIT.test(afterOptions(args, ["-C", "-c"])[0] ?? "") : QUIET.has(name);
}

export function isInfallible(command: Command): boolean {
  return INFALLIBLE.test(command.name?.value ?? "") && command.redirects.length === 0;
}

export function cluesOf(line: string, output: () => string | null): Clues {
  let found: string[] | undefined;
  const complaints = (): string[] => {
    if (found) return found;
    const text = output() ?? "";
    const hasGit = line.includes("git");
    const complains = (said: string): boolean => COMPLAINT.test(said) || (hasGit && GIT_COMPLAINT.test(said));
    found = (complains(text) ? text.split("\n") : [])
      .filter((said) => said.length < MAX_LINE && complains(said))
      .slice(0, MAX_COMPLAINTS);
    return found;
  };
  const typedOnce = (text: string): boolean => line.indexOf(text) === line.lastIndexOf(text);
  return {
    anyComplaint: () => complaints().length > 0,
    resultOf(run, repeated) {
      if (INFALLIBLE.test(run.name) && run.writes.length === 0) return "ok";
      if (output() === null) return "unknown";
      const own = complaints().filter((said) => isAbout(run, said));
      if (own.length === 0) return run.streams.hidesErrors ? "unknown" : "ok";
      const operands = [...run.args, ...run.writes].filter((word) => word.length > 0 && !word.startsWith("-"));
      if (own.some((said) => operands.some((operand) => names(said, operand)))) {
        // Perl exits 0 after such a complaint, and git's do not say which of its commands made them.
        return !repeated && run.name !== "git" && run.name !== "perl" && typedOnce(`${run.name} `)
          ? "failed"
          : "unknown";
      }
      const aboutOthers = operands.every(isLiteral) && own.every((said) => NAMES_A_FILE.test(said));
      return run.streams.hidesErrors || !aboutOthers ? "unknown" : "ok";
    },
    witnessed: (command, before) => isWitnessed(command, { line, before, output: output() ?? "" }),
    echoedResult({ command }) {
      if (command.type !== "Command" || command.name?.text !== "echo" || !line.includes("$")) return null;
      const said = command.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text)).join(" ");
      const [start, code, end, ...others] = said.split(/(\$\?|\$\{PIPESTATUS\[0\]\}|\$\{pipestatus\[1\]\})/);
      if (start === undefined || end === undefined || others.length > 0 || said.length > MAX_LINE) return null;
      const pattern = new RegExp(`^${escapeRegExp(start)}(\\d{1,3})${escapeRegExp(end)}$`, "gm");
      const zero = new Set([...(output() ?? "").matchAll(pattern)].map((match) => match[1] === "0"));
      return zero.size === 1 ? { result: zero.has(true) ? "ok" : "failed", ofFirst: code !== "$?" } : null;
    },
  };
}

function isAbout({ name, writes }: Run, complaint: string): boolean {
  if (FROM_THE_SHELL.test(complaint) && (writes.length > 0 || complaint.includes("no matches found"))) return true;
  if (name === "git") return GIT_COMPLAINT.test(complaint);
  return name === "perl" ? /^Can't |at -e line/.test(complaint) : complaint.includes(`${name}:`);
}

/** Whether a message holds this path as a whole word. */
export function names(message: string, path: string): boolean {
  for (let at = message.indexOf(path); at !== -1 && path !== ""; at = message.indexOf(path, at + 1)) {
    if (!/[\w.-]/.test((message[at - 1] ?? "") + (message[at + path.length] ?? ""))) return true;
  }
  return false;
}
