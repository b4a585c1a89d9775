// Every change to the index. Call these in a write transaction: another searcher may have been here first.
import { encodeValue, type Store } from "../../tasks/store/store.ts";
import { DAY_MS } from "../../text/plural.ts";
import { spacedOut } from "../../text/tokenize.ts";
import { type Content, type Facts, type Holder, type Listing, type Passage, VOICES } from "../source.ts";
import type { Reading, Source } from "./catalog.ts";
import { firstId, MOST_PASSAGES, passageId } from "./passage-id.ts";

/** Taking a passage out of FTS5 costs far more than putting it in. Past this many, and this share, all is built again. */
const WORTH_CLEARING = { least: 5000, share: 0.1 };
const CLEARED_KEPT = 8;
const SPANS_KEPT = 50;

interface StoredPassage {
  id: number;
  message: number;
  step: number;
  text: string;
}

/** Takes a holder's sources as they are now. With null in place of them, forgets the holder too. */
export function putListings(store: Store, listed: readonly [Pick<Holder, "path" | "stamp">, Listing[] | null][]): void {
  const gone: number[] = [];
  for (const [{ path, stamp }, listings] of listed) {
    const names = new Set(listings?.map(({ name }) => name));
    const stored = store.raw<{ id: number; name: string }>("SELECT id, name FROM sources WHERE holder = ?", path);
    for (const { id, name } of stored) if (!names.has(name)) gone.push(id);
    for (const listing of listings ?? []) {
      const sql = `INSERT INTO sources (holder, name, listing) VALUES (?, ?, ?)
        ON CONFLICT DO UPDATE SET listing = excluded.listing WHERE listing != excluded.listing`;
      store.run(sql, path, listing.name, JSON.stringify(listing));
    }
    if (listings === null) store.run("DELETE FROM holders WHERE path = ?", path);
    else
      store.run(
        "INSERT INTO holders VALUES (?, ?) ON CONFLICT DO UPDATE SET stamp = excluded.stamp WHERE stamp IS NOT excluded.stamp",
        path,
        stamp,
      );
  }
  if (gone.length === 0) return;
  forgetText(store, gone);
  for (const id of gone) store.run("DELETE FROM sources WHERE id = ?", id);
}

/** `surroundings` are those in which it was redacted. A session that has grown keeps its earlier passages. */
export function putContent(
  store: Store,
  source: Source,
  { about, passages: all, facts }: Content,
  surroundings: string,
): void {
  const { id, holder, listing } = source;
  if (!store.number("SELECT 1 FROM sources WHERE id = ? AND holder = ? AND name = ?", id, holder, listing.name)) return;
  const passages = all.slice(0, MOST_PASSAGES);
  const stored = new Map(storedPassages(store, id).map((passage) => [passage.id, passage]));
  const added: [id: number, text: string, passage: Passage][] = [];
  for (const [place, passage] of passages.entries()) {
    const [rowId, text] = [passageId(id, place, passage), String(encodeValue(passage.text))];
    const earlier = stored.get(rowId);
    if (earlier?.text === text && earlier.message === passage.message && earlier.step === passage.step)
      stored.delete(rowId);
    else added.push([rowId, text, passage]);
  }
  for (const passage of stored.values()) removePassage(store, passage);
  for (const [rowId, text, { message, step, start, by, time }] of added) {
    store.run("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?)", rowId, message, step, start, by, time, text);
    store.run("INSERT INTO words (rowid, parts, wholes) VALUES (CAST(? AS INTEGER), ?, ?)", rowId, ...spacedOut(text));
  }
  removeFacts(store, id);
  if (facts) putFacts(store, id, facts, passages);
  const reading: Reading = {
    ...about,
    stamp: listing.stamp,
    cleared: [surroundings],
    hasFacts: facts !== undefined,
    passages: passages.length,
    length: Math.round(passages.reduce((sum, { text, voice }) => sum + text.length * VOICES[voice], 0)),
    spans: spansOf(passages),
  };
  store.run("UPDATE sources SET reading = ? WHERE id = ?", JSON.stringify(reading), id);
}

export function markCleared(store: Store, { id, reading }: Source, surroundings: string): void {
  if (!reading) return;
  const marked = { ...reading, cleared: [...reading.cleared, surroundings].slice(-CLEARED_KEPT) };
  store.run(
    "UPDATE sources SET reading = ? WHERE id = ? AND reading = ?",
    JSON.stringify(marked),
    id,
    JSON.stringify(reading),
  );
}

/** Leaves these sources listed, but unread. */
export function forgetText(store: Store, sources: readonly number[]): void {
  const amount = (where: string, ...values: string[]): number =>
    store.number(`SELECT total(reading ->> 'passages') FROM sources WHERE ${where}`, ...values);
  const going = amount("id IN (SELECT value FROM json_each(?))", JSON.stringify(sources));
  if (going > Math.max(WORTH_CLEARING.least, amount("true") * WORTH_CLEARING.share)) {
    store.exec(`DELETE FROM passages; DELETE FROM changes; DELETE FROM failures;
      INSERT INTO words (words) VALUES ('delete-all'); UPDATE sources SET reading = NULL`);
    return;
  }
  for (const id of sources) {
    for (const passage of storedPassages(store, id)) removePassage(store, passage);
    removeFacts(store, id);
    store.run("UPDATE sources SET reading = NULL WHERE id = ?", id);
  }
}

function putFacts(store: Store, source: number, facts: Facts, passages: readonly Passage[]): void {
  for (const change of facts.changes) {
    store.run("INSERT INTO changes VALUES (?, ?, ?)", source, change.path.normalize(), JSON.stringify(change));
  }
  const failing = new Set(facts.hiddenFailures);
  for (const [place, passage] of passages.entries()) {
    if (failing.has(passage.message)) store.run("INSERT INTO failures VALUES (?)", passageId(source, place, passage));
  }
}

function removeFacts(store: Store, source: number): void {
  store.run("DELETE FROM changes WHERE source = ?", source);
  store.run("DELETE FROM failures WHERE id >= ? AND id < ?", firstId(source), firstId(source + 1));
}

function storedPassages(store: Store, source: number): StoredPassage[] {
  return store.raw(
    "SELECT id, message, step, text FROM passages WHERE id >= ? AND id < ?",
    firstId(source),
    firstId(source + 1),
  );
}

/** FTS5 holds no text of its own, so it is told again which words to take out. */
function removePassage(store: Store, { id, text }: StoredPassage): void {
  store.run(
    "INSERT INTO words (words, rowid, parts, wholes) VALUES ('delete', CAST(? AS INTEGER), ?, ?)",
    id,
    ...spacedOut(text),
  );
  store.run("DELETE FROM passages WHERE id = ?", id);
}

/** A session that was taken up again weeks later says nothing of the days between. */
function spansOf(passages: readonly Passage[]): Reading["spans"] {
  const spans: Reading["spans"] = [];
  for (const time of Float64Array.from(passages, (passage) => passage.time).sort()) {
    const last = spans.at(-1);
    if (last && (time - last[1] < DAY_MS || spans.length === SPANS_KEPT)) last[1] = time;
    else spans.push([time, time]);
  }
  return spans;
}
