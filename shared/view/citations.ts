import { messageAddress } from "./addresses.ts";
import { type Children, h, type Tag } from "./tree.ts";

const CITATION = /(\[#\d{1,9}(?:(?:, ?| |-|–)#?\d{1,9}){0,20}\]|\[[a-z][a-z\d]{5,31}#\d{1,9}\])/;

export interface Cited {
  evidence: number | null;
  packet?: string;
}

export interface Citations {
  /** The messages that were linked to, which the page must hold. */
  indexes: Set<number>;
  /** A link to a fact's evidence. Evidence in an earlier packet is named, not linked. */
  of(fact: Cited): Children;
  /** A stretch of a briefing, in which each `[#412]` is a link. */
  within(text: string): Children;
}

export function citation(index: number): Tag {
  return h("a.cite", { href: messageAddress(index) }, `#${index}`);
}

export function createCitations(total: number): Citations {
  const indexes = new Set<number>();
  const link = (index: number): Children => {
    if (index < 1 || index > total) return h("span.cite.absent", { title: "No such message" }, `#${index}`);
    indexes.add(index);
    return citation(index);
  };
  const of: Citations["of"] = ({ evidence, packet }) => {
    if (evidence === null) return null;
    if (!packet) return link(evidence);
    return h("span.cite.absent", { title: `handoff show ${packet} ${evidence}` }, `${packet}#${evidence}`);
  };
  const links = (cited: string): Children => {
    const [packet, index] = cited.split("#");
    if (packet) return of({ packet, evidence: Number(index) });
    return cited.split(/#?(\d+)/).map((part, position) => (position % 2 === 1 ? link(Number(part)) : part));
  };
  const within: Citations["within"] = (text) =>
    text.split(CITATION).map((part, position) => (position % 2 === 1 ? links(part.slice(1, -1)) : unescaped(part)));
  return { indexes, of, within };
}

/** A briefing writes `<` so where it quotes someone, to start no tag in Markdown. */
function unescaped(text: string): string {
  return text.replaceAll("&lt;", "<");
}
