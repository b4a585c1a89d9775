import { once } from "node:events";
import { request } from "node:http";
import { expect, test, vi } from "vitest";
import { httpServer } from "../support/mcp.ts";
import { repository } from "../support/scratch.ts";

test("past 100 MB of bodies in progress, the next gets 429 unread, and room returns when one ends", async () => {
  const { url, token } = await httpServer(repository(), { args: ["--receive"] });
  const post = (bytes, body) => {
    const headers = { authorization: `Bearer ${token}`, "content-length": bytes, expect: "100-continue" };
    const pending = request(new URL("/handoffs", url), { method: "POST", headers, agent: false }).on("error", () => {});
    if (body) pending.end(body);
    return pending;
  };
  const status = async () => (await once(post(2, "{}"), "response"))[0].statusCode;
  const held = [post(50_000_000), post(50_000_000)];
  await Promise.all(held.map((pending) => once(pending, "continue")));
  expect(await status()).toBe(429);
  for (const pending of held) pending.destroy();
  await vi.waitFor(async () => expect(await status()).toBe(400), { timeout: 10_000 });
});
