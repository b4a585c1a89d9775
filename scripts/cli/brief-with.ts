// Who writes the briefing: a flag decides, or else the user's one answer to our offer of the receiver's model.
import type { Agent } from "../../shared/agents/agent.ts";
import { type CallableAgent, isCallable } from "../../shared/agents/bare-call.ts";
import { AGENTS, findAgent, namesOf } from "../../shared/agents/list.ts";
import { HandoffError, INVALID_INPUT, messageOf } from "../../shared/base/errors.ts";
import { cliCommand } from "../../shared/base/installation.ts";
import { findProgram } from "../../shared/base/processes.ts";
import { loadSettings, settingsFile } from "../../shared/base/settings.ts";
import { changeSettings } from "../../shared/base/settings-file.ts";
import type { ExportSettings } from "../../shared/export/options.ts";
import { agentModel, commandModel } from "./model-command.ts";
import { note } from "./output.ts";

type Writer = CallableAgent | "receiver" | "none";

/** `receiver` is the agent that will be started on the packet. Without one, only a flag has anything sent. */
export async function briefingModelFor(
  { briefWith, modelCommand }: { briefWith?: string | undefined; modelCommand?: string | undefined },
  receiver?: Agent,
  { ask = true } = {},
): Promise<ExportSettings["model"]> {
  if (modelCommand !== undefined) return commandModel(modelCommand);
  const chosen = briefWith ?? (receiver && (loadSettings().brief_with ?? (ask ? await offer(receiver) : undefined)));
  const writer = writerNamed(chosen ?? "none");
  if (writer === "none") return undefined;
  const agent = writer === "receiver" ? receiver : writer;
  if (!agent) throw new HandoffError("An export has no receiver. Name an agent after --brief-with.", INVALID_INPUT);
  if (!isCallable(agent)) return { unavailable: cannotBeCalled(agent) };

  const program = findProgram(agent.launch.program);
  if (program) return agentModel(agent, program);
  const missing = `There is no "${agent.launch.program}" on PATH to write the briefing.`;
  if (briefWith === undefined || writer === "receiver") return { unavailable: missing };
  throw new HandoffError(`${missing} Install it with "${agent.launch.install}".`, "agent_not_found");
}

/** Checks a value of `--brief-with` or of the setting `brief_with`. */
export function writerNamed(typed: string): Writer {
  const word = typed.trim().toLowerCase();
  if (word === "receiver" || word === "none") return word;
  const choices = `Use receiver, none, or one of: ${namesOf(AGENTS.filter(isCallable))}.`;
  const agent = findAgent(typed);
  if (agent && isCallable(agent)) return agent;
  const problem = agent ? cannotBeCalled(agent) : `There is no agent "${typed}" to write the briefing`;
  throw new HandoffError(`${problem}. ${choices}`, INVALID_INPUT);
}

function cannotBeCalled({ label }: Agent): string {
  return `We know no sure way to turn off the tools of ${label}, so it is never asked for a briefing`;
}

async function offer(receiver: Agent): Promise<"receiver" | "none" | undefined> {
  const canAsk = process.stdin.isTTY && process.stderr.isTTY;
  if (!canAsk || !isCallable(receiver) || !findProgram(receiver.launch.program)) return undefined;
  const [{ confirm, isCancel }, { ANSWER_SECONDS, WHAT_IS_SENT }] = await Promise.all([
    import("@clack/prompts"),
    import("../../shared/briefing/model/offer.ts"),
  ]);
  note(`${receiver.label}'s model can write a fuller briefing than code can.\n${WHAT_IS_SENT}`);
  note(`Esc, or no answer in ${ANSWER_SECONDS} seconds, sends nothing and asks again next time.`);
  const accepted = await confirm({
    message: "Let the receiving agent's model write briefings, from now on?",
    initialValue: false,
    output: process.stderr,
    signal: AbortSignal.timeout(ANSWER_SECONDS * 1000),
  });
  if (isCancel(accepted)) return undefined;
  const answer = accepted ? "receiver" : "none";
  await remember(answer);
  return answer;
}

/** Settings that cannot be written cost the user a second question, and not this handoff. */
async function remember(answer: "receiver" | "none"): Promise<void> {
  try {
    const { withTomlValue } = await import("../../shared/base/toml-file.ts");
    await changeSettings(settingsFile(), (text) => withTomlValue(text, ["brief_with"], answer));
    note(`Saved. To change it: ${cliCommand("config", "brief_with", answer === "none" ? "receiver" : "none")}`);
  } catch (error) {
    note(`Your answer holds for this time only. ${messageOf(error)}`);
  }
}
