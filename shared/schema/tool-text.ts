// How every reader words a tool call, so that all agents' calls read, search and redact alike.
import { isObject, type JsonObject, objectOf } from "./json.ts";

const MAY_NAME_A_SECRET = /pass|pwd|secret|token|key|credential|auth/i;

export interface Replacement {
  oldText: string;
  newText: string;
}

/** The tool's name, then one `key: value` for each argument. Strings stay raw; a long one starts on its own line. */
export function callText(name: string, args: unknown): string {
  if (!isObject(args)) return args === undefined || args === null ? name : `${name}\n${valueText(args)}`;
  let text = name;
  for (const [key, value] of Object.entries(args)) {
    // Quotes tell the redactor that this is a literal, and not the name of a variable.
    const quoted = typeof value === "string" && MAY_NAME_A_SECRET.test(key) && !value.includes("\n");
    const shown = quoted ? JSON.stringify(value) : valueText(value);
    text += `\n${key}:${shown.includes("\n") ? "\n" : " "}${shown}`;
  }
  return text;
}

/** An edit: its other arguments, then each replacement as a diff under a line `@@`. */
export function editText(name: string, otherArgs: JsonObject, replacements: readonly Replacement[]): string {
  const hunks = replacements.map(({ oldText, newText }) => `\n@@${signed("-", oldText)}${signed("+", newText)}`);
  return callText(name, otherArgs) + hunks.join("");
}

/** An edit with one replacement, whose two texts stand under these keys. */
export function replacementText(name: string, args: unknown, oldKey: string, newKey: string): string {
  const { [oldKey]: oldText, [newKey]: newText, ...others } = objectOf(args);
  const wellFormed = typeof oldText === "string" && typeof newText === "string";
  return wellFormed ? editText(name, others, [{ oldText, newText }]) : callText(name, args);
}

/** A command that the user ran, with its output. `ending` says how it ended when that was not cleanly. */
export function shellText(command: string, output: string, ending: string | null): string {
  return `$ ${command}\n${output.trimEnd() || "(no output)"}${ending ? `\n(${ending})` : ""}`;
}

/** The answers to a form, as the pairs from which the briefing quotes them. */
export function answersText(answers: readonly { question: string; answer: string }[]): string {
  return answers.map(({ question, answer }) => `"${question.replaceAll('"', "'")}"="${answer}"`).join(", ");
}

export function imagePlaceholder(mediaType: string | null): string {
  return `[image: ${mediaType ?? "unknown type"}]`;
}

export function attachmentPlaceholder(mediaType: string | null): string {
  return mediaType?.startsWith("image/") ? imagePlaceholder(mediaType) : `[file: ${mediaType ?? "unknown type"}]`;
}

export function valueText(value: unknown): string {
  if (typeof value === "string") return value;
  try {
    return JSON.stringify(value) ?? "";
  } catch {
    return "[a value nested too deeply to show]";
  }
}

function signed(sign: string, text: string): string {
  return text === "" ? "" : `\n${sign}${text.replaceAll("\n", `\n${sign}`)}`;
}
