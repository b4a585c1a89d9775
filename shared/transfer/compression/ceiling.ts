import type { CompressedContext } from "../model/payload.ts";
import { clipToTokens, type Estimate } from "./tokens.ts";

export type Content = Pick<CompressedContext, "summary" | "keyFacts" | "intents" | "entities" | "openItems">;

export function noLists(): Omit<Content, "summary"> {
  return { keyFacts: [], intents: [], entities: [], openItems: [] };
}

/** The summary, and each list entry as the JSON that a receiver reads. */
export function tokensOf({ summary, keyFacts, intents, entities, openItems }: Content, estimate: Estimate): number {
  const entries = [...keyFacts, ...intents, ...entities, ...openItems];
  return entries.reduce((sum, entry) => sum + entryTokens(entry, estimate), estimate(summary));
}

export function entryTokens(entry: object, estimate: Estimate): number {
  return estimate(JSON.stringify(entry));
}

/** Holds any compressor to `maxTokens`: past it the lists go, and then the middle of the summary. */
export function withinCeiling(context: CompressedContext, maxTokens: number, estimate: Estimate): CompressedContext {
  if (tokensOf(context, estimate) <= maxTokens) return context;
  const content = { ...noLists(), summary: clipToTokens(context.summary, maxTokens, estimate) };
  return measured(content, context.compressionMethod, context.originalTokenCount, estimate);
}

export function measured(
  content: Content,
  compressionMethod: string,
  originalTokenCount: number,
  estimate: Estimate,
): CompressedContext {
  const compressedTokenCount = tokensOf(content, estimate);
  const compressionRatio = originalTokenCount === 0 ? 0 : compressedTokenCount / originalTokenCount;
  return { ...content, compressionMethod, originalTokenCount, compressedTokenCount, compressionRatio };
}
