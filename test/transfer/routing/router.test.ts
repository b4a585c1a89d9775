import { expect, test } from "vitest";
import { CapabilityBasedRouter, scoreAgents } from "../../../shared/transfer/index.ts";
import { agent, needs } from "../support.ts";

function wanting(handoffReason, fields = {}) {
  return { handoffReason, userMetadata: { userId: "u", language: "en" }, conversationState: {}, ...fields };
}

async function route(agents, routing = {}, payload = wanting(needs("rust"))) {
  const decision = await new CapabilityBasedRouter(routing).route(payload, agents);
  return decision.type === "primary"
    ? [decision.targetAgent, ...decision.alternatives].map((a) => a.agentId)
    : decision;
}

const weak = (id) => agent(id, { domains: ["web"], currentLoad: 1 });

test("A score weighs skill 40%, domain 30%, load 20% and language 10%.", () => {
  const scores = scoreAgents(wanting(needs("Rust")), [
    agent("all"),
    agent("no-skill", { skills: [] }),
    agent("other-domain", { domains: ["web"] }),
    agent("no-domains", { domains: [] }),
    agent("half-full", { currentLoad: 2, maxConcurrentSessions: 5 }),
    agent("french", { languages: ["fr"] }),
    agent("british", { languages: ["en-GB"] }),
  ]);
  expect(Object.fromEntries(scores.map(({ agent, score }) => [agent.agentId, score]))).toEqual({
    all: 1,
    british: 1,
    "half-full": 0.92,
    french: 0.9,
    "no-domains": 0.79,
    "other-domain": 0.7,
    "no-skill": 0.6,
  });
});

test.each([
  [{ type: "topic_boundary_crossed", fromTopic: "a", toTopic: "billing", confidence: 1 }, "billing"],
  [{ type: "escalation_requested", reason: "", requestedBy: "user" }, "boss"],
  [{ type: "confidence_too_low", currentConfidence: 0, threshold: 1, message: "" }, "rust"],
  [{ type: "load_balancing", currentLoad: 1, threshold: 1 }, "rust"],
  [{ type: "load_balancing", currentLoad: 1, threshold: 1, targetAgent: "billing" }, "billing"],
])("The trigger %j leads to %s.", async (trigger, expected) => {
  const agents = [
    agent("billing", { skills: ["billing"], domains: ["billing"] }),
    agent("boss", { skills: ["supervisor"], domains: ["support"] }),
    agent("rust"),
  ];
  const [first] = await route(agents, {}, wanting(trigger, { conversationState: { currentIntent: "rust" } }));
  expect(first).toBe(expected);
});

test("An agent with none of the wanted skills is neither the target nor an alternative.", async () => {
  const cook = agent("cook", { skills: ["soup"], domains: [] });
  expect(await route([cook])).toEqual({ type: "fallback", reason: "no_match" });
  expect(await route([cook, agent("a")])).toEqual(["a"]);
});

test("Replicas, and one agent listed twice, need no clarification.", async () => {
  expect(await route([agent("a"), agent("a"), agent("b")])).toEqual(["a", "b"]);
});

test("Two different agents within ambiguityThreshold get a question about what differs.", async () => {
  const agents = [agent("a", { domains: ["rust", "wasm"] }), agent("b", { skills: ["rust", "ffi"], currentLoad: 1 })];
  expect(await route(agents)).toEqual({
    type: "clarification",
    candidateAgents: agents,
    clarificationQuestions: ["Is this about wasm? Then A fits.", "Is this about ffi? Then B fits."],
    recommendedAction: "ask_user",
  });
  expect((await route(agents, { policy: "hierarchical" })).recommendedAction).toBe("escalate");
  expect(await route(agents, { ambiguityThreshold: 0.04 })).toEqual(["a", "b"]);
});

test("Away and offline agents are passed over, and full ones give all_busy.", async () => {
  const absent = [agent("away", { availability: "away" }), agent("off", { availability: "offline" })];
  expect(await route([...absent, weak("here")])).toEqual(["here"]);
  expect(await route(absent)).toEqual({ type: "fallback", reason: "no_match" });
  expect(await route([agent("full", { currentLoad: 5 })])).toEqual({
    type: "fallback",
    reason: "all_busy",
    queueForLater: true,
  });
});

test("Under the threshold, best_effort routes, strict falls back, and hierarchical names a supervisor.", async () => {
  const boss = agent("boss", { skills: ["Supervisor"], domains: [] });
  const agents = [weak("a"), boss];
  expect(await route(agents)).toEqual(["a"]);
  expect(await route(agents, { policy: "strict" })).toEqual({ type: "fallback", reason: "low_confidence" });
  expect(await route(agents, { policy: "strict", minConfidenceThreshold: 0.66 })).toEqual(["a"]);
  expect(await route(agents, { policy: "hierarchical" })).toEqual({
    type: "fallback",
    reason: "low_confidence",
    fallbackAgent: boss,
  });
});

test("Alternatives stop at maxAlternatives, and under strict must clear the threshold too.", async () => {
  expect(await route([agent("a"), agent("b"), agent("c")], { maxAlternatives: 1 })).toEqual(["a", "b"]);
  expect(await route([agent("a"), weak("b")], { policy: "strict" })).toEqual(["a"]);
});

test("A specialization counts as a domain by its proficiency, and declines under its own threshold.", async () => {
  const specialist = (minConfidenceThreshold) =>
    agent("s", { domains: [], specializations: [{ domain: "rust", proficiencyLevel: 0.5, minConfidenceThreshold }] });
  expect(scoreAgents(wanting(needs("rust")), [specialist(0)])[0].score).toBe(0.85);
  expect(await route([specialist(0.85)])).toEqual(["s"]);
  expect(await route([specialist(0.9)])).toEqual({ type: "fallback", reason: "no_match" });
});
