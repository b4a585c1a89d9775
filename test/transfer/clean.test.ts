import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { HandoffManager, HybridCompressor } from "../../shared/transfer/index.ts";
import { scratch } from "../support/scratch.ts";
import { a2aServer, agent, at, context, mcpServer, plainServer, recorded, talk } from "./support.ts";

const THOUGHT = "zebracorn";
const body = fc.stringMatching(/^[A-Za-z0-9]{16}$/).map((random) => `q7Zk${random}Xw3Rt9Lm2Vb8Np5C`);
const secret = fc
  .tuple(fc.constantFrom(["gh", "p_"], ["sk-", "ant-api03-"], ["np", "m_"]), body)
  .map(([prefix, rest]) => prefix.join("") + rest);

function planted(token, before, turns) {
  const text = `${before} The key is ${token} in src/a.ts.`;
  const thinking = `<think>The ${THOUGHT} is in ${THOUGHT}/plan.ts.</think>`;
  const messages = talk(...Array.from({ length: turns }, (_, n) => (n % 2 ? thinking + text : text))).map(
    (message) => ({
      ...message,
      metadata: { reasoning_content: THOUGHT, blocks: [{ type: "thinking", text: THOUGHT }, text] },
    }),
  );
  return {
    messages: [...messages, { ...talk(THOUGHT)[0], role: "assistant", metadata: { type: "reasoning" } }],
    trigger: { type: "load_balancing", currentLoad: 1, threshold: 1, targetAgent: token },
    userMetadata: { userId: "u", preferences: { [token]: true } },
    state: {
      resolvedEntities: { deep: [{ password: token.slice(-20) }] },
      openQuestions: [thinking + text],
      contextVariables: { thinking: THOUGHT, last: { toJSON: () => text } },
    },
  };
}

test("Thinking and planted secrets reach no transport, wherever they sit and wherever a cut falls.", async () => {
  const [http, mcp, a2a] = [await plainServer(), await mcpServer(), await a2aServer({ state: "message" })];
  const routes = [
    [at("h", http.url), http.requests],
    [at("m", mcp.url, "mcp"), mcp.calls],
    [at("a", a2a.url, "a2a-protocol"), a2a.messages],
  ];
  const compression = fc.record({
    maxTokens: fc.integer({ min: 5, max: 400 }),
    strategy: fc.constantFrom("hybrid", "summary", "sliding_window"),
    preserveRecentMessages: fc.nat(4),
  });
  const shape = fc.tuple(secret, fc.lorem({ maxCount: 80 }), fc.integer({ min: 1, max: 8 }));
  const property = fc.asyncProperty(
    shape,
    compression,
    fc.nat(2),
    async ([token, before, turns], compression, route) => {
      const [target, received] = routes[route];
      const handoff = context([target], planted(token, before, turns));
      const result = await new HandoffManager({ compression }).executeHandoff(handoff, { customData: { note: token } });
      expect(result.success).toBe(true);
      const wire = JSON.stringify(received.pop());
      expect(wire).toContain(result.handoffId);
      expect(wire).not.toMatch(new RegExp(`${THOUGHT}|q7Zk|Np5C`));
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 90 });
});

test("A compressor on its own cleans too, with the user's own patterns.", async () => {
  vi.stubEnv("XDG_CONFIG_HOME", scratch({ "handoff/config.toml": "redact_patterns = ['ACME-\\d+']" }));
  onTestFinished(() => vi.unstubAllEnvs());
  const { summary } = await new HybridCompressor().compress(talk("Use ACME-123", "<think>Hm.</think>Yes."));
  expect(summary).toMatch(/^user: Use \[REDACTED:[\w-]+\]\nassistant: Yes\.$/);
});

test("Ordinary state arrives as it was, and the caller's objects are left alone.", async () => {
  const contextVariables = { due: new Date(5), tokens: 12, reasoning: true, list: [1, null, { type: "text" }] };
  const handoff = context([agent("a")], {
    messages: talk("Hello", "<think>Hm.</think>Yes."),
    state: { resolvedEntities: { file: "src/a.ts" }, openQuestions: ["Why?"], contextVariables },
  });
  const before = structuredClone(handoff);
  const { manager, requests } = recorded();
  await manager.executeHandoff(handoff);
  expect([requests[0].payload.conversationState, handoff]).toEqual([before.state, before]);
});

test("A maskPII function masks messages and state, and leaves the payload's own keys alone.", async () => {
  const maskPII = (text) => text.replace(/[A-Z][a-z]+/g, "NAME");
  const state = { resolvedEntities: { owner: "Ada" }, openQuestions: ["is Ada in?"], contextVariables: {} };
  const { manager, requests } = recorded();
  const handoff = context([agent("a")], { messages: talk("ask Ada"), state });
  await manager.executeHandoff(handoff, { compressionOptions: { maxTokens: 100, maskPII } });
  expect(requests[0].payload).toMatchObject({
    compressedContext: { summary: "user: ask NAME" },
    sessionHistory: [{ content: "ask NAME" }],
    conversationState: { resolvedEntities: { owner: "NAME" }, openQuestions: ["is NAME in?"] },
  });
});

test("maskPII takes addresses with accents, and leaves git remotes and image names.", async () => {
  const messages = talk("josé@exämple.de has git@example.com:a/b.git and icon@2x.png");
  expect((await new HybridCompressor().compress(messages, { maskPII: true })).summary).toBe(
    "user: [REDACTED:email] has git@example.com:a/b.git and icon@2x.png",
  );
});

test("A compressor's own maskPII holds for messages that a manager has cleaned without it.", async () => {
  const inner = new HybridCompressor();
  const compressor = { compress: (messages) => inner.compress(messages, { maskPII: true }), estimateTokens: () => 1 };
  const { manager, requests } = recorded({}, undefined, { compressor });
  await manager.executeHandoff(context([agent("a")], { messages: talk("Ask ada@example.com") }));
  expect(requests[0].payload.compressedContext.summary).toBe("user: Ask [REDACTED:email]");
});
