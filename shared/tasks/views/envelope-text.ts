import { isObject } from "../../schema/json.ts";
import type { Envelope } from "../envelope.ts";
import { SHORTENED } from "./budget.ts";

/** An envelope for people. */
export function envelopeText<Data>(
  envelope: Envelope<Data>,
  text: (data: Data) => string = (data) => outline(data).join("\n"),
): string {
  const body = envelope.ok ? text(envelope.data) : `Failed (${envelope.data.code}): ${envelope.data.error}`;
  const problem = envelope.ok && envelope.dashboard_md_regen_error;
  const warnings = [...(envelope.warnings ?? []), ...(problem ? [problem] : [])];
  return [
    body,
    ...warnings.map((warning) =>
      warning === SHORTENED ? "Long text may be cut; --detail full shows it whole." : `Warning: ${warning}`,
    ),
  ].join("\n");
}

/** Nested values by indentation, without those that are empty. */
function outline(value: unknown): string[] {
  if (Array.isArray(value))
    return value.flatMap((item) => outline(item).map((line, position) => (position === 0 ? "- " : "  ") + line));
  if (!isObject(value)) return value === null || value === undefined || value === "" ? [] : String(value).split("\n");
  return Object.entries(value).flatMap(([key, child]) => {
    const lines = outline(child);
    const label = key.replaceAll("_", " ");
    if (lines.length === 0) return [];
    return lines.length === 1 && typeof child !== "object"
      ? [`${label}: ${lines[0]}`]
      : [`${label}:`, ...lines.map((line) => `  ${line}`)];
  });
}
