// Each strategy fills the room that the recent messages left. Those are added after it, at the end of the summary.
import { takeWithin } from "../../text/budget.ts";
import type { Message } from "../model/payload.ts";
import { type Content, entryTokens, noLists, tokensOf } from "./ceiling.ts";
import { entitiesOf, properNamesOf } from "./entities.ts";
import { intentsOf, keyFactsOf, openItemsOf } from "./findings.ts";
import { lineOf, transcript } from "./recent.ts";
import { bestFirst, distinct, type Sentence, sentencesOf } from "./sentences.ts";
import { clipToTokens, type Estimate } from "./tokens.ts";

/** The most that each part may take, as a share of the room. What one leaves goes to the summary's sentences. */
const SHARES = { mentions: 0.4, keyFacts: 0.2, openItems: 0.1, entities: 0.1, intents: 0.04 };
const SENTENCES_KEPT = 0.3;
const FEWEST_SENTENCES = 3;
const MOST_ENTITIES = 20;
const MENTIONS = "Also mentioned:";

export interface Material {
  all: readonly Message[];
  /** The messages before the recent ones. */
  older: readonly Message[];
  /** The recent messages as they will be sent. */
  recentText: string;
  room: number;
  estimate: Estimate;
}

/** The newest older messages that fit whole. */
export function slidingWindow({ older, recentText, room, estimate }: Material): Content {
  const kept = takeWithin(older.toReversed(), room, (message) => estimate(`${lineOf(message)}\n`)).reverse();
  const nothingFits = kept.length === 0 && recentText === "";
  const summary = nothingFits ? clipToTokens(transcript(older.slice(-1)), room, estimate) : transcript(kept);
  return { ...noLists(), summary };
}

/** The best sentences in their order, then the paths and versions that those leave out. */
export function extractiveSummary(material: Material): Content {
  const ranked = bestFirst(sentencesOf(material.older));
  const best = distinct(ranked, Math.max(FEWEST_SENTENCES, Math.floor(ranked.length * SENTENCES_KEPT)));
  const names = entitiesOf(material.all).map(({ name }) => name);
  return { ...noLists(), summary: summarise(best, names, material) };
}

/** Facts, open items, entities and intents, with the older messages whole if they fit, and else their best sentences. */
export function hybrid(material: Material): Content {
  const { all, older, room, estimate } = material;
  const sentences = sentencesOf(all);
  const ranked = bestFirst(sentences);
  const entities = entitiesOf(all);
  const fitted = <Entry extends object>(entries: Entry[], share: number): Entry[] =>
    takeWithin(entries, room * share, (entry) => entryTokens(entry, estimate));
  const lists = {
    keyFacts: fitted(keyFactsOf(ranked), SHARES.keyFacts),
    intents: fitted(intentsOf(all), SHARES.intents),
    entities: fitted([...entities, ...properNamesOf(all, MOST_ENTITIES)].slice(0, MOST_ENTITIES), SHARES.entities),
    openItems: fitted(openItemsOf(sentences, all), SHARES.openItems),
  };
  const rest = { ...material, room: room - tokensOf({ ...lists, summary: "" }, estimate) };
  const names = entities.map(({ name }) => name);
  const fitting = takeWithin(older, rest.room, (message) => estimate(`${lineOf(message)}\n`));
  if (fitting.length === older.length) return { ...lists, summary: withMentions(transcript(older), names, rest) };
  const recent = new Set(all.slice(older.length));
  const stated = new Set(lists.keyFacts.map(({ fact }) => fact));
  const unsaid = distinct(
    ranked,
    ranked.length,
    ({ message, text, order }) => !recent.has(message) && (order === 0 || !stated.has(text)),
  );
  return { ...lists, summary: summarise(unsaid, names, rest) };
}

function summarise(ranked: Iterable<Sentence>, names: readonly string[], material: Material): string {
  const { room, estimate } = material;
  const reserved = estimate(mentionsLine(names, { ...material, room: room * SHARES.mentions }));
  const line = ({ message: { role }, text }: Sentence): string => lineOf({ role, content: text });
  const chosen = takeWithin(ranked, room - reserved, (sentence) => estimate(`${line(sentence)}\n`));
  return withMentions(
    chosen
      .toSorted((a, b) => a.order - b.order)
      .map(line)
      .join("\n"),
    names,
    material,
  );
}

function withMentions(text: string, names: readonly string[], material: Material): string {
  const { recentText, room, estimate } = material;
  const said = new Set(entitiesOf([{ role: "user", content: `${text}\n${recentText}` }]).map(({ name }) => name));
  const missing = names.filter((name) => !said.has(name));
  const mentions = mentionsLine(missing, { ...material, room: room - estimate(text && `${text}\n`) });
  return text === "" ? mentions.trimEnd() : `${text}\n${mentions}`.trimEnd();
}

function mentionsLine(names: readonly string[], { room, estimate }: Material): string {
  const kept = takeWithin(names, room - estimate(`${MENTIONS}\n`), (name) => estimate(` ${name}`));
  return kept.length === 0 ? "" : `${MENTIONS} ${kept.join(" ")}\n`;
}
