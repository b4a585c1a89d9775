// Code checks what the model wrote against the session, and flags in place what the evidence does not bear out.

import { ranOnOtherCode } from "../../evidence/checks/standing.ts";
import { cite } from "../../evidence/statements.ts";
import type { CheckFact } from "../../schema/work-facts.ts";
import { itemText, literal } from "../../text/inline.ts";
import type { BriefingMaterial } from "../material.ts";
import type { Draft } from "../priorities.ts";
import type { Reply } from "./read-reply.ts";

const LINES_PER_SECTION = 60;
const LINE_LENGTH = 1200;
const PATHS_SEARCHED = 40;
const CITATIONS = /\[(\w{0,32}#\d[\w#,;\s–-]{0,80})\]/g;
const PATH =
  /(?<![\w/.:@~-])(?:(?:\.{0,2}\/)?(?:[\w@.-]{1,80}\/){1,20}[\w.-]{0,80}\w\.[a-z]\w{0,7}|(?<=`)\w[\w.-]{0,80}\.(?:[cm]?[jt]sx?|py|rs|go|exs?|rb|java|md|json|ya?ml|toml|sh|sql|css|html)(?=[`:]))(?![\w/])(?::\d+)?`?/g;
/** A kind of check as a whole, with no word before it that picks out a part. */
const WHOLE_KIND: Record<CheckFact["kind"], RegExp> = {
  test: /(?:^\W*|\b(?:the|all|all \d+|and|full|whole) )(?:tests|specs|test suite|suite|pytest|vitest|jest)\b(?! (?:in|for|of|under|that)\b)/i,
  lint: /\blint(?:er|ing)?\b/i,
  types: /\b(?:type.?check\w*|tsc|mypy)\b/i,
  build: /\bbuilds?\b/i,
};
const PASSES = /\b(?:pass(?:es|ed|ing)?|green|succe(?:eds?|eded|ssful(?:ly)?))\b|\b(?:is|are) clean\b/i;
const QUALIFIED =
  /n't\b|\b(?:not|never|until|if|once|whether|should|must|make|ensure|confirm|verify|get|earlier|before|(?<!\b(?:0|no|zero) )fail\w*)\b/i;

/** The reply's sections as lines of ours, which cannot hold a heading or HTML. */
export function checkedDrafts(reply: Reply, material: BriefingMaterial, prompt: string): Draft[] {
  const sections = [...reply].map(([section, lines]) => ({ section, lines: lines.slice(0, LINES_PER_SECTION) }));
  const unseen = unseenPaths(
    sections.flatMap(({ lines }) => lines.map(({ text }) => text)).join("\n"),
    material,
    prompt,
  );
  return sections.map(({ section, lines }) => {
    const entries = lines.map(({ text, isCode, number }, at) => {
      const weight = 1 / (1 + at);
      if (isCode) return { lead: literal(text, LINE_LENGTH), weight };
      const safe = withPathsChecked(itemText(text.replace(/^#+\s+/, ""), LINE_LENGTH), unseen);
      const flagged = section === "Next Steps" ? safe : withPassesChecked(safe, material);
      return { lead: (number ? `(${number}) ` : "") + withCitationsChecked(flagged, material, prompt), weight };
    });
    return { kind: "model", section, entries };
  });
}

function withCitationsChecked(line: string, { timeline }: BriefingMaterial, prompt: string): string {
  const exists = (packet: string, index: number): boolean =>
    packet ? prompt.includes(`[${packet}#${index}]`) : index >= 1 && index <= timeline.messages.length;
  return line.replace(CITATIONS, (_, list: string) => {
    const cited = [...list.matchAll(/(?:([a-z]\w*)#|#?)(\d+)/g)].map(([, packet = "", index]) => ({
      packet,
      evidence: Number(index),
    }));
    const real = cited.filter(({ packet, evidence }) => exists(packet, evidence));
    const flag = real.length < cited.length ? " (unverified: it cited a message that does not exist)" : "";
    return (real.map(cite).join("") + flag).trim();
  });
}

function withPathsChecked(line: string, unseen: ReadonlySet<string>): string {
  const flag = " (unverified: this path is nowhere in the session)";
  const parts = line.split(/(`[^`]+`)/);
  return parts
    .map((part, at) =>
      at % 2 === 1
        ? part + (pathsIn(part).some((path) => unseen.has(path)) ? flag : "")
        : part.replace(PATH, (path) => (unseen.has(bare(path)) ? path + flag : path)),
    )
    .join("");
}

function unseenPaths(text: string, { timeline, facts }: BriefingMaterial, prompt: string): Set<string> {
  const known = [prompt, ...facts.files.map(({ path }) => path)].join("\n");
  const isIn = (source: string, path: string): boolean => source.includes(path.replace(`${timeline.session.cwd}/`, ""));
  let unseen = [...new Set(pathsIn(text))].filter((path) => !isIn(known, path)).slice(0, PATHS_SEARCHED);
  for (const message of timeline.messages) {
    if (unseen.length === 0) break;
    const source = timeline.text(message);
    unseen = unseen.filter((path) => !isIn(source, path));
  }
  // "a.ts/b.ts" names two files.
  return new Set(
    unseen.filter(
      (path) => !path.includes("/") || !path.split("/").every((part) => part.includes(".") && known.includes(part)),
    ),
  );
}

function pathsIn(text: string): string[] {
  return (text.match(PATH) ?? []).map(bare);
}

function bare(path: string): string {
  return path.replace(/^\.\/|(?::\d+)?`?$/g, "");
}

/**
 * Flags a pass only where the clause is about the very run that did not pass: it names that command, or it speaks of
 * the whole kind and no run of that kind passed. "The 19 risk tests pass" says nothing of another selection.
 */
function withPassesChecked(line: string, { facts: { checks } }: BriefingMaterial): string {
  const flags = new Set<string>();
  const cited = [...line.matchAll(/\[#(\d+)/g)].map(([, index]) => Number(index));
  for (const clause of line.split(/[.;] |, (?:but|though|while) /)) {
    if (!PASSES.test(clause) || QUALIFIED.test(clause)) continue;
    const named = checks.filter(({ command }) => clause.includes(`\`${command.replace(/ *(?:2>&1|\|).*/, "")}\``));
    const ofKind = checks.filter(({ kind }) => WHOLE_KIND[kind].test(clause));
    const passedToo = ofKind.some(
      ({ outcome, evidence }) => outcome === "passed" && (cited.includes(evidence) || !/\ball\b/i.test(clause)),
    );
    const check = named.at(-1) ?? (passedToo || clause.includes("`") ? undefined : ofKind.at(-1));
    if (check?.outcome === "failed" && !check.followed_by && !ranOnOtherCode(check)) {
      flags.add(`contradicted: the latest run failed${cite(check)}`);
    }
  }
  return line + [...flags].map((flag) => ` (${flag})`).join("");
}
