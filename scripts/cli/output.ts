// Results go to stdout; progress and hints go to stderr. Session text never drives the terminal.
import { inert } from "../../shared/text/terminal.ts";

export function print(text: string): void {
  process.stdout.write(`${inert(text)}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function note(text: string): void {
  process.stderr.write(`${inert(text)}\n`);
}
