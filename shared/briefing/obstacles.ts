// Commands that failed and were then got past. A successor would run into the same ones.
import type { TimelineMessage } from "../schema/timeline.ts";
import { head } from "../text/clip.ts";
import { literal } from "../text/inline.ts";
import type { Block, Entry } from "./layout.ts";
import { cite, type Story } from "./story.ts";
import { commandText } from "./validation.ts";

const MESSAGES_SEARCHED = 2000;
const COMMANDS_AHEAD = 6;
const OBSTACLES_OFFERED = 5;
/** What the project or its tools refused, as opposed to a slip in the command or a fault in the code. */
const REFUSAL =
  /\b(?:hook|pre-commit|ignored by|no upstream|permission denied|command not found|not installed|rejected|protected|locked|unauthori[sz]ed|address already|requires?)\b/i;

interface Run {
  message: TimelineMessage;
  command: string;
  failed: boolean;
}

export function obstaclesBlock(story: Story): Block {
  const { timeline, facts } = story;
  const runs = timeline.messages.slice(-MESSAGES_SEARCHED).flatMap((message): Run[] => {
    const { action, outcome } = message.tool ?? {};
    if (action?.type !== "shell" || !outcome || outcome.status === "running" || outcome.status === "unrecorded")
      return [];
    return [{ message, command: action.command.replace(/^cd \S+ && /, ""), failed: outcome.status !== "ok" }];
  });
  const found = new Map<string, string>();
  for (const [at, { message, command, failed }] of runs.entries()) {
    if (!failed || facts.errors.some(({ evidence }) => evidence === message.index)) continue;
    const lines = head(timeline.text(message), 600).split("\n", 4);
    const refusal = lines.find((line) => REFUSAL.test(line));
    const ahead = refusal ? runs.slice(at + 1, at + 1 + COMMANDS_AHEAD).filter((run) => !run.failed) : [];
    const isAlike = (run: Run): boolean => programOf(run.command) === programOf(command) && run.command !== command;
    const hinted = /\b[Uu]se (--?[\w-]+)/.exec(lines.join(" "))?.[1];
    const way =
      (hinted && ahead.find((run) => isAlike(run) && run.command.includes(` ${hinted} `))) || ahead.find(isAlike);
    if (!refusal || !way) continue;
    const next = way.command.length <= 140 ? `; ${commandText(way.command, story)} worked` : "; a later try worked";
    found.set(
      head(refusal, 40),
      `- ${literal(programOf(command))} failed with ${literal(refusal, 140)}${cite(message.index)}${next}${cite(way.message.index)}.`,
    );
  }
  const entries = [...found.values()].slice(-OBSTACLES_OFFERED).map((line): Entry => [[line, 47]]);
  return { section: "Important Evidence", label: "Obstacles that were got past:", entries };
}

function programOf(command: string): string {
  return head(command, 60).split(/\s/, 2).join(" ");
}
