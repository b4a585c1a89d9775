import { expect, test } from "vitest";
import * as library from "../../shared/transfer/index.ts";
import { agent, context, outcomes } from "./support.ts";

test("An executor runs with the caller's parts, asks its validator about each target, and tells its emitter.", async () => {
  const validator = { validatePayload: async (_, { agentId }) => ({ isValid: agentId === "b", errors: ["Not you"] }) };
  const transports = new library.TransportFactory([
    new library.MCPTransport({ callTool: async () => ({ accepted: true }) }),
  ]);
  const heard = [];
  const events = new library.TypedEventEmitter().on("handoffComplete", (event) => heard.push(event.receivingAgent));
  const [router, compressor] = [new library.CapabilityBasedRouter(), new library.HybridCompressor()];
  const executor = new library.HandoffExecutor(router, compressor, validator, transports, events);
  const result = await executor.executeHandoff(context([agent("a"), agent("b"), agent("c")]));
  expect([outcomes(result), heard]).toEqual([["a invalid invalid_payload", "b accepted"], [agent("b")]]);
  expect(result.routingDecision).toMatchObject({ targetAgent: agent("b"), alternatives: [agent("c")] });
});
