import { expect, test } from "vitest";
import { A2ATransport, HandoffManager, TransportFactory } from "../../../shared/transfer/index.ts";
import { checkSafeForCredentials } from "../../../shared/transfer/transports/credentials.ts";
import { agent, at, context, outcomes, plainServer, stoppedServer } from "../support.ts";

function send(agents, { transport = {}, credentials, http, options } = {}) {
  const transportFactory = new TransportFactory([new A2ATransport(http, credentials)]);
  return new HandoffManager({ transport }, { transportFactory }).executeHandoff(context(agents), options);
}

const refusing = () => plainServer(() => [403, { accepted: false, message: "I lack that skill" }]);

test("A delivery is a POST to /handoffs, without the sender's own metadata.", async () => {
  const server = await plainServer();
  const sourceAgent = agent("me", { metadata: { token: "mine" } });
  const { handoffId } = await send([at("a", `${server.url}/base/`)], { options: { sourceAgent } });
  const [{ path, body }] = server.requests;
  expect(path).toBe("/base/handoffs");
  expect(Object.keys(body)).toEqual(["payload", "sourceAgent", "requireExplicitAcceptance", "timestamp"]);
  expect([body.payload.handoffId, body.sourceAgent]).toEqual([handoffId, agent("me")]);
});

test("A first target that is down, slow or refusing gives way to the next.", async () => {
  const [slow, no, yes] = [await plainServer(() => {}), await refusing(), await plainServer()];
  const agents = [at("down", await stoppedServer()), at("slow", slow.url), at("no", no.url), at("yes", yes.url)];
  const result = await send(agents, { transport: { timeout: 1500, retries: 0 } });
  expect(outcomes(result)).toEqual([
    "down failed unavailable",
    "slow timed_out timeout",
    "no refused capability_mismatch",
    "yes accepted",
  ]);
});

test("A dropped connection, a 503 and a 429 are retried under one id; a 400 and a long Retry-After are not.", async () => {
  const replies = [(response) => void response.destroy(), () => [503], () => [429, {}, { "retry-after": "0" }]];
  const flaky = await plainServer((count, response) =>
    (replies[count - 1] ?? (() => [200, { accepted: true }]))(response),
  );
  const wrong = await plainServer(() => [400, { error: "Bad shape" }]);
  const later = await plainServer(() => [429, {}, { "retry-after": "3600" }]);
  const result = await send([at("wrong", wrong.url), at("later", later.url), at("flaky", flaky.url)]);
  expect(outcomes(result)).toEqual(["wrong failed invalid_payload", "later failed overloaded", "flaky accepted"]);
  expect([wrong.requests.length, later.requests.length]).toEqual([1, 1]);
  expect(flaky.requests.map(({ body }) => body.payload.handoffId)).toEqual(Array(4).fill(result.handoffId));
});

test("A reply that does not say accepted is a yes only without requireExplicitAcceptance.", async () => {
  const agents = [at("a", (await plainServer(() => [202, { queued: true }])).url)];
  expect(outcomes(await send(agents))).toEqual(["a failed invalid_payload"]);
  expect(outcomes(await send(agents, { transport: { requireExplicitAcceptance: false } }))).toEqual(["a accepted"]);
});

test("An injected client may throw its statuses, as axios does.", async () => {
  const http = { post: () => Promise.reject({ response: { status: 401, data: { error: "Who?" } } }) };
  const { attempts } = await send([at("a", await stoppedServer())], { http });
  expect(attempts).toMatchObject([{ reason: "unauthorized", message: "HTTP 401: Who?" }]);
});

test("Each agent gets its own credentials, on /health too.", async () => {
  const [first, second] = [await refusing(), await plainServer()];
  const credentials = ({ agentId }) => ({ authorization: `for-${agentId}` });
  await send([at("a", first.url), at("b", second.url)], { credentials });
  expect(await new A2ATransport(undefined, credentials).validateConnection(at("b", second.url))).toBe(true);
  expect(
    [...first.requests, ...second.requests].map(({ path, headers }) => `${path} ${headers.authorization}`),
  ).toEqual(["/handoffs for-a", "/handoffs for-b", "/health for-b"]);
});

