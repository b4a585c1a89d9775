import { describeIssues, HandoffError } from "../../base/errors.ts";
import type { JsonObject } from "../../schema/json.ts";
import { objectOf, parseJson } from "../../schema/json.ts";
import { ROLES, type Role } from "../../schema/session.ts";
import { type SnapshotBlock, type SnapshotEntry, snapshotSchema } from "../../schema/snapshot.ts";
import { valueText } from "../../schema/tool-text.ts";
import { piCallEvent, textOf } from "../pi/messages.ts";
import { outcomeOf } from "../pi/tools.ts";
import { type EventBody, resultEvent, userCommand } from "../reading/events.ts";
import type { ActiveHistory, SessionReader, SessionSink } from "../reading/reader.ts";

const BLOCK_TYPES = ["text", "image", "thinking", "redacted_thinking"];

export function openReader(sink: SessionSink): SessionReader {
  let document: JsonObject | undefined;
  return {
    read(record, line) {
      if (document) sink.warn("Records after the snapshot were left out", `line ${line}`);
      document ??= record;
    },
    finish: () => readSnapshot(document, sink),
  };
}

function readSnapshot(document: unknown, sink: SessionSink): ActiveHistory {
  const parsed = snapshotSchema.safeParse(document);
  if (!parsed.success) {
    throw new HandoffError(
      `The snapshot is not valid. ${describeIssues(parsed.error)}. Mend those fields.`,
      "not_a_session",
    );
  }
  const { sourceAgent, sessionId, sessionFile, cwd, entries } = parsed.data;
  const bodies = entries.map((entry) => bodiesOf(entry, sink));
  pairByOrder(bodies.flat());
  const active = entries.flatMap(({ role, sourceRole, timestamp, sourceMessageId }, position) =>
    (bodies[position] ?? []).map((body) =>
      sink.emit({ ...body, sourceRole: sourceRole ?? role, timestamp, sourceId: sourceMessageId ?? null }),
    ),
  );
  const session = { agent: sourceAgent, id: sessionId ?? null, cwd: cwd ?? null, branch: null, cutOff: null };
  return { session, active, rewound: [], entries: entries.length, file: sessionFile ?? undefined };
}

function bodiesOf(entry: SnapshotEntry, sink: SessionSink): EventBody[] {
  const role: Role = ROLES.find((known) => known === entry.role.toLowerCase()) ?? "other";
  const kind = entry.kind ?? "message";
  if (role === "system" && kind === "message") {
    sink.omit("non-context");
    return [];
  }
  const bodies: EventBody[] = [];
  for (const block of entry.content) {
    const read = readBlock(block, sink);
    const last = bodies.at(-1);
    if (typeof read !== "string") bodies.push(read);
    else if (read === "") continue;
    else if (last && !last.tool) last.content += `\n${read}`;
    else bodies.push({ role, kind, content: read });
  }
  // Text beside a call is what the agent said, whatever kind the whole entry was given.
  if (bodies.some((body) => body.tool)) for (const body of bodies) if (!body.tool) body.kind = "message";
  return bodies.length > 0 ? bodies : [{ role, kind: "message", content: "" }];
}

function readBlock(block: SnapshotBlock, sink: SessionSink): EventBody | string {
  switch (block.type) {
    case "text":
      return block.text;
    case "omitted":
      sink.omit("non-context");
      return "";
    case "thinking":
      sink.omit("thinking");
      return "";
    case "unknown":
      sink.unknown(`${block.label ?? "unlabelled"} block`);
      return "";
    case "bash_execution":
      return userCommand(block);
    case "tool_call": {
      const args = typeof block.arguments === "string" ? parseJson(block.arguments) : undefined;
      return piCallEvent(block.name ?? "tool", block.id ?? null, args ?? block.arguments);
    }
    case "tool_result": {
      const name = block.toolName ?? "tool";
      const output = isBlockList(block.content) ? textOf(block.content, sink) : valueText(block.content ?? "");
      return resultEvent(name, block.toolCallId ?? null, output, outcomeOf(name, block.isError === true, output));
    }
  }
}

function isBlockList(content: unknown): boolean {
  return Array.isArray(content) && content.some((item) => BLOCK_TYPES.includes(String(objectOf(item).type)));
}

/** A snapshot's calls need not have ids: a result then answers the oldest open call of its tool in that turn. */
function pairByOrder(bodies: readonly EventBody[]): void {
  let open: NonNullable<EventBody["tool"]>[] = [];
  let afterResult = false;
  for (const [position, { kind, tool }] of bodies.entries()) {
    if (kind === "tool-call" && tool?.callId === null) {
      if (afterResult) open = [];
      open.push(tool);
      afterResult = false;
    } else if (kind === "tool-result" && tool) {
      afterResult = true;
      const at = open.findIndex((call) => call.name === tool.name || tool.name === "tool");
      const [call] = at === -1 ? [] : open.splice(at, 1);
      if (!call) continue;
      tool.callId ??= `call-${position + 1}`;
      call.callId = tool.callId;
    }
  }
}
