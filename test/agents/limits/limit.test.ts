import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { limitIn } from "../../../shared/agents/limits/limit.ts";
import { sessionLimit } from "../../../shared/agents/limits/session-limit.ts";
import { scratch } from "../../support/scratch.ts";

// A Wednesday.
const NOW = Date.parse("2026-08-05T16:19:20Z");
const local = (...parts) => new Date(...parts).toISOString();

test.each([
  ["You've hit your session limit · resets 1:20pm (America/Sao_Paulo)", "2026-08-05T16:20:00.000Z"],
  ["You've hit your session limit · resets 12am (Asia/Kolkata)", "2026-08-05T18:30:00.000Z"],
  ["You've hit your limit · resets 9am (Europe/Paris)", "2026-08-06T07:00:00.000Z"],
  ["You've hit your weekly limit · resets Mon 12:00pm (UTC)", "2026-08-10T12:00:00.000Z"],
  ["You've hit your weekly limit · resets Aug 9, 10am (Asia/Tokyo)", "2026-08-09T01:00:00.000Z"],
  ["You're out of extra usage · resets Nov 1 at 3am (America/New_York)", "2026-11-01T08:00:00.000Z"],
  ["You've hit your weekly limit · resets 3pm (Nowhere/Land)", null],
  ["Claude AI usage limit reached|1785960000", "2026-08-05T20:00:00.000Z"],
  ["Credit balance is too low", null],
  [
    "You have reached your specified API usage limits. You will regain access on 2026-09-01 at 00:00 UTC.",
    "2026-09-01T00:00:00.000Z",
  ],
  ["You've hit your usage limit. Try again at Aug 11th, 2026 3:05 PM.", local(2026, 7, 11, 15, 5)],
  ["You've hit your usage limit. Upgrade, or try again in 2 days 3 hours 5 minutes.", "2026-08-07T19:24:20.000Z"],
  ["You have hit your ChatGPT usage limit (plus plan). Try again in ~90 min.", "2026-08-05T17:49:20.000Z"],
  ['429 {"error":{"type":"usage_limit_reached","resets_in_seconds":3600}}', "2026-08-05T17:19:20.000Z"],
  ["You have exhausted your capacity on this model. Your quota will reset after 1h2m3s.", "2026-08-05T17:21:23.000Z"],
  ["You have exhausted your daily quota on this model.", null],
  ["Rate limit reached on requests per day (RPD). Please try again in 7m12s.", "2026-08-05T16:26:32.000Z"],
  ["429 You exceeded your current quota, please check your plan and billing details.", null],
  ["402 Insufficient credits", null],
  ["Billing hard limit has been reached", null],
  ["Your account is not active, please check your billing details on our website.", null],
  ['400 {"type":"billing_error"}', null],
  ["You have exceeded your monthly quota.", null],
  ["Your quota has been exhausted.", null],
  ['400 {"error":{"code":"billing_hard_limit_reached","param":"/v1/responses"}}', null],
  ["Quota exceeded for metric: example.com/requests_per_day, limit: 50", null],
])("%s is a spent quota, until %s", (message, until) => {
  const { kind, resetsAt } = limitIn(message, NOW);
  expect([kind, resetsAt && new Date(resetsAt).toISOString()]).toEqual(["quota", until]);
});

test.each([
  "429 Too Many Requests",
  "API Error: Server is temporarily limiting requests (not your usage limit)",
  "API Error: Request rejected (429) · this may be a temporary capacity issue.",
  "exceeded retry limit, last status: 429 Too Many Requests",
  "Rate limit reached on tokens per min (TPM). Please try again in 820ms. Visit https://example.com/billing",
  "You exceeded your current quota, please check your plan and billing details. Please retry in 34.5s.",
  "Quota exceeded for quota metric 'Requests' and limit 'Requests per minute'",
  "You have exhausted your capacity on this model. Your quota will reset after 2s.",
  "Resource has been exhausted (e.g. check quota).",
  "The request is over quota.",
  "Quota limit reached for this deployment.",
  "Quota exceeded for example.com/requests_per_minute_per_project",
  "vendor/model:free is temporarily rate-limited upstream.",
])("%s passes", (message) => {
  expect(limitIn(message, NOW).kind).toBe("rate");
});

test.each([
  "500 Internal Server Error",
  "529 Overloaded. Try again in 5 minutes.",
  "The prompt has 14290 tokens too many.",
  "You have reached your context limit.",
  "401 Invalid key. See https://example.com/docs/rate-limits",
  "You have reached your context window limit.",
  "The prompt is too long (402,113 tokens).",
  "The prompt is too long (429,000 tokens).",
  "EDQUOT: disk quota exceeded, write",
  "403 This API requires a quota project, which is not set by default.",
  "ENOENT: no such file or directory, open '/srv/billing/notes'",
  "EACCES: permission denied, open 'C:\\work\\usage-limits\\notes'",
  "Could not process the image rate-limit.png",
  "500 The billing service did not answer.",
  "403 This API method requires billing to be enabled.",
  "MCP server billing failed to start.",
  "400 Unknown field quota in the request.",
  "Failed to fetch quota: socket hang up",
  "TypeError: Cannot read properties of undefined (reading 'quota')",
  "Storage quota exceeded while saving the session.",
  "400 Unknown parameter: 'rate_limit'.",
  "400 Invalid schema for function 'get_billing_quota': an array needs items.",
  "400 tools.4.name: mcp__shop__set_rate_limit is not unique",
  `400 ${JSON.stringify({ code: "tool_use_failed", failed_generation: 'say("You hit your usage limit")' })}`,
])("%s is no limit", (message) => {
  expect(limitIn(message, NOW)).toBeNull();
});

