// The index's file. It is only a cache: a damaged one is made again, and without one a search works in memory.

import { copyFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, dirname, join } from "node:path";
import { pathsIn } from "../../agents/reading/side-files.ts";
import { userCacheFolder } from "../../base/environment.ts";
import { codeOf, messageOf } from "../../base/errors.ts";
import { makePrivateFolder, OWNER_ONLY_FILE } from "../../base/files.ts";
import { withLock } from "../../base/lock.ts";
import { withAsyncStaging } from "../../base/staging.ts";
import { type Connect, loadSqlite, resultCode, SQLITE } from "../../tasks/store/sqlite.ts";
import type { Store } from "../../tasks/store/store.ts";
import { digestOf } from "./digest.ts";

/** What is deleted may be a secret that was learnt late, so it is overwritten. A write-ahead log would keep a copy. */
const SETTINGS =
  "PRAGMA page_size = 16384; PRAGMA secure_delete = ON; PRAGMA synchronous = NORMAL; PRAGMA cache_size = -32000";
/** FTS5 can skip to a source only in a list that spans several of its pages, so they are small. */
const SCHEMA = `
  CREATE TABLE holders (path TEXT PRIMARY KEY, stamp TEXT) WITHOUT ROWID;
  CREATE TABLE sources (id INTEGER PRIMARY KEY AUTOINCREMENT, holder TEXT NOT NULL, name TEXT NOT NULL, listing TEXT NOT NULL,
    reading TEXT, UNIQUE (holder, name));
  CREATE TABLE passages (id INTEGER PRIMARY KEY, message INTEGER, step INTEGER, start INTEGER, speaker TEXT,
    time INTEGER, text TEXT);
  CREATE TABLE changes (source INTEGER NOT NULL, path TEXT NOT NULL, change TEXT NOT NULL);
  CREATE INDEX changes_by_source ON changes (source);
  CREATE TABLE failures (id INTEGER PRIMARY KEY);
  CREATE TABLE credentials (worktree TEXT PRIMARY KEY, paths TEXT NOT NULL);
  CREATE VIRTUAL TABLE words USING fts5 (parts, wholes, content = '', columnsize = 0,
    tokenize = "porter unicode61 remove_diacritics 2 categories 'L* N* M*'");
  INSERT INTO words (words, rank) VALUES ('secure-delete', 1), ('hashsize', 16000000), ('automerge', 8), ('pgsz', 1000);
  PRAGMA user_version = 1;`;
/** With these the file is sound, but cannot be used now. */
const UNUSABLE: unknown[] = [SQLITE.busy, SQLITE.readOnly, SQLITE.full, SQLITE.cannotOpen, SQLITE.ioError];
/** Another searcher may be replacing the file just now. */
const TRIES = 3;
const SIDE_FILE = "-journal";

/** The build puts in a hash of the code that reads and redacts. */
declare const INDEXING_CODE: string | undefined;

let open: { path: string; inode: number | undefined; store: Store } | undefined;
let queue: Promise<unknown> = Promise.resolve();

export interface IndexOptions {
  /** The user's own kinds of secret. */
  patterns: readonly string[];
  warn(problem: string): void;
  signal?: AbortSignal | undefined;
}

/** Runs `work`, perhaps more than once. The searches of one process take turns, as they share a connection. */
export function withIndex<Result>(options: IndexOptions, work: (store: Store) => Promise<Result>): Promise<Result> {
  const done = queue.then(() => attempt(options, work));
  queue = done.catch(() => {});
  return done;
}

/** Named after all that decides what is redacted, so that other code or other patterns never read this one. */
function indexPath(patterns: readonly string[]): string {
  const digest = digestOf([typeof INDEXING_CODE === "string" && INDEXING_CODE, patterns]);
  return join(userCacheFolder(), "search", `index-${digest}.db`);
}

async function attempt<Result>(
  { patterns, warn, signal }: IndexOptions,
  work: (store: Store) => Promise<Result>,
): Promise<Result> {
  const connect = await loadSqlite();
  const path = indexPath(patterns);
  let failure: unknown;
  for (let tried = 0; tried < TRIES; tried++) {
    try {
      if (tried > 0) await discard(path, failure);
      return await work(connection(path, connect));
    } catch (error) {
      signal?.throwIfAborted();
      failure = error;
      if (resultCode(error) === SQLITE.busy) break;
    }
  }
  const inPlaceOfIt = async (location: string): Promise<Result> => {
    const store = connect(location);
    try {
      return await work(prepared(store));
    } finally {
      store.close();
    }
  };
  try {
    // An agent's sandbox lets us read the index, but not bring it up to date.
    return await withAsyncStaging(tmpdir(), (folder) => {
      copyFileSync(path, join(folder, "index.db"));
      return inPlaceOfIt(join(folder, "index.db"));
    });
  } catch {
    signal?.throwIfAborted();
    warn(
      `The search index in ${dirname(path)} cannot be used (${messageOf(failure)}), so every session was read afresh.`,
    );
    return inPlaceOfIt(":memory:");
  }
}

function connection(path: string, connect: Connect): Store {
  if (open?.path === path && open.inode === inodeOf(path)) return open.store;
  close();
  if (inodeOf(path) === undefined) create(path);
  open = { path, inode: inodeOf(path), store: connect(path) };
  return prepared(open.store);
}

function create(path: string): void {
  makePrivateFolder(dirname(path));
  for (const other of pathsIn(dirname(path))) {
    if (basename(other).startsWith("index-") && !other.startsWith(path)) rmSync(other, { force: true });
  }
  // SQLite gives its journal the mode of this file.
  writeFileSync(path, "", { flag: "a", mode: OWNER_ONLY_FILE });
}

function prepared(store: Store): Store {
  store.exec(SETTINGS);
  const isNew = (): boolean => store.number("PRAGMA user_version") === 0;
  if (isNew()) store.write(() => isNew() && store.exec(SCHEMA));
  return store;
}

/** Damage need not look like damage to SQLite, so any failure that has no other cause counts as that. */
async function discard(path: string, failure: unknown): Promise<void> {
  const inode = open?.inode;
  close();
  if (UNUSABLE.includes(resultCode(failure)) || /^E[A-Z]+$/.test(codeOf(failure) ?? "")) return;
  await withLock(join(dirname(path), "lock"), () => {
    if (inodeOf(path) === inode) for (const file of [path + SIDE_FILE, path]) rmSync(file, { force: true });
  });
}

function close(): void {
  open?.store.close();
  open = undefined;
}

function inodeOf(path: string): number | undefined {
  return statSync(path, { throwIfNoEntry: false })?.ino;
}
