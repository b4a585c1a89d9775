import type { TimelineMessage } from "../schema/timeline.ts";
import type { CommitFact, GitState } from "../schema/work-facts.ts";
import { head } from "../text/clip.ts";
import { inline, literal } from "../text/inline.ts";
import { count } from "../text/plural.ts";
import type { Block, Entry } from "./layout.ts";
import { cite, type Story } from "./story.ts";

const COMMITS_OFFERED = 25;
const TOUCHES_TREE = /\bgit (?:status|stash|checkout|restore|reset|clean|switch)\b/;
const PLAIN_STATUS = /^(?:cd \S+ && )?git status(?: -s| --short| --porcelain)?(?: 2>&1)?$/;
const LANDS = /\b(?:merge|cherry-pick|(?:pr|mr) create)\b/;

/** Where the work stands in git: by the session's own evidence, then by the workspace where it is at hand. */
export function gitEntries(story: Story): Entry[] {
  const { git } = story.facts;
  const parts = [...committed(story), ...shipped(story), ...(git ? [] : lastStatus(story))];
  const entries: Entry[] = parts.length > 0 ? [[[`- Git: ${parts.join(" ")}`, 93]]] : [];
  return git ? [...entries, [[`- The workspace at export: ${workspaceText(git)}.`, 89]]] : entries;
}

export function commitsBlock({ facts, relevance }: Story): Block {
  const { commits } = facts;
  const line = (commit: CommitFact): string =>
    `- ${literal(commit.sha ?? "id unknown", 12)} ${inline(commit.subject, 130)}${cite(commit)}`;
  return {
    section: "Completed Work",
    label: "Commits, oldest first:",
    entries: commits.map((commit, at): Entry => {
      const back = commits.length - 1 - at;
      return back < COMMITS_OFFERED ? [[line(commit), 82 - 5 * back ** 0.9 + 20 * relevance(commit.subject)]] : [];
    }),
    more: (leftOut) => `${leftOut} more in \`facts.commits\`.`,
  };
}

function workspaceText(git: GitState): string {
  const { branch, head: sha, upstream, staged, unstaged, untracked, conflicted = [], omitted } = git;
  const place = `${branch ? `branch ${literal(branch, 80)}` : "no branch"}${sha ? ` at ${literal(sha.slice(0, 7))}` : ""}`;
  const ahead = upstream?.ahead ? `, ${count(upstream.ahead, "commit")} ahead of ${literal(upstream.name, 80)}` : "";
  const lists = Object.entries({ conflicted, staged, unstaged, untracked }).filter(([, paths]) => paths.length > 0);
  const dirty = lists.map(([state, paths]) => `${paths.length}${omitted ? " or more" : ""} ${state}`).join(", ");
  return `${place}${ahead}; ${dirty ? `not committed: ${dirty} (\`facts.git\`)` : "nothing uncommitted"}`;
}

function committed({ facts: { commits, files, branch, omitted } }: Story): string[] {
  const last = commits.at(-1);
  const name = last?.branch ?? branch?.name;
  const on = name ? ` on branch ${literal(name, 80)}` : "";
  if (!last) {
    const edited = files.some(({ evidence, packet }) => evidence && !packet);
    return edited ? [`no commit was seen in the session${on && `, which was${on}`}.`] : [];
  }
  const total = commits.length + (omitted.commits ?? 0);
  const sha = last.sha ? ` ${literal(last.sha, 12)}` : "";
  const since = last.files_changed_since;
  const edits =
    since === undefined
      ? ""
      : since > 0
        ? `; ${count(since, "file")} changed after it`
        : "; no file was edited after it";
  return [`${count(total, "commit")}${total > 1 ? ", the last" : sha && ","}${sha}${on}${cite(last)}${edits}.`];
}

function shipped({ facts: { commits, pushes, tags, published }, timeline }: Story): string[] {
  const [last, push] = [commits.at(-1), pushes.at(-1)];
  const parts: string[] = [];
  if (push) {
    const target = [push.remote, push.ref].filter(Boolean).join(" ");
    const unpushed = commits.filter(({ pushed }) => !pushed).length;
    const rest = unpushed > 0 ? `, but no push of ${count(unpushed, "commit")} was seen` : "";
    parts.push(`Pushed${target && ` (${literal(target, 100)})`}${cite(push)}${rest}.`);
  }
  const lands = ({ tool }: TimelineMessage): boolean =>
    tool?.action?.type === "shell"
      ? LANDS.test(tool.action.command)
      : tool?.action?.type === "other" && /pull.?request|merge/i.test(tool.name);
  const isOnSideBranch = last?.branch !== undefined && !/^(?:main|master|trunk|develop)$/.test(last.branch);
  const isUnmerged =
    isOnSideBranch &&
    published.length === 0 &&
    !timeline.messages.slice(Math.max(0, (commits[0]?.evidence ?? 0) - 2)).some(lands);
  if (isUnmerged) parts.push(`No ${push ? "" : "push, "}merge or pull request was seen.`);
  else if (last && !push) parts.push("No push was seen.");
  for (const tag of tags.slice(-2))
    parts.push(`Tag ${literal(tag.name, 60)}${tag.pushed ? ", pushed" : ""}${cite(tag)}.`);
  for (const item of published.slice(-3)) parts.push(`Published ${item.kind} ${literal(item.name, 120)}${cite(item)}.`);
  return parts;
}

/** With the workspace out of reach, a `git status` that nothing has overtaken tells what was left uncommitted. */
function lastStatus({ facts, timeline }: Story): string[] {
  const changes = [...facts.files, ...facts.commits].map(({ evidence, packet }) => (packet ? 0 : (evidence ?? 0)));
  const commandOf = ({ tool }: TimelineMessage): string =>
    tool?.outcome && tool.action?.type === "shell" ? tool.action.command : "";
  const result = timeline.messages
    .slice(Math.max(0, ...changes))
    .findLast((message) => TOUCHES_TREE.test(commandOf(message)));
  if (result?.tool?.outcome?.status !== "ok" || !PLAIN_STATUS.test(commandOf(result))) return [];
  const output = head(timeline.text(result), 20_000);
  if (output.includes("working tree clean")) return [`The last \`git status\` was clean${cite(result.index)}.`];
  const paths = [...output.matchAll(/^(?:\t(?:[a-z ]+: +)?|[ MADRU?]{2} (?=\S))(.+)$/gm)].map(([, path = ""]) =>
    literal(path, 100),
  );
  const rest = paths.length > 5 ? ` and ${paths.length - 5} more` : "";
  return paths.length > 0
    ? [`Uncommitted at the last \`git status\`${cite(result.index)}: ${paths.slice(0, 5).join(", ")}${rest}.`]
    : [];
}
