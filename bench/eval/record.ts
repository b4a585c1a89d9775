// What a session holds, whatever the spacing, punctuation and markup of the text that is looked for.
import { stripVTControlCharacters } from "node:util";
import type { Packet, PacketMessage } from "../../shared/schema/packet.ts";

const CUT = /\[…\]|…|⏎/;
const LINK_TARGET = /(?<=\]) ?\([^()\s]*\)/g;
const TAG = /<\/?[a-z][\w-]*>/g;

export interface SessionRecord {
  packet: Packet;
  /** The pieces of a quotation, between its marked cuts, that no message holds. */
  unsaid(quotation: string): string[];
  wasSaid(quotation: string): boolean;
  /** By anyone but the agent. */
  wasToldToAgent(quotation: string): boolean;
  /** A file, commit, branch or command. */
  names(name: string): boolean;
}

/** `file` is the session's own text, which names things that no message does, such as its branch. */
export function recordOf(packet: Packet, file: string): SessionRecord {
  const text = textOf(packet.messages);
  const holds = finderIn(text, packet.source.cwd);
  const told = finderIn(textOf(packet.messages.filter(({ role }) => role !== "assistant")), packet.source.cwd);
  const isWritten = (name: string): boolean => text.includes(name) || file.includes(name);
  const isNamed = (name: string): boolean => {
    // A path may be joined from a folder and a name that the session gave apart.
    if (!/\s/.test(name)) return name.split(/["/\\]/).every(isWritten);
    return holds(name) || isWritten(name);
  };
  const piecesOf = (quotation: string): string[] => quotation.split(CUT).map((piece) => piece.trim());
  return {
    packet,
    unsaid: (quotation) => piecesOf(quotation).filter((piece) => !holds(piece)),
    wasSaid: (quotation) => piecesOf(quotation).every(holds),
    wasToldToAgent: (quotation) => piecesOf(quotation).every(told),
    // A command's lines stand together in its call, and one of them alone would be taken for a path.
    names: (name) => [name, name.replaceAll("⏎", "")].some((form) => piecesOf(form).every(isNamed)),
  };
}

function textOf(messages: readonly PacketMessage[]): string {
  return stripVTControlCharacters(messages.map(({ content }) => content).join("\n"));
}

/** A text may be shown without its links' targets or its tags, and as seen from the session's folder. */
function finderIn(text: string, folder: string): (part: string) => boolean {
  const here = lettersOf(folder);
  const versions = [text, text.replace(LINK_TARGET, ""), text.replace(TAG, "")].map(lettersOf);
  const all = versions.flatMap((version) => [
    version,
    version.replaceAll(here, ""),
    version.replaceAll(`cd${here}`, "").replaceAll(here, ""),
  ]);
  return (part) => {
    const forms = [part, part.replace(LINK_TARGET, "")].map(lettersOf);
    return forms.some((letters) => all.some((version) => version.includes(letters)));
  };
}

function lettersOf(text: string): string {
  return text
    .replaceAll("&lt;", "")
    .replace(/[^\p{L}\p{N}]+/gu, "")
    .toLowerCase();
}
