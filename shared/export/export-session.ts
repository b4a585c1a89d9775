// source -> timeline -> facts -> briefing -> packet. The packet is on disk before any model is asked.

import { dirname, join, resolve } from "node:path";
import { formatNamed } from "../agents/list.ts";
import { readRecords, readSessionFile } from "../agents/read-session.ts";
import { explainDiskFailure, HandoffError, messageOf } from "../base/errors.ts";
import { loadSettings } from "../base/settings.ts";
import { chooseWorkspace } from "../base/workspace.ts";
import { layOut } from "../briefing/layout.ts";
import type { BriefingMaterial, Written } from "../briefing/material.ts";
import { plainOutline } from "../briefing/outline.ts";
import { dialogueOf } from "../dialogue/dialogue.ts";
import { pinnedForBriefing } from "../memory/for-briefing.ts";
import { chosenBudget } from "../packet/briefing-text.ts";
import { BRIEFING_FILE, JSON_FILE, MARKDOWN_FILE, newPacketId } from "../packet/layout.ts";
import { previewOf } from "../packet/preview.ts";
import { chosenFolder, type PublishedPacket, packetsFolder, publishPacket, revisePacket } from "../packet/publish.ts";
import { subfolderOf } from "../packet/session-folder.ts";
import type { PacketContent, PacketDraft } from "../packet/write.ts";
import type { Redactor } from "../redact/redact.ts";
import { userRedactor } from "../redact/user-redactor.ts";
import { BRIEFING_LIMIT } from "../schema/limits.ts";
import type { TaskQuery, TaskSummary } from "../schema/task-summary.ts";
import { clip } from "../text/clip.ts";
import { type FinishedTimeline, startTimeline, type TimelineBuilder, UNKNOWN_ENTRIES } from "../timeline/builder.ts";
import { encoderThread } from "../timeline/second-thread.ts";
import { deriveFacts } from "./facts.ts";
import { ignorePackets } from "./gitignore.ts";
import { type ExportOptions, type ExportResult, NO_MODEL_ASKED } from "./options.ts";

const NAME_LIMIT = 200;
const PATH_LIMIT = 1000;

export async function exportSession(options: ExportOptions): Promise<ExportResult> {
  const workspace = chooseWorkspace(options.workspace);
  const { out, model } = options;
  const parentFolder = out === undefined ? packetsFolder(workspace) : dirname(chosenFolder(workspace, out));
  const settings = loadSettings();
  const budget = chosenBudget(options.budget);
  const redactor = userRedactor(settings.redact_patterns, { workspace });
  const { redact } = redactor;
  // The goal comes first, since a secret that it names may stand bare in the session.
  const typedGoal = redactor.byRules(options.goal?.trim().toWellFormed() ?? "", ["speech"]);
  const thread = encoderThread(settings.redact_patterns);
  const builder = startTimeline({ spoolFolder: parentFolder, redactor, preview: previewOf, thread });
  try {
    const timeline = await readTimeline(options, builder);
    const earlier = options.automatic || timeline.packetsSeen.length > 0 ? await import("./earlier-packets.ts") : null;
    const rolling = earlier && options.automatic ? await earlier.rollingPacket(workspace, timeline) : null;
    if (rolling?.upToDate) return resultOf(workspace, rolling.upToDate, false);
    const parent = earlier && (await earlier.findParent(workspace, timeline, redact));
    const goal = redactor.byValue(typedGoal.text);
    const dialogue = dialogueOf(timeline);
    const facts = await deriveFacts(timeline, dialogue, {
      workspace,
      goal: goal.text || null,
      parent,
      redact,
      warn: timeline.warn,
    });
    // Not before the facts, which look at when files were last written.
    const gitignoreChanged = !rolling && (await ignorePackets(workspace, options.addGitignore));
    const branch = facts.git?.branch ?? timeline.session.branch;
    const query = { workspace, agent: timeline.session.agent, branch, folder: subfolderOf(facts) };
    const task = await taskOf(options, timeline, query);
    const pinned = redact(
      await pinnedForBriefing(workspace, (problem) => timeline.warn(problem.replace(/\.$/, ""))),
    ).text;
    const material: BriefingMaterial = { timeline, ...dialogue, facts, parent, task, now: new Date() };

    const draft = packetDraft(timeline, material, {
      workspace,
      secretsInGoal: typedGoal.count + goal.count,
      automatic: rolling !== null,
    });
    if (rolling?.id) draft.source.packet_id = rolling.id;
    const contentWith = ({ outline, generated_by, model, ...others }: Written): PacketContent => ({
      draft: {
        ...draft,
        outline,
        briefing: { generated_by, model, content: layOut(outline, BRIEFING_LIMIT), ...others },
      },
      messages: timeline.stored,
      budget,
      pinned,
    });
    let written: Written = {
      generated_by: "deterministic",
      model: null,
      outline: plainOutline(material),
      fallback_reason: whyNoModelYet(options, redact),
    };
    let packet = publishPacket(workspace, contentWith(written), { out });
    await rolling?.removeEarlier();

    if (model && "ask" in model) {
      options.onProgress?.({ stage: "briefing", model: model.id });
      const { askForBriefing } = await import("./revise.ts");
      const limits = { seconds: settings.briefing_deadline_seconds, skip: options.skipModel, redact };
      written = await askForBriefing(material, model, written, limits);
      packet = revisePacket(workspace, packet, contentWith(written));
    }
    if (options.editBriefing) {
      const { editedBriefing } = await import("./revise.ts");
      const edited = await editedBriefing(written, options.editBriefing, { budget, redact });
      if (edited) packet = revisePacket(workspace, packet, contentWith(edited));
    }
    return resultOf(workspace, packet, gitignoreChanged);
  } catch (error) {
    throw explainDiskFailure(error, `the packet in ${parentFolder}`);
  } finally {
    builder.close();
  }
}

