// Files in their end state, grouped by folder. What was worked on last and most is named first.
import type { FileFact } from "../schema/work-facts.ts";
import { literal } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import type { Block, Entry } from "./layout.ts";
import { cite, type Story } from "./story.ts";

const PATH_LENGTH = 160;
/** So few files are listed with their whole paths. */
const FEW = 6;
/** How many files each form names, and its importance. */
const CHANGED_FORMS = [
  [3, 94],
  [10, 83],
  [20, 56],
  [40, 36],
  [90, 15],
] as const;
const GONE_FORMS = [
  [2, 87],
  [8, 75],
  [20, 35],
  [60, 10],
] as const;

export function filesBlock(story: Story): Block {
  const { files, omitted } = story.facts;
  const known = files.filter(({ evidence, rewound }) => evidence !== null || rewound);
  const changed = ranked(
    known.filter(({ status }) => status === "changed"),
    story,
  );
  const gone = known.filter(({ status }) => status === "deleted");
  const isMoved = ({ path, moved_to: target }: FileFact): boolean =>
    target !== undefined && nameOf(target) === nameOf(path);
  const moved = gone.length > FEW ? gone.filter(isMoved) : [];
  const goneRanked = ranked(
    gone.filter((file) => !moved.includes(file)),
    story,
  );

  const entries: Entry[] = [...latestFiles(changed, story)];
  if (changed.length > 0) {
    const total = changed.length + (omitted.files ?? 0);
    entries.push(
      CHANGED_FORMS.map(([named, importance]) => [
        tree(`Changed or created (${total})`, changed.slice(0, named), total),
        importance,
      ]),
    );
  }
  if (goneRanked.length > 0) {
    const label = `Deleted or moved away, so no longer there (${goneRanked.length})`;
    entries.push(
      GONE_FORMS.map(([named, importance]) => [tree(label, goneRanked.slice(0, named), goneRanked.length), importance]),
    );
  }
  if (moved.length > 0)
    entries.push([
      [moves(moved, 2), 69],
      [moves(moved, 12), 50],
    ]);
  return { section: "Completed Work", label: "Files, as they stand at the end:", entries };
}

function latestFiles(changed: readonly FileFact[], { turns, current }: Story): Entry[] {
  const turn = turns.findLast(({ changes }) => changes > 0);
  const latest = changed.filter(({ evidence, packet }) => turn && !packet && (evidence ?? 0) > turn.index);
  if (!turn || latest.length === 0 || changed.length <= 2) return [];
  const isWhole = latest.length <= FEW && latest.length < changed.length;
  const shown = isWhole ? latest : latest.sort((a, b) => (b.evidence ?? 0) - (a.evidence ?? 0)).slice(0, 3);
  const which = !isWhole
    ? ""
    : turn === current
      ? ", for the latest request"
      : `, for the request at${cite(turn.index)}`;
  if (!isWhole && changed.length <= FEW) return [];
  return [[[`- Edited last${which}: ${shown.map(({ path }) => literal(path, PATH_LENGTH)).join(", ")}`, 86]]];
}

/** Files that only changed folder, by the folders between which they went. */
function moves(files: readonly FileFact[], named: number): string {
  const routes = new Map<string, FileFact[]>();
  const common = sharedFolder(files);
  const base = files.every(({ path, moved_to: to }) => path.startsWith(common) && to?.startsWith(common)) ? common : "";
  const short = (path = ""): string => literal(folderOf(path.slice(base.length)) || "./", PATH_LENGTH);
  for (const file of files) {
    const route = `from ${short(file.path)} to ${short(file.moved_to)}`;
    routes.set(route, [...(routes.get(route) ?? []), file]);
  }
  const lines = [...routes]
    .sort((a, b) => b[1].length - a[1].length)
    .map(([route, [first, ...others]]) =>
      first
        ? `${others.length > 0 ? count(others.length + 1, "file") : literal(nameOf(first.path), PATH_LENGTH)} ${route}${cite(first)}`
        : "",
    );
  const rest = lines.length > named ? "; more in `facts.files`" : "";
  return `- Moved${base && `, under ${literal(base, PATH_LENGTH)}`}: ${lines.slice(0, named).join("; ")}${rest}.`;
}

