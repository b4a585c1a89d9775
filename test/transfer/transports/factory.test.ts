import { expect, onTestFinished, test, vi } from "vitest";
import { A2ATransport, HandoffManager, MCPTransport, TransportFactory } from "../../../shared/transfer/index.ts";
import { agent, at, context, plainServer } from "../support.ts";

const mcp = new MCPTransport({ callTool: async () => ({ accepted: true }), ping: async () => {} });

test("The highest priority wins among the transports that have an address for the agent.", async () => {
  const { url } = await plainServer();
  const factory = new TransportFactory([mcp, new A2ATransport()]);
  expect(factory.getTransport(at("a", url)).name).toBe("a2a");
  expect(factory.getTransport(agent("a")).name).toBe("mcp");
  expect(factory.getTransport(at("a", url, "mcp"), "a2a").name).toBe("mcp");
  const manager = new HandoffManager({ transport: { preferred: "mcp" } }, { transportFactory: factory });
  expect((await manager.executeHandoff(context([at("a", url)]))).attempts[0].transport).toBe("mcp");
  factory.unregisterTransport("mcp");
  expect(() => factory.getTransport(agent("a"))).toThrow("No transport reaches a.");
});

test("A failed health check is cached for its agent until its time is up.", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const server = await plainServer((count) => [count === 1 ? 503 : 200, {}]);
  const target = at("a", server.url);
  const factory = new TransportFactory([mcp, new A2ATransport()], { healthTtlMs: 1000 });
  expect([await factory.checkHealth(target, "a2a"), await factory.checkHealth(target, "a2a")]).toEqual([false, false]);
  expect([target, at("b", server.url)].map((each) => factory.getTransport(each).name)).toEqual(["mcp", "a2a"]);
  vi.advanceTimersByTime(1000);
  expect([factory.getTransport(target).name, await factory.checkHealth(target, "a2a")]).toEqual(["a2a", true]);
  expect(server.requests.length).toBe(2);
});
