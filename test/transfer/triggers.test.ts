import { expect, test } from "vitest";
import { detectTrigger, HandoffManager } from "../../shared/transfer/index.ts";
import { agent, talk } from "./support.ts";

const topic = (confidence, to = "billing") => ({ topic: { from: "rust", to, confidence } });

test.each([
  [{ messages: talk("Get me a Human\nagent!") }, "escalation_requested"],
  [{ messages: talk("Escalate this.", "Done.", "Thanks.") }, undefined],
  [{ messages: talk("Let us deescalate.") }, undefined],
  [{ agent: agent("a"), requiredSkills: ["rust", "go"] }, "specialist_required"],
  [{ agent: agent("a"), requiredSkills: ["Rust"] }, undefined],
  [topic(0.8), "topic_boundary_crossed"],
  [topic(0.79), undefined],
  [topic(1, "RUST"), undefined],
  [{ confidence: 0 }, "confidence_too_low"],
  [{ confidence: 0.6 }, undefined],
  [{ agent: agent("a", { currentLoad: 4 }) }, "load_balancing"],
  [{ agent: agent("a", { currentLoad: 3 }) }, undefined],
])("Signals %# give the trigger that their threshold calls for.", (signals, type) => {
  expect(detectTrigger(signals)?.type).toBe(type);
});

test("A manager detects triggers by its own config.", () => {
  const triggers = { confidenceThreshold: 0.9, topicChangeThreshold: 0.1, escalationKeywords: ["人工"] };
  const manager = new HandoffManager({ triggers });
  expect(manager.detectTrigger({ confidence: 0.8 })).toMatchObject({ currentConfidence: 0.8, threshold: 0.9 });
  expect(manager.detectTrigger(topic(0.2)).toTopic).toBe("billing");
  expect(manager.detectTrigger({ messages: talk("请转人工") }).reason).toBe('The user said "人工".');
  expect(manager.detectTrigger({ messages: talk("escalate") })).toBeUndefined();
});
