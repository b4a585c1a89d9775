import { pathToFileURL } from "node:url";
import type { Command } from "commander";
import { whatIsMissing } from "../../../shared/packet/view/render.ts";
import { viewPacket } from "../../../shared/packet/view/write.ts";
import { count } from "../../../shared/text/plural.ts";
import { size } from "../../../shared/text/units.ts";
import { contextOf } from "../context.ts";
import { note, print, printJson } from "../output.ts";

export function define(command: Command): void {
  command
    .description("Write a packet as one self-contained HTML page for a person. Prints the page's path.")
    .argument("[packet]", "a folder, a JSON file or an id prefix (default: the newest one exported here)")
    .option("--out <file>", "where to write the page (default: handoff.html in the packet's folder)")
    .action(async (packet: string | undefined, { out }: { out?: string }) => {
      const { workspace, json } = contextOf(command);
      const view = await viewPacket(workspace, packet, { out });
      if (json) return printJson(view);
      print(view.file);
      const missing = whatIsMissing(view.messages_shortened, view.messages_omitted);
      note(`Packet ${view.packet_id}: ${count(view.messages, "message")} in ${size(view.bytes)}. ${missing}`.trim());
      note(`Open it in a browser: ${pathToFileURL(view.file)}`);
    });
}
