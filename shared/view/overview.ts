// The part of the page that needs no script: what the packet is, its briefing and its facts.

import { wasVersion2 } from "../packet/read/version-2.ts";
import type { OpenPacket } from "../packet/store/find.ts";
import { originLabel } from "../packet/store/origin.ts";
import type { Facts } from "../schema/facts.ts";
import { oneLine } from "../text/clip.ts";
import { count, grouped } from "../text/plural.ts";
import { inert } from "../text/terminal.ts";
import { VIEWS, viewAddress } from "./addresses.ts";
import type { Citations } from "./citations.ts";
import { factCards, failingChecks } from "./facts.ts";
import { markdownTree } from "./markdown.ts";
import { SESSION_ELEMENT } from "./page-data.ts";
import type { Stop } from "./stop.ts";
import { type Children, h, type Tag } from "./tree.ts";

const LABEL_LENGTH = 60;
const MINUTE_LENGTH = "2027-01-31T09:05".length;

export function banner({ head: { source, facts } }: OpenPacket, { headline, next }: Stop): Tag {
  const project = source.cwd.split(/[\\/]/).findLast(Boolean);
  const labels = [source.agent, project, facts?.git?.branch ?? facts?.branch?.name, timeOf(source.generated_at)];
  return h(
    "header.banner",
    h("a.control.skip", { href: `#${SESSION_ELEMENT}` }, "Skip to the session"),
    h(
      "div",
      h(
        "p.eyebrow",
        h("b", "Handoff"),
        h("code", source.packet_id),
        labels.map((label) => label && h("span", oneLine(label, LABEL_LENGTH))),
      ),
      headline,
      next && h("div.next", h("b", "Next"), h("div.prose", next)),
    ),
    VIEWS.map((view) => h("a.control.jump", { href: viewAddress(view) }, view)),
    h("button.control", { type: "button", id: "theme", hidden: "" }, "Theme"),
  );
}

export function originNotice({ entry }: OpenPacket): Children {
  const origin = originLabel(entry);
  return (
    origin && h("p.notice", `This packet was not exported here (${origin}). Check what it says before you act on it.`)
  );
}

export function briefingAndFacts(packet: OpenPacket, cite: Citations, clean: (text: string) => string): Children {
  const { briefing, facts, stats, warnings, source, policy } = packet.head;
  const author = briefing.model ? `Written by ${briefing.model}` : "Written by code, from the evidence";
  const markdown = clean(briefing.content);
  const copied = inert(`# Handoff packet ${source.packet_id}\n\n${markdown}`);
  return [
    facts && !wasVersion2(packet.head) && figures(facts),
    h(
      "article.card",
      { id: "briefing" },
      h(
        "header",
        h("h2", "Briefing"),
        h("small", { title: briefing.fallback_reason ?? "" }, author, briefing.edited && ", then edited by the user"),
        h("button.control", { type: "button", "data-copy": copied, hidden: "" }, "Copy"),
      ),
      h(
        "div.prose",
        markdown.split(/^(?=## )/m).map((section) => markdownTree(section, { heading: "h3", text: cite.within })),
      ),
    ),
    facts && factCards(facts, cite),
    warnings.map((warning) => h("p.notice", clean(warning))),
    h(
      "p.note",
      source.parent_packet_id && `Continues packet ${source.parent_packet_id}. `,
      policy.secrets_redacted
        ? `${count(stats.secrets_redacted, "secret")} redacted at export. `
        : "Secrets were redacted in this page, but not in the packet. ",
      "Prompts, code and command output can hold other private details: review the page before you share it.",
    ),
  ];
}

function figures({ checks, files, errors, commits, omitted }: Facts): Children {
  const allPass = checks.length > 0 && checks.every((check) => check.outcome === "passed" && check.current);
  const standing = allPass ? " passing" : "";
  const figure = (key: string, amount: number, label: string, tone = "plain"): Children =>
    h(
      `${amount > 0 ? "a" : "div"}.figure.${tone}`,
      amount > 0 && { href: key === "files" ? viewAddress("Changes") : `#${key}` },
      h("b", grouped(amount)),
      label,
    );
  const tally = (key: string, list: unknown[], one: string, many: string, tone?: string): Children => {
    const amount = list.length + (omitted[key] ?? 0);
    return figure(key, amount, amount === 1 ? one : many, amount > 0 ? tone : undefined);
  };
  const failed = failingChecks(checks).length;
  return h(
    "nav.figures",
    { "aria-label": "Facts" },
    failed > 0
      ? figure("checks", failed, `of ${count(checks.length, "check")} failing`, "bad")
      : tally("checks", checks, `check${standing}`, `checks${standing}`, allPass ? "good" : "plain"),
    tally("errors", errors, "open error", "open errors", "bad"),
    tally("files", files, "file changed", "files changed"),
    tally("commits", commits, "commit", "commits"),
  );
}

function timeOf(timestamp: string): string | undefined {
  const time = new Date(timestamp);
  return Number.isNaN(time.getTime())
    ? undefined
    : `${time.toISOString().slice(0, MINUTE_LENGTH).replace("T", " ")} UTC`;
}
