import { existsSync } from "node:fs";
import { resolve } from "node:path";
import type { Moment, PastCompaction } from "../../shared/agents/hooking/dialect.ts";
import { splitPluginText } from "../../shared/agents/reading/plugins.ts";
import { messageOf } from "../../shared/base/errors.ts";
import { cliCommand } from "../../shared/base/installation.ts";
import { startSession } from "../../shared/memory/cleanup.ts";
import { type Occasion, recall } from "../../shared/memory/recall.ts";
import { LIST_LIMIT } from "../../shared/memory/record.ts";
import { mentionedPaths } from "../../shared/memory/scope.ts";
import { awaitingTrust } from "../../shared/memory/trust.ts";
import { forgetSession, sessionRecord } from "../../shared/memory/usage.ts";
import { type JsonObject, stringOf } from "../../shared/schema/json.ts";
import { count } from "../../shared/text/plural.ts";
import type { Answer } from "./answer.ts";
import { answerWithPins } from "./pinned.ts";

export async function answerWithMemory(
  workspace: string,
  input: JsonObject,
  moments: readonly Moment[],
  compaction: PastCompaction | undefined,
): Promise<Answer[]> {
  // A subagent has a context of its own, which holds nothing that its parent was given. So has a compacted session.
  const session = [input.session_id, input.agent_id, compaction?.mark]
    .flatMap((part) => stringOf(part) ?? [])
    .join("/");
  const answers: Answer[] = [];
  for (const moment of moments) {
    if (moment.kind === "forgot") forgetSession(workspace, session);
    if (moment.kind === "start") {
      answers.push({ notices: await noticesAtStart(workspace).catch((error) => [messageOf(error)]) });
    }
    answers.push(await answerWithPins({ workspace, session, looksBack: compaction !== undefined }, moment));
    const occasion = occasionOf(moment, stringOf(input.cwd) ?? workspace);
    if (!occasion) continue;
    const claim = session ? sessionRecord(workspace, session).claim : () => true;
    const notes = await recall(workspace, occasion, claim);
    if (notes) answers.push({ context: notes.text, notices: [notes.notice] });
  }
  return answers;
}

function occasionOf(moment: Moment, cwd: string): Occasion | undefined {
  if (moment.kind === "files") return { files: moment.files.map((file) => resolve(cwd, file)) };
  if (moment.kind === "command") {
    const named = mentionedPaths(moment.command).slice(0, LIST_LIMIT);
    const files = named.map((path) => resolve(cwd, path)).filter((path) => existsSync(path));
    return files.length > 0 ? { files } : undefined;
  }
  // A notice that comes as a prompt would use up the memories that the user's own words are due.
  const prompt = moment.kind === "prompt" ? splitPluginText(moment.prompt).typed : "";
  return prompt === "" ? undefined : { prompt, folder: cwd };
}

async function noticesAtStart(workspace: string): Promise<string[]> {
  const notices = startSession(workspace);
  const waiting = (await awaitingTrust(workspace)).waiting.length;
  if (waiting === 0) return notices;
  return [
    ...notices,
    `Not in use: ${count(waiting, "project memory", "project memories")} that came with this repository.`,
    `To read: ${cliCommand("memory", "list")}\nTo allow: ${cliCommand("memory", "trust")}`,
  ];
}
