import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { PacketHead } from "../schema/packet.ts";
import type { StoredMessage } from "../schema/timeline.ts";
import { writeInPieces } from "../system/buffered-writer.ts";
import { OWNER_ONLY_FILE } from "../system/private-folder.ts";
import { BRIEFING_FILE, JSON_FILE, MARKDOWN_FILE } from "./layout.ts";
import { JSON_ENDING, type PacketDraft, renderHead } from "./render-json.ts";
import { briefingMarkdown, markdownOpening, messageMarkdown } from "./render-markdown.ts";

export interface PacketContent {
  draft: PacketDraft;
  /** Called once for each attempt to write. */
  messages(): Iterable<StoredMessage>;
}

/** Writes the three files into `folder` in one pass. `directory` is where they will be, relative to the workspace. */
export function writePacketFiles(folder: string, directory: string, { draft, messages }: PacketContent): PacketHead {
  const rendered = renderHead(draft, directory);
  writeFileSync(join(folder, BRIEFING_FILE), briefingMarkdown(rendered), { mode: OWNER_ONLY_FILE });
  writeInPieces(join(folder, JSON_FILE), (json) =>
    writeInPieces(join(folder, MARKDOWN_FILE), (markdown) => {
      json.write(rendered.text);
      markdown.write(markdownOpening(rendered));
      let separator = "\n";
      for (const { message, jsonWithoutIndex } of messages()) {
        if (jsonWithoutIndex) {
          json.write(`${separator}{"index":${message.index},`);
          json.write(jsonWithoutIndex.subarray(1));
        } else json.write(separator + JSON.stringify(message));
        separator = ",\n";
        markdown.write(messageMarkdown(message, rendered.lineOffset));
      }
      json.write(JSON_ENDING);
    }),
  );
  return rendered.head;
}