function ranked(files: readonly FileFact[], { timeline, relevance }: Story): FileFact[] {
  const weight = ({ evidence, packet, changes = 1, path }: FileFact): number =>
    (packet ? 0 : (3 * (evidence ?? 0)) / timeline.messages.length) +
    Math.log2(1 + changes) / 2 +
    3 * relevance(path) -
    (/^(?:[/~]|\w:)/.test(path) ? 2 : 0);
  return files
    .map((file) => ({ file, weight: weight(file) }))
    .sort((a, b) => b.weight - a.weight)
    .map(({ file }) => file);
}

function tree(label: string, files: readonly FileFact[], total: number): string {
  const rest = total > files.length ? ` ${count(total - files.length, "more is", "more are")} in \`facts.files\`.` : "";
  const sorted = [...files].sort((a, b) => (a.path < b.path ? -1 : 1));
  if (files.length <= 2 || (files.length <= FEW && sharedFolder(files) === "")) {
    return `- ${label}: ${sorted.map((file) => `${described(file, file.path, "")}${cite(file)}`).join(", ")}.${rest}`;
  }
  const base = sharedFolder(sorted);
  const folders = new Map<string, FileFact[]>();
  for (const file of sorted) folders.set(folderOf(file.path), [...(folders.get(folderOf(file.path)) ?? []), file]);
  const line = ([folder, held]: [string, FileFact[]], from: string): string => {
    const newest = held.reduce((a, b) => (!b.packet && (a.packet || (b.evidence ?? 0) > (a.evidence ?? 0)) ? b : a));
    const inner = folder.slice(from.length);
    const isLone = held.length === 1 || inner === "";
    const names = held.map((file) => described(file, (isLone ? inner : "") + nameOf(file.path), from));
    return `- ${isLone ? "" : `${literal(inner, PATH_LENGTH)}: `}${names.join(", ")}${cite(newest)}`;
  };
  const inside = [...folders].filter(([folder]) => base !== "" && folder.startsWith(base));
  const outside = [...folders].filter(([folder]) => base === "" || !folder.startsWith(base));
  return [
    `- ${label}${rest ? `.${rest}` : ":"}`,
    ...outside.map((folder) => `  ${line(folder, "")}`),
    ...(base ? [`  - Under ${literal(base, PATH_LENGTH)}:`] : []),
    ...inside.map((folder) => `    ${line(folder, base)}`),
  ].join("\n");
}

function described({ moved_to: target, rewound, path }: FileFact, shown: string, base: string): string {
  const beside = target && folderOf(target) === folderOf(path) && shown !== path;
  const to = beside ? nameOf(target) : target?.startsWith(base) ? target.slice(base.length) : target;
  return `${literal(shown, PATH_LENGTH)}${to ? ` (now ${literal(to, PATH_LENGTH)})` : ""}${rewound ? " (in a rewound turn)" : ""}`;
}

/** The folder whose name, said once, saves the most characters. */
function sharedFolder(files: readonly FileFact[]): string {
  const savings = new Map<string, number>();
  for (const folder of new Set(files.map(({ path }) => folderOf(path)))) {
    for (let end = folder.indexOf("/"); end !== -1; end = folder.indexOf("/", end + 1)) {
      const prefix = folder.slice(0, end + 1);
      savings.set(prefix, (savings.get(prefix) ?? -prefix.length - 30) + prefix.length - 2);
    }
  }
  return [...savings].reduce((best, each) => (each[1] > best[1] ? each : best), ["", 0])[0];
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}

function nameOf(path: string): string {
  return path.slice(folderOf(path).length);
}
