// Turns ranked sources into hits: one for each session, and none for text that an earlier hit has shown.
import { cliCommand } from "../base/installation.ts";
import { writeCall } from "../packet/show/call.ts";
import type { Store } from "../tasks/store/store.ts";
import { excerptOf } from "./excerpt.ts";
import { firstId, placeOf, sourceOf } from "./index/passage-id.ts";
import type { Finder, Searched } from "./matches.ts";
import type { Ranked } from "./rank.ts";
import type { Scope } from "./scope.ts";
import type { Change, SourceKind } from "./source.ts";

export interface Hit {
  /** Where the text is kept. A packet stands for its session only where that session lacks the text, or is gone. */
  source: SourceKind;
  session_id: string | null;
  packet_id?: string;
  agent: string | null;
  /** The message's number, or null for a briefing, a memory or a decision. */
  index: number | null;
  /** Who said it: `user`, `assistant`, or a kind such as `tool-result`. */
  by: string;
  failed?: true;
  timestamp: string;
  excerpt: string;
  /** The call that opens it. */
  show: string;
  /** Its project, where that is not the caller's. */
  folder?: string;
  /** Where a packet came from, if not from here. */
  origin?: string;
  /** Other sessions, such as forks, that repeat it. */
  repeated_in?: string[];
  /** With `file`: the latest changes, oldest first. */
  changes?: FileChange[];
  earlier_changes?: number;
}

export interface FileChange extends Omit<Change, "time" | "commit"> {
  timestamp: string;
  /** `later` marks the file's next commit in git's log, where the session shows none of its own. */
  commit: { sha: string | null; subject: string; later?: true } | null;
}

export interface HitOptions {
  store: Store;
  scope: Scope;
  via: "command" | "tool";
}

interface Row {
  message: number;
  step?: number;
  start: number;
  speaker: string;
  time: number;
  text: string;
}

/** `show` gives this much of a message at once. A hit further in is opened at its passage. */
const FIRST_PAGE = 7000;
const NEIGHBOURS = 2;
/** How far away the words around a hit may lie, and how far into its message the hit may start. */
const EXCHANGE = { passages: 20, latestStart: 1000 };

export function hitsOf(
  ranked: readonly Ranked[],
  words: readonly string[],
  find: Finder,
  limit: number,
  options: HitOptions,
): Hit[] {
  const { store } = options;
  const hits: Hit[] = [];
  const shown = new Map<string, Hit>();
  for (const members of groupsOf(ranked)) {
    if (hits.length === limit) break;
    const passages = members.flatMap(({ source, passages: bestPassages }) => {
      const ids = bestPassages();
      return (ids.length > 0 ? ids : find.sampleOf(source)).map((id) => ({
        source,
        id,
        row: rowOf(store, id),
      }));
    });
    const [best] = passages;
    if (!best) continue;
    // A session is the lasting place of what its packets repeat.
    const isAsGood = ({ source, row }: typeof best): boolean =>
      source.listing.kind === "session" && row.text === best.row.text;
    let earlier: Hit | undefined;
    const fresh = [...passages.filter(isAsGood), ...passages].find(({ id, row }) => {
      const repeated = copyKeys(store, id, row)
        .map((key) => shown.get(key))
        .find(Boolean);
      earlier ??= repeated;
      return !repeated;
    });
    if (!fresh) {
      if (earlier) noteRepeat(earlier, best.source);
      continue;
    }
    const { source, id, row } = fresh;
    const hit = hitAt(
      source,
      {
        ...row,
        exchange: exchangeAround(store, id, row),
        failed: find.hasFailed(id),
        text: excerptOf(row.text, words, row.start > 0),
      },
      options,
    );
    hits.push(hit);
    for (const each of passages)
      for (const key of copyKeys(store, each.id, each.row)) shown.set(key, shown.get(key) ?? hit);
  }
  return hits;
}

