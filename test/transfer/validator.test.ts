import { expect, test } from "vitest";
import { classifyRejectionReason, HandoffValidator } from "../../shared/transfer/index.ts";
import { agent, context, recorded, talk } from "./support.ts";

const validator = new HandoffValidator();

async function payload() {
  const { manager, requests } = recorded();
  await manager.executeHandoff(context([agent("a")]));
  return requests[0].payload;
}

test("A payload that has crossed JSON is still valid.", async () => {
  const crossed = JSON.parse(JSON.stringify(await payload()));
  expect(await validator.validatePayload(crossed, agent("a"))).toEqual({ isValid: true, errors: [] });
});

test("Each wrong field is named.", async () => {
  const wrong = { ...(await payload()), handoffId: "x".repeat(129), createdAt: null };
  const { errors } = await validator.validatePayload(wrong, agent("a", { availability: "asleep" }));
  expect(errors.map((error) => error.split(":")[0])).toEqual(["handoffId", "createdAt", "availability"]);
  expect(validator.validateAgentCapabilities(agent("a", { currentLoad: 6 })).errors).toEqual([
    "currentLoad: expected at most maxConcurrentSessions",
  ]);
});

test("Compatibility covers presence, capacity, language and the length of the history.", async () => {
  const long = { ...(await payload()), sessionHistory: talk(...Array(10_001).fill("x")) };
  expect(
    validator.validateCompatibility(long, agent("a", { availability: "away", currentLoad: 5, languages: [] })).errors,
  ).toEqual([
    "The agent is away",
    "The agent is at its capacity of 5",
    "The agent does not list the language en",
    "The history is over 10,000 messages",
  ]);
});

test.each([
  ["invalid payload", undefined, "invalid_payload"],
  ["Missing skill: go", 400, "capability_mismatch"],
  ["agent_overloaded", 503, "overloaded"],
  ["Timed out", undefined, "timeout"],
  ["invalid skill", undefined, "capability_mismatch"],
  ["High workload", undefined, "overloaded"],
  ["The payload is invalid. userMetadata.language: expected string", 400, "invalid_payload"],
  ["Offline", undefined, "unavailable"],
  ["The upload went sideways", undefined, "unknown"],
  ["invalid", 401, "unauthorized"],
  ["", 429, "overloaded"],
])("The refusal %j with status %s is %s.", (message, status, reason) => {
  expect(classifyRejectionReason(message, status)).toBe(reason);
});
