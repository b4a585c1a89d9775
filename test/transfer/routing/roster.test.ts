import { expect, test } from "vitest";
import { agent, context, recorded } from "../support.ts";

async function receivers(manager, rounds) {
  const names = [];
  for (let round = 0; round < rounds; round++) {
    const { receivingAgent, rejectionReason } = await manager.executeHandoff(context([]));
    names.push(receivingAgent?.agentId ?? rejectionReason);
  }
  return names;
}

test("Counted load never turns a clear choice into a clarification.", async () => {
  const { manager } = recorded();
  manager.registerAgent(agent("a"));
  manager.registerAgent(agent("b", { skills: ["rust", "go"], currentLoad: 4 }));
  expect(await receivers(manager, 6)).toEqual(Array(6).fill("a"));
});

test("Counted load never takes an agent under the threshold.", async () => {
  const { manager } = recorded({ routing: { policy: "strict", minConfidenceThreshold: 0.65 } });
  manager.registerAgent(agent("a", { domains: ["web"], currentLoad: 1 }));
  expect(await receivers(manager, 4)).toEqual(Array(4).fill("a"));
});

test("A change to a registered agent's own object counts after a handoff too.", async () => {
  const { manager } = recorded();
  const own = agent("a");
  manager.registerAgent(own);
  await receivers(manager, 1);
  expect([own.currentLoad, manager.getRegisteredAgents()[0].currentLoad]).toEqual([0, 1]);
  own.availability = "offline";
  expect(await receivers(manager, 1)).toEqual(["no_match"]);
});

test("Releasing frees an agent that was registered as full, and stops at no load.", async () => {
  const { manager } = recorded();
  manager.registerAgent(agent("a", { maxConcurrentSessions: 1, currentLoad: 1 }));
  expect(await receivers(manager, 1)).toEqual(["all_busy"]);
  manager.releaseAgent("a");
  manager.releaseAgent("a");
  expect([manager.getRegisteredAgents()[0].currentLoad, await receivers(manager, 1)]).toEqual([0, ["a"]]);
});
