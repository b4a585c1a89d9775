import type { ExtensionCommandContext } from "@mariozechner/pi-coding-agent";
import { findWorkspace } from "../../shared/base/workspace.ts";
import { exportSession } from "../../shared/export/export-session.ts";
import type { ExportResult } from "../../shared/export/options.ts";
import { exportReport } from "../../shared/export/report.ts";
import type { BriefingEditor } from "../../shared/export/revise.ts";
import { resumePacket } from "../../shared/packet/resume.ts";
import { SEED_MESSAGE_TYPE } from "../../shared/schema/marker.ts";
import { tell, unquoted } from "../host.ts";
import { offerMemories } from "../memory/offer.ts";
import { idleOrLimited, liveSession } from "./live-session.ts";
import { briefingModel, type Running } from "./model.ts";

export interface Loader {
  /** Fires when the user presses Esc. */
  signal: AbortSignal;
  show(text: string): void;
  hide(): Promise<void>;
}

const STATUS_KEY = "handoff";

export async function exportCommand(goal: string, running: Running<ExtensionCommandContext>): Promise<void> {
  const result = await exportLive(goal, running);
  // Pi shows only the last of several notices in a row.
  tell(running.ctx, [reportWithPaths(result), await offerMemories(result, running.ctx)].filter(Boolean).join("\n\n"));
}

export async function nextCommand(goal: string, running: Running<ExtensionCommandContext>): Promise<void> {
  const { ctx } = running;
  let cancelled = false;
  const edit: BriefingEditor = async (briefing, problem) => {
    const edited = await ctx.ui.editor(problem ?? "Edit the briefing for the next session", briefing);
    cancelled = edited === undefined;
    return edited;
  };
  const result = await exportLive(goal, running, ctx.hasUI ? edit : undefined);
  const report = reportWithPaths(result);
  if (cancelled) return tell(ctx, `No new session was opened.\n${report}`);

  // Ahead of the seed, which then has what the user pins here.
  const kept = await offerMemories(result, ctx);
  const { text: seed } = await resumePacket(findWorkspace(ctx.cwd), result.folder, { via: "tool" });
  const draft = unquoted(goal).trim() || "Carry on from the briefing.";
  const opened = await ctx.newSession({
    parentSession: ctx.sessionManager.getSessionFile(),
    setup: async (session) => void session.appendCustomMessageEntry(SEED_MESSAGE_TYPE, seed, true),
    // From here on, the old session's `ctx` throws.
    async withSession(next) {
      if (next.hasUI) next.ui.setEditorText(draft);
      else tell(next, report);
      if (kept) tell(next, kept);
    },
  });
  if (opened.cancelled) tell(ctx, `Another extension kept this session open.\n${report}`, "warning");
}

async function exportLive(
  goal: string,
  running: Running<ExtensionCommandContext>,
  edit?: BriefingEditor,
): Promise<ExportResult> {
  const { ctx } = running;
  const loader = loaderFor(running);
  ctx.ui.setStatus(STATUS_KEY, ctx.isIdle() ? "Writing the handoff…" : "The handoff waits for the agent to finish…");
  try {
    const limit = await idleOrLimited(ctx);
    const session = liveSession(ctx);
    // Left to retry, Pi could start changing files under the next agent.
    if (limit) ctx.abort();
    return await exportSession({
      ...session,
      goal: unquoted(goal),
      model: await briefingModel(running, limit),
      skipModel: loader.signal,
      onProgress(progress) {
        if (progress.stage !== "briefing") return;
        ctx.ui.setStatus(STATUS_KEY, undefined);
        loader.show(`Asking ${progress.model} for the briefing. Esc skips it and keeps the packet.`);
      },
      editBriefing: edit && ((briefing, problem) => loader.hide().then(() => edit(briefing, problem))),
    });
  } finally {
    await loader.hide();
    ctx.ui.setStatus(STATUS_KEY, undefined);
  }
}

function reportWithPaths(result: ExportResult): string {
  return `Handoff written:\n  ${result.jsonFile}\n  ${result.markdownFile}\n${exportReport(result)}`;
}

/** Only the TUI draws it. The work goes on outside it, because the other modes never run its callback. */
function loaderFor({ ctx, host }: Running): Loader {
  const pressed = new AbortController();
  let close: (() => void) | undefined;
  let shown: Promise<unknown> | undefined;
  return {
    signal: pressed.signal,
    show(text) {
      shown = ctx.ui.custom<void>((tui, theme, _keys, done) => {
        const loader = new host.BorderedLoader(tui, theme, text);
        loader.onAbort = () => pressed.abort();
        close = done;
        return loader;
      });
    },
    async hide() {
      close?.();
      close = undefined;
      await shown;
    },
  };
}
