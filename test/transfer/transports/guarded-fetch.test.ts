import { expect, test } from "vitest";
import { HandoffManager } from "../../../shared/transfer/index.ts";
import { a2aServer, at, context, mcpServer } from "../support.ts";

const text = "x".repeat(16e6);

test.each([
  ["mcp", () => mcpServer(() => ({ content: [{ type: "text", text }], structuredContent: { accepted: true } }))],
  ["a2a-protocol", () => a2aServer({ state: "message", text })],
])("A reply over 16 MB by %s is not read, and not asked for again.", async (transport, start) => {
  const server = await start();
  const { attempts } = await new HandoffManager().executeHandoff(context([at("a", server.url, transport)]));
  expect(attempts).toMatchObject([{ outcome: "failed", message: "The reply is invalid: it is over 16 MB" }]);
  expect((server.calls ?? server.messages).length).toBe(1);
});
