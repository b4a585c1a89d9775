import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { DatabaseSync } from "@photostructure/sqlite";
import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { exportSession } from "../../shared/index.ts";
import { cut } from "../../shared/search/sources/passages.ts";
import { spacedOut, splitWords } from "../../shared/text/tokenize.ts";
import { randomText } from "../redact/secrets/fakes.ts";
import { leakingSessions } from "../redact/secrets/plant.ts";
import { CLI, run } from "../support/cli.ts";
import { history } from "../support/history.ts";
import { assistant, bash, subagent, user } from "../support/pi-session.ts";
import { writeFiles } from "../support/scratch.ts";

const random = randomText(5);
/** One token that starts unlike its neighbours, since FTS5 stores only what a word does not share with the one before. */
const bareValue = () => `7${random(23, "bcdfghjkmnpqrtvwxz0123456789")}4`;
const tailOf = (value) => value.slice(6).toLowerCase();

test.each([
  ["a session", (messages) => messages],
  ["a subagent", (messages) => [user("Delegate it."), subagent(messages, "Done.")]],
])("No secret that is planted in %s, and no thinking, reaches the index's file", async (_, wrapped) => {
  const { store, search, indexText } = history();
  const sessions = leakingSessions(2);
  for (const [number, { messages }] of sessions.entries()) store(`planted-${number}`, wrapped(messages));
  store("thought", [
    user("Hello."),
    {
      role: "assistant",
      content: [
        { type: "thinking", thinking: "quokka" },
        { type: "text", text: "<think>quokka</think> wombat" },
      ],
    },
  ]);
  expect(await search({ file: "a.js" })).toMatchObject({ searched: { session: sessions.length + 1 }, warnings: [] });
  const text = indexText();
  expect(text).toContain("wombat");
  expect(text).not.toContain("quokka");
  // A password of plain words may be another session's prose, so only the made-up values are looked for.
  const secrets = sessions
    .flatMap((session) => session.secrets)
    .filter((secret) => secret.length >= 18 && /\d/.test(secret));
  expect(secrets.length).toBeGreaterThan(200);
  expect(
    secrets.filter((secret) =>
      [secret.slice(4, 14), secret.slice(-10)].some((part) => text.includes(part.toLowerCase())),
    ),
  ).toEqual([]);
});

test.each([
  [
    "a later message names it",
    ({ store }, value, start) => store("s", [start, bash("cat .env", `DB_PASSWORD=${value}`)]),
  ],
  [
    "a credential file gains it",
    ({ workspace }, value) => writeFiles(workspace, { "api/.env": `DB_PASSWORD=${value}\n` }),
  ],
  ["the environment holds it", (_, value) => vi.stubEnv("SHOP_API_KEY", value)],
  [
    "the user's patterns match it",
    ({ home }) => writeFiles(home, { ".config/handoff/config.toml": 'redact_patterns = ["7[a-z0-9]{23}4"]' }),
  ],
])("A value that stood bare leaves the index's file once %s", async (_, reveal) => {
  const project = history({ "api/a.js": "" });
  const value = bareValue();
  const start = [user("List the runs."), bash("ls runs", `run ${value} done`)];
  project.store("s", start);
  expect(await project.ids(value)).toEqual(["s"]);
  expect(project.indexText()).toContain(tailOf(value));
  reveal(project, value, start);
  expect((await project.search("done")).hits[0].excerpt).toMatch(/^run \[REDACTED:[\w-]+\] done$/);
  expect(await project.ids(value)).toEqual([]);
  expect(project.indexText()).not.toContain(tailOf(value));
});

test("A packet is redacted again by today's patterns", async () => {
  const { store, workspace, home, search } = history();
  const file = store("s", [user("Ask about ACME-1234 today.")]);
  await exportSession({ file, workspace });
  rmSync(file);
  writeFiles(home, { ".config/handoff/config.toml": 'redact_patterns = ["ACME-[0-9]+"]' });
  expect((await search("ask")).hits).toMatchObject([
    { source: "packet", excerpt: "Ask about [REDACTED:custom] today." },
  ]);
});

