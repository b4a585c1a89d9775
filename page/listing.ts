// Which rows a view, a filter and a search leave, and how to say so.
import { count, grouped } from "../shared/text/plural.ts";
import type { View } from "../shared/view/addresses.ts";
import type { PageData } from "../shared/view/page-data.ts";
import { FILTERS, stepsOf } from "../shared/view/steps.ts";
import { type FileRow, fileRows } from "./file-row.ts";
import { type Row, shownText } from "./row.ts";
import { queryOf } from "./search.ts";
import { type StepRow, stepRow } from "./step-row.ts";
import { turnRow } from "./turn-row.ts";
import { turnsOf } from "./turns.ts";

const HIDDEN_FAILURES =
  "Where a pipe hid the exit code, a command is listed only if its output shows a failed test, lint, type check or build.";
const NOUNS = { Outline: "turn", Changes: "file", Timeline: "row" };

export interface Views {
  Outline: Row[];
  Changes: FileRow[];
  Timeline: StepRow[];
  filesOmitted: number;
  changesNote: string;
}

export interface Choice {
  view: View;
  /** Of the timeline. */
  filter: string;
  text: string;
}

export interface Listing extends Choice {
  query: RegExp | null;
  /** For each filter, how many rows of the timeline it would leave. */
  tallies: Record<string, number>;
  listed: Row[];
  /** Every match in the listed rows, each as its row. */
  hits: Row[];
  status: string;
  note: string;
}

export function viewsOf(data: PageData): Views {
  const steps = stepsOf(data.messages);
  const turns = turnsOf(steps);
  return {
    Outline: turns.map((turn) => turnRow(turn, data)),
    Changes: fileRows(turns, data),
    Timeline: steps.map((step) => stepRow(step, data.packetId)),
    filesOmitted: data.filesOmitted,
    changesNote: limitsOfChanges(data),
  };
}

export function listingOf(views: Views, { view, filter, text }: Choice): Listing {
  const query = queryOf(text);
  const matches = (row: Row): boolean => !query || shownText(row).search(query) >= 0;
  const found = view === "Timeline" ? views.Timeline.filter(matches) : [];
  const passing = (name: string): Row[] => found.filter(({ step }) => FILTERS[name]?.(step));
  const tallies = Object.fromEntries(Object.keys(FILTERS).map((name) => [name, passing(name).length]));
  const all: Row[] = views[view];
  const listed = view === "Timeline" ? passing(filter) : all.filter(matches);
  const hits = query ? listed.flatMap((row) => Array.from(shownText(row).match(query) ?? [], () => row)) : [];

  const noun = NOUNS[view];
  let status = `${grouped(listed.length)} of ${count(all.length, noun)}`;
  if (query) status = `${count(hits.length, "match", "matches")} in ${count(listed.length, noun)}`;
  else if (listed.length === all.length) status = count(all.length, noun);
  return { view, filter, text, query, tallies, listed, hits, status, note: noteOn(view, filter, views) };
}

function noteOn(view: View, filter: string, { changesNote }: Views): string {
  if (view === "Changes") return changesNote;
  return view === "Timeline" && filter === "Errors" ? HIDDEN_FAILURES : "";
}

function limitsOfChanges({ files, filesOmitted, unconfirmedEdits }: PageData): string {
  const sentences = [
    files.length > 0 ? "Lines are added up over the edits." : "No call is known to have changed a file.",
    "Changes by subagents or unknown commands may be missing.",
    unconfirmedEdits && "The session does not record whether its edits succeeded.",
    filesOmitted > 0 && `The packet leaves out ${count(filesOmitted, "more file")}.`,
  ];
  return sentences.filter(Boolean).join(" ");
}
