import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { handoff } from "../support/cli.ts";
import { httpClient, httpServer, stdioClient } from "../support/mcp.ts";
import { repository, scratch } from "../support/scratch.ts";

const PING = JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" });

async function status({ url, token }, headers = {}, body = PING) {
  const usual = { "content-type": "application/json", accept: "application/json, text/event-stream" };
  const sent = request(url, { method: "POST", headers: { ...usual, authorization: `Bearer ${token}`, ...headers } });
  sent.on("error", () => {}).end(body);
  const [response] = await once(sent, "response");
  return response.resume().statusCode;
}

test("both transports list the same tools", async () => {
  const cwd = repository();
  const [overHttp, overStdio] = await Promise.all([httpServer(cwd).then(httpClient), stdioClient(cwd)]);
  expect((await overHttp.listTools()).tools).toEqual((await overStdio.listTools()).tools);
});

test("a request needs the token, a local Host and Origin, and a body within the limit", async () => {
  const server = await httpServer(repository(), { args: ["--allow-host", "Proxy.test"] });
  expect(server.url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/mcp$/);
  expect(await status(server)).toBe(200);
  expect(await status(server, { authorization: "" })).toBe(401);
  expect(await status({ ...server, token: `${server.token}x` })).toBe(401);
  expect(await status(server, { host: "other.test" })).toBe(403);
  expect(await status(server, { origin: "https://other.test" })).toBe(403);
  expect(await status(server, { host: "proxy.test", origin: "http://localhost:3000" })).toBe(200);
  expect(await status(server, {}, " ".repeat(10 * 1024 * 1024 + 1))).toBe(413);
  expect(await status(server, {}, "{")).toBe(400);
  expect(await status({ ...server, url: `${server.url}/other` })).toBe(404);
  expect(await status(server)).toBe(200);
});

test("the token is made once, and kept owner-only", async () => {
  const env = { XDG_CONFIG_HOME: scratch() };
  const first = await httpServer(repository(), { env });
  expect(first.tokenFile).toBe(join(env.XDG_CONFIG_HOME, "handoff", "http-token"));
  expect(statSync(first.tokenFile).mode & 0o777).toBe(0o600);
  chmodSync(first.tokenFile, 0o644);
  const second = await httpServer(repository(), { env });
  expect(second.token).toBe(first.token);
  expect(statSync(first.tokenFile).mode & 0o777).toBe(0o600);
});

test("an empty token file, a taken port and an unknown group are each refused with the next step", async () => {
  const cwd = repository({ token: "\n" });
  const { url } = await httpServer(cwd);
  const refusal = async (...args) => (await handoff(["serve-http", ...args], { cwd })).stderr;
  expect(await refusal("--port", "0", "--token-file", "token")).toContain("Delete the file to get a new one.");
  expect(await refusal("--port", new URL(url).port)).toContain("the port is in use. Choose another --port");
  expect(await refusal("--tools", "packet")).toContain('no tool group "packet"');
});
