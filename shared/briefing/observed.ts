// What code observed. The sentences come from evidence/statements.ts; here they are only placed, beside the lists.
import {
  checkStatements,
  cite,
  errorStatements,
  fileCaveats,
  gitStatements,
  type Statement,
} from "../evidence/statements.ts";
import type { CutOffFact } from "../schema/facts.ts";
import type { Entry } from "../schema/outline.ts";
import type { Timeline } from "../schema/timeline.ts";
import type { FileFact } from "../schema/work-facts.ts";
import { inline, literal } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import { runningSubagents } from "./background.ts";
import type { BriefingMaterial } from "./material.ts";
import type { Draft } from "./priorities.ts";
import { isOutside, relative } from "./quotes.ts";

const LENGTH = { path: 160, subject: 130, sha: 12 };
const ERROR_LINES = 3;
const SUBAGENTS_CITED = 5;
const FILES_IN_A_LINE = 8;
const VITAL_WEIGHT = 100;
/** Just below the first line of files. */
const CAVEAT_WEIGHT = 0.6;
const OUTSIDE_WEIGHT = 0.3;

const CUT_OFF: Record<CutOffFact["reason"], string> = {
  aborted: "The user interrupted the last turn",
  error: "The last turn ended in an error",
  length: "The last reply was cut off at the model's output limit",
  unanswered: "The last prompt has no reply",
  "mid-work": "The session stops in mid-work, with no closing report",
};

export function observedDrafts(material: BriefingMaterial): Draft[] {
  const { facts, timeline } = material;
  return [
    { kind: "state", entries: [...endingEntries(material), ...statementEntries(gitStatements(facts), timeline)] },
    commitsDraft(material),
    filesDraft(material),
    { kind: "checks", entries: statementEntries(checkStatements(facts), timeline), rest: "`facts.checks`" },
    { kind: "risks", entries: statementEntries(errorStatements(facts, ERROR_LINES), timeline), rest: "`facts.errors`" },
  ];
}

function statementEntries(statements: readonly Statement[], timeline: Timeline): Entry[] {
  return statements.map(({ text, vital, elsewhere }, at) => ({
    lead: elsewhere ? text : relative(text, timeline),
    weight: (vital ? VITAL_WEIGHT : 1) / (1 + at),
  }));
}

function endingEntries({ facts: { cut_off: cutOff }, parent, timeline }: BriefingMaterial): Entry[] {
  const running = runningSubagents(timeline);
  const cited = running.slice(-SUBAGENTS_CITED).map(({ index }) => cite({ evidence: index }));
  const sentences = [
    cutOff && `${CUT_OFF[cutOff.reason]}${cite(cutOff)}${cutOff.detail ? `: ${literal(cutOff.detail)}` : "."}`,
    running.length > 0 &&
      `No end was recognised for ${count(running.length, "subagent")}${cited.join("")}, whose work may be half done.`,
    parent && `This session took over from packet ${parent.id}${cite({ evidence: parent.takenInAt })}.`,
  ];
  return sentences.flatMap((lead) => (lead ? [{ lead, weight: VITAL_WEIGHT }] : []));
}

function commitsDraft({ facts: { commits, omitted } }: BriefingMaterial): Draft {
  const entries = commits.map(({ sha, subject, evidence, packet }, at) => ({
    evidence: evidence ?? undefined,
    packet,
    lead: `${sha ? `${literal(sha, LENGTH.sha)} ` : "Commit: "}${inline(subject, LENGTH.subject)}`,
    weight: 1 / (commits.length - at),
  }));
  return {
    kind: "commits",
    label: "Commits, oldest first:",
    entries,
    leftOut: omitted.commits,
    rest: "`facts.commits`",
  };
}

/** One line for each folder, with what was changed last at the top. */
function filesDraft({ facts, stretch }: BriefingMaterial): Draft {
  const lateness = ({ evidence, packet }: FileFact): number => (packet ? 0 : (evidence ?? 0));
  const files = facts.files
    .filter(({ evidence, rewound }) => evidence !== null || rewound)
    .sort((a, b) => lateness(b) - lateness(a));
  const isLatest = (file: FileFact): boolean => lateness(file) > (stretch[0]?.prompt?.index ?? 0);
  const lines: FileFact[][] = [];
  const lineOfFolder = new Map<string, FileFact[]>();
  for (const file of files) {
    const key = `${isLatest(file)} ${folderOf(file.path)}`;
    const line = lineOfFolder.get(key);
    if (line && line.length < FILES_IN_A_LINE) line.push(file);
    else lineOfFolder.set(key, lines[lines.push([file]) - 1] ?? []);
  }
  const entries = lines.map((line, at): Entry => {
    const { path = "", evidence, packet } = line[0] ?? {};
    const folder = line.length > 1 ? folderOf(path) : "";
    const names = line.map((file) => fileText(file, folder)).join(", ");
    const lead = folder ? `In ${literal(folder, LENGTH.path)}: ${names}` : names;
    // One citation would not be true of all the files in a line.
    const cited = line.length === 1 && { evidence: evidence ?? undefined, packet };
    return { ...cited, lead, weight: (isOutside(path) ? OUTSIDE_WEIGHT : 1) / (1 + at) };
  });
  const caveats = fileCaveats(facts).map(({ text }, at) => ({ lead: text, weight: CAVEAT_WEIGHT / (1 + at) }));
  const total = files.length + (facts.omitted.files ?? 0);
  const latest = files.filter(isLatest).length;
  const recent =
    latest > 0 && latest < total ? `, ${latest} of them since${cite({ evidence: stretch[0]?.prompt?.index })}` : "";
  const label = total > 0 ? `Files changed, latest folder first (${total}${recent}):` : undefined;
  return { kind: "files", label, entries: [...entries, ...caveats], rest: "`facts.files`" };
}

function fileText({ path, status, moved_to: target, rewound }: FileFact, folder: string): string {
  const gone = target
    ? ` (moved to ${literal(target.startsWith(folder) ? target.slice(folder.length) : target, LENGTH.path)})`
    : " (deleted)";
  const name = literal(path.slice(folder.length), LENGTH.path);
  return `${name}${status === "deleted" ? gone : ""}${rewound ? " (in a rewound turn)" : ""}`;
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}