async function readTimeline(
  options: ExportOptions,
  { sink, expect, finish }: TimelineBuilder,
): Promise<FinishedTimeline> {
  let timeline: FinishedTimeline;
  if ("file" in options) {
    const onProgress = (bytes: number, total: number): void => options.onProgress?.({ stage: "reading", bytes, total });
    const read = await readSessionFile(options.file, sink, { from: options.from, onOpen: expect, onProgress });
    timeline = finish(read, options.file === "-" ? null : resolve(options.file));
  } else if ("snapshot" in options) {
    timeline = finish(await readRecords([options.snapshot], formatNamed("snapshot"), sink, null), null);
  } else {
    timeline = finish(
      await readRecords(options.records, formatNamed(options.from), sink, null),
      options.sessionFile ?? null,
    );
  }
  // A fresh session that holds only its seed is not worth saving unasked.
  if (!timeline.messages.some(({ kind }) => !options.automatic || kind !== "custom-message")) {
    throw new HandoffError("The session has no messages yet, so there is nothing to hand off.", "empty_session");
  }
  if (options.strict && timeline.stats.unknown_entries_seen > 0) {
    const which = timeline
      .warnings()
      .find((warning) => warning.startsWith(UNKNOWN_ENTRIES))
      ?.slice(UNKNOWN_ENTRIES.length);
    const problem = `The session has entries of an unknown type${which ?? "."}`;
    throw new HandoffError(`${problem} Export without --strict to leave them out.`, "unknown_entries");
  }
  return timeline;
}

/** The reason that stays in the packet unless a model's briefing replaces it. */
function whyNoModelYet({ model }: ExportOptions, redact: Redactor): string {
  if (!model) return NO_MODEL_ASKED;
  return "unavailable" in model ? redact(model.unavailable).text : "the export was stopped before the model answered";
}

/** A task store that cannot be read costs the briefing its task, never the user their packet. */
async function taskOf(
  { findTask }: ExportOptions,
  timeline: FinishedTimeline,
  query: TaskQuery,
): Promise<TaskSummary | null> {
  try {
    return (await findTask?.(query)) ?? null;
  } catch (error) {
    timeline.warn(`The live task is left out. ${messageOf(error)}`.replace(/\.$/, ""));
    return null;
  }
}

function resultOf(workspace: string, { folder, head }: PublishedPacket, gitignoreChanged: boolean): ExportResult {
  return {
    packetId: head.source.packet_id,
    workspace,
    folder,
    jsonFile: join(folder, JSON_FILE),
    markdownFile: join(folder, MARKDOWN_FILE),
    briefingFile: join(folder, BRIEFING_FILE),
    head,
    gitignoreChanged,
  };
}

/** Everything in a packet's head but its briefing, which may be written more than once. */
function packetDraft(
  { session, stats, warnings }: FinishedTimeline,
  { facts, parent, now }: BriefingMaterial,
  { workspace, secretsInGoal, automatic }: { workspace: string; secretsInGoal: number; automatic: boolean },
): Omit<PacketDraft, "briefing"> {
  return {
    source: {
      agent: clip(session.agent, NAME_LIMIT),
      session_id: session.id && clip(session.id, NAME_LIMIT),
      session_file: session.file && clip(session.file, PATH_LIMIT),
      cwd: clip(session.cwd ?? workspace, PATH_LIMIT),
      generated_at: now.toISOString(),
      packet_id: newPacketId(),
      parent_packet_id: parent?.id ?? null,
      ...(automatic && { automatic }),
    },
    policy: {
      thinking_traces_removed: true,
      tool_calls_preserved: true,
      tool_results_preserved: true,
      command_output_preserved: true,
      extension_state_removed: true,
      secrets_redacted: true,
    },
    stats: { ...stats, secrets_redacted: stats.secrets_redacted + secretsInGoal },
    warnings: warnings(),
    facts,
  };
}
