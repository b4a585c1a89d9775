// What the search is scored beside. Each gives a score for every session, in their order.
import { stemmer } from "stemmer";
import { isStopWord } from "../../shared/text/stop-words.ts";
import { plainBm25Scores, tokensOf } from "../retrieval/plain-bm25.ts";

export type Baseline = (question: string) => number[];

/** As `grep -il` for each word would: how many of the words a file holds. */
export function grep(files: readonly string[]): Baseline {
  const lowered = files.map((text) => text.toLowerCase());
  return (question) => {
    const words = [...new Set(tokensOf(question))].filter((word) => !isStopWord(word));
    return lowered.map((text) => words.filter((word) => text.includes(word)).length);
  };
}

export function wholeBm25(sessions: readonly string[][]): Baseline {
  return plainBm25Scores(sessions.map((messages) => messages.join("\n")));
}

/** Stemmed BM25 of the whole session, plus that of its best two messages in a row. */
export function windowedBm25(sessions: readonly string[][]): Baseline {
  const stemmed = sessions.map((messages) => messages.map(stemsOf));
  const windows = stemmed.flatMap((messages, session) =>
    messages.map((text, at) => ({ session, text: `${text} ${messages[at + 1] ?? ""}` })),
  );
  const [ofWholes, ofWindows] = [wholeBm25(stemmed), plainBm25Scores(windows.map(({ text }) => text))];
  return (question) => {
    const best = sessions.map(() => 0);
    for (const [at, score] of ofWindows(stemsOf(question)).entries()) {
      const session = windows[at]?.session ?? 0;
      best[session] = Math.max(best[session] ?? 0, score);
    }
    return ofWholes(stemsOf(question)).map((score, session) => score + (best[session] ?? 0));
  };
}

function stemsOf(text: string): string {
  return tokensOf(text)
    .flatMap((word) => (isStopWord(word) ? [] : stemmer(word)))
    .join(" ");
}
