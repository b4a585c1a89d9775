// The page's messages in the form that an export works on, so that the same code finds their turns and their changes.
import { type Dialogue, dialogueOf } from "../dialogue/dialogue.ts";
import type { ToolAction, ToolStatus } from "../schema/session.ts";
import type { Timeline, TimelineMessage } from "../schema/timeline.ts";
import { commandOf, filesOf } from "./call-text.ts";
import type { PageMessage } from "./page-data.ts";
import { noteRequests } from "./requests.ts";
import { type Step, stepsOf } from "./steps.ts";

const FOLDER_ARGUMENT = /^(?:workdir|cwd|dir_path|directory): (.+)/m;

export interface Conversation extends Dialogue {
  timeline: Timeline;
  /** The timeline counts from 1 without a gap, which the packet's numbers may not do in a page. */
  messageAt(position: number): PageMessage | undefined;
}

/** Each prompt among the messages gets its `request`. */
export function conversationOf(messages: PageMessage[], cwd: string): Conversation {
  const timeline = timelineOf(messages, cwd, false);
  const dialogue = dialogueOf(timeline);
  noteRequests(dialogue.prompts, messages);
  return { ...dialogue, timeline, messageAt: (position) => messages[position - 1] };
}

export function timelineOf(messages: PageMessage[], cwd: string, shellKeepsFolder: boolean): Timeline {
  const made = new Map(
    messages.map((message, at): [PageMessage, TimelineMessage] => {
      const { role, kind, timestamp, content } = message;
      return [message, { index: at + 1, role, kind, timestamp, length: content.length }];
    }),
  );
  const texts = messages.map(textOf);
  for (const step of stepsOf(messages)) {
    const action = actionOf(step.startedBy ?? step);
    const last = step.results.at(-1) ?? step.message;
    const [call, ending] = [made.get(step.message), made.get(last)];
    if (!call || !ending || !last.tool) continue;
    const tool = { name: last.tool.name, callId: last.tool.call_id, action };
    call.tool = tool;
    if (last.tool.unfinished === "no-result") continue;
    const outcome = { status: statusOf(last.tool), exitCode: last.tool.exit_code };
    ending.tool = { ...tool, outcome, sequel: step.startedBy && "adds" };
    if (call === ending) continue;
    [call.partner, ending.partner] = [ending, call];
    texts[ending.index - 1] = step.results.map(textOf).join("\n");
  }
  return {
    session: { agent: "", id: null, file: null, cwd, branch: null, cutOff: null, shellKeepsFolder },
    messages: [...made.values()],
    rewound: [],
    packetsSeen: [],
    instructionFiles: [],
    text: ({ index }) => texts[index - 1] ?? "",
  };
}

function textOf({ content, cut }: PageMessage): string {
  return cut ? `${content}\n[…]\n${cut.tail}` : content;
}

function actionOf({ type, message }: Step): ToolAction | undefined {
  if (type === "edit") return { type, changes: filesOf(message) };
  if (type !== "command") return undefined;
  const { command, others } = commandOf(message);
  return { type: "shell", command, cwd: FOLDER_ARGUMENT.exec(others.join("\n"))?.[1] };
}

function statusOf({ unfinished, is_error }: NonNullable<PageMessage["tool"]>): ToolStatus {
  if (unfinished === "not-run") return "not-run";
  if (is_error === null) return "unrecorded";
  return is_error ? "error" : "ok";
}