test.each([{ "x-key": "k" }, { authHeaders: { "x-key": "k" } }])(
  "The headers %j, which name no owner, go to a sole endpoint and never to one of several.",
  async (credentials) => {
    const [first, second] = [await refusing(), await plainServer()];
    await send([at("a", first.url), at("b", second.url)], { credentials });
    const manager = new HandoffManager(
      {},
      { transportFactory: new TransportFactory([new A2ATransport(undefined, credentials)]) },
    );
    await manager.executeHandoff(context([at("a", first.url)]));
    await manager.executeHandoff(context([at("b", second.url)]));
    expect([first, second].map(({ requests }) => requests.map(({ headers }) => headers["x-key"]))).toEqual([
      [undefined, "k"],
      [undefined, undefined],
    ]);
  },
);

test("A redirect is not followed.", async () => {
  const other = await plainServer();
  const first = await plainServer(() => [307, {}, { location: `${other.url}/handoffs` }]);
  const { error } = await send([at("a", first.url)]);
  expect([error.message, other.requests]).toEqual([
    "HTTP 307: a redirect, which is not followed. Use the final URL",
    [],
  ]);
});

test("A payload over 50 MiB is not sent, and a reply over 1 MB is not read.", async () => {
  const server = await plainServer(() => [200, { accepted: true, padding: "x".repeat(1e6) }]);
  const request = { targetAgent: at("a", server.url), payload: { packet: "A".repeat(50 * 2 ** 20) } };
  await expect(new A2ATransport().sendHandoff(request)).rejects.toThrow(
    "over the 52.4 MB that the a2a transport carries",
  );
  expect(server.requests).toEqual([]);
  expect((await send([at("a", server.url)])).error.message).toBe("The reply is invalid: it is over 1 MB");
});

test.each(["https://agent.example", "http://localhost:1", "http://127.8.0.1", "http://[::1]:80"])(
  "The rule for credentials allows %s.",
  (url) => expect(() => checkSafeForCredentials(new URL(url))).not.toThrow(),
);

test.each(["http://agent.example", "http://192.0.2.7", "http://127.0.0.1.example", "http://localhost.example"])(
  "The rule for credentials refuses %s.",
  (url) => expect(() => checkSafeForCredentials(new URL(url))).toThrow("A token is never sent over plain HTTP"),
);

test("An injected client gets the default deadlines, any 5xx is retried, and the reply keeps its time.", async () => {
  const timeouts = [];
  const replies = [{ status: 522 }, { data: { accepted: true, timestamp: "2026-03-01T10:00:00Z" } }, {}, { data: {} }];
  const reply = async ({ timeout }) => timeouts.push(timeout) && replies.shift();
  const transport = new A2ATransport({
    post: (_url, _body, options) => reply(options),
    get: (_, options) => reply(options),
  });
  const request = { payload: {}, targetAgent: at("a", await stoppedServer()) };
  expect((await transport.sendHandoff(request)).timestamp).toEqual(new Date("2026-03-01T10:00:00Z"));
  expect([await transport.validateConnection(request.targetAgent), timeouts]).toEqual([true, [30_000, 30_000, 5000]]);
  await expect(transport.sendHandoff(request)).rejects.toMatchObject({ name: "ValidationError" });
});

test("The sender's own endpoint withholds no headers, and a 401 after withholding says why.", async () => {
  const [locked, other] = [await plainServer(() => [401, {}]), await stoppedServer()];
  const [agents, credentials] = [[at("a", locked.url), at("b", other)], { "x-key": "k" }];
  const alone = await send(agents, { credentials, options: { sourceAgent: agents[1] } });
  const several = await send(agents, { credentials, transport: { retries: 0 } });
  expect(locked.requests.map(({ headers }) => headers["x-key"])).toEqual(["k", undefined]);
  expect([alone, several].map(({ attempts }) => attempts[0].message)).toEqual([
    "HTTP 401",
    "HTTP 401 (The headers were not sent, since there are several endpoints. Pass a function: (agent) => headers)",
  ]);
});
