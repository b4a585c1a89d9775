import { InvalidArgumentError } from "commander";

export const PACKET_HELP =
  "an id or its start, a folder or a JSON file (default: the newest exported in this worktree)";

export function wholeNumber(text: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new InvalidArgumentError("Expected a whole number.");
}
