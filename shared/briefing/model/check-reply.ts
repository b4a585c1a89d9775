// Code checks what the model wrote against the session, and flags in place what the evidence does not bear out.
import type { CheckFact } from "../../schema/work-facts.ts";
import { itemText, literal } from "../../text/inline.ts";
import type { Block, Entry } from "../layout.ts";
import { cite, type Story } from "../story.ts";
import type { Reply, ReplyLine } from "./read-reply.ts";

const LINES_PER_SECTION = 60;
const LINE_LENGTH = 1200;
const PATHS_SEARCHED = 40;
const CITATIONS = /\[(\w{0,32}#\d[\w#,;\s–-]{0,80})\]/g;
const PATH =
  /(?<![\w/.:@~-])(?:(?:\.{0,2}\/)?(?:[\w@.-]{1,80}\/){1,20}[\w.-]{0,80}\w\.[a-z]\w{0,7}|(?<=`)\w[\w.-]{0,80}\.(?:[cm]?[jt]sx?|py|rs|go|exs?|rb|java|md|json|ya?ml|toml|sh|sql|css|html)(?=[`:]))(?![\w/])(?::\d+)?`?/g;
const SUBJECTS: Record<CheckFact["kind"], RegExp> = {
  test: /\b(?:tests?|specs?|suite|pytest|vitest|jest)\b/i,
  lint: /\blint(?:er|ing)?\b/i,
  types: /\b(?:type.?check\w*|tsc|mypy)\b/i,
  build: /\bbuilds?\b/i,
};
const PASSES = /\b(?:pass(?:es|ed|ing)?|green|succe(?:eds?|eded|ssful(?:ly)?))\b|\b(?:is|are) clean\b/i;
const QUALIFIED =
  /n't\b|\b(?:not|never|until|if|once|whether|should|must|make|ensure|confirm|verify|get|earlier|before|(?<!\b(?:0|no|zero) )fail\w*)\b/i;

/** The reply's sections as lines of ours, which cannot hold a heading or HTML. */
export function checkedLines(reply: Reply, story: Story, prompt: string): Block[] {
  const sections = [...reply].map(([section, lines]) => ({ section, lines: lines.slice(0, LINES_PER_SECTION) }));
  const unseen = unseenPaths(sections.flatMap(({ lines }) => lines.map(({ text }) => text)).join("\n"), story, prompt);
  return sections.map(({ section, lines }) => {
    let length = 0;
    const entries = lines.map((line, at): Entry => {
      const form = (limit: number): string => {
        if (line.isCode) return `${markOf(line, at)}${literal(line.text, limit)}`;
        const safe = withPathsChecked(itemText(line.text.replace(/^#+\s+/, ""), limit), unseen);
        const flagged = section === "Next Steps" ? safe : withPassesChecked(safe, story);
        return markOf(line, at) + withCitationsChecked(flagged, story, prompt);
      };
      // Each section's first lines come before any section's last, and before the longer lists that code adds.
      const importance = at === 0 ? 99 : 88 - length / 100;
      length += line.text.length;
      return [
        [form(300), importance],
        [form(LINE_LENGTH), Math.min(importance, 88) - 0.5],
      ];
    });
    return { section, entries, more: (leftOut) => `(${leftOut} more of the model's lines did not fit.)` };
  });
}

function markOf({ depth, number }: ReplyLine, position: number): string {
  return depth === 2 && position > 0 ? "  - " : number ? `${number}. ` : "- ";
}

function withCitationsChecked(line: string, { timeline }: Story, prompt: string): string {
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

function unseenPaths(text: string, { timeline, facts }: Story, prompt: string): Set<string> {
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

function withPassesChecked(line: string, { facts: { checks } }: Story): string {
  const flags = new Set<string>();
  for (const clause of line.split(/[.;] |, (?:but|though|while) /)) {
    if (!PASSES.test(clause) || QUALIFIED.test(clause)) continue;
    const named = checks.filter(({ command }) => clause.includes(`\`${command.replace(/ *(?:2>&1|\|).*/, "")}\``));
    const kinds = Object.entries(SUBJECTS).flatMap(([kind, subject]) => (subject.test(clause) ? [kind] : []));
    const latest =
      named.length > 0
        ? named.slice(-1)
        : kinds.flatMap((kind) => checks.findLast((check) => check.kind === kind) ?? []);
    for (const check of latest) {
      if (check.outcome === "failed") flags.add(`contradicted: the latest run failed${cite(check)}`);
      if (check.outcome === "unknown") flags.add(`unverified: the latest run's result is unknown${cite(check)}`);
    }
    if (named.length === 0 && kinds.includes("test") && !checks.some(({ kind }) => kind === "test")) {
      flags.add("unverified: no test run was seen");
    }
  }
  return line + [...flags].map((flag) => ` (${flag})`).join("");
}
