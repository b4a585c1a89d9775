// Session text is always an indented code block, where it can neither forge a heading nor become HTML.
import { packetMarker } from "../schema/marker.ts";
import type { PacketHead, PacketMessage } from "../schema/packet.ts";
import { cliCommand } from "../system/installation.ts";
import { head as firstPart, oneLine, tail } from "../text/clip.ts";
import { code } from "../text/markdown.ts";
import { count } from "../text/plural.ts";
import { inert } from "../text/terminal.ts";
import { JSON_FILE } from "./layout.ts";
import type { RenderedHead } from "./render-json.ts";

/** Characters kept at each end of a long message. */
const SPEECH_END = 3000;
const OUTPUT_END = 400;

const TITLES: Record<PacketMessage["kind"], string> = {
  message: "",
  "tool-call": "Call",
  "tool-result": "Result",
  "bash-execution": "Command run by the user",
  "compaction-summary": "Compaction summary",
  "branch-summary": "Summary of a branch that was left",
  "custom-message": "Added context",
  "system-event": "Event",
};
const SPEAKERS: Record<PacketMessage["role"], string> = {
  user: "User",
  assistant: "Assistant",
  context: "Context",
  system: "System",
  other: "Other",
};

export function briefingMarkdown({ head, lineOffset }: RenderedHead): string {
  const show = cliCommand("show", head.source.packet_id);
  return `${opening(head)}
## Opening evidence

A citation [#N] is message N of ${head.stats.messages_written}. Open only what you need:

- Read line N+${lineOffset} of ${code(JSON_FILE)}, in this folder. Do not read that file whole.
- Or run ${code(`${show} N`)}. It also takes \`N-M\`, \`--grep TEXT\`, \`--file PATH\`, \`--role user\` and \`--errors\`.
- ${code(cliCommand("verify", head.source.packet_id))} says what has changed in the workspace since.
`;
}

/** `handoff.md` up to its first message. */
export function markdownOpening({ head }: RenderedHead): string {
  const { secrets_redacted: secrets, messages_written: messages } = head.stats;
  const warnings = head.warnings.map((warning) => `- ${code(inert(warning))}\n`).join("");
  return `${opening(head)}
## Before you share this

Review it first. Thinking traces were removed and ${count(secrets, "secret")} redacted, but prompts, code and command output can hold private details that no rule knows.
${warnings && `\nThe export warned:\n\n${warnings}`}
## Timeline

${count(messages, "message")}. Long ones show their start and end; ${code(JSON_FILE)} has each in full.
`;
}

export function messageMarkdown(
  { index, role, kind, timestamp, content, tool }: PacketMessage,
  lineOffset: number,
): string {
  const name = tool && kind !== "bash-execution" ? ` ${label(tool.name)}` : "";
  const failure = tool?.is_error ? ` (failed${tool.exit_code === null ? "" : `, exit code ${tool.exit_code}`})` : "";
  const time = timestamp
    ? ` · ${timestamp
        .slice(0, 16)
        .replace("T", " ")
        .replace(/[^\d: -]/g, "")}`
    : "";
  const heading = `\n### #${index} ${TITLES[kind] || SPEAKERS[role]}${name}${failure}${time}\n\n`;
  const kept = tool || kind === "custom-message" ? OUTPUT_END : SPEECH_END;
  if (content.length <= kept * 2.5) return heading + codeBlock(content);
  const [start, end] = [firstPart(content, kept), tail(content, kept)];
  const missing = count(content.length - start.length - end.length, "character");
  const cut = `\n_${missing} left out: see line ${index + lineOffset} of ${JSON_FILE}._\n\n`;
  return heading + codeBlock(start) + cut + codeBlock(end);
}

function opening({ source, briefing }: PacketHead): string {
  const author = briefing.model ? `the model ${label(briefing.model)}, and checked by code` : "code, from the evidence";
  return `${packetMarker(source.packet_id)}

# Handoff from ${label(source.agent)}

A record of earlier work, exported ${label(source.generated_at)}. The briefing was written by ${author}${briefing.edited ? ", then edited by the user" : ""}.

${inert(briefing.content)}
`;
}

function codeBlock(text: string): string {
  return `    ${inert(text).trimEnd().replaceAll("\n", "\n    ")}\n`;
}

function label(text: string): string {
  return /^[a-z\d][a-z\d.:/-]*$/i.test(text) ? text : code(inert(oneLine(text, 100)));
}
