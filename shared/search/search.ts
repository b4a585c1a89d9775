// One search: bring the index up to date, then rank what the filters leave.
import { agentNamed } from "../agents/list.ts";
import { HandoffError, INVALID_INPUT } from "../base/errors.ts";
import { isToolCall, type OperationContext } from "../base/operation.ts";
import { loadSettings } from "../base/settings.ts";
import { isWithin } from "../base/workspace.ts";
import type { Role } from "../schema/session.ts";
import type { Store } from "../tasks/store/store.ts";
import { agentOf, type Hit, type HitOptions, hitsOf } from "./hits.ts";
import { catalogOf } from "./index/catalog.ts";
import { withIndex } from "./index/file.ts";
import { readSources } from "./index/refresh.ts";
import { finder, type PassageFilter, type Searched } from "./matches.ts";
import { parseQuery, type Query } from "./query/parse.ts";
import { rank } from "./rank.ts";
import { scopeOf } from "./scope.ts";
import type { SourceKind } from "./source.ts";

export interface SearchRequest {
  query?: string | undefined;
  file?: string | undefined;
  all?: boolean | undefined;
  from?: string | undefined;
  since?: number | undefined;
  role?: Role | undefined;
  errors?: boolean | undefined;
  limit: number;
}

export interface SearchResult {
  /** The best first, and one for each session. */
  hits: Hit[];
  /** Whether a higher `limit` would give more. */
  more: boolean;
  searched: Record<SourceKind, number>;
  /** What could not be searched, or not as it was asked. */
  warnings: string[];
}

const WARNINGS_KEPT = 5;

export async function search(request: SearchRequest, context: OperationContext): Promise<SearchResult> {
  const { query: text = "", file, from, since, role, errors } = request;
  const query = await parseQuery(text, new Date());
  const hasFilter = file || from || since !== undefined || role || errors;
  if (query.terms.length + query.periods.length === 0 && (text.trim() !== "" || !hasFilter)) {
    throw new HandoffError("Give words to search for, with a letter or a digit among them, or a file.", INVALID_INPUT);
  }
  const agent = from === undefined ? undefined : agentNamed(from).name;
  const patterns = loadSettings().redact_patterns;
  const warnings = new Set<string>();
  const warn = (problem: string): void => void warnings.add(problem);
  const found = await withIndex({ patterns, warn, signal: context.signal }, (store) =>
    searchIn(store, { ...request, from: agent }, query, { ...context, patterns, warn }),
  );
  const kept = [...warnings].slice(0, WARNINGS_KEPT);
  if (warnings.size > kept.length) kept.push(`There are ${warnings.size - kept.length} more such problems.`);
  return { ...found, warnings: kept };
}

async function searchIn(
  store: Store,
  { file, all = false, from, limit, since, role, errors }: SearchRequest,
  query: Query,
  context: OperationContext & { patterns: readonly string[]; warn(problem: string): void },
): Promise<Omit<SearchResult, "warnings">> {
  const { workspace, caller, patterns, warn, signal } = context;
  const scope = await scopeOf(store, context, all, warn);
  const wanted = scope.sources.filter(
    ({ listing }) =>
      listing.modified >= (since ?? 0) &&
      (!from || (listing.agent ?? from) === from) &&
      (!file || listing.kind === "session"),
  );
  const onProgress = caller === "cli" ? context.note : undefined;
  const ready = await readSources(store, wanted, {
    ...scope,
    patterns,
    withFacts: Boolean(file || errors),
    warn,
    onProgress,
    signal,
  });
  const sources = catalogOf(store)
    .sources.filter((source): source is Searched => ready.has(source.id) && source.reading !== null)
    .filter((source) => !from || agentOf(source) === from);
  const searched = { session: 0, packet: 0, memory: 0, decision: 0 };
  for (const { listing } of sources) searched[listing.kind]++;
  const options: HitOptions = { store, scope, via: isToolCall(context) ? "tool" : "command" };
  // One more tells whether there are more.
  const most = limit + 1;
  const textHits = (among: readonly Searched[]): Hit[] =>
    store.read(() => rankedHits(among, query, { since, role, errors }, most, options, warn));
  const page = (hits: Hit[]): Omit<SearchResult, "warnings"> => ({
    hits: hits.slice(0, limit),
    more: hits.length > limit,
    searched,
  });
  if (!file) return page(textHits(sources));

  const { changesTo, fileHits, withChanges } = await import("./file-history.ts");
  const folder = caller === "cli" && isWithin(workspace, process.cwd()) ? process.cwd() : workspace;
  const changes = changesTo(sources, { file, folder, since }, options);
  const changers = sources.filter(({ id }) => changes.has(id));
  const asksForText = query.terms.length > 0 || role || errors;
  return page(
    asksForText
      ? await withChanges(textHits(changers), changers, changes, options)
      : await fileHits(changers, changes, most, options),
  );
}

function rankedHits(
  sources: readonly Searched[],
  query: Query,
  filter: PassageFilter,
  limit: number,
  options: HitOptions,
  warn: (problem: string) => void,
): Hit[] {
  const attempt = (phrases: readonly string[], repeated: boolean): Hit[] => {
    const find = finder(options.store, sources, { ...filter, repeated });
    return hitsOf(
      rank(
        sources,
        query,
        find,
        phrases.map((phrase) => find.matching(phrase)),
      ),
      query.words,
      find,
      limit,
      options,
    );
  };
  const exact = attempt(query.phrases, false);
  // A briefing that was handed on may be all that is left of a session.
  const hits = exact.length > 0 ? exact : attempt(query.phrases, true);
  if (hits.length > 0 || query.phrases.length === 0 || !query.hasLooseWords) return hits;
  const loose = attempt([], false);
  if (loose.length > 0) warn("Nothing holds the quoted words as they stand, so they were searched for one by one.");
  return loose;
}
