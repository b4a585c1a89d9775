import { type Command, Option } from "commander";
import type { EvidenceQuery } from "../../../shared/packet/evidence/call.ts";
import { isSelection } from "../../../shared/packet/evidence/selection.ts";
import { showEvidence } from "../../../shared/packet/evidence/show.ts";
import { ROLES } from "../../../shared/schema/session.ts";
import { contextOf } from "../context.ts";
import { print, printJson } from "../output.ts";
import { PACKET_HELP, wholeNumber } from "../packet-argument.ts";

export function define(command: Command): void {
  command
    .description("Open a packet's evidence, a page at a time. With no messages or filter named, shows the last ten.")
    .argument("[packet]", PACKET_HELP)
    .argument("[messages...]", "412, 400-420, or a citation such as '[#412]' or id#412")
    .option("--grep <text>", "messages that hold this plain text, in any letter case")
    .option("--file <path>", "messages that name this file, with the results of such calls")
    .addOption(new Option("--role <role>", "messages of this role").choices(ROLES))
    .option("--errors", "calls and commands that failed")
    .option("--offset <n>", "start at this character of one long message", wholeNumber)
    .action(async () => {
      const { workspace, json } = contextOf(command);
      const words = [...command.args];
      const packet = isSelection(words[0] ?? "") ? undefined : words.shift();
      const query = { packet, messages: words.join(" "), ...command.opts<EvidenceQuery>() };
      const { text, ...evidence } = await showEvidence(workspace, query);
      if (json) printJson({ ok: true, ...evidence });
      else print(text);
    });
}