test("The index is owner-only, is not written when nothing is new, and forgets a deleted session", async () => {
  const { store, ids, folder, indexFile, indexText } = history();
  const word = bareValue();
  const file = store("gone", [user("List it."), bash("ls", word)]);
  store("kept", [user("First words.")]);
  expect(await ids(word)).toEqual(["gone"]);
  expect([folder, indexFile()].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  const before = readFileSync(indexFile());
  await ids("words");
  expect(readFileSync(indexFile()).equals(before)).toBe(true);
  rmSync(file);
  store("kept", [user("First words."), assistant("Later words on otters.")]);
  expect([await ids(word), await ids("otter")]).toEqual([[], ["kept"]]);
  expect(indexText()).not.toContain(tailOf(word));
});

test.each([
  ["overwritten", (bytes) => Buffer.alloc(bytes.length, "x")],
  ["cut short", (bytes) => bytes.subarray(0, 9000)],
  ["zeroed after its first page", (bytes) => Buffer.from(bytes).fill(0, 4096)],
  ["wrong inside a row", (bytes) => Buffer.from(bytes.toString("latin1").replace('{"kind"', '["kind"'), "latin1")],
])("An index that is %s is built again", async (_, damage) => {
  const { store, cli, indexFile } = history();
  store("s", [user("Feed the otters.")]);
  const sound = await cli("search", "otters");
  writeFileSync(indexFile(), damage(readFileSync(indexFile())));
  expect(await cli("search", "otters")).toEqual(sound);
});

test("Where no index can be written, a search still answers, and says so", async () => {
  const { store, home, search } = history();
  store("s", [user("Feed the otters.")]);
  writeFiles(home, { ".cache": "a file" });
  expect(await search("otters")).toMatchObject({
    hits: [{ index: 1 }],
    warnings: [expect.stringContaining("read afresh")],
  });
});

const READ_ONLY_HOME = 'mount --bind "$HOME" "$HOME" && mount -o remount,bind,ro "$HOME" && exec "$@"';

test.runIf(spawnSync("unshare", ["-rm", "true"]).status === 0)(
  "With a read-only HOME, a new session is found with no rebuild",
  async () => {
    const { store, cli, workspace } = history();
    store("old", [user("Feed the otters.")]);
    await cli("search", "otters");
    store("new", [user("Wash the otters.")]);
    const inside = ["-rm", "sh", "-c", READ_ONLY_HOME, "sh", process.execPath, CLI, "search", "otters", "--json"];
    expect(JSON.parse((await run("unshare", inside, { cwd: workspace })).stdout)).toMatchObject({
      hits: { length: 2 },
      warnings: [],
    });
  },
);

test("A session too large for memory is indexed and opened, and deleting it leaves the others", async () => {
  const { store, search, ids, cli } = history();
  const value = bareValue();
  const logs = Array.from({ length: 60 }, (_, number) => bash("cat log", `line ${number} of the log\n`.repeat(5000)));
  const file = store("large", [
    user("Read the logs."),
    logs,
    bash("ls", `otter ${value}`),
    bash("cat .env", `DB_PASSWORD=${value}`),
  ]);
  store("small", [user("Feed the seals.")]);
  expect((await search("otter")).hits).toMatchObject([{ index: 123, excerpt: "otter [REDACTED:password]" }]);
  expect((await cli("show", "--session", "large", "123")).stdout).toContain("otter [REDACTED:password]");
  rmSync(file);
  expect([await ids("seals"), await ids("otter")]).toEqual([["small"], []]);
});

test("After a kill in the middle of a write, eight searchers at once agree", async () => {
  const { store, cli, workspace, folder } = history();
  for (let number = 0; number < 30; number++) {
    store(`s${number}`, [user(`Feed otter ${number}.`), bash("cat log", `line ${number} of the log\n`.repeat(3000))]);
  }
  const child = spawn(process.execPath, [CLI, "search", "otter"], { cwd: workspace, stdio: "ignore" });
  const closed = once(child, "close");
  const isWriting = () =>
    existsSync(folder) &&
    readdirSync(folder).some(
      (name) => name.endsWith("-journal") && statSync(join(folder, name.slice(0, -8))).size > 50_000,
    );
  while (child.exitCode === null && !isWriting()) await sleep(1);
  child.kill("SIGKILL");
  await closed;
  const runs = await Promise.all(Array.from({ length: 8 }, () => cli("search", "otter", "--json", "--limit", "50")));
  const results = runs.map(({ stdout }) => JSON.parse(stdout));
  expect(results[0]).toMatchObject({ hits: { length: 30 }, warnings: [] });
  for (const result of results) expect(result).toEqual(results[0]);
}, 120_000);

test("Of a session that has grown, only the new messages are written", async () => {
  const { store, search, indexFile } = history();
  const start = [user("Feed the otters."), bash("ls", "fish")];
  store("s", start, { start: 1e12 });
  await search("otters");
  const index = new DatabaseSync(indexFile());
  onTestFinished(() => index.close());
  index.exec("UPDATE passages SET time = 1");
  store("s", [start, assistant("The seals ate it.")], { start: 1e12 });
  expect((await search("seals")).hits).toMatchObject([{ index: 4 }]);
  expect(index.prepare("SELECT message FROM passages WHERE time != 1").all()).toEqual([{ message: 4 }]);
});

test("Two threads build the index that one does, and a session that neither can read is named", async () => {
  const { store, search, folder } = history();
  const words = Array.from({ length: 150 }, (_, number) => `otter${number}`);
  const log = "line of the log\n".repeat(4000);
  const storeAll = (names) =>
    names.map((word) => store(word, [user(`Feed ${word}.`), bash("cat log", `${log}${word}`)]));
  // So few at a time start no thread.
  for (const few of [words.slice(0, 7), words.slice(7, 14)]) {
    storeAll(few);
    await search("feed");
  }
  const query = { query: "otter3 otter12 log", limit: 2 };
  const alone = (await search(query)).hits;
  rmSync(folder, { recursive: true });
  expect((await search(query)).hits).toEqual(alone);

  const [, broken] = storeAll(words.slice(14));
  writeFileSync(broken, `{"type":"session_meta","payload":{}}\n`.repeat(250) + readFileSync(broken, "utf8"));
  const { searched, warnings } = await search("feed");
  expect([searched.session, warnings]).toEqual([149, [expect.stringContaining("otter15 was not searched")]]);
  for (const word of words.filter((each) => each !== "otter15")) {
    expect((await search({ query: word, role: "context" })).hits).toMatchObject([{ session_id: word, index: 3 }]);
  }
});

const piece = fc.constantFrom(
  "a",
  "bc",
  "D",
  "EF",
  "Gh",
  "9",
  "_",
  ".",
  "-",
  " ",
  "\n",
  "é",
  "Ж",
  "数据",
  "ｶ",
  "😀",
  "x".repeat(40),
);

test("The index is given the same parts as a query is split into", () => {
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), (pieces) => {
      const text = pieces.join("").replace(/x{80,}/g, "x");
      const expected = splitWords(text).flatMap(({ whole, parts }) => (parts.length > 0 ? parts : whole));
      expect(
        spacedOut(text)[0]
          .toLowerCase()
          .match(/[\p{L}\p{N}\p{M}]+/gu) ?? [],
      ).toEqual(expected);
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test("Passages are well formed, and leave nothing of a message out", () => {
  fc.assert(
    fc.property(fc.array(fc.tuple(piece, fc.nat(400))), (runs) => {
      const text = runs.map(([unit, times]) => unit.repeat(times)).join("");
      let reached = 0;
      for (const { start, text: part } of cut(text, {})) {
        expect(start <= reached && part.isWellFormed() && text.startsWith(part, start)).toBe(true);
        reached = start + part.length;
      }
      expect(reached).toBe(text.length);
    }),
    { seed: 1, numRuns: 100 },
  );
});