test("a time of day in any zone comes back as the moment that it was written from", () => {
  const zones = fc.constantFrom("UTC", "America/Los_Angeles", "Asia/Kathmandu", "Pacific/Auckland", "Europe/London");
  const check = (timeZone, start, minutes) => {
    const saidAt = NOW + start * 60_000;
    const moment = saidAt - 20_000 + minutes * 60_000;
    const shown = (time) => new Date(time).toLocaleTimeString("en-US", { timeZone, timeStyle: "short" });
    const { resetsAt } = limitIn(`You've hit your limit · resets ${shown(moment)} (${timeZone})`, saidAt);
    expect(shown(resetsAt)).toBe(shown(moment));
    // The hour that repeats when summer time ends has two such moments.
    expect([0, 3_600_000]).toContain(Math.abs(resetsAt - moment));
  };
  fc.assert(fc.property(zones, fc.nat(500_000), fc.integer({ min: 1, max: 1300 }), check), { seed: 17, numRuns: 60 });
});

test("a session stands on a limit only while that is its last word", async () => {
  const timestamp = new Date(NOW).toISOString();
  const prompt = { type: "user", message: { role: "user", content: "Go on." } };
  const retry = { type: "system", subtype: "api_error", error: { status: 429 } };
  const content = [{ type: "text", text: "You've hit your session limit · resets 6pm (UTC)" }];
  const spent = { type: "assistant", isApiErrorMessage: true, error: "rate_limit", message: { content } };
  const limitAfter = (...records) => {
    const lines = records.map((record, at) =>
      JSON.stringify({ ...record, timestamp, sessionId: "s", uuid: `u${at}`, parentUuid: at ? `u${at - 1}` : null }),
    );
    return sessionLimit({ file: join(scratch({ "s.jsonl": lines.join("\n") }), "s.jsonl"), from: "claude" });
  };
  expect(await limitAfter(prompt, retry)).toMatchObject({ kind: "rate", retrying: true });
  expect(await limitAfter(prompt, retry, spent)).toEqual({
    kind: "quota",
    message: content[0].text,
    resetsAt: Date.parse("2026-08-05T18:00:00Z"),
    at: NOW,
    retrying: false,
    inCall: false,
  });
  expect(await limitAfter(prompt, spent, prompt)).toBeNull();
});

test("a day's allowance is spent, however short a wait the provider asks for", () => {
  const error = (quotaId) =>
    JSON.stringify({ code: 429, message: "You exceeded your current quota.", quotaId, retryDelay: "34s" });
  expect(limitIn(error("RequestsPerDayPerProject"), NOW)).toMatchObject({ kind: "quota", resetsAt: null });
  expect(limitIn(error("InputTokens"), NOW)).toMatchObject({ kind: "rate", resetsAt: NOW + 34_000 });
});

test("Codex resets when its last full window does, and a turn that went on past the limit stands on none", async () => {
  const window = (used_percent, hours) => ({ used_percent, resets_at: NOW / 1000 + hours * 3600 });
  const rate_limits = { primary: window(100, 2), secondary: window(40, 90), rate_limit_reached_type: "usage_limit" };
  const limitAfter = (ending) => {
    const payloads = [{ type: "user_message", message: "Go." }, { type: "token_count", rate_limits }, ending];
    const timestamp = new Date(NOW).toJSON();
    return sessionLimit({
      records: payloads.map((payload) => ({ type: "event_msg", timestamp, payload })),
      from: "codex",
    });
  };
  const error = { message: "Add credits to continue.", codex_error_info: "usage_limit_exceeded" };
  expect(await limitAfter({ type: "task_complete", error })).toMatchObject({
    kind: "quota",
    resetsAt: NOW + 7_200_000,
  });
  expect(await limitAfter({ type: "task_complete", last_agent_message: "Done." })).toBeNull();
});

test.each([
  [
    "claude",
    [
      { type: "user", message: { role: "user", content: "Go on." } },
      { type: "assistant", isApiErrorMessage: true, message: { content: "You've hit your limit · resets 6pm (UTC)" } },
      { type: "user", isCompactSummary: true, message: { role: "user", content: "The work so far." } },
    ],
  ],
  ...["compaction", "branch_summary"].map((type) => [
    "pi",
    [
      { type: "message", message: { role: "user", content: "Go on." } },
      {
        type: "message",
        message: { role: "assistant", stopReason: "error", errorMessage: "You've hit your limit · resets 6pm (UTC)" },
      },
      { type, summary: "The work so far." },
    ],
  ]),
])("in %s, a summary that is written the next day does not make a limit a new one", async (from, entries) => {
  const records = entries.map((entry, at) => {
    const [id, parent] = [`u${at}`, at ? `u${at - 1}` : null];
    const timestamp = new Date(entry === entries.at(-1) ? NOW + 86_400_000 : NOW).toJSON();
    return { ...entry, timestamp, sessionId: "s", id, uuid: id, parentId: parent, parentUuid: parent };
  });
  expect(await sessionLimit({ records, from })).toMatchObject({ at: NOW, resetsAt: Date.parse("2026-08-05T18:00Z") });
});