export function hitAt(
  source: Searched,
  {
    message,
    step,
    start,
    speaker,
    time,
    text,
    failed,
    exchange,
  }: Row & { failed?: boolean; exchange?: string | undefined },
  { scope, via }: HitOptions,
): Hit {
  const { listing, reading } = source;
  const worktree = scope.worktreeOf(source);
  const isOurs = worktree !== null && scope.worktrees.includes(worktree);

  const cwd = isOurs || worktree === null ? undefined : worktree;
  const folder = isOurs ? undefined : (worktree ?? listing.folders[0]);
  const session = step ? `${listing.name}/${message}` : listing.name;
  const where = listing.kind === "session" ? { session } : { packet: reading.packet };
  const opens = reading.opens ?? (message === 0 && reading.packet ? ["resume", reading.packet] : undefined);
  return {
    source: listing.kind,
    session_id: sessionOf(source) ?? null,
    ...(reading.packet && { packet_id: reading.packet }),
    agent: agentOf(source) ?? null,
    index: message || null,
    by: speaker,
    ...(failed && { failed }),
    timestamp: new Date(time).toISOString(),
    excerpt: text,
    show: opens
      ? cliCommand(...opens, ...(cwd ? ["--cwd", cwd] : []))
      : writeCall(via, {
          ...where,
          messages: exchange ?? (message && `${step || message}`),
          offset: start > FIRST_PAGE && start,
          cwd,
        }),
    ...(folder && { folder }),
    ...(reading.foreign && { origin: reading.foreign }),
  };
}

export function agentOf({ listing, reading }: Searched): string | undefined {
  return listing.agent ?? reading.agent;
}

export function noteRepeat(hit: Hit, source: Searched): void {
  const session = sessionOf(source);
  if (session && session !== hit.session_id) hit.repeated_in = [...(hit.repeated_in ?? []), session];
}

function sessionOf({ listing, reading }: Searched): string | undefined {
  return listing.kind === "session" ? listing.name : reading.session;
}

/** A session with its packets, at the rank of the best. */
function groupsOf(ranked: readonly Ranked[]): Iterable<Ranked[]> {
  const groups = new Map<string | number, Ranked[]>();
  for (const member of ranked) {
    const { source } = member;
    const session = sessionOf(source);
    const key = session ? `${agentOf(source)} ${session}` : source.id;
    groups.set(key, [...(groups.get(key) ?? []), member]);
  }
  return groups.values();
}

/**
 * What was said is opened with what was said before and after it, past any calls: the words of a question often stand
 * a turn away from its answer. Among several messages `show` cuts each short, so a hit far into one is opened alone.
 */
function exchangeAround(store: Store, id: number, { message, speaker, start }: Row): string | undefined {
  if (start > EXCHANGE.latestStart || (speaker !== "user" && speaker !== "assistant")) return undefined;
  const sql = `SELECT DISTINCT message FROM passages WHERE id >= ? AND id < ? AND speaker IN ('user', 'assistant')
    ORDER BY message`;
  const spoken = store.raw<Row>(sql, ...idsAround(id, EXCHANGE.passages)).map((row) => row.message);
  const at = spoken.indexOf(message);
  const opened = spoken.slice(Math.max(0, at - 1), at + 2);
  const [first = message, last = message] = [opened[0], opened.at(-1)];
  return last > first && last - first < opened.length ? `${first}-${last}` : opened.join(",");
}

/** The range of ids within so many passages of this one. */
function idsAround(id: number, passages: number): [from: number, before: number] {
  const [source, place] = [sourceOf(id), placeOf(id)];
  return [firstId(source, Math.max(0, place - passages)), firstId(source, place + passages + 1)];
}

function rowOf(store: Store, id: number): Row {
  const [row] = store.raw<Row>("SELECT message, step, start, speaker, time, text FROM passages WHERE id = ?", id);
  if (row) return row;
  throw new Error("The index names a passage that it does not hold.");
}

/**
 * A copy has the same text, and either the same time or, where a fork dates it anew, the same text around it.
 * Two sessions that only met the same error have neither.
 */
function copyKeys(store: Store, id: number, { text, time }: Row): string[] {
  const around = store.raw("SELECT text FROM passages WHERE id >= ? AND id < ?", ...idsAround(id, NEIGHBOURS));
  return [`${time} ${text}`, JSON.stringify(around)];
}
