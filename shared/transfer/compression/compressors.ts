import { cleanMessages, isClean, loadCleaner } from "../clean.ts";
import { type CompressionConfig, createHandoffConfig } from "../config.ts";
import type { CompressionOptions, ContextCompressor } from "../model/handoff.ts";
import type { CompressedContext, Message } from "../model/payload.ts";
import { type Content, measured, withinCeiling } from "./ceiling.ts";
import { recentMessages, transcript } from "./recent.ts";
import { extractiveSummary, hybrid, type Material, slidingWindow } from "./strategies.ts";
import { SimpleTokenCounter, type TokenCounter } from "./tokens.ts";

const STRATEGIES: Record<CompressionConfig["strategy"], (material: Material) => Content> = {
  hybrid,
  summary: extractiveSummary,
  sliding_window: slidingWindow,
};

export abstract class BaseCompressor implements ContextCompressor {
  protected readonly tokenCounter: TokenCounter;

  constructor(tokenCounter: TokenCounter = new SimpleTokenCounter()) {
    this.tokenCounter = tokenCounter;
  }

  abstract compress(messages: Message[], options?: CompressionOptions): Promise<CompressedContext>;

  estimateTokens(text: string): number {
    return this.tokenCounter.estimate(text);
  }
}

/** The general compressor: it follows `options.strategy`, which is `hybrid` unless set. */
export class HybridCompressor extends BaseCompressor {
  compress(messages: Message[], options: CompressionOptions = {}): Promise<CompressedContext> {
    return compress(messages, options, this);
  }
}

export class SummaryCompressor extends BaseCompressor {
  compress(messages: Message[], options: CompressionOptions = {}): Promise<CompressedContext> {
    return compress(messages, { ...options, strategy: "summary" }, this);
  }
}

export class SlidingWindowCompressor extends BaseCompressor {
  compress(messages: Message[], options: CompressionOptions = {}): Promise<CompressedContext> {
    return compress(messages, { ...options, strategy: "sliding_window" }, this);
  }
}

/** Whether its output is made only of the messages that it was given. Another compressor may have asked a model. */
export function isExtractive({ compress }: ContextCompressor): boolean {
  return [HybridCompressor, SummaryCompressor, SlidingWindowCompressor].some(
    (own) => own.prototype.compress === compress,
  );
}

async function compress(
  messages: Message[],
  options: CompressionOptions,
  compressor: ContextCompressor,
): Promise<CompressedContext> {
  const { compression } = createHandoffConfig({ compression: options });
  const { maxTokens, strategy, preserveRecentMessages, maskPII } = compression;
  const estimate = (text: string): number => compressor.estimateTokens(text);
  const all = isClean(messages, maskPII) ? messages : cleanMessages(messages, await loadCleaner(maskPII));
  const older = all.slice(0, Math.max(0, all.length - preserveRecentMessages));
  // In the summary, they reach a receiver that reads nothing else.
  const recentText = transcript(recentMessages(all, compression, estimate));
  const content = STRATEGIES[strategy]({ all, older, recentText, room: maxTokens - estimate(recentText), estimate });
  const summary = [content.summary, recentText].filter(Boolean).join("\n");
  const before = all.reduce((sum, message) => sum + estimate(message.content), 0);
  return withinCeiling(measured({ ...content, summary }, strategy, before, estimate), maxTokens, estimate);
}
