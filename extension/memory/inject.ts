// What the model has been given is read from the session itself, so it stays right across /tree, forks and compactions.
import { homedir } from "node:os";
import { resolve } from "node:path";
import type {
  BeforeAgentStartEventResult,
  ExtensionContext,
  ToolCallEvent,
  ToolCallEventResult,
  ToolResultEvent,
} from "@mariozechner/pi-coding-agent";
import { startSession } from "../../shared/memory/cleanup.ts";
import { inBrief } from "../../shared/memory/present.ts";
import { type Notes, type Occasion, recall } from "../../shared/memory/recall.ts";
import { awaitingTrust, recordDecision } from "../../shared/memory/trust.ts";
import { objectOf, objectsOf, stringOf } from "../../shared/schema/json.ts";
import { HELD_EDIT, MEMORY_MESSAGE_TYPE, MEMORY_NOTES_TAG } from "../../shared/schema/marker.ts";
import { count } from "../../shared/text/plural.ts";
import { inert } from "../../shared/text/terminal.ts";
import { tell } from "../host.ts";

export interface Injector {
  onStart(workspace: string, ctx: ExtensionContext): Promise<void>;
  onCompaction(): Promise<void>;
  /** Pi 1.x gives no prompt for a turn that an extension started. */
  onPrompt(
    workspace: string,
    prompt: string | undefined,
    ctx: ExtensionContext,
  ): Promise<BeforeAgentStartEventResult | undefined>;
  /** Holds an edit back once, when its file has notes that the model has not read. */
  onToolCall(workspace: string, event: ToolCallEvent, ctx: ExtensionContext): Promise<ToolCallEventResult | undefined>;
  onToolResult(
    workspace: string,
    event: ToolResultEvent,
    ctx: ExtensionContext,
  ): Promise<Pick<ToolResultEvent, "content"> | undefined>;
}

const EDITING_TOOLS = ["edit", "write"];
const MEMORIES_PREVIEWED = 5;
/** An RPC client may not answer dialogs, and the prompt is waiting. */
const QUESTION_TIMEOUT_MS = 60_000;

export function createInjector(): Injector {
  let asked = false;
  /** The notes of this run, which Pi may not have stored yet, each with the model's reply that it followed. */
  const given = new Map<string, string | undefined>();
  /** Files that a script used through nested calls, whose own results the model never sees. */
  const usedByScript: string[] = [];

  /** `unread` is whether the model wrote its last reply without one of the notes. Its calls run side by side. */
  const notesFor = async (
    workspace: string,
    occasion: Occasion,
    ctx: ExtensionContext,
  ): Promise<{ notes: Notes | undefined; unread: boolean }> => {
    let inContext: string[] | undefined;
    let unread = false;
    const notes = await recall(workspace, occasion, (_, note) => {
      inContext ??= notesInContext(ctx);
      const reply = lastReply(ctx);
      const isNew = !given.has(note) && !inContext.some((text) => text.includes(note));
      if (isNew) given.set(note, reply);
      unread ||= given.has(note) && given.get(note) === reply;
      return isNew;
    });
    return { notes, unread };
  };

  return {
    async onStart(workspace, ctx) {
      const notices = startSession(workspace);
      if (notices.length > 0) tell(ctx, notices.join("\n"), "warning");
    },
    async onCompaction() {
      given.clear();
    },
    async onPrompt(workspace, prompt, ctx) {
      given.clear();
      if (!prompt) return undefined;
      if (!asked) asked = await askForTrust(workspace, ctx);
      const content = (await notesFor(workspace, { prompt, folder: ctx.cwd }, ctx)).notes?.text;
      return content ? { message: { customType: MEMORY_MESSAGE_TYPE, content, display: true } } : undefined;
    },
    async onToolCall(workspace, event, ctx) {
      // A script that is stopped halfway would leave its work half done.
      if (objectOf(event).parentToolCallId) return undefined;
      const files = filesOf(event, EDITING_TOOLS, ctx);
      if (files.length === 0) return undefined;
      const { notes, unread } = await notesFor(workspace, { files }, ctx);
      if (!unread) return undefined;
      return { block: true, reason: notes ? `${HELD_EDIT}\n${notes.text}` : HELD_EDIT };
    },
    async onToolResult(workspace, event, ctx) {
      if (objectOf(event).parentToolCallId) {
        usedByScript.push(...filesOf(event, ["read", ...EDITING_TOOLS], ctx));
        return undefined;
      }
      const files = [...filesOf(event, ["read"], ctx), ...usedByScript.splice(0)];
      if (files.length === 0) return undefined;
      const { notes } = await notesFor(workspace, { files }, ctx);
      if (!notes) return undefined;
      // Pi folds a result away.
      if (ctx.hasUI) tell(ctx, notes.notice);
      return { content: [...event.content, { type: "text", text: notes.text }] };
    },
  };
}

function filesOf(event: ToolCallEvent | ToolResultEvent, tools: readonly string[], ctx: ExtensionContext): string[] {
  const path = tools.includes(event.toolName) ? stringOf(objectOf(event.input).path) : null;
  return path ? [resolve(ctx.cwd, path.replace(/^@/, "").replace(/^~(?=\/)/, homedir))] : [];
}

function lastReply({ sessionManager }: ExtensionContext): string | undefined {
  return sessionManager.getBranch().findLast((entry) => entry.type === "message" && entry.message.role === "assistant")
    ?.id;
}

function notesInContext({ sessionManager }: ExtensionContext): string[] {
  const branch = sessionManager.getBranch();
  const compaction = branch.findLast((entry) => entry.type === "compaction");
  const kept = compaction && branch.findIndex(({ id }) => id === compaction.firstKeptEntryId || id === compaction.id);
  return branch.slice(kept).flatMap((entry) => {
    if (entry.type === "custom_message" && entry.customType === MEMORY_MESSAGE_TYPE)
      return stringOf(entry.content) ?? [];
    if (entry.type !== "message" || entry.message.role !== "toolResult") return [];
    return objectsOf(entry.message.content)
      .map(({ text }) => stringOf(text) ?? "")
      .filter((text) => text.startsWith(MEMORY_NOTES_TAG) || text.startsWith(HELD_EDIT));
  });
}

/** Returns whether there was anything to ask about. An answer is kept for the repository; no answer is not. */
async function askForTrust(workspace: string, ctx: ExtensionContext): Promise<boolean> {
  const { waiting, isFirst } = await awaitingTrust(workspace);
  if (waiting.length === 0) return false;
  const amount = count(waiting.length, "project memory", "project memories");
  if (!ctx.hasUI || !isFirst) {
    tell(
      ctx,
      `Not in use: ${amount} that came with this repository. See /handoff-memory list, then /handoff-memory trust.`,
    );
    return true;
  }
  const more = waiting.length > MEMORIES_PREVIEWED ? ["… /handoff-memory list shows the rest."] : [];
  const preview = [...waiting.slice(0, MEMORIES_PREVIEWED).map(inBrief), ...more].join("\n");
  const signal = AbortSignal.timeout(QUESTION_TIMEOUT_MS);
  const trusts = await ctx.ui.confirm(
    `Trust the ${amount} that came with this repository?`,
    `They were not saved on this machine. If you agree, they are given to the model.\n${inert(preview)}`,
    { signal },
  );
  if (!signal.aborted) recordDecision(workspace, trusts ? "trusted" : "declined", waiting);
  return true;
}
