// Reads sources and writes them to the index, with the help of a second thread where there are many.
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { agentNamed } from "../../agents/list.ts";
import { messageOf } from "../../base/errors.ts";
import { packageRoot } from "../../base/installation.ts";
import type { Store } from "../../tasks/store/store.ts";
import { count } from "../../text/plural.ts";
import { startSecondThread, type Job as ThreadJob } from "../../timeline/second-thread.ts";
import type { Content } from "../source.ts";
import type { ReadJob, SourceReader } from "../sources/read.ts";
import { isCurrent, jsonList, type Source } from "./catalog.ts";
import { putContent } from "./write.ts";

/** What a kill can lose, and how long other searchers wait for a write. */
const PASSAGES_PER_WRITE = 8000;
const PROGRESS_EVERY_MS = 1000;
/** Fewer sessions are read before a thread has started. It is given enough to stay busy during a write. */
const THREAD = { fromSessions: 8, jobsAhead: 100 };

export interface ReadOptions {
  patterns: readonly string[];
  withFacts: boolean;
  warn(problem: string): void;
  onProgress?: ((text: string) => void) | undefined;
  signal?: AbortSignal | undefined;
}

export interface Job {
  source: Source;
  worktree: string | null;
  surroundings: string;
}

/** Gives the sources that could not be read. */
export async function readAll(
  store: Store,
  jobs: readonly Job[],
  reader: SourceReader,
  options: ReadOptions,
): Promise<Source[]> {
  const { patterns, withFacts, signal, onProgress, warn } = options;
  const failed: Source[] = [];
  const unwritten: [Job, Content][] = [];
  const refused: Job[] = [];
  let [passages, finished, reportedAt] = [0, 0, Date.now()];

  const inputOf = ({ source: { holder, listing }, worktree }: Job): ReadJob => ({
    holder,
    listing,
    worktree,
    withFacts,
  });
  const keep = (job: Job, content: Content): void => {
    unwritten.push([job, content]);
    passages += content.passages.length;
    finished++;
  };
  const readHere = async (job: Job): Promise<void> => {
    if (wasReadMeanwhile(store, job, withFacts)) return void finished++;
    try {
      keep(job, await reader.read(inputOf(job)));
    } catch (error) {
      failed.push(job.source);
      warn(`The ${job.source.listing.kind} ${job.source.listing.name} was not searched. ${messageOf(error)}`);
    }
  };
  const write = (): void => {
    // FTS5 starts a new segment whenever an id is lower than the one before.
    const batch = unwritten.splice(0).sort(([a], [b]) => a.source.id - b.source.id);
    passages = 0;
    store.write(() => {
      for (const [{ source, surroundings }, content] of batch) putContent(store, source, content, surroundings);
    });
  };

  const [forEither, forThisThread] = [jobs.filter(isSessionFile), jobs.filter((job) => !isSessionFile(job))];
  const script = { file: join(packageRoot(), "dist", "shared-search-sources-thread.js"), settings: patterns };
  const thread =
    forEither.length < THREAD.fromSessions
      ? null
      : startSecondThread<Offer>({ ...script, jobsAhead: THREAD.jobsAhead });
  const offer = (job: Job): boolean =>
    thread?.offer({
      job,
      input: inputOf(job),
      done: (content) => (content ? keep(job, content) : refused.push(job)),
    }) ?? false;
  const nextJob = (): Job | undefined => {
    while (forEither[0] && offer(forEither[0])) forEither.shift();
    thread?.collect();
    return forThisThread.pop() ?? forEither.pop() ?? thread?.takeBack()?.job ?? refused.pop();
  };
  try {
    for (let job = nextJob(); job; job = nextJob()) {
      if (passages >= PASSAGES_PER_WRITE) {
        write();
        await setImmediate(undefined, { signal });
      }
      await readHere(job);
      if (Date.now() - reportedAt < PROGRESS_EVERY_MS) continue;
      reportedAt = Date.now();
      onProgress?.(`Indexed ${finished.toLocaleString("en")} of ${count(jobs.length, "source")}…`);
    }
  } finally {
    thread?.stop();
  }
  if (unwritten.length > 0) write();
  return failed;
}

interface Offer extends ThreadJob<ReadJob, Content | null> {
  job: Job;
}

/** An agent's database is not, and a thread must not be stopped inside SQLite's native code. */
function isSessionFile({ source: { listing } }: Job): boolean {
  return listing.agent !== undefined && "files" in agentNamed(listing.agent).sessions;
}

/** By another searcher. */
function wasReadMeanwhile(store: Store, { source, surroundings }: Job, withFacts: boolean): boolean {
  const sql = "SELECT concat('[', reading, ']') AS json FROM sources WHERE id = ?";
  const [reading = null] = jsonList<Source["reading"]>(store, sql, source.id);
  return isCurrent({ ...source, reading }, withFacts) && reading?.cleared.includes(surroundings) === true;
}
