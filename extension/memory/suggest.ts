import type { ExtensionCommandContext } from "@mariozechner/pi-coding-agent";
import { presentSave, presentSuggestions } from "../../shared/memory/present.ts";
import { suggest } from "../../shared/memory/suggest.ts";
import { oneLine } from "../../shared/text/clip.ts";
import { inert } from "../../shared/text/terminal.ts";

const DONE = "Done";
const OPTION_LENGTH = 300;

/** Lets the user pick rules to save, one at a time. Without a UI, it only lists them. Returns what to show. */
export async function offerRules(
  workspace: string,
  packet: string | undefined,
  ctx: ExtensionCommandContext,
): Promise<string> {
  const found = await suggest(workspace, packet, []);
  const offered = found.suggestions.filter(({ saved_as }) => !saved_as);
  if (!ctx.hasUI || offered.length === 0) return presentSuggestions(found);
  const options = new Map(
    offered.map(({ number, text, evidence }) => [
      `${number}. ${inert(oneLine(text, OPTION_LENGTH))} [#${evidence}]`,
      number,
    ]),
  );
  const outcomes: string[] = [];
  while (options.size > 0) {
    const title = `Rules in packet ${found.packet_id}. Pick one to keep as project memory.`;
    const picked = (await ctx.ui.select(title, [...options.keys(), DONE])) ?? DONE;
    const number = options.get(picked);
    if (!number) break;
    options.delete(picked);
    outcomes.push(...(await suggest(workspace, packet ?? found.packet_id, [number])).saved.map(presentSave));
  }
  return outcomes.join("\n") || "Nothing was saved.";
}
