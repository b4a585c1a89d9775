// Runs inside OpenCode. It only passes events to the hook, so that our own code runs on the Node that it was tested on.
import { runProcess } from "../../base/processes.ts";
import { type JsonObject, objectOf, parseJson, stringOf } from "../../schema/json.ts";
import type { HookCall } from "../agent.ts";
import { SAVE_SECONDS } from "../hooking/common-events.ts";
import { FILE_TOOLS } from "./hooks.ts";

/** What we use of a plugin's input. */
interface Host {
  directory: string;
  client: {
    session: { get(request: { path: { id: string } }): Promise<{ data?: { parentID?: string } }> };
    tui: { showToast(request: { body: JsonObject }): Promise<unknown> };
  };
}

interface Message {
  info: JsonObject;
  parts: JsonObject[];
}

interface Hooks {
  event(input: { event: { type: string; properties?: JsonObject } }): Promise<void>;
  "chat.message"(input: { sessionID: string }, output: { parts: JsonObject[] }): Promise<void>;
  "tool.execute.after"(
    input: { tool: string; sessionID: string; args?: unknown },
    output: { output: string },
  ): Promise<void>;
  "experimental.session.compacting"(input: { sessionID: string }): Promise<void>;
  "experimental.chat.messages.transform"(input: unknown, output: { messages: Message[] }): Promise<void>;
}

interface HookAnswer {
  context?: string | null;
  notice?: string | null;
}

/** Long enough to copy the command from it. */
const WARNING_TOAST = { variant: "warning", duration: 60_000 };
/** For an answer that also gives the model something: its notice says what. */
const INFO_TOAST = { variant: "info", duration: 8000 };

export function handoffPlugin(call: HookCall): (host: Host) => Promise<Hooks> {
  return async (host) => hooksOf(call, host);
}

function hooksOf(call: HookCall, host: Host): Hooks {
  /** For each session, its packet as it was given after its last summary. */
  const recaps = new Map<string, { summary: unknown; answer: HookAnswer }>();
  /** What each session was told of a limit since its last prompt. */
  const told = new Map<string, HookAnswer>();
  /** What the hook said as each session began in this process. It goes to the model with the next prompt. */
  const starts = new Map<string, Promise<HookAnswer>>();
  let lastFailure = Promise.resolve();

  const ask = async (event: string, session: string, fields: JsonObject = {}): Promise<HookAnswer> => {
    const answer = await askHook(call, { hook_event_name: event, session_id: session, cwd: host.directory, ...fields });
    await showNotice(host, answer);
    return answer;
  };

  const topSession = async (id: string): Promise<string> => {
    const parent = (await host.client.session.get({ path: { id } })).data?.parentID;
    return parent ? topSession(parent) : id;
  };

  /** A resumed session has no event for its start. A subagent's session has no start of its own. */
  const start = (session: string): Promise<HookAnswer> => {
    const answer =
      starts.get(session) ??
      topSession(session).then(
        (top) => (top === session ? ask("SessionStart", session) : {}),
        () => ({}),
      );
    starts.set(session, answer);
    return answer;
  };

  /** One limit comes as several events at once, and each would save a packet. */
  const reportFailure = async (event: string, id: string, fields: JsonObject): Promise<void> => {
    const session = await topSession(id);
    lastFailure = lastFailure.then(async () => {
      const earlier = told.get(session);
      // There is room for one toast, and the host's own for its last failed try takes the place of ours.
      if (earlier) return event === "Failed" ? showNotice(host, earlier) : undefined;
      const answer = await ask(event, session, fields);
      if (answer.notice) told.set(session, answer);
    });
  };

  return {
    async event({ event: { type, properties: { sessionID, info, status, error } = {} } }) {
      const session = stringOf(sessionID ?? objectOf(info).id);
      if (!session) return;
      if (type === "session.created" && !objectOf(info).parentID) await start(session);
      if (type === "session.error") await reportFailure("Failed", session, { error });
      if (type === "session.status" && objectOf(status).type === "retry") {
        await reportFailure("Retrying", session, { status });
      }
    },
    async "chat.message"({ sessionID }, { parts }) {
      const typed = parts.filter(({ type, synthetic }) => type === "text" && !synthetic);
      if (typed.length === 0) return;
      told.delete(sessionID);
      const { context: opening } = await start(sessionID);
      starts.set(sessionID, Promise.resolve({}));
      if (opening) addText(parts, opening);
      const { context: notes } = await ask("UserPromptSubmit", sessionID, {
        prompt: typed.map(({ text }) => text).join("\n"),
      });
      if (notes) addText(parts, notes);
    },
    async "tool.execute.after"({ tool, sessionID, args }, output) {
      if (!FILE_TOOLS.split("|").includes(tool)) return;
      const { context: notes } = await ask("PostToolUse", sessionID, { tool_name: tool, tool_input: args });
      if (notes) output.output += `\n\n<system-reminder>\n${notes}\n</system-reminder>`;
    },
    async "experimental.session.compacting"({ sessionID }) {
      await ask("Compacting", sessionID);
    },
    // These are copies, made for one request.
    async "experimental.chat.messages.transform"(_, { messages }) {
      const summary = messages.findLast(({ info }) => info.summary === true && info.finish && !info.error)?.info;
      const session = stringOf(summary?.sessionID);
      const request = messages.find(({ info }) => info.id === summary?.parentID);
      if (!summary || !session || !request) return;
      if (recaps.get(session)?.summary !== summary.id) {
        const answer = (await topSession(session)) === session ? await ask("Compacted", session) : {};
        recaps.set(session, { summary: summary.id, answer });
      }
      const recap = recaps.get(session)?.answer.context;
      if (recap) addText(request.parts, recap);
    },
  };
}

/** A hook that cannot run must not fail the user's turn. */
async function askHook({ command, env }: HookCall, input: JsonObject): Promise<HookAnswer> {
  const [program = "", ...args] = command;
  const options = { input: JSON.stringify(input), env: { ...process.env, ...env }, deadlineMs: SAVE_SECONDS * 1000 };
  try {
    const { systemMessage, hookSpecificOutput } = objectOf(
      parseJson((await runProcess(program, args, options)).stdout),
    );
    return { context: stringOf(objectOf(hookSpecificOutput).additionalContext), notice: stringOf(systemMessage) };
  } catch {
    return {};
  }
}

async function showNotice({ client }: Host, { context, notice }: HookAnswer): Promise<void> {
  if (!notice) return;
  const body = { title: "handoff", message: notice, ...(context ? INFO_TOAST : WARNING_TOAST) };
  // Nor must a toast that cannot be shown.
  await client.tui.showToast({ body }).catch(() => undefined);
}

/** Parts are ordered by their ids. One that is `synthetic` reaches the model, and is not shown as the user's. */
function addText(parts: JsonObject[], text: string): void {
  const { id, sessionID, messageID } = objectOf(parts.at(-1));
  parts.push({ id: `${id}h`, sessionID, messageID, type: "text", text, synthetic: true });
}
