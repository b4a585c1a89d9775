import { createHash } from "node:crypto";
import { join } from "node:path";
import { readTextFile } from "../base/files.ts";
import { packageRoot } from "../base/installation.ts";
import type { OpenPacket } from "../packet/store/find.ts";
import type { Facts } from "../schema/facts.ts";
import { count } from "../text/plural.ts";
import { createCitations } from "./citations.ts";
import { conversationOf } from "./conversation.ts";
import { type Evidence, selectEvidence } from "./evidence.ts";
import { banner, briefingAndFacts, originNotice } from "./overview.ts";
import { DATA_ELEMENT, type Milestone, type PageData, SESSION_ELEMENT } from "./page-data.ts";
import { stopOf } from "./stop.ts";
import { traceCalls } from "./trace.ts";
import { h, textIn, toHtml } from "./tree.ts";

/** How every page starts, by which an earlier one is known. */
export const PAGE_OPENING = '<!doctype html>\n<html lang="en" data-handoff-view>';
const SHORT_SHA_LENGTH = 7;

/** The whole page. Its policy lets our one script and one style sheet run, by their hashes, and nothing load. */
export async function renderPage(
  packet: OpenPacket,
  clean: (text: string) => string,
): Promise<{ html: string; evidence: Evidence }> {
  const { source, stats, facts } = packet.head;
  const cite = createCitations(stats.messages_written);
  const summary = briefingAndFacts(packet, cite, clean);
  const evidence = selectEvidence(packet, { bytes: packet.entry.bytes, cited: cite.indexes, clean });
  const { messages } = evidence;
  const conversation = conversationOf(messages, source.cwd);

  const data: PageData = {
    packetId: source.packet_id,
    files: await traceCalls(messages, packet.head),
    filesOmitted: facts?.omitted.files ?? 0,
    unconfirmedEdits: facts?.unconfirmed_edits === true,
    milestones: facts ? milestonesOf(facts) : [],
    messages,
  };
  const stop = stopOf(packet.head, { conversation, cite, clean });
  const overview = h(
    "section.overview",
    { "aria-label": "Briefing and facts", tabindex: "0" },
    originNotice(packet),
    stop.card,
    summary,
  );
  const missing = whatIsMissing(evidence.shortened, evidence.omitted);
  const session = h(
    "section.session",
    { id: SESSION_ELEMENT, "aria-label": "Session" },
    missing && h("p.notice", `${missing} `, h("code", `handoff show ${source.packet_id} N`), " opens any message."),
    h("noscript", h("p.notice", "This part needs JavaScript. The packet's handoff.md has the messages as text.")),
  );
  const [script, style] = [asset("page.js"), asset("page.css")];
  const policy = `default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'`;
  const html = `${PAGE_OPENING}
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${toHtml(h("title", textIn(stop.headline)))}
<style>${style}</style>
${toHtml(banner(packet, stop))}
${toHtml(h("main", overview, session))}
<script type="application/json" id="${DATA_ELEMENT}">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</html>
`;
  return { html, evidence };
}

/** Empty when the page holds the whole packet. */
export function whatIsMissing(shortened: number, omitted: number): string {
  const parts = [
    omitted > 0 && `leaves out ${count(omitted, "early message")}`,
    shortened > 0 && `shows only the start and end of ${count(shortened, "long message")}`,
  ].filter(Boolean);
  return parts.length > 0 ? `To stay quick, the page ${parts.join(" and ")}.` : "";
}

function asset(name: string): string {
  return readTextFile(join(packageRoot(), "dist", name));
}

function hashOf(text: string): string {
  return `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
}

function milestonesOf({ commits, tags, published }: Facts): Milestone[] {
  const all = [
    ...commits.map((commit) => {
      const name = [commit.sha?.slice(0, SHORT_SHA_LENGTH), commit.subject].filter(Boolean).join(" ");
      return { ...commit, kind: "commit", name };
    }),
    ...tags.map((tag) => ({ ...tag, kind: "tag" })),
    ...published,
  ];
  return all.filter(({ packet }) => !packet).map(({ evidence, kind, name }) => ({ index: evidence, kind, text: name }));
}
